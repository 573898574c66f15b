/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/gcc-phat.h"

#include <math.h>

#include "base/fft.h"
#include "base/memory.h"

/* Seconds faded at each end of a window. Abrupt ends are the same click in
 * every channel, which would show as a peak at lag 0. */
#define FADE 0.016

/* A peak halfway between two lags shows 2 / pi of its height at each. */
#define LEAST_SHOWN 0.6f

struct SidGccPhat
{
  const SidArrayKernels *kernels;
  guint size; /* of the forward transform */
  guint step; /* samples between the lags that the inverse yields */
  guint n_bins; /* those in the speech band */
  gint reach; /* the largest lag, in steps */
  guint n_lags; /* the size of the inverse transform */
  guint n_fade;
  fftwf_plan forward, inverse;
  gfloat *fade, *samples, *reference, *spectrum;
  gfloat *cross[2]; /* each with zeros before it, and room after */
  gfloat *scales; /* one per lag */
  gfloat *lags; /* from -(reach + MARGIN) to reach + MARGIN */
};

#define MARGIN (SID_INTERPOLATION_REACH + 1)

/* Only the first few lags are wanted, and those survive smoothing the spectrum
 * and dropping every other bin, again and again, so a small inverse transform
 * is enough. Each halving of a spectrum of size N scales lag l by
 * cos^2 (pi l / N), which is undone here. */
static void
plan_inverse (SidGccPhat *gcc)
{
  const gint half = gcc->reach + MARGIN;
  /* What folds onto the furthest lag is then weakened 25 times. */
  const guint least = MAX (6 * half, 512);

  gcc->scales = sid_floats_new (2 * half + 1);
  for (gint lag = -half; lag <= half; lag++)
    gcc->scales[half + lag] = 0.5f / (gcc->n_bins - 1);
  for (gcc->n_lags = gcc->size / gcc->step; gcc->n_lags >= 2 * least;
       gcc->n_lags /= 2) {
    for (gint lag = -half; lag <= half; lag++)
      gcc->scales[half + lag] /= powf (cosf (G_PI * lag / gcc->n_lags), 2);
  }
  gcc->inverse = sid_fft_inverse (gcc->n_lags);
  gcc->cross[0] = sid_floats_new (gcc->size / gcc->step + 4 * SID_LANES);
  gcc->cross[1] = sid_floats_new (gcc->size / gcc->step / 2 + 4 * SID_LANES);
  gcc->lags = sid_floats_new (2 * half + 1);
}

SidGccPhat *
sid_gcc_phat_new (guint rate, gsize window, guint max_lag)
{
  SidGccPhat *gcc = g_new0 (SidGccPhat, 1);

  gcc->kernels = sid_array_kernels (sid_isa_best ());
  for (gcc->step = 1; rate / gcc->step >= 4 * SID_SPEECH_BAND;)
    gcc->step *= 2;
  gcc->reach = (max_lag + gcc->step - 1) / gcc->step;
  /* Padding by the largest lag is enough to keep those lags from wrapping. */
  gcc->size = sid_fft_fast_size (
      MAX (window + max_lag, 2 * gcc->step * (gsize) (gcc->reach + MARGIN)));
  gcc->n_bins =
      MIN (gcc->size / 2, (guint64) gcc->size * SID_SPEECH_BAND / rate);
  gcc->forward = sid_fft_forward (gcc->size);
  plan_inverse (gcc);

  gcc->n_fade = FADE * rate;
  gcc->fade = sid_floats_new (gcc->n_fade);
  for (guint i = 0; i < gcc->n_fade; i++)
    gcc->fade[i] = 0.5f - 0.5f * cosf (G_PI * (i + 0.5) / gcc->n_fade);
  gcc->samples = sid_floats_new (gcc->size);
  gcc->reference = sid_floats_new (gcc->size + 2);
  gcc->spectrum = sid_floats_new (gcc->size + 2);
  return gcc;
}

void
sid_gcc_phat_free (SidGccPhat *gcc)
{
  g_aligned_free (gcc->fade);
  g_aligned_free (gcc->samples);
  g_aligned_free (gcc->reference);
  g_aligned_free (gcc->spectrum);
  g_aligned_free (gcc->cross[0]);
  g_aligned_free (gcc->cross[1]);
  g_aligned_free (gcc->scales);
  g_aligned_free (gcc->lags);
  g_free (gcc);
}

static gboolean
is_constant (const gfloat *samples, gsize n)
{
  return n < 2 || memcmp (samples, samples + 1, (n - 1) * sizeof (gfloat)) == 0;
}

/* Leaves X / |X| in @spectrum, or zeros for silence. */
static gboolean
transform (SidGccPhat *gcc, gfloat *spectrum, const gfloat *samples, gsize n)
{
  if (is_constant (samples, n)) {
    memset (spectrum, 0, SID_PAD (2 * gcc->n_bins) * sizeof (gfloat));
    return FALSE;
  }
  memcpy (gcc->samples, samples, n * sizeof (gfloat));
  memset (gcc->samples + n, 0, (gcc->size - n) * sizeof (gfloat));
  for (gsize i = 0; i < MIN (gcc->n_fade, n / 2); i++) {
    gcc->samples[i] *= gcc->fade[i];
    gcc->samples[n - 1 - i] *= gcc->fade[i];
  }
  fftwf_execute_dft_r2c (
      gcc->forward, gcc->samples, (fftwf_complex *) spectrum);
  spectrum[0] = 0;
  gcc->kernels->whiten (spectrum, SID_PAD (2 * gcc->n_bins));
  return TRUE;
}

gboolean
sid_gcc_phat_set_reference (SidGccPhat *gcc, const gfloat *samples, gsize n)
{
  return transform (gcc, gcc->reference, samples, n);
}

/* The spectrum times the reference's conjugate, thinned for the inverse. */
static gfloat *
thin_cross_spectrum (SidGccPhat *gcc)
{
  gfloat *pairs = gcc->cross[0] + SID_LANES;
  gsize n = 2 * gcc->n_bins, size = gcc->size / gcc->step;

  gcc->kernels->cross (pairs, gcc->spectrum, gcc->reference, n);
  for (guint turn = 1;; turn++, size /= 2) {
    memset (pairs + n, 0, (size + 3 * SID_LANES - n) * sizeof (gfloat));
    if (size == gcc->n_lags)
      return pairs;

    gfloat *thinned = gcc->cross[turn % 2] + SID_LANES;

    n = size / 2 + 2;
    gcc->kernels->halve (thinned, pairs, n);
    pairs = thinned;
  }
}

gboolean
sid_gcc_phat_correlate (SidGccPhat *gcc, const gfloat *samples, gsize n)
{
  const gboolean sounds = transform (gcc, gcc->spectrum, samples, n);

  fftwf_execute_dft_c2r (
      gcc->inverse, (fftwf_complex *) thin_cross_spectrum (gcc), gcc->samples);
  sid_unwrap_lags (gcc->lags, gcc->samples, gcc->n_lags, gcc->reach + MARGIN);
  gcc->kernels->multiply (
      gcc->lags, gcc->lags, gcc->scales, 2 * (gcc->reach + MARGIN) + 1);
  return sounds;
}

void
sid_gcc_phat_promote (SidGccPhat *gcc)
{
  gfloat *old = gcc->reference;

  gcc->reference = gcc->spectrum;
  gcc->spectrum = old;
}

gfloat
sid_gcc_phat_extreme (const SidGccPhat *gcc, gfloat polarity)
{
  const SidRange range =
      gcc->kernels->range (gcc->lags + MARGIN, 2 * gcc->reach + 1);

  return MAX (0, polarity > 0 ? range.high : -range.low);
}

/* Keeps @peaks sorted and at most @count long. Returns their new number. */
static guint
insert_peak (SidPeak *peaks, guint n, guint count, SidPeak peak)
{
  guint place = n;

  for (; place > 0 && peaks[place - 1].height < peak.height; place--) {
    if (place < count)
      peaks[place] = peaks[place - 1];
  }
  if (place < count)
    peaks[place] = peak;
  return MIN (n + 1, count);
}

guint
sid_gcc_phat_peaks (
    SidGccPhat *gcc, gfloat polarity, SidPeak *peaks, guint count)
{
  /* Lower peaks than this share of the highest are never the direct sound. */
  const gfloat least = 0.25f * sid_gcc_phat_extreme (gcc, polarity);
  const gint half = gcc->reach + MARGIN;
  gfloat *lags = gcc->samples + half;
  guint n = 0;

  memset (gcc->samples, 0, SID_PAD (2 * half + 1) * sizeof (gfloat));
  gcc->kernels->add_scaled (gcc->samples, gcc->lags, polarity, 2 * half + 1);
  for (gint lag = -gcc->reach; lag <= gcc->reach; lag++) {
    if (lags[lag] > least &&
        (n < count || lags[lag] > LEAST_SHOWN * peaks[n - 1].height) &&
        lags[lag] > lags[lag - 1] && lags[lag] >= lags[lag + 1]) {
      SidPeak peak = sid_interpolate_peak (gcc->kernels, lags, lag);

      peak.position *= gcc->step;
      n = insert_peak (peaks, n, count, peak);
    }
  }
  return n;
}

gfloat
sid_gcc_phat_chance (const SidGccPhat *gcc)
{
  /* Four standard deviations of a mean of cosines of random phases. */
  return 4 / sqrtf (2.f * gcc->n_bins);
}
