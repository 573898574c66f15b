/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The papers' beam: y[n] = sum over i of W_i x_i[n + d_i] (UPC's equation 3).
 */
#include <math.h>

#include "array/beamformer.h"
#include "array/delay-track.h"
#include "array/gcc-phat.h"
#include "base/memory.h"

/* The share of an adaptive weight that each window replaces. */
#define WEIGHT_RATE 0.05f
/* A microphone is left out below this share of the mean agreement. */
#define LEAST_AGREEMENT 0.25f
/* A microphone is inverted if its trough is this many times its peak. */
#define INVERSION_RATIO 2.f
/* Seconds between two delays that count as wholly different. */
#define DELAYS_APART 0.00025f
/* Samples over which the sums of products stay accurate as floats. */
#define AGREEMENT_PIECE 4096

typedef struct
{
  SidBeamformer parent;
  const SidArrayKernels *kernels;
  SidBeamOptions options;
  guint n_microphones, rate, window, max_lag;
  SidGccPhat *gcc; /* NULL with the segment estimate */
  gfloat *scratch; /* a block or a piece */

  gboolean has_reference, has_weights;
  SidSteering steering, previous;
  SidDelayTrack tracks[SID_MAX_CHANNELS];
  gfloat polarities[SID_MAX_CHANNELS];
  gfloat shares[SID_MAX_CHANNELS]; /* the adaptive weights, smoothed */
} DelayAndSum;

/* The stretch of the tape that an estimate is made from. */
typedef struct
{
  const SidTape *tape;
  gint64 start;
  gsize n;
} Window;

static const gfloat *
samples_of (const Window *window, guint microphone)
{
  return sid_tape_at (window->tape, microphone, window->start);
}

static void
forget (SidBeamformer *beamformer)
{
  DelayAndSum *self = (DelayAndSum *) beamformer;

  self->has_reference = self->has_weights = FALSE;
  self->steering = (SidSteering){ MAX (self->options.reference, 0) };
  memset (self->tracks, 0, sizeof self->tracks);
  for (guint i = 0; i < self->n_microphones; i++)
    self->polarities[i] = 1;
}

/* The microphone that correlates best, and with the least delay, with the two
 * beside it in the list. Silent ones are passed over. */
static guint
best_reference (DelayAndSum *self, SidGccPhat *gcc, const Window *window)
{
  const guint n = self->n_microphones;
  gfloat merits[SID_MAX_CHANNELS] = { 0 };
  guint before = n, best = 0;

  /* The last step closes the ring. */
  for (guint step = 0; step < n + (n > 2); step++) {
    const guint i = step % n;
    SidPeak peak;

    if (!sid_gcc_phat_correlate (gcc, samples_of (window, i), window->n))
      continue;
    merits[i] += FLT_MIN;
    if (before < n && before != i && sid_gcc_phat_peaks (gcc, 1, &peak, 1)) {
      const gfloat milliseconds = 1000 * fabsf (peak.position) / self->rate;

      merits[i] += peak.height / (1 + milliseconds);
      merits[before] += peak.height / (1 + milliseconds);
    }
    sid_gcc_phat_promote (gcc);
    before = i;
  }
  for (guint i = 1; i < n; i++)
    best = merits[i] > merits[best] ? i : best;
  return best;
}

/* Returns FALSE if the reference is silent, so that nothing can be measured. */
static gboolean
take_reference (DelayAndSum *self, SidGccPhat *gcc, const Window *window)
{
  SidSteering *steering = &self->steering;
  const gboolean is_free = self->options.reference < 0;

  if (self->has_reference || !is_free) {
    if (sid_gcc_phat_set_reference (
            gcc, samples_of (window, steering->reference), window->n))
      return TRUE;
    if (!is_free)
      return FALSE;
  }

  const guint best = best_reference (self, gcc, window);

  if (!sid_gcc_phat_set_reference (gcc, samples_of (window, best), window->n))
    return FALSE;
  if (best != steering->reference)
    forget (&self->parent);
  steering->reference = best;
  self->has_reference = TRUE;
  return TRUE;
}

static void
follow_delay (DelayAndSum *self, SidGccPhat *gcc, guint microphone)
{
  const gfloat chance = sid_gcc_phat_chance (gcc);
  gfloat *polarity = &self->polarities[microphone];
  SidPeak peaks[SID_MAX_PEAKS];

  if (self->options.weights == SID_WEIGHTS_ADAPTIVE &&
      sid_gcc_phat_extreme (gcc, -*polarity) >
          INVERSION_RATIO * MAX (chance, sid_gcc_phat_extreme (gcc, *polarity)))
    *polarity = -*polarity;

  const guint n =
      sid_gcc_phat_peaks (gcc, *polarity, peaks, self->options.n_peaks);
  const SidPeak *peak = sid_delay_track_step (&self->tracks[microphone], peaks,
      n, self->gcc ? chance : 0, DELAYS_APART * self->rate);

  if (peak) {
    self->steering.delays[microphone] = peak->position;
    self->steering.peaks[microphone] = peak->height;
  }
}

/* Adds @n samples of @microphone from @position, aligned and times @weight. */
static void
add_aligned (const DelayAndSum *self, gfloat *out, const SidTape *tape,
    guint microphone, gint64 position, gfloat delay, gfloat weight, gsize n)
{
  gint first;
  const gfloat *taps = sid_interpolation_taps (delay, &first);

  self->kernels->add_filtered (
      out, sid_tape_at (tape, microphone, position + first), taps, weight, n);
}

/* The correlation coefficient of each aligned microphone with the sum of the
 * others, all at one level. Differences of samples are compared, which leaves
 * out offsets and most of the rumble. */
static void
measure_agreement (DelayAndSum *self, const Window *window, gfloat *agreement)
{
  const guint count = self->n_microphones;
  const gfloat *aligned[SID_MAX_CHANNELS];
  gdouble scales[SID_MAX_CHANNELS], with_sum[SID_MAX_CHANNELS] = { 0 };
  gdouble sum_energy = 0;

  for (guint i = 0; i < count; i++) {
    gdouble energy = 0;

    aligned[i] = samples_of (window, i) + lrintf (self->steering.delays[i]);
    for (gsize at = 0; at < window->n; at += AGREEMENT_PIECE)
      energy += self->kernels->dot_differences (aligned[i] + at,
          aligned[i] + at, MIN (AGREEMENT_PIECE, window->n - at));
    scales[i] = energy > 0 ? self->polarities[i] / sqrt (energy) : 0;
  }
  for (gsize at = 0; at < window->n; at += AGREEMENT_PIECE) {
    const gsize n = MIN (AGREEMENT_PIECE, window->n - at);
    gfloat *sum = self->scratch;

    memset (sum, 0, SID_PAD (n + 1) * sizeof (gfloat));
    for (guint i = 0; i < count; i++)
      self->kernels->add_scaled (sum, aligned[i] + at, scales[i], n + 1);
    sum_energy += self->kernels->dot_differences (sum, sum, n);
    for (guint i = 0; i < count; i++)
      with_sum[i] +=
          scales[i] * self->kernels->dot_differences (aligned[i] + at, sum, n);
  }
  for (guint i = 0; i < count; i++) {
    const gdouble others_energy = sum_energy - 2 * with_sum[i] + 1;
    const gdouble coefficient =
        (with_sum[i] - 1) / sqrt (MAX (others_energy, 1e-3));

    /* A microphone that agrees with none still beats a silent one. */
    agreement[i] = scales[i] != 0 ? MAX (coefficient, 1e-3) : 0;
  }
}

static gboolean
normalise (gfloat *values, guint n)
{
  gfloat total = 0;

  for (guint i = 0; i < n; i++)
    total += fabsf (values[i]);
  for (guint i = 0; i < n && total > 0; i++)
    values[i] /= total;
  return total > 0;
}

static void
adapt_weights (DelayAndSum *self, const Window *window)
{
  const guint count = self->n_microphones;
  gfloat agreement[SID_MAX_CHANNELS];

  measure_agreement (self, window, agreement);
  if (!normalise (agreement, count))
    return;
  for (guint i = 0; i < count; i++) {
    self->shares[i] = self->has_weights
        ? self->shares[i] + WEIGHT_RATE * (agreement[i] - self->shares[i])
        : agreement[i];
    self->shares[i] = MAX (self->shares[i], 1e-6f);
    self->steering.weights[i] = agreement[i] * count < LEAST_AGREEMENT
        ? 0
        : self->polarities[i] * self->shares[i];
  }
  normalise (self->steering.weights, count);
  self->has_weights = TRUE;
}

static void
steer (DelayAndSum *self, SidGccPhat *gcc, const Window *window)
{
  SidSteering *steering = &self->steering;
  const gboolean can_measure = take_reference (self, gcc, window);

  for (guint i = 0; i < self->n_microphones; i++) {
    const gboolean is_reference = i == steering->reference;

    steering->peaks[i] = can_measure && is_reference;
    if (can_measure && !is_reference &&
        sid_gcc_phat_correlate (gcc, samples_of (window, i), window->n))
      follow_delay (self, gcc, i);
    if (!self->has_weights)
      steering->weights[i] =
          is_reference && self->options.weights == SID_WEIGHTS_UPC
          ? 1
          : 1.f / self->n_microphones;
  }
  if (self->options.weights == SID_WEIGHTS_ADAPTIVE)
    adapt_weights (self, window);
}

static void
sum_block (const DelayAndSum *self, const SidSteering *steering,
    const SidTape *tape, gint64 position, gfloat *out)
{
  const guint n = self->parent.block;

  memset (out, 0, SID_PAD (n) * sizeof (gfloat));
  for (guint i = 0; i < self->n_microphones; i++) {
    if (steering->weights[i] != 0)
      add_aligned (self, out, tape, i, position, steering->delays[i],
          steering->weights[i], n);
  }
}

static const SidSteering *
render_segment (SidBeamformer *beamformer, const SidTape *tape, gint64 position,
    gfloat *out)
{
  DelayAndSum *self = (DelayAndSum *) beamformer;

  if (position == 0) {
    const Window whole = { tape, 0, tape->length };
    SidGccPhat *gcc = sid_gcc_phat_new (self->rate, whole.n, self->max_lag);

    forget (beamformer);
    steer (self, gcc, &whole);
    sid_gcc_phat_free (gcc);
  }
  sum_block (self, &self->steering, tape, position, out);
  return position == 0 ? &self->steering : NULL;
}

/* Each block fades from the last steering to that of the window centred on the
 * block's end. A window that would stick out of the stream is moved inside. */
static const SidSteering *
render_sliding (SidBeamformer *beamformer, const SidTape *tape, gint64 position,
    gfloat *out)
{
  DelayAndSum *self = (DelayAndSum *) beamformer;
  const gint64 centred = position + beamformer->block - self->window / 2;
  const Window window = { tape,
    MAX (0, MIN (centred, tape->length - self->window)),
    MIN (MIN (self->window, centred + self->window), tape->length) };

  self->previous = self->steering;
  steer (self, self->gcc, &window);
  sum_block (self, &self->steering, tape, position, out);
  if (position > 0) {
    sum_block (self, &self->previous, tape, position, self->scratch);
    self->kernels->fade_in (out, self->scratch, beamformer->block);
  }
  return &self->steering;
}

static void
free_delay_and_sum (SidBeamformer *beamformer)
{
  DelayAndSum *self = (DelayAndSum *) beamformer;

  g_clear_pointer (&self->gcc, sid_gcc_phat_free);
  g_aligned_free (self->scratch);
  g_free (self);
}

SidBeamformer *
sid_delay_and_sum_new (
    const SidBeamOptions *options, guint n_microphones, guint rate)
{
  DelayAndSum *self = g_new0 (DelayAndSum, 1);
  SidBeamformer *parent = &self->parent;

  self->kernels = sid_array_kernels (sid_isa_best ());
  self->options = *options;
  self->n_microphones = n_microphones;
  self->rate = rate;
  self->window = lrint (options->window_ms * rate / 1000);
  self->max_lag = ceil (options->max_delay_ms * rate / 1000);

  /* A peak may lie two of the correlation's steps past the largest lag. */
  const guint reach = self->max_lag + 8 + SID_INTERPOLATION_REACH + 1;

  *parent = (SidBeamformer){ lrint (options->hop_ms * rate / 1000), reach,
    reach, render_segment, forget, free_delay_and_sum };
  if (options->estimate == SID_ESTIMATE_SLIDING) {
    parent->render = render_sliding;
    parent->behind += self->window;
    parent->ahead += self->window - self->window / 2;
    self->gcc = sid_gcc_phat_new (rate, self->window, self->max_lag);
  }
  self->scratch = sid_floats_new (MAX (parent->block, AGREEMENT_PIECE + 1));
  forget (parent);
  return parent;
}
