/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The direction of a far source, from its delays at known places. */
#pragma once

#include "array/shape.h"

/* Degrees anticlockwise from +x, below 360, of the plane wave that best fits
 * @n @delays in seconds. A few wrong delays do no harm. A line of microphones
 * cannot tell its two sides apart, and answers on the side of +y, or of +x if
 * it runs along y. NAN if all lie on one vertical line. */
gfloat sid_azimuth (const SidPoint *points, const gfloat *delays, guint n);
