/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "roster/speech.h"

SidSpeech *
sid_speech_new (
    const gchar *name, const SidFeatureOptions *features, guint n_microphones)
{
  SidSpeech *speech = g_new0 (SidSpeech, 1);

  speech->name = g_strdup (name);
  speech->dimensions = sid_feature_dimensions (features);
  speech->frame_seconds = sid_feature_seconds (features);
  speech->n_microphones = n_microphones;
  for (guint i = 0; i < n_microphones; i++)
    speech->frames[i] = g_array_new (
        FALSE, TRUE, SID_FRAME_FLOATS (speech->dimensions) * sizeof (gfloat));
  return speech;
}

void
sid_speech_free (SidSpeech *speech)
{
  for (guint i = 0; i < speech->n_microphones; i++)
    g_array_unref (speech->frames[i]);
  g_free (speech->name);
  g_free (speech);
}

void
sid_speech_append (
    SidSpeech *speech, const SidSpeech *other, gsize from, gsize to)
{
  for (guint i = 0; i < speech->n_microphones; i++) {
    GArray *frames = other->frames[i];
    const gsize end = MIN (to, frames->len);

    if (from < end)
      g_array_append_vals (speech->frames[i],
          frames->data + from * g_array_get_element_size (frames), end - from);
  }
}

void
sid_speech_take (SidSpeech *speech, SidSpeech *other)
{
  for (guint i = 0; i < speech->n_microphones; i++) {
    GArray *own = speech->frames[i];

    if (own->len == 0) {
      speech->frames[i] = other->frames[i];
      other->frames[i] = own;
    }
  }
  sid_speech_append (speech, other, 0, G_MAXSIZE);
}

gdouble
sid_speech_seconds (const SidSpeech *speech)
{
  gsize least = G_MAXSIZE;

  for (guint i = 0; i < speech->n_microphones; i++) {
    const gsize count =
        sid_frames_count_speech ((const gfloat *) speech->frames[i]->data,
            speech->frames[i]->len, speech->dimensions);

    least = MIN (least, count);
  }
  return least * speech->frame_seconds;
}
