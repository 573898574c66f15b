/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One record of a score stream. It knows nothing of how it was scored. */
#pragma once

#include "decisions/direction.h"

/* What holds for a whole stream. */
typedef struct
{
  guint n_speakers;
  guint voice_size;
  /* TRUE if scores are natural logs of likelihood ratios against a stranger,
   * FALSE if they are mean log-likelihoods per frame, which only rank. */
  gboolean ratios;
} SidScoreLayout;

typedef struct
{
  /* The nanoseconds that were scored. They end where the record's buffer ends,
   * and may reach back before its start. */
  guint64 span;
  /* Seconds of speech in the span. At 0, scores and voice are zeros. */
  gfloat speech;
  /* Seconds of speech in the buffer's own time: what is new in this record. */
  gfloat new_speech;
  /* The span is a whole utterance, and not one of a series of windows. */
  gboolean utterance;
  /* In the buffer's own time for a window; the clearest for an utterance. */
  SidDirection direction;
  /* A score for each speaker, then the voice vector. */
  gfloat values[];
} SidScores;

#define SID_SCORES_SIZE(layout) \
  (sizeof (SidScores) + \
      ((gsize) (layout)->n_speakers + (layout)->voice_size) * sizeof (gfloat))
