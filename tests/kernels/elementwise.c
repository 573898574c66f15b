/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/elementwise.h"
#include "support/check.h"

#define N 4096

static void
test_log (gconstpointer isa)
{
  g_autoptr (SidFloats) in = random_floats (N + 1, -80, 80);
  gfloat out[N];

  for (guint i = 0; i <= N; i++)
    in[i] = i % 100 ? expf (in[i]) : 0;
  sid_elementwise_kernels (GPOINTER_TO_INT (isa))->log (out, in + 1, 1e-30f, N);
  for (guint i = 0; i < N; i++) {
    const gdouble expected = log (MAX (in[i + 1], 1e-30));

    assert_near (out[i], expected, 2e-7 * (1 + fabs (expected)));
  }
}

static void
test_exp (gconstpointer isa)
{
  g_autoptr (SidFloats) in = random_floats (N + 1, -400, 170);
  gfloat out[N];

  sid_elementwise_kernels (GPOINTER_TO_INT (isa))->exp (out, in + 1, 0.5f, N);
  for (guint i = 0; i < N; i++)
    assert_near (out[i] / exp (MAX (0.5 * in[i + 1], -87)), 1, 4e-7);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_each_isa ("/elementwise/log", test_log);
  add_test_for_each_isa ("/elementwise/exp", test_exp);
  return g_test_run ();
}
