/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/matrix.h"
#include "kernels/vector.h"

/* A tile of the result stays in registers for the whole inner loop. */
#define TILE_ROWS 6
#define TILE_VECTORS (REGISTERS / 8)

KERNEL_INLINE void
multiply_tile (const SidProduct *p, gsize row, gsize column, const guint rows,
    const guint vectors, const gboolean words)
{
  const gsize left_stride = p->left_stride, left_step = p->left_step;
  const gsize right_stride = p->right_stride, out_stride = p->out_stride;
  const gfloat *left = p->left + row * left_stride;
  gsize right = column;
  gfloat *out = p->out + row * out_stride + column;
  Vec sum[TILE_ROWS][TILE_VECTORS];

  UNROLL
  for (guint r = 0; r < rows; r++) {
    UNROLL
    for (guint v = 0; v < vectors; v++)
      sum[r][v] = p->start ? vec_load (p->start + (row + r) * p->start_stride +
                                 column + v * WIDTH)
                           : vec_splat (0);
  }
  UNROLL_TWICE
  for (guint i = p->inner; i > 0; i--) {
    UNROLL
    for (guint r = 0; r < rows; r++) {
      const Vec factor = vec_splat (left[r * left_stride]);

      UNROLL
      for (guint v = 0; v < vectors; v++)
        sum[r][v] += factor *
            (words ? vec_load_words (p->right_words + right + v * WIDTH)
                   : vec_load (p->right + right + v * WIDTH));
    }
    left += left_step;
    right += right_stride;
  }
  UNROLL
  for (guint r = 0; r < rows; r++) {
    UNROLL
    for (guint v = 0; v < vectors; v++)
      vec_store (out + r * out_stride + v * WIDTH,
          words ? sum[r][v] * vec_load (p->scales + column + v * WIDTH)
                : sum[r][v]);
  }
}

KERNEL_INLINE void
multiply_strip (const SidProduct *p, gsize column, const guint vectors,
    const gboolean words)
{
  gsize row = 0;

  for (; row + TILE_ROWS <= p->rows; row += TILE_ROWS)
    multiply_tile (p, row, column, TILE_ROWS, vectors, words);
  if ((p->rows - row) & 4) {
    multiply_tile (p, row, column, 4, vectors, words);
    row += 4;
  }
  if ((p->rows - row) & 2) {
    multiply_tile (p, row, column, 2, vectors, words);
    row += 2;
  }
  if (row < p->rows)
    multiply_tile (p, row, column, 1, vectors, words);
}

KERNEL_INLINE void
multiply_strips (const SidProduct *p, const gboolean words)
{
  gsize column = 0;

  for (; column + TILE_VECTORS * WIDTH <= p->columns;
       column += TILE_VECTORS * WIDTH)
    multiply_strip (p, column, TILE_VECTORS, words);
#if TILE_VECTORS * WIDTH > SID_LANES
  const guint vectors = (p->columns - column) / WIDTH;

  if (vectors == 3)
    multiply_strip (p, column, 3, words);
  else if (vectors == 2)
    multiply_strip (p, column, 2, words);
  else if (vectors == 1)
    multiply_strip (p, column, 1, words);
#endif
}

static void
multiply (const SidProduct *p)
{
  if (p->right_words)
    multiply_strips (p, TRUE);
  else
    multiply_strips (p, FALSE);
}

const SidMatrixKernels SID_KERNEL_TABLE (sid_matrix_kernels) = { multiply };
