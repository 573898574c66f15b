/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "kernels/mixture.h"
#include "kernels/vector.h"

#define NEGLIGIBLE_LOG (-30.f)
/* Independent sums that keep the multipliers busy in adapted(). */
#define CHAINS 5

static void
expand (gfloat *restrict out, const gfloat *restrict x,
    const gfloat *restrict centre, guint n)
{
  for (gsize i = 0; i < n; i++) {
    out[i] = x[i] - centre[i];
    out[n + i] = out[i] * out[i];
  }
}

KERNEL_INLINE Vec
row_maxima (const gfloat *row, guint columns)
{
  Vec largest = vec_load (row);

  for (gsize c = WIDTH; c < columns; c += WIDTH)
    largest = vec_max (largest, vec_load (row + c));
  return largest;
}

/* Lane r is the sum of the lanes of @v[r], or else their maximum. It uses @v
 * up. */
KERNEL_INLINE Vec
fold (Vec *v, const gboolean sum)
{
  UNROLL
  for (gsize left = WIDTH / 2; left > 0; left /= 2) {
    UNROLL
    for (gsize i = 0; i < left; i++) {
      const Vec even = vec_even (v[2 * i], v[2 * i + 1]),
                odd = vec_odd (v[2 * i], v[2 * i + 1]);

      v[i] = sum ? even + odd : vec_max (even, odd);
    }
  }
  return v[0];
}

/* Rows go a vector's worth at a time, in passes, so that they share their
 * reductions and one logarithm. */
KERNEL_INLINE void
sum_rows (gfloat *totals, const gfloat *values, gfloat *posteriors, guint rows,
    guint columns)
{
  for (gsize first = 0; first < rows; first += WIDTH) {
    const guint n = MIN (WIDTH, rows - first);
    gfloat largest[WIDTH], sums[WIDTH];
    Vec parts[WIDTH];

    for (guint r = 0; r < WIDTH; r++)
      parts[r] = r < n ? row_maxima (values + (first + r) * columns, columns)
                       : vec_splat (1);
    vec_store (largest, fold (parts, FALSE));
    for (guint r = n; r < WIDTH; r++)
      parts[r] = vec_splat (1);
    for (guint r = 0; r < n; r++) {
      const gsize row = (first + r) * columns;
      Vec sum = { 0 };

      for (gsize c = row; c < row + columns; c += WIDTH) {
        const Vec below = vec_load (values + c) - largest[r];
        const Vec share = vec_exp (below);

        sum += share;
        if (posteriors)
          vec_store (posteriors + c,
              vec_select (below > NEGLIGIBLE_LOG, share, vec_splat (0)));
      }
      parts[r] = sum;
    }
    vec_store (sums, fold (parts, TRUE));
    for (guint r = 0; posteriors && r < n; r++) {
      gfloat *row = posteriors + (first + r) * columns;
      const gfloat scale = 1 / sums[r];

      for (gsize c = 0; c < columns; c += WIDTH)
        vec_store (row + c, vec_load (row + c) * scale);
    }
    vec_store (sums, vec_load (largest) + vec_log (vec_load (sums)));
    memcpy (totals + first, sums, n * sizeof (gfloat));
  }
}

static void
log_sum_exp (gfloat *totals, const gfloat *values, guint rows, guint columns)
{
  sum_rows (totals, values, NULL, rows, columns);
}

static void
softmax (gfloat *totals, gfloat *values, guint rows, guint columns)
{
  sum_rows (totals, values, values, rows, columns);
}

/* A value that at least @n of @row reach, and few more: the n-th largest of
 * the maxima of interleaved groups. */
KERNEL_INLINE gfloat
top_threshold (const gfloat *row, guint columns, guint n)
{
  const guint groups = SID_PAD (n);
  gfloat maxima[SID_MAX_TOP];
  Vec threshold = vec_splat (-INFINITY);

  for (guint g = 0; g < groups; g += WIDTH) {
    Vec largest = vec_load (row + g);

    for (gsize c = g + groups; c < columns; c += groups)
      largest = vec_max (largest, vec_load (row + c));
    vec_store (maxima + g, largest);
  }
  for (guint g = 0; g < groups; g += WIDTH) {
    const Vec these = vec_load (maxima + g);
    IntVec reaching = { 0 };

    for (guint other = 0; other < groups; other++)
      reaching -= maxima[other] >= these;
    threshold = vec_max (threshold,
        vec_select (reaching >= (gint32) n, these, vec_splat (-INFINITY)));
  }
  return vec_largest (threshold);
}

static void
top (guint16 *indices, const gfloat *row, guint columns, guint n)
{
  const Vec threshold = vec_splat (top_threshold (row, columns, n));
  gfloat values[SID_MAX_GAUSSIANS + WIDTH];
  guint16 places[SID_MAX_GAUSSIANS], ranked[SID_MAX_TOP + 1] = { 0 };
  guint found = 0;

  for (guint first = 0; first < columns; first += 64) {
    guint64 bits = 0;

    for (guint c = first; c < MIN (first + 64, columns); c += WIDTH)
      bits |= (guint64) vec_at_least_bits (vec_load (row + c), threshold)
          << (c - first);
    for (; bits; bits &= bits - 1) {
      places[found] = first + __builtin_ctzll (bits);
      values[found] = row[places[found]];
      found++;
    }
  }
  vec_store (values + found, vec_splat (-INFINITY));

  for (guint first = 0; first < found; first += WIDTH) {
    const Vec these = vec_load (values + first);
    const IntVec numbers = vec_lane_numbers () + (gint32) first;
    IntVec rank = { 0 };

    for (guint other = 0; other < found; other++)
      rank -= (values[other] > these) |
          ((values[other] == these) & ((gint32) other < numbers));
    for (guint i = 0; i < WIDTH && first + i < found; i++)
      ranked[MIN ((guint) rank[i], n)] = places[first + i];
  }
  memcpy (indices, ranked, n * sizeof *indices);
}

KERNEL_INLINE void
shifted_densities (Vec *out, const gfloat *x, guint dimensions,
    const gfloat *shifts, const gfloat *row, const guint16 *indices,
    const guint n)
{
  const gfloat *shift[CHAINS];
  Vec sum[CHAINS];

  UNROLL
  for (guint k = 0; k < n; k++) {
    shift[k] = shifts + (gsize) indices[k] * (dimensions + 1) * SID_LANES;
    sum[k] = vec_load (shift[k]) + row[indices[k]];
  }
  for (gsize d = 0; d < dimensions; d++) {
    UNROLL
    for (guint k = 0; k < n; k++)
      sum[k] += x[d] * vec_load (shift[k] + (d + 1) * SID_LANES);
  }
  UNROLL
  for (guint k = 0; k < n; k++)
    out[k] = sum[k];
}

static void
adapted (gfloat *out, const gfloat *x, guint dimensions, const gfloat *shifts,
    const gfloat *row, const guint16 *indices, guint n)
{
  for (guint lane = 0; lane < SID_LANES; lane += WIDTH) {
    Vec densities[SID_MAX_TOP], largest = vec_splat (-INFINITY), sum = { 0 };
    guint k = 0;

    for (; k + CHAINS <= n; k += CHAINS)
      shifted_densities (densities + k, x, dimensions, shifts + lane, row,
          indices + k, CHAINS);
    for (; k < n; k++)
      shifted_densities (
          densities + k, x, dimensions, shifts + lane, row, indices + k, 1);
    for (k = 0; k < n; k++)
      largest = vec_max (largest, densities[k]);
    for (k = 0; k < n; k++)
      sum += vec_exp (densities[k] - largest);
    vec_store (out + lane, largest + vec_log (sum));
  }
}

const SidMixtureKernels SID_KERNEL_TABLE (
    sid_mixture_kernels) = { expand, log_sum_exp, softmax, top, adapted };
