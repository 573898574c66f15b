/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/interpolation.h"

#include <math.h>

/* Flat within 0.1 dB up to 0.84 of the highest frequency. */
#define KAISER_BETA 4.0

static gdouble
bessel_i0 (gdouble x)
{
  gdouble sum = 1, term = 1;

  for (guint k = 1; k < 16; k++) {
    term *= x * x / (4 * k * k);
    sum += term;
  }
  return sum;
}

static void
design (gfloat *taps, gdouble fraction)
{
  for (gint k = 0; k < SID_TAPS; k++) {
    const gdouble x = k - (SID_INTERPOLATION_REACH - 1) - fraction;
    const gdouble edge = 2 * x / SID_TAPS;

    if (fraction == 0)
      taps[k] = x == 0;
    else
      taps[k] = sin (G_PI * x) / (G_PI * x) *
          bessel_i0 (KAISER_BETA * sqrt (1 - edge * edge)) /
          bessel_i0 (KAISER_BETA);
  }
}

const gfloat *
sid_interpolation_taps (gdouble position, gint *first)
{
  static gfloat table[SID_SUBSAMPLES][SID_TAPS];
  static gsize designed;
  const gint steps = (gint) lrint (position * SID_SUBSAMPLES);
  const gint phase = steps & (SID_SUBSAMPLES - 1);

  if (g_once_init_enter (&designed)) {
    for (guint i = 0; i < SID_SUBSAMPLES; i++)
      design (table[i], (gdouble) i / SID_SUBSAMPLES);
    g_once_init_leave (&designed, 1);
  }
  *first = (steps - phase) / SID_SUBSAMPLES - (SID_INTERPOLATION_REACH - 1);
  return table[phase];
}

static SidPeak
value_at (const SidArrayKernels *kernels, const gfloat *signal, gfloat position)
{
  gint first;
  const gfloat *taps = sid_interpolation_taps (position, &first);

  return (SidPeak){ position, kernels->dot (taps, signal + first, SID_TAPS) };
}

SidPeak
sid_interpolate_peak (
    const SidArrayKernels *kernels, const gfloat *signal, gint index)
{
  SidPeak top = { index, signal[index] };

  for (guint parts = 2; parts <= SID_SUBSAMPLES; parts *= 2) {
    const SidPeak left = value_at (kernels, signal, top.position - 1.f / parts);
    const SidPeak right =
        value_at (kernels, signal, top.position + 1.f / parts);
    const SidPeak better = left.height > right.height ? left : right;

    if (better.height > top.height)
      top = better;
  }
  return top;
}

void
sid_unwrap_lags (gfloat *lags, const gfloat *circle, gsize size, gsize half)
{
  memcpy (lags, circle + size - half, half * sizeof (gfloat));
  memcpy (lags + half, circle, (half + 1) * sizeof (gfloat));
}
