/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "segment/segmenter.h"
#include "base/error.h"
#include "network/catalogue.h"
#include "network/onnx.h"

#include <math.h>

/* A shorter window is padded with zeros. */
#define LEAST_SAMPLES SID_SAMPLE_RATE

/* The local speakers of each class of the output. */
static const guint8 classes[] = { 0, 1, 2, 4, 1 | 2, 1 | 4, 2 | 4 };

#define N_CLASSES G_N_ELEMENTS (classes)

struct _SidSegmenter
{
  SidOnnx *network;
  gchar *name; /* of the file, for messages */
  guint step, length; /* of an output frame, in samples */
  SidActivityOptions activity;
};

#define SID_OPTIONS_STRUCT SidSegmenter

static const SidOption options[] = {
  SID_UINT_OPTION ("step", step, 270, 16, 1600, NULL),
  SID_UINT_OPTION ("length", length, 991, 16, LEAST_SAMPLES / 2.0, NULL),
  { NULL },
};

void
sid_segmenter_free (SidSegmenter *self)
{
  g_clear_pointer (&self->network, sid_onnx_unref);
  g_free (self->name);
  g_free (self);
}

static gboolean
fail_as_other_model (const SidSegmenter *self, GError **error)
{
  return sid_fail (error, SID_ERROR_MISMATCH,
      "The model %s is not a segmenter that takes samples and gives %d classes "
      "for every %u",
      self->name, (gint) N_CLASSES, self->step);
}

SidSegmenter *
sid_segmenter_open (const gchar *path, GError **error)
{
  g_autoptr (SidSegmenter) self = g_new0 (SidSegmenter, 1);
  g_autoptr (SidModelDescription) description =
      sid_model_description_for (SID_JOB_SEGMENT, path, error);
  const gfloat silence[SID_FRAME_SAMPLES] = { 0 };
  SidPosterior posterior;

  self->name = g_filename_display_name (path);
  if (!description ||
      !sid_model_description_read (
          description, "frames", options, self, error) ||
      !sid_model_description_read (description, "activity",
          sid_activity_options, &self->activity, error))
    return NULL;
  self->network = sid_onnx_open (path, description->architecture, error);
  if (!self->network ||
      (sid_onnx_input_size (self->network, 2) != 0 &&
          !fail_as_other_model (self, error)) ||
      !sid_segmenter_run (self, silence, &posterior, 1, 1, error))
    return NULL;
  return g_steal_pointer (&self);
}

const SidActivityOptions *
sid_segmenter_activity (const SidSegmenter *self)
{
  return &self->activity;
}

static SidPosterior
summarise (const gfloat *log_probabilities)
{
  gfloat shares[SID_LOCAL_SPEAKERS] = { 0 }, overlap = 0;
  guint first = 0, last = SID_LOCAL_SPEAKERS - 1;

  for (guint c = 1; c < N_CLASSES; c++) {
    const gfloat probability = expf (log_probabilities[c]);

    overlap += c > SID_LOCAL_SPEAKERS ? probability : 0;
    for (guint s = 0; s < SID_LOCAL_SPEAKERS; s++)
      shares[s] += classes[c] >> s & 1 ? probability : 0;
  }
  for (guint s = 0; s < SID_LOCAL_SPEAKERS; s++) {
    first = shares[s] > shares[first] ? s : first;
    last = shares[s] < shares[last] ? s : last;
  }
  return (SidPosterior){ 1 - expf (log_probabilities[0]), overlap, 1 << first,
    7 & ~(1 << last) };
}

gboolean
sid_segmenter_run (const SidSegmenter *self, const gfloat *samples,
    SidPosterior *posteriors, guint n_windows, guint n_frames, GError **error)
{
  const gsize heard = (gsize) n_frames * SID_FRAME_SAMPLES,
              length = MAX (heard, LEAST_SAMPLES),
              n_outputs = (length - self->length) / self->step + 1;
  g_autofree gfloat *input = g_new0 (gfloat, n_windows * length);
  gsize size;

  /* The network normalises the window, so one wild sample would spoil it. */
  for (gsize w = 0; w < n_windows; w++) {
    for (gsize i = 0; i < heard; i++, samples++)
      input[w * length + i] = fabsf (*samples) < 1e6f ? *samples : 0;
  }

  g_autofree gfloat *output = sid_onnx_run (
      self->network, input, (gint64[]){ n_windows, 1, length }, &size, error);

  if (!output)
    return FALSE;
  if (size != n_windows * n_outputs * N_CLASSES)
    return fail_as_other_model (self, error);
  for (gsize w = 0; w < n_windows; w++) {
    for (guint f = 0; f < n_frames; f++) {
      const glong nearest = lround (
          ((f + 0.5) * SID_SAMPLE_RATE / SID_FRAME_RATE - self->length / 2.0) /
          self->step);

      *posteriors++ = summarise (output +
          (w * n_outputs + CLAMP (nearest, 0, (glong) n_outputs - 1)) *
              N_CLASSES);
    }
  }
  return TRUE;
}
