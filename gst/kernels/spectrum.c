/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/spectrum.h"
#include "kernels/vector.h"

/* Zeros the lanes of @v, loaded from index @first, that lie past @n. */
KERNEL_INLINE Vec
within (Vec v, guint first, guint n)
{
  return vec_select (
      vec_lane_numbers () + (gint32) first < (gint32) n, v, vec_splat (0));
}

static gfloat
window_frame (gfloat *out, const gfloat *samples, const gfloat *window, guint n,
    gfloat pre_emphasis)
{
  const guint whole = n / WIDTH * WIDTH;
  Vec sum = { 0 }, squares = { 0 };
  guint i;

  for (i = 0; i < whole; i += WIDTH)
    sum += vec_load (samples + i);
  if (i < n)
    sum += within (vec_load (samples + i), i, n);

  const gfloat mean = vec_sum (sum) / n;

  for (i = 0; i < SID_PAD (n); i += WIDTH) {
    Vec now = vec_load (samples + i) - mean;
    Vec before = vec_load (samples + i - 1) - mean;

    if (G_UNLIKELY (i >= whole)) {
      now = within (now, i, n);
      before = within (before, i, n);
    }
    squares += now * now;
    vec_store (out + i, (now - pre_emphasis * before) * vec_load (window + i));
  }
  /* The first sample stands in for the one before the frame. */
  out[0] = (samples[0] - mean) * (1 - pre_emphasis) * window[0];
  return vec_sum (squares) / n;
}

#define LANE_IN_SAME_PAIR(lane, which) ((lane) / 2 * 2 + (which))
#define BOTH_LANES(v, which) \
  __builtin_shufflevector (v, v, EACH_LANE (LANE_IN_SAME_PAIR, which))

/* Bins k and n - k come from the same two numbers, so it works inwards. */
static void
untangle (gfloat *pairs, const gfloat *twiddles, gsize n)
{
  const Vec conjugate = vec_select (
      (vec_lane_numbers () & 1) == 0, vec_splat (1), vec_splat (-1));

  memcpy (pairs + 2 * n, pairs, 2 * sizeof (gfloat));
  for (gsize i = 0; i < n; i += WIDTH) {
    gfloat *upper = pairs + 2 * n + 2 - WIDTH - i;
    const Vec z = vec_load (pairs + i), backwards = vec_load (upper),
              twiddle = vec_load (twiddles + i);
    const Vec mirror = VEC_SWAP (backwards, WIDTH - 2) * conjugate;
    const Vec even = (z + mirror) / 2, difference = z - mirror;
    const Vec odd = difference * BOTH_LANES (twiddle, 0) -
        VEC_SWAP (difference, 1) * BOTH_LANES (twiddle, 1) * conjugate;
    const Vec reflected = (even - odd) * conjugate;

    vec_store (pairs + i, even + odd);
    vec_store (upper, VEC_SWAP (reflected, WIDTH - 2));
  }
  pairs[n + 1] = -pairs[n + 1];
}

KERNEL_INLINE Vec
squared_magnitudes (const gfloat *pairs)
{
  const Vec a = vec_load (pairs), b = vec_load (pairs + WIDTH);
  const Vec real = vec_even (a, b), imaginary = vec_odd (a, b);

  return real * real + imaginary * imaginary;
}

static void
power (gfloat *out, const gfloat *pairs, guint n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i, squared_magnitudes (pairs + 2 * i));
}

static void
amplitude (gfloat *out, const gfloat *pairs, guint n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i, vec_sqrt (squared_magnitudes (pairs + 2 * i)));
}

/* Levinson-Durbin: the predictor x[t] = sum a[i] x[t - i], a frame per lane. */
KERNEL_INLINE void
solve_predictor (Vec *a, const Vec *r, guint order)
{
  Vec error = r[0];

  for (guint i = 1; i <= order; i++) {
    Vec residue = r[i];

    for (guint j = 1; j < i; j++)
      residue -= a[j] * r[i - j];

    /* Rounding can push a pure tone's model over the edge of stability. */
    const Vec reflection = vec_min (
        vec_max (residue / error, vec_splat (-0.9999f)), vec_splat (0.9999f));

    for (guint j = 1; 2 * j <= i; j++) {
      const Vec low = a[j], high = a[i - j];

      a[j] = low - reflection * high;
      a[i - j] = high - reflection * low;
    }
    a[i] = reflection;
    error =
        vec_max (error * (1.f - reflection * reflection), vec_splat (1e-30f));
  }
}

static void
all_pole_cepstra (gfloat *out, gsize out_stride, const gfloat *in,
    gsize in_stride, guint rows, guint order)
{
  for (gsize first = 0; first < rows; first += WIDTH) {
    const guint lanes = MIN (WIDTH, rows - first);
    Vec r[SID_MAX_CEPSTRA + 1], a[SID_MAX_CEPSTRA + 1], c[SID_MAX_CEPSTRA + 1];

    for (guint i = 0; i <= order; i++) {
      r[i] = vec_splat (i == 0);
      for (guint lane = 0; lane < lanes; lane++)
        r[i][lane] = in[(first + lane) * in_stride + i];
    }
    solve_predictor (a, r, order);
    for (guint i = 1; i <= order; i++) {
      gfloat cepstra[WIDTH];
      Vec sum = { 0 };

      for (guint j = 1; j < i; j++)
        sum += (gfloat) j * c[j] * a[i - j];
      c[i] = a[i] + sum * (1.f / i);
      vec_store (cepstra, c[i]);
      for (guint lane = 0; lane < lanes; lane++)
        out[(first + lane) * out_stride + i - 1] = cepstra[lane];
    }
  }
}

static void
slope (gfloat *out, const gfloat *row, gsize stride, guint reach, guint columns)
{
  /* 1 / (2 sum k^2) */
  const gfloat scale = 3.f / (reach * (reach + 1) * (2 * reach + 1));

  for (gsize c = 0; c < columns; c += WIDTH) {
    Vec sum = { 0 };

    for (guint k = 1; k <= reach; k++)
      sum += (gfloat) k *
          (vec_load (row + c + k * stride) - vec_load (row + c - k * stride));
    vec_store (out + c, sum * scale);
  }
}

static void
rank (gfloat *out, const gfloat *row, const gfloat *others, gsize stride,
    guint rows, guint columns)
{
  for (gsize c = 0; c < columns; c += WIDTH) {
    const Vec value = vec_load (row + c);
    IntVec below = { 0 }, not_above = { 0 };

    for (gsize r = 0; r < rows; r++) {
      const Vec other = vec_load (others + r * stride + c);

      below -= other < value;
      not_above -= other <= value;
    }
    vec_store (out + c, __builtin_convertvector(below + not_above, Vec) * 0.5f);
  }
}

const SidSpectrumKernels SID_KERNEL_TABLE (sid_spectrum_kernels) = {
  window_frame, untangle, power, amplitude, all_pole_cepstra, slope, rank
};
