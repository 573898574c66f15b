/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Speech that waits to be enrolled. */
#pragma once

#include "roster/recipe.h"

#define SID_MAX_RECORDING_HOURS 4

/* One person's frames from each microphone. */
typedef struct
{
  gchar *name;
  guint dimensions;
  gdouble frame_seconds;
  GArray *frames[SID_MAX_MICROPHONES]; /* an element is a frame */
  guint n_microphones;
} SidSpeech;

SidSpeech *sid_speech_new (
    const gchar *name, const SidFeatureOptions *features, guint n_microphones);
void sid_speech_free (SidSpeech *speech);

/* Appends the frames of @other from @from to @to, as far as it has them. */
void sid_speech_append (
    SidSpeech *speech, const SidSpeech *other, gsize from, gsize to);

/* Appends all of @other, which is of no use afterwards. */
void sid_speech_take (SidSpeech *speech, SidSpeech *other);

/* The seconds of speech on the microphone that has least. */
gdouble sid_speech_seconds (const SidSpeech *speech);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidSpeech, sid_speech_free)
