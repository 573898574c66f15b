/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/array.h"
#include "kernels/vector.h"

#define LANE_AFTER(lane, distance) ((lane) + (distance))
#define LANE_OF_EVEN_PAIR(lane, unused) (2 * (lane) - (lane) % 2)

/* A NaN fails both comparisons. */
KERNEL_INLINE Vec
without_damage (Vec v)
{
  const Vec size = (Vec) ((IntVec) v & G_MAXINT32);

  return (Vec) ((IntVec) v & (size >= SID_QUIETEST_SAMPLE) &
      (size <= SID_LOUDEST_SAMPLE));
}

/* One @channel of WIDTH frames of @stride floats, a power of two up to 8. Each
 * round of shuffles halves the channels, by one bit of the number. */
KERNEL_INLINE Vec
load_channel (const gfloat *in, gsize channel, gsize stride)
{
  Vec v[8] = { 0 };

  UNROLL
  for (gsize i = 0; i < stride; i++)
    v[i] = vec_load (in + i * WIDTH);
  UNROLL
  for (gsize left = stride / 2; left > 0; left /= 2, channel /= 2) {
    UNROLL
    for (gsize i = 0; i < left; i++)
      v[i] = channel % 2 ? vec_odd (v[2 * i], v[2 * i + 1])
                         : vec_even (v[2 * i], v[2 * i + 1]);
  }
  return v[0];
}

/* Returns how many it has done. */
KERNEL_INLINE gsize
pick_by_shuffles (gfloat *out, const gfloat *in, gsize channel, gsize stride,
    gfloat scale, gsize n)
{
  gsize i = 0;

  for (; i + WIDTH <= n; i += WIDTH)
    vec_store (out + i,
        without_damage (
            load_channel (in + i * stride, channel, stride) * scale));
  return i;
}

static void
pick (gfloat *out, const gfloat *in, gsize channel, gsize stride, gfloat scale,
    gsize n)
{
  gsize done = 0;

  UNROLL
  for (gsize usual = 1; usual <= 8; usual *= 2) {
    if (stride == usual)
      done = pick_by_shuffles (out, in, channel, usual, scale, n);
  }

  for (gsize i = done; i < n; i += WIDTH) {
    Vec v = { 0 };

    UNROLL
    for (gsize lane = 0; lane < WIDTH; lane++)
      v[lane] = in[MIN (i + lane, n - 1) * stride + channel];
    vec_store (out + i, without_damage (v * scale));
  }
}

static void
multiply (gfloat *out, const gfloat *a, const gfloat *b, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i, vec_load (a + i) * vec_load (b + i));
}

static void
add_scaled (gfloat *out, const gfloat *in, gfloat scale, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH)
    vec_store (out + i, vec_load (out + i) + scale * vec_load (in + i));
}

/* Every other tap gets its samples by shifting whole vectors, since loads that
 * straddle two cache lines are slow. */
#define TWO_TAPS(k) \
  splats[k] * \
          __builtin_shufflevector (v[(k) / WIDTH], v[(k) / WIDTH + 1], \
              EACH_LANE (LANE_AFTER, (k) % WIDTH)) + \
      splats[(k) + 1] * vec_load (in + i + (k) + 1)

static void
add_filtered (gfloat *out, const gfloat *in, const gfloat *taps, gfloat from,
    gfloat to, gsize n)
{
  const gfloat slope = (to - from) / n;
  Vec place = __builtin_convertvector(vec_lane_numbers (), Vec),
      splats[SID_TAPS];

  for (guint k = 0; k < SID_TAPS; k++)
    splats[k] = vec_splat (taps[k]);
  for (gsize i = 0; i < n; i += WIDTH, place += WIDTH) {
    Vec v[SID_TAPS / WIDTH + 1];

    UNROLL
    for (gsize k = 0; k < G_N_ELEMENTS (v); k++)
      v[k] = vec_load (in + i + k * WIDTH);

    const Vec early = TWO_TAPS (0) + TWO_TAPS (2) + TWO_TAPS (4) + TWO_TAPS (6);
    const Vec late =
        TWO_TAPS (8) + TWO_TAPS (10) + TWO_TAPS (12) + TWO_TAPS (14);

    vec_store (
        out + i, vec_load (out + i) + (from + slope * place) * (early + late));
  }
}

static gfloat
dot (const gfloat *a, const gfloat *b, gsize n)
{
  Vec sum = { 0 };

  for (gsize i = 0; i < n; i += WIDTH)
    sum += vec_load (a + i) * vec_load (b + i);
  return vec_sum (sum);
}

static gfloat
dot_differences (const gfloat *a, const gfloat *b, gsize n)
{
  Vec sum = { 0 };
  gfloat rest = 0;
  gsize i = 0;

  for (; i + WIDTH <= n; i += WIDTH)
    sum += (vec_load (a + i + 1) - vec_load (a + i)) *
        (vec_load (b + i + 1) - vec_load (b + i));
  for (; i < n; i++)
    rest += (a[i + 1] - a[i]) * (b[i + 1] - b[i]);
  return vec_sum (sum) + rest;
}

static SidRange
range (const gfloat *in, gsize n)
{
  Vec low = vec_splat (in[0]), high = low;
  gsize i = 0;

  for (; i + WIDTH <= n; i += WIDTH) {
    low = vec_min (low, vec_load (in + i));
    high = vec_max (high, vec_load (in + i));
  }
  for (; i < n; i++) {
    low = vec_min (low, vec_splat (in[i]));
    high = vec_max (high, vec_splat (in[i]));
  }
  return (SidRange){ -vec_largest (-low), vec_largest (high) };
}

static guint
count_outside (const gfloat *in, SidRange inside, gsize n)
{
  IntVec counts = { 0 };

  for (gsize i = 0; i < n; i += WIDTH) {
    const Vec v = vec_load (in + i);

    counts -= (v < inside.low) | (v > inside.high);
  }
  return vec_sum (__builtin_convertvector(counts, Vec));
}

static void
power_shares (gfloat *shares, const gfloat *spectra, guint n_frames,
    gsize stride, gsize n, gfloat *scratch)
{
  for (gsize i = 0; i < n; i += WIDTH) {
    Vec total = { 0 };

    for (gsize at = i; at < n_frames * stride; at += stride)
      total += vec_load (spectra + at) * vec_load (spectra + at);
    vec_store (scratch + i,
        vec_select (vec_lane_numbers () < (gint32) (n - i),
            2.f / n / (total + VEC_SWAP (total, 1) + 1e-30f), vec_splat (0)));
  }
  for (gsize f = 0; f < n_frames; f++, spectra += stride) {
    Vec sum = { 0 };

    for (gsize i = 0; i < n; i += WIDTH)
      sum += vec_load (spectra + i) * vec_load (spectra + i) *
          vec_load (scratch + i);
    shares[f] = vec_sum (sum);
  }
}

static void
cross_phase (gfloat *out, const gfloat *a, const gfloat *b,
    const gfloat *weights, guint n_frames, gsize stride, gsize n)
{
  const IntVec is_real = (vec_lane_numbers () & 1) == 0;

  for (gsize i = 0; i < n; i += WIDTH) {
    Vec along = { 0 }, across = { 0 };

    for (gsize f = 0; f < n_frames; f++) {
      const Vec x = weights[f] * vec_load (a + f * stride + i),
                y = vec_load (b + f * stride + i);

      along += x * y;
      across += x * VEC_SWAP (y, 1);
    }

    const Vec real = along + VEC_SWAP (along, 1);
    const Vec imaginary = across - VEC_SWAP (across, 1);

    vec_store (out + i,
        vec_select (is_real, real, imaginary) /
            vec_sqrt (real * real + imaginary * imaginary + 1e-36f));
  }
}

static void
halve (gfloat *out, const gfloat *in, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH) {
    Vec sums[2];

    UNROLL
    for (gsize half = 0; half < 2; half++) {
      const gfloat *at = in + 2 * i + half * WIDTH;

      sums[half] =
          vec_load (at) + 0.5f * (vec_load (at - 2) + vec_load (at + 2));
    }
    vec_store (out + i,
        __builtin_shufflevector (
            sums[0], sums[1], EACH_LANE (LANE_OF_EVEN_PAIR, 0)));
  }
}

const SidArrayKernels SID_KERNEL_TABLE (sid_array_kernels) = { pick, multiply,
  add_scaled, add_filtered, dot, dot_differences, range, count_outside,
  power_shares, cross_phase, halve };
