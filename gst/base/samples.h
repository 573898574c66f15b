/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Samples of other types, as floats. */
#pragma once

#include <glib.h>

/* Full scale becomes 1. */
void sid_floats_from_s16 (gfloat *out, const gint16 *in, gint n);

/* These keep the values. */
void sid_floats_from_s32 (gfloat *out, const gint32 *in, gint n);
void sid_floats_from_f64 (gfloat *out, const gdouble *in, gint n);
