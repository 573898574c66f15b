/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/matrix.h"
#include "support/check.h"

#define UNTOUCHED 777.f

static void
check_product (SidIsa isa, guint rows, guint inner, guint columns,
    gboolean transposed, gint start_stride)
{
  const gsize stride = columns + 3;
  g_autoptr (SidFloats) left = random_floats (rows * inner, -1, 1);
  g_autoptr (SidFloats) right = random_floats (inner * stride, -1, 1);
  g_autoptr (SidFloats) start = random_floats (rows * stride, -1, 1);
  g_autoptr (SidFloats) out =
      random_floats (rows * stride, UNTOUCHED, UNTOUCHED);
  const SidProduct p = { .rows = rows,
    .inner = inner,
    .columns = columns,
    .left = left,
    .left_stride = transposed ? 1 : inner,
    .left_step = transposed ? rows : 1,
    .right = right,
    .right_stride = stride,
    .start = start_stride < 0 ? NULL : start,
    .start_stride = MAX (start_stride, 0),
    .out = out,
    .out_stride = stride };

  sid_matrix_kernels (isa)->multiply (&p);
  for (guint r = 0; r < rows; r++) {
    for (guint c = 0; c < columns; c++) {
      gdouble sum = p.start ? start[r * p.start_stride + c] : 0;

      for (guint i = 0; i < inner; i++)
        sum += (gdouble) left[r * p.left_stride + i * p.left_step] *
            right[i * stride + c];
      assert_near (out[r * stride + c], sum, 1e-5);
    }
    g_assert_cmpfloat (out[r * stride + columns], ==, UNTOUCHED);
  }
}

static void
test_multiply (gconstpointer isa)
{
  for (guint rows = 1; rows <= 13; rows++) {
    for (guint columns = 16; columns <= 128; columns += 16) {
      check_product (GPOINTER_TO_INT (isa), rows, 37, columns, FALSE, -1);
      check_product (GPOINTER_TO_INT (isa), rows, 1, columns, FALSE, 0);
      check_product (GPOINTER_TO_INT (isa), rows, 20, columns, TRUE, columns);
    }
  }
}

/* In tiles of any height, integers give exactly what the same numbers give as
 * floats. */
static void
test_words (gconstpointer isa)
{
  enum
  {
    ROWS = 13,
    INNER = 9,
    COLUMNS = 176
  };
  const SidMatrixKernels *kernels = sid_matrix_kernels (GPOINTER_TO_INT (isa));
  g_autoptr (SidFloats) left = random_floats (ROWS * INNER, -1, 1);
  g_autoptr (SidFloats) scales = random_floats (COLUMNS, -1e-4, 1e-4);
  g_autoptr (SidFloats) bias = random_floats (COLUMNS, -1, 1);
  gfloat right[INNER * COLUMNS], plain[ROWS * COLUMNS];
  gint16 words[INNER * COLUMNS];
  SidProduct p = { .rows = ROWS,
    .inner = INNER,
    .columns = COLUMNS,
    .left = left,
    .left_stride = INNER,
    .left_step = 1,
    .right = right,
    .right_stride = COLUMNS,
    .out = plain,
    .out_stride = COLUMNS };

  for (guint i = 0; i < INNER * COLUMNS; i++)
    right[i] = words[i] = g_test_rand_int_range (G_MININT16, G_MAXINT16 + 1);
  kernels->multiply (&p);
  p.right = NULL;
  p.right_words = words;
  p.scales = scales;
  for (p.rows = 1; p.rows <= ROWS; p.rows++) {
    g_autoptr (SidFloats) scaled = sid_floats_new (ROWS * COLUMNS);

    p.out = scaled;
    p.start = NULL;
    kernels->multiply (&p);
    for (guint i = 0; i < p.rows * COLUMNS; i++)
      g_assert_cmpfloat (scaled[i], ==, plain[i] * scales[i % COLUMNS]);
    p.start = bias;
    kernels->multiply (&p);
    for (guint i = 0; i < p.rows * COLUMNS; i++)
      assert_near (
          scaled[i], plain[i] * scales[i % COLUMNS] + bias[i % COLUMNS], 1e-5);
  }
}

static void
test_rows_are_independent (gconstpointer isa)
{
  enum
  {
    ROWS = 11,
    INNER = 90,
    COLUMNS = 112
  };
  const SidMatrixKernels *kernels = sid_matrix_kernels (GPOINTER_TO_INT (isa));
  g_autoptr (SidFloats) left = random_floats (ROWS * INNER, -1, 1);
  g_autoptr (SidFloats) right = random_floats (INNER * COLUMNS, -1, 1);
  gfloat together[ROWS][COLUMNS], alone[COLUMNS];
  SidProduct p = { .rows = ROWS,
    .inner = INNER,
    .columns = COLUMNS,
    .left = left,
    .left_stride = INNER,
    .left_step = 1,
    .right = right,
    .right_stride = COLUMNS,
    .out = together[0],
    .out_stride = COLUMNS };

  kernels->multiply (&p);
  p.rows = 1;
  p.out = alone;
  for (guint r = 0; r < ROWS; r++, p.left += INNER) {
    kernels->multiply (&p);
    for (guint c = 0; c < COLUMNS; c++)
      g_assert_cmpfloat (alone[c], ==, together[r][c]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_each_isa ("/matrix/multiply", test_multiply);
  add_test_for_each_isa (
      "/matrix/rows-are-independent", test_rows_are_independent);
  add_test_for_each_isa ("/matrix/words", test_words);
  return g_test_run ();
}
