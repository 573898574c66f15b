/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "features/speech-detector.h"
#include "features/rows.h"
#include "kernels/matrix.h"

#define BANDS SID_DETECTOR_BANDS
#define FINE_BANDS SID_DETECTOR_FINE_BANDS

/* The weights were trained with these values. Levels are natural logs. */
#define SMOOTHING 0.3f
#define FLOOR_RISE 0.015f /* per frame */
#define MOST_RISE 6.f
#define MOST_DEPTH 10.f
#define MOST_CHANGE 2.f
#define MOST_RIPPLE 3.f

/* A layer sums over @taps rows of its input, @distance apart. */
static const struct
{
  guint inputs, taps, distance, outputs;
} layers[] = {
  { 3 * BANDS + FINE_BANDS, 1, 1, 32 }, { 32, 4, 2, 32 }, { 32, 5, 4, 32 },
  { 32, 4, 12, 16 },
  { 16, 1, 1, SID_LANES }, /* the first output is the log odds of speech */
};

#define N_LAYERS G_N_ELEMENTS (layers)

struct _SidSpeechDetector
{
  const SidMatrixKernels *kernels;
  gboolean has_begun;
  gfloat previous[BANDS], smooth[BANDS], floor[BANDS];
  gfloat ripples[2][FINE_BANDS]; /* of the last two frames */
  guint older; /* which of them */
  SidRows
      rows[N_LAYERS + 1]; /* each layer's input, and the last one's output */
};

static guint
history_of (guint layer)
{
  return layer < N_LAYERS ? (layers[layer].taps - 1) * layers[layer].distance
                          : 0;
}

SidSpeechDetector *
sid_speech_detector_new (void)
{
  SidSpeechDetector *self = g_new (SidSpeechDetector, 1);

  self->kernels = sid_matrix_kernels (sid_isa_best ());
  for (guint i = 0; i <= N_LAYERS; i++)
    sid_rows_init (&self->rows[i], i ? layers[i - 1].outputs : layers[0].inputs,
        history_of (i) + SID_DETECTOR_BLOCK);
  sid_speech_detector_reset (self);
  return self;
}

void
sid_speech_detector_free (SidSpeechDetector *self)
{
  for (guint i = 0; i <= N_LAYERS; i++)
    sid_rows_clear (&self->rows[i]);
  g_free (self);
}

static void
append_zeros (SidRows *rows, guint n)
{
  memset (sid_rows_append (rows, n), 0, n * rows->stride * sizeof (gfloat));
}

void
sid_speech_detector_reset (SidSpeechDetector *self)
{
  self->has_begun = FALSE;
  self->older = 0;
  memset (self->ripples, 0, sizeof self->ripples);
  for (guint i = 0; i <= N_LAYERS; i++) {
    sid_rows_restart (&self->rows[i], 0);
    append_zeros (&self->rows[i], history_of (i));
  }
}

static void
describe_frame (SidSpeechDetector *restrict self, const gfloat *restrict levels,
    gfloat *restrict out)
{
  gfloat loudest = levels[0];

  for (guint b = 0; b < BANDS && !self->has_begun; b++)
    self->previous[b] = self->smooth[b] = self->floor[b] = levels[b];
  self->has_begun = TRUE;
  for (guint b = 1; b < BANDS; b++)
    loudest = MAX (loudest, levels[b]);
  for (guint b = 0; b < BANDS; b++) {
    self->smooth[b] += SMOOTHING * (levels[b] - self->smooth[b]);
    self->floor[b] = MIN (self->smooth[b], self->floor[b] + FLOOR_RISE);

    const gfloat rise = levels[b] - self->floor[b], depth = loudest - levels[b];
    const gfloat change = levels[b] - self->previous[b];

    out[b] = MIN (MAX (rise, 0.f), MOST_RISE) * (2 / MOST_RISE);
    out[BANDS + b] = 1 - MIN (depth, MOST_DEPTH) * (2 / MOST_DEPTH);
    out[2 * BANDS + b] =
        MIN (MAX (change, -MOST_CHANGE), MOST_CHANGE) / MOST_CHANGE;
    self->previous[b] = levels[b];
  }
}

/* The ripple is each fine band less the mean of the five around it. For each
 * pair of bands: how deep it is, and how much of it was there two frames
 * ago. */
static void
describe_voicing (SidSpeechDetector *restrict self,
    const gfloat *restrict levels, gfloat *restrict out)
{
  gfloat *earlier = self->ripples[self->older];
  gfloat wide[FINE_BANDS + 4], depths[FINE_BANDS], lasting[FINE_BANDS];

  memcpy (wide + 2, levels, FINE_BANDS * sizeof *levels);
  wide[0] = wide[1] = levels[0];
  wide[FINE_BANDS + 2] = wide[FINE_BANDS + 3] = levels[FINE_BANDS - 1];
  for (guint b = 0; b < FINE_BANDS; b++) {
    const gfloat above = levels[b] -
        0.2f *
            (wide[b] + wide[b + 1] + wide[b + 2] + wide[b + 3] + wide[b + 4]);
    const gfloat ripple = MIN (MAX (above, -MOST_RIPPLE), MOST_RIPPLE);

    depths[b] = ripple * ripple;
    lasting[b] = ripple * earlier[b];
    earlier[b] = ripple;
  }
  for (gsize pair = 0; pair < FINE_BANDS / 2; pair++) {
    out[pair] = (depths[2 * pair] + depths[2 * pair + 1]) / 4;
    out[FINE_BANDS / 2 + pair] =
        (lasting[2 * pair] + lasting[2 * pair + 1]) / 4;
  }
  self->older = !self->older;
}

/* The rows of a layer's input that are still needed start with its history. */
static void
run_layer (
    SidSpeechDetector *self, guint index, const gfloat *weights, guint n_frames)
{
  const gsize inputs = layers[index].inputs, outputs = layers[index].outputs;
  SidRows *in = &self->rows[index];
  gfloat *out = sid_rows_append (in + 1, n_frames);

  for (gsize tap = 0; tap < layers[index].taps; tap++) {
    self->kernels->multiply (&(SidProduct){ .rows = n_frames,
        .inner = inputs,
        .columns = outputs,
        .left = sid_rows_at (in, in->needed + tap * layers[index].distance),
        .left_stride = inputs,
        .left_step = 1,
        .right = weights + tap * inputs * outputs,
        .right_stride = outputs,
        .start = tap ? out : weights + layers[index].taps * inputs * outputs,
        .start_stride = tap ? outputs : 0,
        .out = out,
        .out_stride = outputs });
  }
  in->needed += n_frames;
  for (gsize i = 0; i < n_frames * outputs; i++)
    out[i] = MAX (out[i], 0.f);
}

void
sid_speech_detector_run (SidSpeechDetector *self, const gfloat *log_powers,
    guint n_frames, gboolean *speech)
{
  const gfloat *weights = sid_speech_detector_weights;
  SidRows *odds = &self->rows[N_LAYERS];

  if (!log_powers)
    append_zeros (self->rows, n_frames);
  for (gsize f = 0; log_powers && f < n_frames; f++) {
    const gfloat *levels = log_powers + f * SID_DETECTOR_ALL_BANDS;
    gfloat *inputs = sid_rows_append (self->rows, 1);

    describe_frame (self, levels, inputs);
    describe_voicing (self, levels + BANDS, inputs + 3 * BANDS);
  }
  for (guint i = 0; i < N_LAYERS; i++) {
    run_layer (self, i, weights, n_frames);
    weights += (layers[i].taps * layers[i].inputs + 1) * layers[i].outputs;
  }
  for (guint f = 0; f < n_frames; f++)
    speech[f] = *sid_rows_at (odds, odds->needed++) > 0;
}
