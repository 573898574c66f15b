/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/network.h"
#include "support/check.h"

#define N (7 * SID_LANES)

static void
test_each_element (gconstpointer isa)
{
  const SidNetworkKernels *kernels =
      sid_network_kernels (GPOINTER_TO_INT (isa));
  g_autoptr (SidFloats) values = random_floats (2 * N + 1, -1, 1);
  const gfloat *x = values + 1, *y = x + N;
  gfloat rectified[N], gated[N], blended[N];

  kernels->rectify (rectified, x, N);
  kernels->gate (gated, y, rectified, N);
  kernels->blend (blended, 2, x, -3, y, N);
  for (guint i = 0; i < N; i++) {
    g_assert_cmpfloat (rectified[i], ==, MAX (x[i], 0));
    g_assert_cmpfloat (gated[i], ==, x[i] > 0 ? y[i] : 0);
    assert_near (blended[i], 2.0 * x[i] - 3.0 * y[i], 1e-6);
  }
}

static void
test_reductions (gconstpointer isa)
{
  const SidNetworkKernels *kernels =
      sid_network_kernels (GPOINTER_TO_INT (isa));
  g_autoptr (SidFloats) x = random_floats (N, -2, -1);
  g_autoptr (SidFloats) y = random_floats (N, -1, 1);
  gdouble dot = 0;

  for (guint i = 0; i < N; i++)
    dot += (gdouble) x[i] * y[i];
  assert_near (kernels->dot (x, y, N), dot, 1e-4);
  for (guint i = 0; i < N; i++) {
    x[i] = -1.f / (i + 2);
    g_assert_cmpfloat (kernels->largest (x, N), ==, x[i]);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_each_isa ("/network/each-element", test_each_element);
  add_test_for_each_isa ("/network/reductions", test_reductions);
  return g_test_run ();
}
