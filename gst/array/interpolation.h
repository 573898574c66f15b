/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Values between the samples of a band-limited signal. */
#pragma once

#include "kernels/array.h"

/* Positions are rounded to this fraction of a sample. */
#define SID_SUBSAMPLES 32

/* Samples that are read on either side of a position. */
#define SID_INTERPOLATION_REACH 8
G_STATIC_ASSERT (SID_TAPS == 2 * SID_INTERPOLATION_REACH);

/* The value at @position is the sum of taps[k] * signal[*first + k]. */
const gfloat *sid_interpolation_taps (gdouble position, gint *first);

typedef struct
{
  gfloat position, height;
} SidPeak;

/* The top of the hill on which signal[@index] is the highest sample. */
SidPeak sid_interpolate_peak (
    const SidArrayKernels *kernels, const gfloat *signal, gint index);

/* Lays out the lags from -@half to @half of a circular correlation of @size. */
void sid_unwrap_lags (
    gfloat *lags, const gfloat *circle, gsize size, gsize half);
