/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Windows of one length that go through the segmenter together, while their
 * owner does other work. */
#pragma once

#include "embed/schedule.h"
#include "embed/turn-vectors.h"
#include "segment/segmenter.h"

typedef struct
{
  /* The owner adds windows. Those that are marked is_segmented will be. */
  SidAudioWindow windows[SID_LARGEST_BATCH];
  guint n_windows;

  /*< private >*/
  GThread *thread; /* has all that follows until it is joined */
  const SidSegmenter *segmenter;
  guint n_queued, n_frames;
  gfloat *samples; /* a copy, since the history moves */
  SidPosterior posteriors[SID_LARGEST_BATCH * SID_LONGEST_WINDOW];
  GError *error;
} SidWindowBatch;

/* Runs the segmenter, on a thread of its own if it is @in_background. */
void sid_window_batch_start (SidWindowBatch *batch,
    const SidSegmenter *segmenter, const SidHistory *history,
    gboolean in_background);

/* Waits for the segmenter, and adds what it has heard to @rate. */
gboolean sid_window_batch_finish (
    SidWindowBatch *batch, SidOverlapRate *rate, GError **error);

/* After that, gives the windows their activity. */
void sid_window_batch_decide (
    SidWindowBatch *batch, const SidOverlapRate *rate);

/* Empties it, in whatever state. A batch of zeros is empty too. */
void sid_window_batch_clear (SidWindowBatch *batch);
