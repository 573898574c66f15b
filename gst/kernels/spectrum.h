/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The steps of the front end that are not matrix products. */
#pragma once

#include "kernels/isa.h"

#define SID_MAX_CEPSTRA 64

typedef struct
{
  /* Removes the mean of @n samples, pre-emphasises and multiplies by @window.
   * @samples is readable from index -1 to SID_PAD (n); @window is padded with
   * zeros, and SID_PAD (n) floats are written. Returns the mean square of the
   * samples less their mean. */
  gfloat (*window) (gfloat *out, const gfloat *samples, const gfloat *window,
      guint n, gfloat pre_emphasis);

  /* Turns the transform of @n pairs of samples, each taken as a complex number,
   * into bins 0 to @n of the samples' own. @n is a multiple of SID_LANES, and
   * @twiddles has -i/2 e^(-i pi k / n) for each k below n / 2. */
  void (*untangle) (gfloat *pairs, const gfloat *twiddles, gsize n);

  /* The squared or plain magnitudes of @n complex numbers, @n being a multiple
   * of SID_LANES. */
  void (*power) (gfloat *out, const gfloat *pairs, guint n);
  void (*amplitude) (gfloat *out, const gfloat *pairs, guint n);

  /* For each of @rows, turns autocorrelations 0 to @order into cepstra 1 to
   * @order of their all-pole model. @order is at most SID_MAX_CEPSTRA, and @out
   * may be @in. */
  void (*all_pole_cepstra) (gfloat *out, gsize out_stride, const gfloat *in,
      gsize in_stride, guint rows, guint order);

  /* The slope of the regression line through @reach rows on either side of
   * @row, in each of @columns, a multiple of SID_LANES. */
  void (*slope) (
      gfloat *out, const gfloat *row, gsize stride, guint reach, guint columns);

  /* For each of @columns, a multiple of SID_LANES: how many of @rows lie below
   * @row, a tie counting as half and a NaN not at all. */
  void (*rank) (gfloat *out, const gfloat *row, const gfloat *others,
      gsize stride, guint rows, guint columns);
} SidSpectrumKernels;

SID_DECLARE_KERNELS (SidSpectrumKernels, sid_spectrum_kernels)
