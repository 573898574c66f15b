/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <complex.h>

#include "base/fft.h"
#include "kernels/spatial.h"
#include "support/check.h"

#define ROWS 5
#define PAIRS SID_N_PAIRS (ROWS)
#define BINS 48

#define KERNELS(isa) sid_spatial_kernels (GPOINTER_TO_INT (isa))
#define assert_close(a, b, tolerance) \
  assert_near (cabs ((a) - (b)), 0, tolerance)

static const SidStackSize size = { ROWS, BINS };

static gfloat *
random_stack (guint n_rows)
{
  return random_floats (2 * n_rows * BINS, -1, 1);
}

static complex double
at (const gfloat *stack, guint n_rows, guint row, guint bin)
{
  const gfloat *real = stack + SID_STACK_INDEX (n_rows, row, bin);

  return real[0] + I * real[SID_LANES];
}

static complex double
element (const gfloat *matrix, guint i, guint j, guint bin)
{
  return j <= i ? at (matrix, PAIRS, SID_PAIR (i, j), bin)
                : conj (at (matrix, PAIRS, SID_PAIR (j, i), bin));
}

static complex double
pair (const gfloat *pairs, guint bin)
{
  return pairs[2 * bin] + I * pairs[2 * bin + 1];
}

static void
test_phasors (gconstpointer isa)
{
  g_autoptr (SidFloats) stack = random_stack (ROWS);
  const gdouble angle = g_test_rand_double_range (-3, 3);

  KERNELS (isa)->set_phasors (stack, size, 4, angle, 2);
  for (guint bin = 0; bin < BINS; bin++)
    assert_close (at (stack, ROWS, 4, bin), 2 * cexp (I * angle * bin), 1e-5);
}

static void
test_two_in_one (gconstpointer isa)
{
  const guint n = 128;
  g_autoptr (SidFloats) stack = random_stack (ROWS);
  g_autoptr (SidFloats) signals = random_floats (2 * n, -1, 1);
  g_autoptr (SidFloats) window = random_floats (n, 0, 1);
  g_autoptr (SidFloats) joined = sid_floats_new (2 * n);
  g_autoptr (SidFloats) pairs = sid_floats_new (2 * n + 2);

  KERNELS (isa)->join (joined, signals, signals + n, window, n);
  fftwf_execute_dft (sid_fft_complex (n), (gpointer) joined, (gpointer) pairs);
  memcpy (pairs + 2 * n, pairs, 2 * sizeof (gfloat));
  /* The last of these has no second row. */
  for (guint row = 0; row < ROWS; row += 2)
    KERNELS (isa)->part (stack, size, row, pairs, n);
  for (guint k = 0; k < ROWS * BINS; k++) {
    const guint row = k / BINS, bin = k % BINS;
    complex double expected = 0;

    for (guint i = 0; i < n; i++)
      expected += window[i] * signals[row % 2 * n + i] *
          cexp (-2 * I * G_PI * bin * i / n);
    assert_close (at (stack, ROWS, row, bin), expected, 1e-4);
  }
}

static void
test_products (gconstpointer isa)
{
  g_autoptr (SidFloats) x = random_stack (ROWS);
  g_autoptr (SidFloats) w = random_stack (ROWS);
  g_autoptr (SidFloats) matrix = random_stack (PAIRS);
  gfloat power[BINS], combined[2 * BINS], row[2 * BINS];
  gdouble diagonal = 0;

  KERNELS (isa)->mean_power (power, x, size);
  KERNELS (isa)->combine (combined, w, x, size);
  KERNELS (isa)->row_product (row, matrix, x, size, 2, ROWS - 1);
  for (guint bin = 0; bin < BINS; bin++) {
    complex double energy = 0, sum = 0, product = 0;

    for (guint j = 0; j < ROWS; j++) {
      const complex double value = at (x, ROWS, j, bin);

      energy += value * conj (value);
      sum += conj (at (w, ROWS, j, bin)) * value;
      product +=
          j == 2 || j == ROWS - 1 ? 0 : element (matrix, 2, j, bin) * value;
    }
    assert_close (power[bin], energy / ROWS, 1e-5);
    assert_close (pair (combined, bin), sum, 1e-5);
    assert_close (pair (row, bin), product, 1e-5);
    diagonal += creal (element (matrix, 3, 3, bin));
  }
  assert_near (KERNELS (isa)->diagonal_sum (matrix, size, 3), diagonal, 1e-4);
}

/* Accumulates random frames onto @matrix, and checks the result. */
static void
accumulate (gconstpointer isa, gfloat *matrix, gfloat keep)
{
  g_autofree gfloat *old =
      g_memdup2 (matrix, sizeof (gfloat) * 2 * PAIRS * BINS);
  g_autoptr (SidFloats) all_frames = random_stack (SID_STEP_FRAMES * ROWS);
  g_autoptr (SidFloats) all_weights =
      random_floats (SID_STEP_FRAMES * BINS, 0, 1);
  const gfloat *frames[SID_STEP_FRAMES], *weights[SID_STEP_FRAMES];

  for (guint t = 0; t < SID_STEP_FRAMES; t++) {
    frames[t] = all_frames + t * 2 * ROWS * BINS;
    weights[t] = all_weights + t * BINS;
  }
  KERNELS (isa)->accumulate (matrix, size, keep, frames, weights);
  for (guint bin = 0; bin < BINS; bin++) {
    for (guint k = 0; k < ROWS * ROWS; k++) {
      const guint i = k / ROWS, j = k % ROWS;
      complex double expected = keep * element (old, i, j, bin);

      for (guint t = 0; t < SID_STEP_FRAMES; t++)
        expected += weights[t][bin] * at (frames[t], ROWS, i, bin) *
            conj (at (frames[t], ROWS, j, bin));
      assert_close (element (matrix, i, j, bin), expected, 1e-5);
    }
  }
}

static void
test_accumulate (gconstpointer isa)
{
  g_autoptr (SidFloats) matrix = random_stack (PAIRS);

  accumulate (isa, matrix, 0.5f);
}

/* The least variance with unit response is where A v = c d and v^H d = 1. */
static void
check_solution (const SidBeamProblem *problem, const gfloat *weights, guint bin)
{
  const gfloat *scales = problem->scales;
  complex double v[ROWS], response = 0, factor = 0;
  gdouble loading = 0;

  for (guint i = 0; i < ROWS; i++) {
    v[i] = at (weights, ROWS, i, bin) / (scales[i] != 0 ? scales[i] : 1e-9);
    response += conj (v[i]) * at (problem->steering, ROWS, i, bin);
    loading += problem->loading / ROWS * scales[i] * scales[i] *
        creal (element (problem->covariance, i, i, bin));
  }
  assert_close (response, 1, 1e-4);
  for (guint i = 0; i < ROWS; i++) {
    const complex double d = at (problem->steering, ROWS, i, bin);
    complex double product = loading * v[i];

    for (guint j = 0; j < ROWS; j++)
      product += v[j] *
          (scales[i] * scales[j] * element (problem->covariance, i, j, bin) +
              creal (element (problem->prior, i, j, bin)));
    if (i == 0)
      factor = product / d;
    if (scales[i] == 0)
      assert_close (v[i], 0, 0);
    else
      assert_close (product, factor * d, 1e-4);
  }
}

static void
test_solve (gconstpointer isa)
{
  g_autoptr (SidFloats) covariance = random_stack (PAIRS);
  g_autoptr (SidFloats) prior = random_stack (PAIRS);
  g_autoptr (SidFloats) steering = random_stack (ROWS);
  g_autoptr (SidFloats) weights = random_stack (ROWS);
  const gfloat scales[ROWS] = { 1, -0.8f, 0, 1.3f, 0.5f };
  const SidBeamProblem problem = { covariance, prior, steering, scales, 0.02f };

  accumulate (isa, covariance, 0);
  accumulate (isa, prior, 0);
  for (guint row = 0; row < ROWS; row++)
    KERNELS (isa)->set_phasors (
        steering, size, row, 0.3 * row, scales[row] != 0);
  KERNELS (isa)->solve (weights, &problem, size);
  for (guint bin = 0; bin < BINS; bin++)
    check_solution (&problem, weights, bin);
}

static void
test_weights (gconstpointer isa)
{
  gfloat rows[4][BINS], padded[BINS + 2], onset[BINS], quiet[BINS];
  const SidPowerHistory history = { rows[0], rows[1], rows[2], rows[3] };
  const gfloat *power = padded + 1;

  /* A steady power of 2, of which the upper half leaps to 100. */
  for (guint i = 0; i < 4 * BINS; i++)
    rows[i / BINS][i % BINS] = 2;
  for (guint i = 0; i < BINS + 2; i++)
    padded[i] = i <= BINS / 2 ? 2 : 100;
  history.least[1] = 3;
  KERNELS (isa)->follow_floor (&history, power, BINS);
  assert_near (KERNELS (isa)->weigh (onset, quiet, &history, power, BINS),
      0.9 / 2, 0.02);

  for (guint bin = 0; bin < BINS; bin++) {
    const gboolean leapt = bin >= BINS / 2;

    assert_near (history.least[bin], 2, 1e-5);
    if (bin == BINS / 2 || bin + 1 == BINS / 2)
      continue;
    assert_near (history.smoothed[bin], leapt ? 0.7 * 2 + 0.3 * 100 : 2, 1e-4);
    assert_near (history.recent[bin], leapt ? 51 : 2, 1e-4);
    assert_near (onset[bin] * power[bin], leapt ? 1 - 5 * 2 / 100.0 : 0, 1e-5);
    assert_near (sqrtf (quiet[bin] * power[bin]), leapt ? 0.1 * 0.02 : 1, 1e-5);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test_for_each_isa ("/spatial/phasors", test_phasors);
  add_test_for_each_isa ("/spatial/two-in-one", test_two_in_one);
  add_test_for_each_isa ("/spatial/products", test_products);
  add_test_for_each_isa ("/spatial/accumulate", test_accumulate);
  add_test_for_each_isa ("/spatial/solve", test_solve);
  add_test_for_each_isa ("/spatial/weights", test_weights);
  return g_test_run ();
}
