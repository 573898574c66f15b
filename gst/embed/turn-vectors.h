/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives the segments of a window their vectors. The segments of one turn share
 * them, and so does a turn that goes on from the last window. */
#pragma once

#include "embed/history.h"
#include "methods/scores.h"

/* Times count frames, and all but @start count from that. */
typedef struct
{
  guint64 start;
  guint n_frames;
  guint from, to; /* the part that it speaks for */
  SidFrameSet detected; /* by the speech detector */
  SidFrameSet sure; /* speech beyond doubt, by the segmenter */
  guint8 activity[SID_LONGEST_WINDOW];
  gboolean is_segmented; /* so that its local speakers mean something */
  GArray *segments; /* SidSegment */
} SidAudioWindow;

/* @stretch lacks its lag. It ends at the frame @end, and is valid during the
 * call. */
typedef void (*SidStretchFunc) (SidScores *stretch, guint64 end, gpointer data);

/* All that it points to outlives the vectors. */
typedef struct
{
  const SidHistory *history;
  const SidExtractor *extractor; /* may be NULL */
  const SidScoreLayout *layout;
  const SidStretchOptions *options;
  /* Stretches serve turns, and not only the decision on a whole utterance. */
  gboolean for_turns;
  guint jobs; /* threads, on which no result depends */
  SidStretchFunc func;
  gpointer data;
} SidTurnVectorsSetup;

typedef struct _SidTurnVectors SidTurnVectors;

SidTurnVectors *sid_turn_vectors_new (const SidTurnVectorsSetup *setup);
void sid_turn_vectors_free (SidTurnVectors *vectors);

/* No turn goes on. If @forget, nor is any voice known. */
void sid_turn_vectors_restart (SidTurnVectors *vectors, gboolean forget);

/* Gives the stretches of the next window. */
gboolean sid_turn_vectors_give (
    SidTurnVectors *vectors, const SidAudioWindow *window, GError **error);
