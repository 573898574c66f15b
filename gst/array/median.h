/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

/* The higher of the middle ones of a few @values, at least one. */
gfloat sid_upper_median (const gfloat *values, guint n);
