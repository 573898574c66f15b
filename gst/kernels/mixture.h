/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a Gaussian mixture needs beside the matrix product. Rows of log
 * densities are @columns long, a multiple of SID_LANES, and lie end to end. */
#pragma once

#include "kernels/isa.h"

#define SID_MAX_TOP 64
#define SID_MAX_GAUSSIANS 4096

typedef struct
{
  /* out = x - centre, followed by its squares: 2 * @n floats. */
  void (*expand) (gfloat *out, const gfloat *x, const gfloat *centre, guint n);

  /* totals[r] = ln sum exp (row r). */
  void (*log_sum_exp) (
      gfloat *totals, const gfloat *values, guint rows, guint columns);

  /* As log_sum_exp, and turns each row into posteriors. Those below e^-30 of
   * the best become 0, which keeps denormals out of the sums that follow. */
  void (*softmax) (gfloat *totals, gfloat *values, guint rows, guint columns);

  /* The indices of the @n largest of @row, largest first, the lower index
   * winning a tie. @n is at most SID_MAX_TOP and at most @columns. */
  void (*top) (guint16 *indices, const gfloat *row, guint columns, guint n);

  /* The log-likelihood of frame @x under SID_LANES mixtures that differ from a
   * background only in their means, over the @n Gaussians in @indices, where
   * the background's log densities are @row. For each Gaussian @shifts holds
   * @dimensions + 1 rows of SID_LANES: a constant, then the factors of x. */
  void (*adapted) (gfloat *out, const gfloat *x, guint dimensions,
      const gfloat *shifts, const gfloat *row, const guint16 *indices, guint n);
} SidMixtureKernels;

SID_DECLARE_KERNELS (SidMixtureKernels, sid_mixture_kernels)
