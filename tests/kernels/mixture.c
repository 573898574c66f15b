/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/mixture.h"
#include "support/check.h"

#define KERNELS sid_mixture_kernels (GPOINTER_TO_INT (isa))

static void
test_expand (gconstpointer isa)
{
  for (guint n = 1; n < 100; n++) {
    g_autoptr (SidFloats) x = random_floats (n, -5, 5);
    g_autoptr (SidFloats) centre = random_floats (n, -5, 5);
    g_autoptr (SidFloats) out = sid_floats_new (2 * n + 1);

    KERNELS->expand (out, x, centre, n);
    for (guint i = 0; i < n; i++) {
      assert_near (out[i], x[i] - centre[i], 1e-6);
      assert_near (out[n + i], pow (x[i] - centre[i], 2), 2e-5);
    }
    g_assert_cmpfloat (out[2 * n], ==, 0);
  }
}

static void
test_sums (gconstpointer isa)
{
  for (guint rows = 1; rows < 36; rows += 2) {
    const guint columns = 16 * (1 + rows % 5);
    g_autoptr (SidFloats) values = random_floats (rows * columns, -300, -200);
    g_autofree gfloat *posteriors =
        g_memdup2 (values, rows * columns * sizeof (gfloat));
    gfloat totals[36] = { 0 }, softmax_totals[36];

    KERNELS->log_sum_exp (totals, values, rows, columns);
    KERNELS->softmax (softmax_totals, posteriors, rows, columns);
    for (guint r = 0; r < rows; r++) {
      gdouble sum = 0;

      for (guint c = 0; c < columns; c++)
        sum += exp ((gdouble) values[r * columns + c]);
      assert_near (totals[r], log (sum), 3e-5);
      assert_near (softmax_totals[r], log (sum), 3e-5);
      for (guint c = 0; c < columns; c++)
        assert_near (posteriors[r * columns + c],
            exp ((gdouble) values[r * columns + c]) / sum, 1e-6);
    }
    g_assert_cmpfloat (totals[rows], ==, 0);
  }
}

static void
test_top (gconstpointer isa)
{
  for (guint trial = 0; trial < 400; trial++) {
    const guint columns = 16 * g_test_rand_int_range (1, 40);
    const guint n = g_test_rand_int_range (1, MIN (columns, SID_MAX_TOP) + 1);
    g_autoptr (SidFloats) row = random_floats (columns, -20, 0);
    guint16 indices[SID_MAX_TOP];

    /* Every other row is full of ties. */
    for (guint c = 0; c < columns && trial % 2; c++)
      row[c] = floorf (row[c]);
    KERNELS->top (indices, row, columns, n);
    for (guint k = 0; k < n; k++) {
      guint best = 0;

      for (guint c = 1; c < columns; c++)
        best = row[c] > row[best] ? c : best;
      g_assert_cmpuint (indices[k], ==, best);
      row[best] = -INFINITY;
    }
  }
}

static void
test_adapted (gconstpointer isa)
{
  enum
  {
    GAUSSIANS = 32,
    DIMENSIONS = 47,
    SHIFT = (DIMENSIONS + 1) * SID_LANES
  };
  g_autoptr (SidFloats) shifts = random_floats (GAUSSIANS * SHIFT, -1, 1);
  g_autoptr (SidFloats) row = random_floats (GAUSSIANS, -60, -50);
  g_autoptr (SidFloats) x = random_floats (DIMENSIONS, -1, 1);
  guint16 indices[GAUSSIANS];
  gfloat out[SID_LANES];

  for (guint n = 1; n <= 17; n++) {
    indices[n - 1] = n * 7 % GAUSSIANS;
    KERNELS->adapted (out, x, DIMENSIONS, shifts, row, indices, n);
    for (guint lane = 0; lane < SID_LANES; lane++) {
      gdouble sum = 0;

      for (guint k = 0; k < n; k++) {
        const gfloat *shift = shifts + indices[k] * SHIFT + lane;
        gdouble density = (gdouble) row[indices[k]] + shift[0];

        for (guint d = 0; d < DIMENSIONS; d++)
          density += (gdouble) x[d] * shift[(d + 1) * SID_LANES];
        sum += exp (density);
      }
      assert_near (out[lane], log (sum), 1e-4);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_each_isa ("/mixture/expand", test_expand);
  add_test_for_each_isa ("/mixture/sums", test_sums);
  add_test_for_each_isa ("/mixture/top", test_top);
  add_test_for_each_isa ("/mixture/adapted", test_adapted);
  return g_test_run ();
}
