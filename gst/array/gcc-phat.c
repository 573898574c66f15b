/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/gcc-phat.h"

#include <math.h>

#include "base/fft.h"
#include "base/memory.h"

/* Seconds faded at each end of a window. Abrupt ends are the same click in
 * every channel, which would show as a peak at lag 0. */
#define FADE 0.016

struct SidGccPhat
{
  const SidArrayKernels *kernels;
  guint size; /* of the forward transform */
  guint step; /* samples between the lags that the inverse yields */
  guint n_bins; /* those in the speech band */
  gint reach; /* the largest lag, in steps */
  guint n_fade;
  fftwf_plan forward, inverse;
  gfloat *fade, *samples, *reference, *spectrum, *cross;
  gfloat *lags; /* from -(reach + MARGIN) to reach + MARGIN */
};

#define MARGIN (SID_INTERPOLATION_REACH + 1)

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
  gcc->inverse = sid_fft_inverse (gcc->size / gcc->step);

  gcc->n_fade = FADE * rate;
  gcc->fade = sid_floats_new (gcc->n_fade);
  for (guint i = 0; i < gcc->n_fade; i++)
    gcc->fade[i] = 0.5f - 0.5f * cosf (G_PI * (i + 0.5) / gcc->n_fade);
  gcc->samples = sid_floats_new (gcc->size);
  gcc->reference = sid_floats_new (gcc->size + 2);
  gcc->spectrum = sid_floats_new (gcc->size + 2);
  gcc->cross = sid_floats_new (gcc->size / gcc->step + 2);
  gcc->lags = sid_floats_new (2 * (gcc->reach + MARGIN) + 1);
  return gcc;
}

void
sid_gcc_phat_free (SidGccPhat *gcc)
{
  g_aligned_free (gcc->fade);
  g_aligned_free (gcc->samples);
  g_aligned_free (gcc->reference);
  g_aligned_free (gcc->spectrum);
  g_aligned_free (gcc->cross);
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

gboolean
sid_gcc_phat_correlate (SidGccPhat *gcc, const gfloat *samples, gsize n)
{
  const gboolean sounds = transform (gcc, gcc->spectrum, samples, n);
  const gint size = gcc->size / gcc->step, half = gcc->reach + MARGIN;
  const gfloat scale = 0.5f / (gcc->n_bins - 1);

  gcc->kernels->cross (
      gcc->cross, gcc->spectrum, gcc->reference, SID_PAD (2 * gcc->n_bins));
  memset (gcc->cross + 2 * gcc->n_bins, 0,
      (size + 2 - 2 * gcc->n_bins) * sizeof (gfloat));
  fftwf_execute_dft_c2r (
      gcc->inverse, (fftwf_complex *) gcc->cross, gcc->samples);
  for (gint lag = -half; lag <= half; lag++)
    gcc->lags[half + lag] = scale * gcc->samples[lag < 0 ? size + lag : lag];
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
  /* A peak halfway between two lags shows 2 / pi of its height at each. */
  const gfloat least_shown = 0.6f;
  /* Lower peaks than this share of the highest are never the direct sound. */
  const gfloat least_share = 0.3f;
  const gint half = gcc->reach + MARGIN;
  const gfloat highest = sid_gcc_phat_extreme (gcc, polarity);
  gfloat *lags = gcc->samples + half;
  guint n = 0;

  for (gint lag = -half; lag <= half; lag++)
    lags[lag] = polarity * gcc->lags[half + lag];
  for (gint lag = -gcc->reach; lag <= gcc->reach; lag++) {
    const gfloat rival = n == count ? peaks[n - 1].height : 0;

    if (lags[lag] > least_shown * MAX (rival, least_share * highest) &&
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
