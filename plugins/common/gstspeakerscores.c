/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "common/gstspeakerscores.h"
#include "common/gstspeakerstream.h"

#include "base/error.h"

#include <math.h>

#define MAX_VOICE_SIZE 4096

static void
set_speakers (GstStructure *structure, const GstSpeakerScoresInfo *info)
{
  GValue array = G_VALUE_INIT;

  gst_value_array_init (&array, info->layout.n_speakers);
  for (guint s = 0; s < info->layout.n_speakers; s++) {
    GValue name = G_VALUE_INIT;

    g_value_set_string (g_value_init (&name, G_TYPE_STRING), info->speakers[s]);
    gst_value_array_append_and_take_value (&array, &name);
  }
  gst_structure_take_value (structure, "speakers", &array);
}

GstCaps *
gst_speaker_scores_info_to_caps (const GstSpeakerScoresInfo *info)
{
  GstStructure *structure = gst_structure_new (GST_SPEAKER_SCORES_CAPS,
      "ratios", G_TYPE_BOOLEAN, info->layout.ratios, "voice-size", G_TYPE_INT,
      info->layout.voice_size, NULL);

  set_speakers (structure, info);
  return gst_caps_new_full (structure, NULL);
}

gboolean
gst_speaker_scores_info_from_caps (
    GstSpeakerScoresInfo *info, const GstCaps *caps, GError **error)
{
  const GstStructure *structure = gst_caps_get_structure (caps, 0);
  const GValue *array = gst_structure_get_value (structure, "speakers");
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  gboolean ratios = FALSE;
  gint voice_size = 0;

  gst_structure_get_boolean (structure, "ratios", &ratios);
  gst_structure_get_int (structure, "voice-size", &voice_size);
  if (!array || !GST_VALUE_HOLDS_ARRAY (array) || voice_size < 0 ||
      voice_size > MAX_VOICE_SIZE)
    return sid_fail (error, SID_ERROR_INPUT,
        "The caps of a score stream need an array of speakers, and a "
        "voice-size of at most %d",
        MAX_VOICE_SIZE);
  for (guint s = 0; s < gst_value_array_get_size (array); s++) {
    const GValue *name = gst_value_array_get_value (array, s);

    if (!G_VALUE_HOLDS_STRING (name) || !g_value_get_string (name))
      return sid_fail (error, SID_ERROR_INPUT,
          "The speakers in the caps of a score stream must be strings");
    g_strv_builder_add (names, g_value_get_string (name));
  }
  g_strfreev (info->speakers);
  *info = (GstSpeakerScoresInfo){ { gst_value_array_get_size (array),
                                      voice_size, ratios },
    g_strv_builder_end (names) };
  return TRUE;
}

void
gst_speaker_scores_info_clear (GstSpeakerScoresInfo *info)
{
  g_strfreev (info->speakers);
  *info = (GstSpeakerScoresInfo){ { 0 } };
}

gboolean
gst_speaker_scores_extract (
    const GstSpeakerScoresInfo *info, GstBuffer *buffer, SidScores *scores)
{
  const gsize size = SID_SCORES_SIZE (&info->layout);

  return gst_buffer_get_size (buffer) == size &&
      gst_buffer_extract (buffer, 0, scores, size) == size;
}

void
gst_speaker_scores_post (gpointer element, const GstSpeakerScoresInfo *info,
    const SidDecisionOptions *options, const GstSegment *segment,
    const SidScores *scores, GstClockTime end)
{
  if (!options->post_messages || (!scores->utterance && !options->post_windows))
    return;

  const SidDecision decision = sid_decide (scores, &info->layout, options);
  const gchar *status = sid_status_name (decision.status);
  const GstClockTime span = MIN (scores->span, end);
  GstStructure *structure =
      gst_speaker_structure_new_timed ("speaker-id", segment, end - span, span);

  gst_structure_set (structure, "status", G_TYPE_STRING, status, "speaker",
      G_TYPE_STRING,
      decision.status == SID_STATUS_IDENTIFIED ? info->speakers[decision.best]
                                               : status,
      "confidence", G_TYPE_DOUBLE, decision.confidence, "speech", G_TYPE_DOUBLE,
      (gdouble) scores->speech, "utterance", G_TYPE_BOOLEAN, scores->utterance,
      NULL);
  if (decision.status != SID_STATUS_NO_SPEECH &&
      scores->direction.strength > 0 && !isnan (scores->direction.azimuth))
    gst_structure_set (structure, "azimuth", G_TYPE_DOUBLE,
        (gdouble) scores->direction.azimuth, NULL);
  if (decision.best != SID_NOBODY)
    gst_structure_set (structure, "best-match", G_TYPE_STRING,
        info->speakers[decision.best], "score", G_TYPE_DOUBLE,
        (gdouble) scores->values[decision.best], NULL);
  if (decision.runner_up != SID_NOBODY)
    gst_structure_set (structure, "runner-up", G_TYPE_STRING,
        info->speakers[decision.runner_up], "runner-up-score", G_TYPE_DOUBLE,
        (gdouble) scores->values[decision.runner_up], NULL);
  if (decision.best != SID_NOBODY) {
    set_speakers (structure, info);
    gst_speaker_structure_set_doubles (
        structure, "scores", scores->values, info->layout.n_speakers, 1);
  }
  gst_speaker_post (element, structure);
}
