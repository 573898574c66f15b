/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The dense product behind filter banks, Gaussians and their training. */
#pragma once

#include "kernels/isa.h"

/* The product runs fastest when the right matrix is stored as panels of this
 * many columns, one call for each. */
#define SID_PANEL 64

/* Of the panel that begins at column @first; the last may be narrower. */
G_GNUC_UNUSED static inline guint
sid_panel_width (gsize columns, gsize first)
{
  return MIN (SID_PANEL, columns - first);
}

/* out = start + left * right. Strides and steps count elements. A row of the
 * result does not depend on how many rows are computed with it. */
typedef struct
{
  guint rows, inner;
  guint columns; /* a multiple of SID_LANES */

  /* Element (r, i) is left[r * left_stride + i * left_step], so a transposed
   * matrix or overlapping rows cost nothing. */
  const gfloat *left;
  gsize left_stride, left_step;

  const gfloat *right;
  gsize right_stride;

  /* In place of @right: integers, which pass through the caches twice as fast.
   * Each column of their product is then multiplied by its scale. */
  const gint16 *right_words;
  const gfloat *scales;

  /* NULL for zeros; a stride of 0 adds one row to all; may be @out. */
  const gfloat *start;
  gsize start_stride;

  gfloat *out;
  gsize out_stride;
} SidProduct;

typedef struct
{
  void (*multiply) (const SidProduct *product);
} SidMatrixKernels;

SID_DECLARE_KERNELS (SidMatrixKernels, sid_matrix_kernels)
