/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The loops over the spectra of several microphones, one frequency per lane.
 *
 * A "stack" holds some rows of complex numbers for each of @n_bins frequencies,
 * a multiple of SID_LANES. It is stored by groups of SID_LANES frequencies; in
 * a group each row has its real parts, then its imaginary parts. A Hermitian
 * matrix is a stack whose row SID_PAIR (i, j) is the element (i, j), j <= i.
 * "Pairs" are one spectrum as FFTW stores it. */
#pragma once

#include "kernels/isa.h"

#define SID_MAX_STACK_ROWS 16 /* of a spectrum; a matrix has more */
#define SID_STEP_FRAMES 5

#define SID_PAIR(i, j) ((i) * ((i) + 1) / 2 + (j))
#define SID_N_PAIRS(n) SID_PAIR (n, 0)

/* Where a real part is in a stack. Its imaginary part is SID_LANES further. */
#define SID_STACK_INDEX(n_rows, row, bin) \
  (((bin) / SID_LANES * (n_rows) + (row)) * 2 * SID_LANES + (bin) % SID_LANES)

typedef struct
{
  guint n_rows, n_bins;
} SidStackSize;

/* The noise floor is the least smoothed power in this period and the last. */
typedef struct
{
  gfloat *smoothed, *least, *least_before;
  gfloat *recent; /* the power that may still be reverberating */
} SidPowerHistory;

/* w = S A^-1 d / (d^H A^-1 d), where A = S R S + prior + loading and the
 * diagonal S holds the scales. */
typedef struct
{
  const gfloat *covariance; /* R */
  const gfloat *prior; /* a real matrix: imaginary parts are not read */
  const gfloat *steering; /* d */
  const gfloat *scales; /* one per row; 0, with 0 in d, leaves a row out */
  gfloat loading; /* a share of the mean of the diagonal of S R S */
} SidBeamProblem;

typedef struct
{
  /* Makes @n complex numbers window[i] * (a[i] + i b[i]), so that one complex
   * transform serves two microphones. @n is a multiple of SID_LANES. */
  void (*join) (gfloat *pairs, const gfloat *a, const gfloat *b,
      const gfloat *window, gsize n);

  /* Parts their transform, of @n pairs and then the first again, into the rows
   * @row and, if there is one, @row + 1. */
  void (*part) (gfloat *stack, SidStackSize size, guint row,
      const gfloat *pairs, gsize n);

  /* Sets bin k of one row to scale * e^(i k angle). */
  void (*set_phasors) (
      gfloat *stack, SidStackSize size, guint row, gdouble angle, gfloat scale);

  /* The mean over the rows of |x|^2, and never 0. */
  void (*mean_power) (gfloat *power, const gfloat *stack, SidStackSize size);

  /* In these two, @power is readable from index -1 to @n_bins. */
  void (*follow_floor) (
      const SidPowerHistory *history, const gfloat *power, guint n_bins);

  /* Weights for one frame's covariance: @onset favours sound that has just
   * risen above the floor and the reverberation, @quiet all else. Returns the
   * mean share of onset, from 0 to 1. */
  gfloat (*weigh) (gfloat *onset, gfloat *quiet, const SidPowerHistory *history,
      const gfloat *power, guint n_bins);

  /* matrix = keep * matrix + the sum of weight * x x^H over SID_STEP_FRAMES. */
  void (*accumulate) (gfloat *matrix, SidStackSize size, gfloat keep,
      const gfloat *const *frames, const gfloat *const *weights);

  /* The sum over the bins of element (@row, @row). */
  gfloat (*diagonal_sum) (const gfloat *matrix, SidStackSize size, guint row);

  /* The sum of matrix (row, j) * vector (j) over j < @n_columns, j != row. */
  void (*row_product) (gfloat *pairs, const gfloat *matrix,
      const gfloat *vector, SidStackSize size, guint row, guint n_columns);

  void (*solve) (
      gfloat *weights, const SidBeamProblem *problem, SidStackSize size);

  /* w^H x */
  void (*combine) (gfloat *pairs, const gfloat *weights, const gfloat *frame,
      SidStackSize size);
} SidSpatialKernels;

SID_DECLARE_KERNELS (SidSpatialKernels, sid_spatial_kernels)
