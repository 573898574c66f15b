/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/spatial.h"
#include "kernels/vector.h"

/* Far below the power of any audible sample, and far above the denormals. */
#define TINY 1e-18f

/* The share of each frame in the smoothed and in the recent power. */
#define SMOOTHING 0.3f
#define RECENCY 0.5f

/* An onset is the power above all of: this many times the floor, which lies
 * below the noise's mean; the recent power; and this share of the loudest new
 * frequency, which covers the splash at either end of a beep. */
#define FLOOR_MARGIN 5.f
#define SPLASH 1e-3f

#define LANE_ZIPPED(lane, half) \
  ((lane) / 2 + (half) *WIDTH / 2 + (lane) % 2 * WIDTH)

typedef struct
{
  Vec re, im;
} Complex;

KERNEL_INLINE Complex
load (const gfloat *stack, gsize n_rows, gsize row, gsize bin)
{
  const gfloat *at = stack + SID_STACK_INDEX (n_rows, row, bin);

  return (Complex){ vec_load (at), vec_load (at + SID_LANES) };
}

KERNEL_INLINE void
store (gfloat *stack, gsize n_rows, gsize row, gsize bin, Complex z)
{
  gfloat *at = stack + SID_STACK_INDEX (n_rows, row, bin);

  vec_store (at, z.re);
  vec_store (at + SID_LANES, z.im);
}

KERNEL_INLINE Complex
load_pairs (const gfloat *pairs, gsize bin)
{
  const Vec a = vec_load (pairs + 2 * bin),
            b = vec_load (pairs + 2 * bin + WIDTH);

  return (Complex){ vec_even (a, b), vec_odd (a, b) };
}

KERNEL_INLINE void
store_pairs (gfloat *pairs, gsize bin, Complex z)
{
  vec_store (pairs + 2 * bin,
      __builtin_shufflevector (z.re, z.im, EACH_LANE (LANE_ZIPPED, 0)));
  vec_store (pairs + 2 * bin + WIDTH,
      __builtin_shufflevector (z.re, z.im, EACH_LANE (LANE_ZIPPED, 1)));
}

KERNEL_INLINE Complex
scaled (Complex z, Vec scale)
{
  return (Complex){ z.re * scale, z.im * scale };
}

KERNEL_INLINE Complex
conjugate (Complex z)
{
  return (Complex){ z.re, -z.im };
}

KERNEL_INLINE Complex
negated (Complex z)
{
  return (Complex){ -z.re, -z.im };
}

/* sum + a * b */
KERNEL_INLINE Complex
add_product (Complex sum, Complex a, Complex b)
{
  return (Complex){ sum.re + a.re * b.re - a.im * b.im,
    sum.im + a.re * b.im + a.im * b.re };
}

KERNEL_INLINE Vec
norm (Complex z)
{
  return z.re * z.re + z.im * z.im;
}

static void
join (gfloat *pairs, const gfloat *a, const gfloat *b, const gfloat *window,
    gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    store_pairs (pairs, i,
        scaled ((Complex){ vec_load (a + i), vec_load (b + i) },
            vec_load (window + i)));
}

/* A[k] = (Z[k] + Z*[n - k]) / 2 and B[k] = (Z[k] - Z*[n - k]) / 2i */
static void
part (gfloat *stack, SidStackSize size, guint row, const gfloat *pairs, gsize n)
{
  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH) {
    const Complex z = load_pairs (pairs, bin);
    const Complex backwards = load_pairs (pairs, n - bin - (WIDTH - 1));
    const Complex mirror = { VEC_SWAP (backwards.re, WIDTH - 1),
      VEC_SWAP (backwards.im, WIDTH - 1) };

    store (stack, size.n_rows, row, bin,
        (Complex){ (z.re + mirror.re) / 2, (z.im - mirror.im) / 2 });
    if (row + 1 < size.n_rows)
      store (stack, size.n_rows, row + 1, bin,
          (Complex){ (z.im + mirror.im) / 2, (mirror.re - z.re) / 2 });
  }
}

static void
set_phasors (
    gfloat *stack, SidStackSize size, guint row, gdouble angle, gfloat scale)
{
  const IntVec lanes = vec_lane_numbers ();
  gdouble re = cos (angle), im = sin (angle);
  Complex z = { vec_splat (scale) };

  /* Each bit of a lane's number turns it by the next square of the phasor. */
  UNROLL
  for (gint bit = 1; bit < WIDTH; bit *= 2) {
    const IntVec turns = (lanes & bit) != 0;
    const Complex turn = { vec_select (turns, vec_splat (re), vec_splat (1)),
      vec_select (turns, vec_splat (im), vec_splat (0)) };
    const gdouble squared_re = re * re - im * im;

    z = add_product ((Complex){ 0 }, z, turn);
    im = 2 * re * im;
    re = squared_re;
  }
  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH) {
    store (stack, size.n_rows, row, bin, z);
    z = add_product (
        (Complex){ 0 }, z, (Complex){ vec_splat (re), vec_splat (im) });
  }
}

static void
mean_power (gfloat *power, const gfloat *stack, SidStackSize size)
{
  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH) {
    Vec sum = { 0 };

    for (gsize row = 0; row < size.n_rows; row++)
      sum += norm (load (stack, size.n_rows, row, bin));
    vec_store (power + bin, sum * (1.f / size.n_rows) + TINY);
  }
}

KERNEL_INLINE Vec
blurred (const gfloat *power)
{
  return 0.5f * vec_load (power) +
      0.25f * (vec_load (power - 1) + vec_load (power + 1));
}

static void
follow_floor (const SidPowerHistory *history, const gfloat *power, guint n_bins)
{
  for (gsize bin = 0; bin < n_bins; bin += WIDTH) {
    const Vec smoothed = (1 - SMOOTHING) * vec_load (history->smoothed + bin) +
        SMOOTHING * blurred (power + bin);

    vec_store (history->smoothed + bin, smoothed);
    vec_store (history->least + bin,
        vec_min (vec_load (history->least + bin), smoothed));
  }
}

KERNEL_INLINE Vec
floor_at (const SidPowerHistory *history, gsize bin)
{
  return vec_min (
      vec_load (history->least + bin), vec_load (history->least_before + bin));
}

static gfloat
weigh (gfloat *onset, gfloat *quiet, const SidPowerHistory *history,
    const gfloat *power, guint n_bins)
{
  const Vec one = vec_splat (1);
  Vec loudest = { 0 }, total = { 0 };

  for (gsize bin = 0; bin < n_bins; bin += WIDTH)
    loudest = vec_max (loudest,
        vec_max (vec_load (power + bin), vec_load (history->recent + bin)) -
            FLOOR_MARGIN * floor_at (history, bin));

  const Vec splash = vec_splat (SPLASH * vec_largest (loudest));

  for (gsize bin = 0; bin < n_bins; bin += WIDTH) {
    const Vec now = blurred (power + bin), floor = floor_at (history, bin);
    const Vec recent = vec_load (history->recent + bin);
    const Vec old = vec_max (vec_max (FLOOR_MARGIN * floor, recent), splash);
    const Vec old_share = vec_min (old / now, one);
    const Vec inverse = 1 / vec_load (power + bin);
    /* The lower bound keeps the products clear of the denormals. */
    const Vec quietness =
        vec_max (old_share * vec_min (floor * inverse, one), vec_splat (1e-4f));

    vec_store (onset + bin, (1 - old_share) * inverse);
    vec_store (quiet + bin, quietness * quietness * inverse);
    vec_store (history->recent + bin, (1 - RECENCY) * recent + RECENCY * now);
    total += 1 - old_share;
  }
  return vec_sum (total) / n_bins;
}

static void
accumulate (gfloat *matrix, SidStackSize size, gfloat keep,
    const gfloat *const *frames, const gfloat *const *weights)
{
  const gsize n = size.n_rows, n_pairs = SID_N_PAIRS (n);

  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH) {
    for (gsize i = 0, pair = 0; i < n; i++) {
      Complex left[SID_STEP_FRAMES];

      UNROLL
      for (gsize t = 0; t < SID_STEP_FRAMES; t++)
        left[t] =
            scaled (load (frames[t], n, i, bin), vec_load (weights[t] + bin));
      for (gsize j = 0; j <= i; j++, pair++) {
        const Complex old = load (matrix, n_pairs, pair, bin);
        Complex sum = { keep * old.re + TINY, keep * old.im + TINY };

        UNROLL
        for (gsize t = 0; t < SID_STEP_FRAMES; t++)
          sum = add_product (
              sum, left[t], conjugate (load (frames[t], n, j, bin)));
        store (matrix, n_pairs, pair, bin, sum);
      }
    }
  }
}

static gfloat
diagonal_sum (const gfloat *matrix, SidStackSize size, guint row)
{
  Vec sum = { 0 };

  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH)
    sum +=
        load (matrix, SID_N_PAIRS (size.n_rows), SID_PAIR (row, row), bin).re;
  return vec_sum (sum);
}

static void
row_product (gfloat *pairs, const gfloat *matrix, const gfloat *vector,
    SidStackSize size, guint row, guint n_columns)
{
  const gsize n = size.n_rows, n_pairs = SID_N_PAIRS (n);

  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH) {
    Complex sum = { 0 };

    for (gsize j = 0; j < MIN (row, n_columns); j++)
      sum = add_product (sum, load (matrix, n_pairs, SID_PAIR (row, j), bin),
          load (vector, n, j, bin));
    for (gsize j = row + 1; j < n_columns; j++)
      sum = add_product (sum,
          conjugate (load (matrix, n_pairs, SID_PAIR (j, row), bin)),
          load (vector, n, j, bin));
    store_pairs (pairs, bin, sum);
  }
}

/* Cholesky's A = L L^H for a vector of bins. The diagonal is left inverted. */
KERNEL_INLINE void
factorise (Complex *lower, const SidBeamProblem *problem, gsize n, gsize bin)
{
  const gsize n_pairs = SID_N_PAIRS (n);
  const gfloat *scales = problem->scales;
  Vec loading = { 0 };

  for (gsize i = 0; i < n; i++)
    loading += scales[i] * scales[i] * problem->loading / n *
        load (problem->covariance, n_pairs, SID_PAIR (i, i), bin).re;
  for (gsize j = 0; j < n; j++) {
    const Complex *above = lower + SID_PAIR (j, 0);

    for (gsize i = j; i < n; i++) {
      const gfloat scale = scales[i] * scales[j];
      Complex *row = lower + SID_PAIR (i, 0);
      Complex sum =
          scaled (load (problem->covariance, n_pairs, SID_PAIR (i, j), bin),
              vec_splat (scale));

      if (scale != 0 || i == j)
        sum.re += load (problem->prior, n_pairs, SID_PAIR (i, j), bin).re;
      for (gsize k = 0; k < j; k++)
        sum = add_product (sum, negated (row[k]), conjugate (above[k]));
      if (i == j)
        row[j].re = 1 / vec_sqrt (sum.re + loading);
      else
        row[j] = scaled (sum, above[j].re);
    }
  }
}

static void
solve (gfloat *weights, const SidBeamProblem *problem, SidStackSize size)
{
  const gsize n = size.n_rows;
  Complex lower[SID_N_PAIRS (SID_MAX_STACK_ROWS)], z[SID_MAX_STACK_ROWS];

  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH) {
    Vec response = { 0 }; /* d^H A^-1 d */

    factorise (lower, problem, n, bin);
    for (gsize i = 0; i < n; i++) {
      Complex sum = load (problem->steering, n, i, bin);

      for (gsize k = 0; k < i; k++)
        sum = add_product (sum, negated (lower[SID_PAIR (i, k)]), z[k]);
      z[i] = scaled (sum, lower[SID_PAIR (i, i)].re);
      response += norm (z[i]);
    }
    response = 1 / response;
    for (gsize i = n; i-- > 0;) {
      Complex sum = z[i];

      for (gsize k = n - 1; k > i; k--)
        sum = add_product (
            sum, negated (conjugate (lower[SID_PAIR (k, i)])), z[k]);
      z[i] = scaled (sum, lower[SID_PAIR (i, i)].re);
      store (weights, n, i, bin, scaled (z[i], problem->scales[i] * response));
    }
  }
}

static void
combine (gfloat *pairs, const gfloat *weights, const gfloat *frame,
    SidStackSize size)
{
  for (gsize bin = 0; bin < size.n_bins; bin += WIDTH) {
    Complex sum = { 0 };

    for (gsize row = 0; row < size.n_rows; row++)
      sum = add_product (sum, conjugate (load (weights, size.n_rows, row, bin)),
          load (frame, size.n_rows, row, bin));
    store_pairs (pairs, bin, sum);
  }
}

const SidSpatialKernels SID_KERNEL_TABLE (sid_spatial_kernels) = { join, part,
  set_phasors, mean_power, follow_floor, weigh, accumulate, diagonal_sum,
  row_product, solve, combine };
