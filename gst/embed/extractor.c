/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/extractor.h"
#include "base/error.h"
#include "base/memory.h"
#include "features/front-end.h"
#include "network/catalogue.h"
#include "network/onnx.h"
#include "segment/segments.h"

#include <math.h>

/* Speech is brought to this RMS, so that no gain moves it against the floor of
 * the logarithm. */
#define STANDARD_LEVEL 0.1f
/* Of the white noise that is added to telephone speech, against that level. */
#define NOISE_LEVEL 0.03f
/* The networks' padding weighs on a shorter input, which is repeated: in whole
 * copies, unless those make more than MOST_REPEATED. The quantised one does
 * better without. */
#define LEAST_FRAMES 150
#define MOST_REPEATED 200
#define PROBE_SAMPLES (SID_SAMPLE_RATE * 8 / 5)
/* A network and its quantised form give about 0.93. */
#define SAME_MODEL_COSINE 0.85f

struct _SidExtractor
{
  SidOnnx *network;
  gchar *name; /* of the file, for messages */
  SidFeatureOptions features;
  gfloat full_scale;
  gboolean subtracts_mean;
  guint least_frames;
  gsize n_outputs; /* 0 until the probe has run */
  SidExtractorInfo info;
  SidSimilarity similarity;
  SidStretchOptions stretches;
};

#define SID_OPTIONS_STRUCT SidStretchOptions

const SidOption sid_stretch_options[] = {
  SID_DOUBLE_OPTION ("least", least, 0.8, 0.1, 10, NULL),
  SID_DOUBLE_OPTION ("longest", longest, 2.5, 1.5, 10, NULL),
  SID_DOUBLE_OPTION ("most", most, 3, 0.5, 10, NULL),
  { NULL },
};

void
sid_extractor_info_set_title (SidExtractorInfo *info, const gchar *title)
{
  g_utf8_strncpy (info->title, title, sizeof info->title / 4 - 1);
}

gboolean
sid_extractor_info_is_same_model (
    const SidExtractorInfo *a, const SidExtractorInfo *b)
{
  return a->size == b->size &&
      sid_vectors ()->dot (a->probe, b->probe, a->size) > SAME_MODEL_COSINE;
}

void
sid_extractor_free (SidExtractor *self)
{
  g_clear_pointer (&self->network, sid_onnx_unref);
  g_free (self->name);
  g_free (self);
}

const SidExtractorInfo *
sid_extractor_info (const SidExtractor *self)
{
  return &self->info;
}

const SidSimilarity *
sid_extractor_similarity (const SidExtractor *self)
{
  return &self->similarity;
}

const SidStretchOptions *
sid_extractor_stretches (const SidExtractor *self)
{
  return &self->stretches;
}

static gboolean
refuse (const SidExtractor *self, const gchar *reason, GError **error)
{
  return sid_fail (error, SID_ERROR_MISMATCH,
      "The model %s is not a voice model that can be used: %s", self->name,
      reason);
}

static gboolean
metadata_is (const SidExtractor *self, const gchar *key, const gchar *value)
{
  g_autofree gchar *stored = sid_onnx_metadata (self->network, key);

  return g_strcmp0 (stored, value) == 0;
}

/* WeSpeaker's own exports have no metadata, and those that sherpa-onnx has
 * labelled were trained in the same way. */
static gboolean
choose_front_end (SidExtractor *self, GError **error)
{
  const gboolean wespeaker = metadata_is (self, "framework", NULL) ||
      metadata_is (self, "framework", "wespeaker");
  const guint bands = sid_onnx_input_size (self->network, 2);

  if (metadata_is (self, "framework", "nemo"))
    return refuse (self, "NeMo's features are not Kaldi's", error);
  if (sid_onnx_input_size (self->network, 1) != 0 || bands < 4 || bands > 128)
    return refuse (
        self, "its input is not any number of frames of 4 to 128 bands", error);
  if (!metadata_is (self, "sample_rate", NULL) &&
      !metadata_is (self, "sample_rate", G_STRINGIFY (SID_SAMPLE_RATE)))
    return refuse (self, "its sample rate is not 16 kHz", error);

  self->full_scale =
      wespeaker || metadata_is (self, "normalize_samples", "0") ? 32768 : 1;
  self->subtracts_mean =
      wespeaker || metadata_is (self, "feature_normalize_type", "global-mean");
  if (!self->subtracts_mean &&
      !metadata_is (self, "feature_normalize_type", NULL) &&
      !metadata_is (self, "feature_normalize_type", ""))
    return refuse (
        self, "its feature_normalize_type is not global-mean", error);

  self->least_frames =
      metadata_is (self, SID_ONNX_QUANTISED, NULL) ? LEAST_FRAMES : 1;
  sid_options_init (sid_feature_options, &self->features);
  self->features.bands = bands;
  self->features.taper = wespeaker ? SID_TAPER_HAMMING : SID_TAPER_POVEY;
  return sid_options_from_string (sid_feature_options, &self->features,
      "features=mel spectrum=power filters=sum frame-length=0.025 "
      "pre-emphasis=0.97 low-frequency=20 deltas=0",
      error);
}

static gboolean
read_calibration (
    SidExtractor *self, const SidModelDescription *description, GError **error)
{
  static const gchar *const keys[SID_N_BANDWIDTHS] = { "wide", "mixed",
    "narrow" };

  for (guint band = 0; band < SID_N_BANDWIDTHS; band++) {
    gsize n = 0;
    g_autofree gdouble *weights = g_key_file_get_double_list (
        description->keys, "calibration", keys[band], &n, NULL);
    gboolean valid = n == SID_N_TERMS;

    for (guint k = 0; valid && k < SID_N_TERMS; k++) {
      valid = fabs (weights[k]) < 1e6;
      self->info.calibration[band][k] = weights[k];
    }
    if (!valid)
      return sid_fail (error, SID_ERROR_SETTINGS,
          "The model description %s, in [calibration]: %s needs %d numbers",
          description->origin, keys[band], SID_N_TERMS);
  }
  return TRUE;
}

static gboolean
read_description (
    SidExtractor *self, const SidModelDescription *description, GError **error)
{
  sid_extractor_info_set_title (
      &self->info, description->title ? description->title : "");
  return read_calibration (self, description, error) &&
      sid_model_description_read (description, "similarity",
          sid_similarity_options, &self->similarity, error) &&
      sid_model_description_read (description, "stretches", sid_stretch_options,
          &self->stretches, error);
}

/* A buzz whose pitch glides, through a resonance that moves like a formant,
 * and a little noise. Rosters hold the answers to it, so it never changes. */
static void
make_probe (gfloat *samples)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  gdouble phase = 0, last = 0, before = 0;

  for (guint i = 0; i < PROBE_SAMPLES; i++) {
    const gdouble time = (gdouble) i / SID_SAMPLE_RATE;
    const gdouble formant = 1300 + 900 * sin (17 * time);

    phase = fmod (phase + (140 + 40 * sin (5 * time)) / SID_SAMPLE_RATE, 1);

    const gdouble now = (phase - 0.5) * (1.1 + sin (23 * time)) +
        1.9 * cos (2 * G_PI * formant / SID_SAMPLE_RATE) * last - 0.9 * before;

    before = last;
    last = now;
    samples[i] = now + g_rand_double_range (random, -0.1, 0.1);
  }
}

static void
set_level (const SidExtractor *self, gfloat *samples, gsize n_samples)
{
  gdouble energy = 0;

  for (gsize i = 0; i < n_samples; i++) {
    samples[i] = fabsf (samples[i]) < 1e6f ? samples[i] : 0;
    energy += samples[i] * samples[i];
  }

  const gfloat gain =
      self->full_scale * STANDARD_LEVEL / sqrt (energy / n_samples + 1e-20);

  for (gsize i = 0; i < n_samples; i++)
    samples[i] *= gain;
}

/* The networks were not trained on bands that are quite empty, and take all
 * such speech for one voice. */
static void
fill_empty_bands (const SidExtractor *self, gfloat *samples, gsize n_samples)
{
  const gfloat amplitude =
      self->full_scale * STANDARD_LEVEL * NOISE_LEVEL * sqrt (3);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gsize i = 0; i < n_samples; i++)
    samples[i] += amplitude / G_MAXINT32 * (gint32) g_rand_int (random);
}

static void
keep_frames (const gfloat *frames, guint n_frames, gpointer data)
{
  GArray *kept = data;
  const guint bands = g_array_get_element_size (kept) / sizeof (gfloat);

  for (gsize f = 0; f < n_frames; f++)
    g_array_append_vals (kept, frames + f * SID_FRAME_FLOATS (bands), 1);
}

static void
subtract_mean (gfloat *frames, gsize n_frames, guint bands)
{
  gfloat mean[128] = { 0 };

  for (gsize f = 0; f < n_frames; f++) {
    for (guint b = 0; b < bands; b++)
      mean[b] += frames[f * bands + b] / n_frames;
  }
  for (gsize f = 0; f < n_frames; f++) {
    for (guint b = 0; b < bands; b++)
      frames[f * bands + b] -= mean[b];
  }
}

/* Returns the network's output, for g_free(). */
static gfloat *
infer (const SidExtractor *self, gfloat *samples, gsize n_samples,
    gboolean narrow_band, gsize *n_outputs, GError **error)
{
  const guint bands = self->features.bands;
  g_autoptr (GArray) frames =
      g_array_new (FALSE, FALSE, bands * sizeof (gfloat));
  g_autoptr (SidFrontEnd) front_end =
      sid_front_end_new (&self->features, keep_frames, frames, error);

  if (!front_end) {
    g_prefix_error (error, "The model %s cannot be used: ", self->name);
    return NULL;
  }
  set_level (self, samples, n_samples);
  if (narrow_band)
    fill_empty_bands (self, samples, n_samples);
  sid_front_end_push (front_end, samples, n_samples);
  sid_front_end_finish (front_end);

  const gsize n_frames = frames->len, bytes = bands * sizeof (gfloat),
              whole = ((self->least_frames - 1) / n_frames + 1) * n_frames;

  if (self->subtracts_mean)
    subtract_mean ((gfloat *) frames->data, n_frames, bands);
  g_array_set_size (frames,
      whole <= MOST_REPEATED ? whole : MAX (n_frames, self->least_frames));
  for (gsize f = n_frames; f < frames->len; f++)
    memcpy (
        frames->data + f * bytes, frames->data + (f - n_frames) * bytes, bytes);
  return sid_onnx_run (self->network, (const gfloat *) frames->data,
      (gint64[]){ 1, frames->len, bands }, n_outputs, error);
}

static gboolean
take_output (const SidExtractor *self, const gfloat *output, gfloat *embedding)
{
  memcpy (embedding, output, self->n_outputs * sizeof *output);
  if (isnormal (sid_vectors ()->dot (embedding, embedding, self->info.size)))
    return sid_normalise (embedding, self->info.size) > 0;
  memset (embedding, 0, self->info.size * sizeof *embedding);
  return FALSE;
}

static gboolean
run_probe (SidExtractor *self, GError **error)
{
  g_autoptr (SidFloats) samples = sid_floats_new (PROBE_SAMPLES);

  make_probe (samples);

  g_autofree gfloat *output =
      infer (self, samples, PROBE_SAMPLES, FALSE, &self->n_outputs, error);

  if (!output)
    return FALSE;
  if (self->n_outputs < 2 || self->n_outputs > SID_MAX_EMBEDDING)
    return refuse (self,
        "its output is not one vector of up to " G_STRINGIFY (
            SID_MAX_EMBEDDING) " numbers",
        error);
  self->info.size = SID_PAD (self->n_outputs);
  return take_output (self, output, self->info.probe) ||
      refuse (self, "its output is zero or not a number", error);
}

SidExtractor *
sid_extractor_open (const gchar *path, GError **error)
{
  g_autoptr (SidExtractor) self = g_new0 (SidExtractor, 1);
  g_autoptr (SidModelDescription) description =
      sid_model_description_for (SID_JOB_EMBED, path, error);

  self->name = g_filename_display_name (path);
  if (!description || !read_description (self, description, error))
    return NULL;
  self->network = sid_onnx_open (path, description->architecture, error);
  if (!self->network || !choose_front_end (self, error) ||
      !run_probe (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

gboolean
sid_extractor_run (const SidExtractor *self, gfloat *samples, gsize n_samples,
    gboolean narrow_band, gfloat *embedding, GError **error)
{
  gsize n_outputs;

  memset (embedding, 0, self->info.size * sizeof *embedding);
  if (n_samples < sid_feature_length (&self->features))
    return TRUE;

  g_autofree gfloat *output =
      infer (self, samples, n_samples, narrow_band, &n_outputs, error);

  if (!output)
    return FALSE;
  if (n_outputs != self->n_outputs)
    return refuse (self, "the size of its output varies", error);
  take_output (self, output, embedding);
  return TRUE;
}
