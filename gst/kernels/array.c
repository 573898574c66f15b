/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/array.h"
#include "kernels/vector.h"

#define LANE_REAL(lane, unused) ((lane) & ~1)
#define LANE_IMAGINARY(lane, unused) ((lane) | 1)
#define LANE_OF_EVEN_PAIR(lane, unused) (2 * (lane) - (lane) % 2)

/* A NaN fails both comparisons. */
KERNEL_INLINE Vec
without_damage (Vec v)
{
  const Vec size = (Vec) ((IntVec) v & G_MAXINT32);

  return (Vec) ((IntVec) v & (size >= SID_QUIETEST_SAMPLE) &
      (size <= SID_LOUDEST_SAMPLE));
}

/* Every @stride'th of WIDTH * @stride floats, for a power of two up to 8. */
KERNEL_INLINE Vec
load_every (const gfloat *in, gsize stride)
{
  Vec v[8] = { 0 };

  UNROLL
  for (gsize i = 0; i < stride; i++)
    v[i] = vec_load (in + i * WIDTH);
  UNROLL
  for (gsize left = stride / 2; left > 0; left /= 2) {
    UNROLL
    for (gsize i = 0; i < left; i++)
      v[i] = vec_even (v[2 * i], v[2 * i + 1]);
  }
  return v[0];
}

/* Stops short of the last sample, after which there may be no whole frame. */
KERNEL_INLINE gsize
pick_by_shuffles (
    gfloat *out, const gfloat *in, gsize stride, gfloat scale, gsize n)
{
  gsize i = 0;

  for (; i + WIDTH < n; i += WIDTH)
    vec_store (
        out + i, without_damage (load_every (in + i * stride, stride) * scale));
  return i;
}

static void
pick (gfloat *out, const gfloat *in, gsize stride, gfloat scale, gsize n)
{
  const gsize done = stride == 1 ? pick_by_shuffles (out, in, 1, scale, n)
      : stride == 2              ? pick_by_shuffles (out, in, 2, scale, n)
      : stride == 4              ? pick_by_shuffles (out, in, 4, scale, n)
      : stride == 8              ? pick_by_shuffles (out, in, 8, scale, n)
                                 : 0;

  for (gsize i = done; i < n; i += WIDTH) {
    Vec v = { 0 };

    UNROLL
    for (gsize lane = 0; lane < WIDTH; lane++)
      v[lane] = in[MIN (i + lane, n - 1) * stride];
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

static void
add_filtered (
    gfloat *out, const gfloat *in, const gfloat *taps, gfloat scale, gsize n)
{
  gfloat scaled[SID_TAPS];

  for (guint k = 0; k < SID_TAPS; k++)
    scaled[k] = scale * taps[k];
  for (gsize i = 0; i < n; i += WIDTH) {
    Vec sums[2] = { vec_load (out + i) };

    UNROLL
    for (guint k = 0; k < SID_TAPS; k++)
      sums[k % 2] += scaled[k] * vec_load (in + i + k);
    vec_store (out + i, sums[0] + sums[1]);
  }
}

static void
fade_in (gfloat *out, const gfloat *old, gsize n)
{
  const Vec lanes = __builtin_convertvector(vec_lane_numbers (), Vec);
  const gfloat slope = 1.f / n;

  for (gsize i = 0; i < n; i += WIDTH) {
    const Vec from = vec_load (old + i);

    vec_store (out + i,
        from + (lanes + (gfloat) i) * slope * (vec_load (out + i) - from));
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
whiten (gfloat *pairs, gsize n)
{
  for (gsize i = 0; i < n; i += WIDTH) {
    const Vec z = vec_load (pairs + i);
    const Vec squares = z * z;

    vec_store (
        pairs + i, z / vec_sqrt (squares + VEC_SWAP (squares, 1) + 1e-30f));
  }
}

static void
cross (gfloat *out, const gfloat *a, const gfloat *b, gsize n)
{
  const Vec signs =
      __builtin_convertvector(1 - 2 * (vec_lane_numbers () & 1), Vec);

  for (gsize i = 0; i < n; i += WIDTH) {
    const Vec x = vec_load (a + i), y = vec_load (b + i);
    const Vec real = __builtin_shufflevector (y, y, EACH_LANE (LANE_REAL, 0));
    const Vec imaginary =
        __builtin_shufflevector (y, y, EACH_LANE (LANE_IMAGINARY, 0));

    vec_store (out + i, x * real + VEC_SWAP (x, 1) * imaginary * signs);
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
  add_scaled, add_filtered, fade_in, dot, dot_differences, range, count_outside,
  whiten, cross, halve };
