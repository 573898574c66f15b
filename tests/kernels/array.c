/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <complex.h>

#include "kernels/array.h"
#include "support/check.h"

#define N 203 /* no multiple of any vector */
#define ROOM (SID_PAD (N) + 2 * SID_TAPS)

#define KERNELS(isa) sid_array_kernels (GPOINTER_TO_INT (isa))

static void
test_pick (gconstpointer isa)
{
  for (gsize stride = 1; stride <= 20; stride++) {
    const gsize n = g_test_rand_int_range (1, N);
    /* Exactly as long as it must be, so that a sanitizer sees any overrun. */
    const gsize length = (n - 1) * stride + 1;
    g_autofree gfloat *in = g_new (gfloat, length);
    gfloat out[ROOM];

    for (gsize i = 0; i < length; i++)
      in[i] = i + 1;
    KERNELS (isa)->pick (out, in, stride, 0.25f, n);
    for (gsize i = 0; i < n; i++)
      assert_near (out[i], 0.25 * (i * stride + 1), 0);
  }
}

static void
test_damage (gconstpointer isa)
{
  const gfloat samples[] = { NAN, INFINITY, -INFINITY, 1e-40f, -3e38f, -0.5f };
  gfloat in[N], out[ROOM];

  for (guint i = 0; i < N; i++)
    in[i] = samples[i % 6];
  KERNELS (isa)->pick (out, in, 1, 1, N);
  for (guint i = 0; i < N; i++)
    assert_near (out[i], i % 6 == 5 ? -0.5 : 0, 0);
}

static void
test_elementwise (gconstpointer isa)
{
  g_autoptr (SidFloats) a = random_floats (ROOM, -1, 1);
  g_autoptr (SidFloats) b = random_floats (ROOM, -1, 1);
  gfloat product[ROOM], sum[ROOM], faded[ROOM];

  memcpy (sum, a, sizeof sum);
  memcpy (faded, a, sizeof faded);
  KERNELS (isa)->multiply (product, a, b + 1, N);
  KERNELS (isa)->add_scaled (sum, b + 1, 3, N);
  KERNELS (isa)->fade_in (faded, b + 1, N);
  for (guint i = 0; i < N; i++) {
    assert_near (product[i], a[i] * b[i + 1], 1e-7);
    assert_near (sum[i], a[i] + 3.0 * b[i + 1], 1e-6);
    assert_near (faded[i], (a[i] * i + b[i + 1] * (N - i)) / N, 1e-6);
  }
}

static void
test_filter (gconstpointer isa)
{
  g_autoptr (SidFloats) in = random_floats (ROOM, -1, 1);
  g_autoptr (SidFloats) taps = random_floats (SID_TAPS, -1, 1);
  gfloat out[ROOM];

  memcpy (out, in, sizeof out);
  KERNELS (isa)->add_filtered (out, in + 1, taps, 0.5f, N);
  for (guint i = 0; i < N; i++) {
    gdouble expected = in[i];

    for (guint k = 0; k < SID_TAPS; k++)
      expected += 0.5 * taps[k] * in[1 + i + k];
    assert_near (out[i], expected, 1e-5);
  }
}

static void
test_sums (gconstpointer isa)
{
  g_autoptr (SidFloats) a = random_floats (ROOM, -1, 1);
  g_autoptr (SidFloats) b = random_floats (ROOM, -1, 1);
  gdouble dot = 0, differences = 0;
  guint n_outside = 0;

  for (guint i = 0; i < SID_PAD (N); i++) {
    dot += a[i] * b[i];
    differences += i < N ? (a[i + 1] - a[i]) * (b[i + 1] - b[i]) : 0;
    n_outside += a[i] < -0.5f || a[i] > 0.25f;
  }
  assert_near (KERNELS (isa)->dot (a, b, SID_PAD (N)), dot, 1e-4);
  assert_near (KERNELS (isa)->dot_differences (a, b, N), differences, 1e-4);
  g_assert_cmpuint (n_outside, ==,
      KERNELS (isa)->count_outside (
          a, (SidRange){ -0.5f, 0.25f }, SID_PAD (N)));
}

static void
test_range (gconstpointer isa)
{
  g_autoptr (SidFloats) in = random_floats (N, -1, 1);
  SidRange expected = { in[0], in[0] };

  for (guint n = 1; n <= N; n++) {
    const SidRange range = KERNELS (isa)->range (in, n);

    expected.low = MIN (expected.low, in[n - 1]);
    expected.high = MAX (expected.high, in[n - 1]);
    assert_near (range.low, expected.low, 0);
    assert_near (range.high, expected.high, 0);
  }
}

static void
test_phase_transform (gconstpointer isa)
{
  g_autoptr (SidFloats) a = random_floats (ROOM, -1e6, 1e6);
  g_autoptr (SidFloats) b = random_floats (ROOM, -1e-6, 1e-6);
  complex double expected[N / 2];
  gfloat out[ROOM];

  a[0] = a[1] = 0;
  for (guint i = 0; i < N / 2; i++) {
    const complex double product =
        (a[2 * i] + I * a[2 * i + 1]) * (b[2 * i] - I * b[2 * i + 1]);

    expected[i] = i ? product / cabs (product) : 0;
  }
  KERNELS (isa)->whiten (a, N);
  KERNELS (isa)->whiten (b, N);
  KERNELS (isa)->cross (out, a, b, N);
  for (guint i = 0; i < N / 2; i++)
    assert_near (cabs (out[2 * i] + I * out[2 * i + 1] - expected[i]), 0, 1e-6);
}

static void
test_halve (gconstpointer isa)
{
  g_autoptr (SidFloats) in = random_floats (2 * ROOM, -1, 1);
  gfloat out[ROOM];

  KERNELS (isa)->halve (out, in + 2, N);
  for (guint i = 0; i < N; i++) {
    const gfloat *middle = in + 2 + i / 2 * 4 + i % 2;

    assert_near (out[i], middle[0] + (middle[-2] + middle[2]) / 2, 1e-6);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_each_isa ("/array/pick", test_pick);
  add_test_for_each_isa ("/array/damage", test_damage);
  add_test_for_each_isa ("/array/elementwise", test_elementwise);
  add_test_for_each_isa ("/array/filter", test_filter);
  add_test_for_each_isa ("/array/sums", test_sums);
  add_test_for_each_isa ("/array/range", test_range);
  add_test_for_each_isa ("/array/phase-transform", test_phase_transform);
  add_test_for_each_isa ("/array/halve", test_halve);
  return g_test_run ();
}
