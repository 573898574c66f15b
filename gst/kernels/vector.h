/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The vector type of the instruction set being compiled for, and the few
 * operations on it that C's operators lack. For kernel sources only. */
#pragma once

#include <math.h>
#include <string.h>

#include "kernels/isa.h"

#define KERNEL_INLINE static inline __attribute__ ((always_inline, unused))
#define UNROLL _Pragma ("GCC unroll 16")
#define UNROLL_TWICE _Pragma ("GCC unroll 2")

#if defined(__AVX512F__)
#include <immintrin.h>
#define WIDTH 16
#define REGISTERS 32
#define INTRINSIC(name) _mm512_##name##_ps
#elif defined(__AVX2__)
#include <immintrin.h>
#define WIDTH 8
#define REGISTERS 16
#define INTRINSIC(name) _mm256_##name##_ps
#elif defined(__SSE2__)
#include <emmintrin.h>
#define WIDTH 4
#define REGISTERS 16
#define INTRINSIC(name) _mm_##name##_ps
#elif defined(__aarch64__)
#include <arm_neon.h>
#define WIDTH 4
#define REGISTERS 32
#define INTRINSIC(name) v##name##q_f32
#else
#error "The kernels are built for x86-64 and AArch64"
#endif

typedef gfloat Vec __attribute__ ((vector_size (4 * WIDTH)));
typedef gint32 IntVec __attribute__ ((vector_size (4 * WIDTH)));

/* Loads and stores need no alignment. */
KERNEL_INLINE Vec
vec_load (const gfloat *from)
{
  Vec v;

  memcpy (&v, from, sizeof v);
  return v;
}

KERNEL_INLINE Vec
vec_load_words (const gint16 *from)
{
#if WIDTH == 16
  return _mm512_cvtepi32_ps (
      _mm512_cvtepi16_epi32 (_mm256_loadu_si256 ((const void *) from)));
#elif WIDTH == 8
  return _mm256_cvtepi32_ps (
      _mm256_cvtepi16_epi32 (_mm_loadu_si128 ((const void *) from)));
#else
  gint16 words __attribute__ ((vector_size (2 * WIDTH)));

  memcpy (&words, from, sizeof words);
  return __builtin_convertvector(__builtin_convertvector(words, IntVec), Vec);
#endif
}

KERNEL_INLINE void
vec_store (gfloat *to, Vec v)
{
  memcpy (to, &v, sizeof v);
}

KERNEL_INLINE Vec
vec_splat (gfloat x)
{
  return x - (Vec){ 0 };
}

/* 0, 1, 2, ... */
KERNEL_INLINE IntVec
vec_lane_numbers (void)
{
  IntVec numbers = { 0 };

  UNROLL
  for (gint i = 0; i < WIDTH; i++)
    numbers[i] = i;
  return numbers;
}

/* @mask is the result of a comparison. */
KERNEL_INLINE Vec
vec_select (IntVec mask, Vec yes, Vec no)
{
  return (Vec) ((mask & (IntVec) yes) | (~mask & (IntVec) no));
}

KERNEL_INLINE Vec
vec_max (Vec a, Vec b)
{
  return INTRINSIC (max) (a, b);
}

KERNEL_INLINE Vec
vec_min (Vec a, Vec b)
{
  return INTRINSIC (min) (a, b);
}

KERNEL_INLINE Vec
vec_sqrt (Vec v)
{
  return INTRINSIC (sqrt) (v);
}

#if WIDTH == 16
#define EACH_LANE(f, x) \
  f (0, x), f (1, x), f (2, x), f (3, x), f (4, x), f (5, x), f (6, x), \
      f (7, x), f (8, x), f (9, x), f (10, x), f (11, x), f (12, x), \
      f (13, x), f (14, x), f (15, x)
#elif WIDTH == 8
#define EACH_LANE(f, x) \
  f (0, x), f (1, x), f (2, x), f (3, x), f (4, x), f (5, x), f (6, x), f (7, x)
#else
#define EACH_LANE(f, x) f (0, x), f (1, x), f (2, x), f (3, x)
#endif
#define LANE_ACROSS(lane, distance) (((lane) ^ (distance)) % WIDTH)
#define LANE_OF_PAIR(lane, which) (2 * (lane) + (which))
#define VEC_SWAP(v, distance) \
  __builtin_shufflevector (v, v, EACH_LANE (LANE_ACROSS, distance))

/* The even and the odd lanes of @a followed by @b: the real and imaginary
 * parts of complex numbers. */
KERNEL_INLINE Vec
vec_even (Vec a, Vec b)
{
  return __builtin_shufflevector (a, b, EACH_LANE (LANE_OF_PAIR, 0));
}

KERNEL_INLINE Vec
vec_odd (Vec a, Vec b)
{
  return __builtin_shufflevector (a, b, EACH_LANE (LANE_OF_PAIR, 1));
}

KERNEL_INLINE gfloat
vec_sum (Vec v)
{
  if (WIDTH > 8)
    v += VEC_SWAP (v, 8);
  if (WIDTH > 4)
    v += VEC_SWAP (v, 4);
  v += VEC_SWAP (v, 2);
  v += VEC_SWAP (v, 1);
  return v[0];
}

KERNEL_INLINE gfloat
vec_largest (Vec v)
{
  if (WIDTH > 8)
    v = vec_max (v, VEC_SWAP (v, 8));
  if (WIDTH > 4)
    v = vec_max (v, VEC_SWAP (v, 4));
  v = vec_max (v, VEC_SWAP (v, 2));
  v = vec_max (v, VEC_SWAP (v, 1));
  return v[0];
}

/* Bit i is set where lane i of @a is at least that of @b. */
KERNEL_INLINE guint
vec_at_least_bits (Vec a, Vec b)
{
#if WIDTH == 16
  return _mm512_cmp_ps_mask (a, b, _CMP_GE_OQ);
#elif defined(__SSE2__)
  return INTRINSIC (movemask) ((Vec) (a >= b));
#else
  return vaddvq_s32 ((a >= b) & (IntVec){ 1, 2, 4, 8 });
#endif
}

/* e^x for x up to 88, to 3e-7 relative; what lies below e^-87 gives e^-87. */
KERNEL_INLINE Vec
vec_exp (Vec x)
{
  /* Adding 1.5 * 2^23 leaves the nearest integer in the low mantissa bits. */
  const gfloat rounder = 12582912.f;
  const Vec bounded = vec_max (x, vec_splat (-87.f));
  const Vec shifted = bounded * (gfloat) M_LOG2E + rounder;
  const Vec n = shifted - rounder;
  /* ln 2 in two parts, of which the first multiplies exactly. */
  const Vec r = bounded - n * 0.693359375f + n * 2.12194440e-4f;
  typedef guint32 Bits __attribute__ ((vector_size (4 * WIDTH)));
  Vec series = r * (1.f / 720) + 1.f / 120;

  series = series * r + 1.f / 24;
  series = series * r + 1.f / 6;
  series = series * r + 0.5f;
  series = series * r + 1.f;
  series = series * r + 1.f;
  return (Vec) ((Bits) series + ((Bits) shifted << 23));
}

/* ln x for positive, normal x. */
KERNEL_INLINE Vec
vec_log (Vec x)
{
  /* x = 2^exponent * m, with m between sqrt(1/2) and sqrt(2). */
  const IntVec exponent = ((IntVec) x - 0x3f3504f3) >> 23;
  const Vec m = (Vec) ((IntVec) x - exponent * (1 << 23));
  /* ln m = 2 artanh s */
  const Vec s = (m - 1.f) / (m + 1.f);
  const Vec s2 = s * s;
  Vec series = s2 * (2.f / 7) + 2.f / 5;

  series = series * s2 + 2.f / 3;
  series = series * s2 + 2.f;
  return __builtin_convertvector(exponent, Vec) * (gfloat) M_LN2 + series * s;
}
