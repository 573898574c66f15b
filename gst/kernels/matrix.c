/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/matrix.h"
#include "kernels/vector.h"

/* A tile of the result stays in registers for the whole inner loop. */
#define TILE_ROWS 6
#define TILE_VECTORS (REGISTERS / 8)
/* So many separate sums hide the latency of multiply-add. */
#define WIDE_VECTORS 8
/* Up to so many rows wait for memory rather than for arithmetic, so they ask
 * for the right matrix some of its rows ahead. */
#define FEW_ROWS 3
#define ROWS_AHEAD 16
#define CACHE_LINE_WORDS 32

KERNEL_INLINE Vec
start_of (const SidProduct *p, gsize row, gsize column)
{
  return p->start ? vec_load (p->start + row * p->start_stride + column)
                  : vec_splat (0);
}

KERNEL_INLINE void
multiply_tile (const SidProduct *p, gsize row, gsize column, const guint rows,
    const guint vectors, const gboolean words)
{
  const gsize left_stride = p->left_stride, left_step = p->left_step;
  const gsize right_stride = p->right_stride, out_stride = p->out_stride;
  const gfloat *left = p->left + row * left_stride;
  gsize right = column;
  gfloat *out = p->out + row * out_stride + column;
  Vec sum[TILE_ROWS][WIDE_VECTORS];

  UNROLL
  for (guint r = 0; r < rows; r++) {
    UNROLL
    for (guint v = 0; v < vectors; v++)
      sum[r][v] =
          words ? vec_splat (0) : start_of (p, row + r, column + v * WIDTH);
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
    if (words && rows <= FEW_ROWS) {
      for (guint c = 0; c < vectors * WIDTH; c += CACHE_LINE_WORDS)
        __builtin_prefetch (
            p->right_words + right + c + ROWS_AHEAD * right_stride);
    }
    left += left_step;
    right += right_stride;
  }
  UNROLL
  for (guint r = 0; r < rows; r++) {
    UNROLL
    for (guint v = 0; v < vectors; v++)
      vec_store (out + r * out_stride + v * WIDTH,
          words ? sum[r][v] * vec_load (p->scales + column + v * WIDTH) +
                  start_of (p, row + r, column + v * WIDTH)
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
  if (p->rows - row == 3)
    multiply_tile (p, row, column, 3, vectors, words);
  else if (p->rows - row == 2)
    multiply_tile (p, row, column, 2, vectors, words);
  else if (p->rows - row == 1)
    multiply_tile (p, row, column, 1, vectors, words);
}

KERNEL_INLINE void
multiply_strips (const SidProduct *p, const gboolean words)
{
  gsize column = 0;

  /* A live stream brings a row or two at a time, and tiles widen to match. */
  for (; p->rows == 1 && column + WIDE_VECTORS * WIDTH <= p->columns;
       column += WIDE_VECTORS * WIDTH)
    multiply_tile (p, 0, column, 1, WIDE_VECTORS, words);
  for (; p->rows == 2 && column + TILE_VECTORS * WIDTH * 2 <= p->columns;
       column += TILE_VECTORS * WIDTH * 2)
    multiply_tile (p, 0, column, 2, TILE_VECTORS * 2, words);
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
