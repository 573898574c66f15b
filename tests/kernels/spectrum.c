/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/spectrum.h"
#include "support/check.h"

#include <complex.h>

#define KERNELS sid_spectrum_kernels (GPOINTER_TO_INT (isa))

static void
test_window (gconstpointer isa)
{
  for (guint n = 1; n < 500; n += 13) {
    g_autoptr (SidFloats) room = random_floats (SID_PAD (n) + 2, -1, 2);
    g_autoptr (SidFloats) window = random_floats (n, 0, 1);
    g_autoptr (SidFloats) out = random_floats (SID_PAD (n), 5, 6);
    gfloat *samples = room + 1;
    gdouble mean = 0, power = 0;

    /* What lies around the frame must not leak into it. */
    samples[-1] = samples[n] = NAN;

    const gfloat energy = KERNELS->window (out, samples, window, n, 0.9f);

    for (guint i = 0; i < n; i++)
      mean += (gdouble) samples[i] / n;
    for (guint i = 0; i < n; i++) {
      power += pow (samples[i] - mean, 2) / n;
      assert_near (out[i],
          (samples[i] - mean - 0.9 * (samples[i ? i - 1 : 0] - mean)) *
              window[i],
          1e-5);
    }
    for (guint i = n; i < SID_PAD (n); i++)
      g_assert_cmpfloat (out[i], ==, 0);
    assert_near (energy, power, 1e-5);
  }
}

static void
test_untangle (gconstpointer isa)
{
  for (gsize n = SID_LANES; n <= 5 * SID_LANES; n += SID_LANES) {
    g_autoptr (SidFloats) samples = random_floats (2 * n, -1, 1);
    g_autofree complex float *bins = g_new0 (complex float, n + 1);
    g_autofree complex float *twiddles = g_new (complex float, n / 2);

    for (gsize k = 0; k < n; k++) {
      for (gsize t = 0; t < n; t++)
        bins[k] += (samples[2 * t] + I * samples[2 * t + 1]) *
            cexp (-2 * I * G_PI * k * t / n);
    }
    for (gsize k = 0; k < n / 2; k++)
      twiddles[k] = -I / 2 * cexp (-I * G_PI * k / n);
    KERNELS->untangle ((gfloat *) bins, (gfloat *) twiddles, n);
    for (gsize k = 0; k <= n; k++) {
      complex double expected = 0;

      for (gsize t = 0; t < 2 * n; t++)
        expected += samples[t] * cexp (-I * G_PI * k * t / n);
      assert_near (cabs (bins[k] - expected), 0, 1e-4);
    }
  }
}

static void
test_magnitudes (gconstpointer isa)
{
  enum
  {
    N = 48
  };
  g_autoptr (SidFloats) pairs = random_floats (2 * N, -1, 1);
  gfloat power[N], amplitude[N];

  KERNELS->power (power, pairs, N);
  KERNELS->amplitude (amplitude, pairs, N);
  for (guint i = 0; i < N; i++) {
    const gdouble expected = hypotf (pairs[2 * i], pairs[2 * i + 1]);

    assert_near (amplitude[i], expected, 1e-6);
    assert_near (power[i], expected * expected, 1e-6);
  }
}

/* A resonance with poles p and p* has the cepstrum (p^n + p*^n) / n. */
static void
test_all_pole_cepstra (gconstpointer isa)
{
  enum
  {
    ROWS = 21,
    ORDER = 15
  };
  gfloat r[ROWS][ORDER + 1], cepstra[ROWS][ORDER];
  complex double poles[ROWS];

  for (guint row = 0; row < ROWS; row++) {
    poles[row] = g_test_rand_double_range (0.2, 0.8) *
        cexp (I * g_test_rand_double_range (0.6, 2.5));

    const gdouble a1 = 2 * creal (poles[row]), a2 = -pow (cabs (poles[row]), 2);

    r[row][0] = 3;
    r[row][1] = 3 * a1 / (1 - a2);
    for (guint i = 2; i <= ORDER; i++)
      r[row][i] = a1 * r[row][i - 1] + a2 * r[row][i - 2];
  }
  KERNELS->all_pole_cepstra (cepstra[0], ORDER, r[0], ORDER + 1, ROWS, ORDER);
  for (guint row = 0; row < ROWS; row++) {
    for (guint n = 1; n <= ORDER; n++)
      assert_near (
          cepstra[row][n - 1], 2 * creal (cpow (poles[row], n)) / n, 1e-4);
  }
}

static void
test_slope (gconstpointer isa)
{
  enum
  {
    STRIDE = 35,
    COLUMNS = 32,
    MIDDLE = 4
  };
  g_autoptr (SidFloats) rows = random_floats ((2 * MIDDLE + 1) * STRIDE, -1, 1);
  gfloat out[COLUMNS];

  for (gint reach = 1; reach <= MIDDLE; reach++) {
    KERNELS->slope (out, rows + MIDDLE * STRIDE, STRIDE, reach, COLUMNS);
    for (gint c = 0; c < COLUMNS; c++) {
      gdouble moment = 0, squares = 0;

      for (gint k = -reach; k <= reach; k++) {
        moment += (gdouble) k * rows[(MIDDLE + k) * STRIDE + c];
        squares += k * k;
      }
      assert_near (out[c], moment / squares, 1e-6);
    }
  }
}

static void
test_rank (gconstpointer isa)
{
  enum
  {
    STRIDE = 35,
    COLUMNS = 32,
    ROWS = 41
  };
  g_autoptr (SidFloats) rows = random_floats (ROWS * STRIDE, 0, 10);
  gfloat out[COLUMNS];

  for (guint i = 0; i < ROWS * STRIDE; i++)
    rows[i] = i / STRIDE == 7 ? NAN : floorf (rows[i]);
  KERNELS->rank (out, rows, rows, STRIDE, ROWS, COLUMNS);
  for (guint c = 0; c < COLUMNS; c++) {
    gdouble below = 0;

    for (guint r = 0; r < ROWS; r++)
      below += (rows[r * STRIDE + c] < rows[c]) +
          0.5 * (rows[r * STRIDE + c] == rows[c]);
    g_assert_cmpfloat (out[c], ==, below);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_each_isa ("/spectrum/window", test_window);
  add_test_for_each_isa ("/spectrum/untangle", test_untangle);
  add_test_for_each_isa ("/spectrum/magnitudes", test_magnitudes);
  add_test_for_each_isa ("/spectrum/all-pole-cepstra", test_all_pole_cepstra);
  add_test_for_each_isa ("/spectrum/slope", test_slope);
  add_test_for_each_isa ("/spectrum/rank", test_rank);
  return g_test_run ();
}
