/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a stream of scores to turns: who spoke from when to when. What it gives
 * depends on the records and the options alone. Times are nanoseconds. */
#pragma once

#include "tracking/turn.h"

typedef struct
{
  gdouble latency, max_pause; /* seconds */
  gboolean guests;
} SidTrackOptions;

extern const SidOption sid_track_options[];

/* The calls cover the time line in order, each from @from to @to. Only an open
 * turn takes time; between turns, @turn is NULL. It is valid during the
 * call. */
typedef void (*SidTurnFunc) (
    const SidTurn *turn, guint64 from, guint64 to, gpointer data);

/* The defaults for turns, which differ from those for single clips. */
void sid_tracker_init_decision (SidDecisionOptions *options);

typedef struct _SidTracker SidTracker;

SidTracker *sid_tracker_new (SidTurnFunc func, gpointer data);
void sid_tracker_free (SidTracker *tracker);

void sid_tracker_set_options (SidTracker *tracker,
    const SidTrackOptions *options, const SidDecisionOptions *decision);

/* Needed before the first record. When only the speakers change, the open turn
 * and what has been learnt carry on. */
void sid_tracker_set_speakers (SidTracker *tracker,
    const SidScoreLayout *layout, const gchar *const *speakers);

/* @scores is NULL for time without speech. A step back in time finishes what
 * came before. */
void sid_tracker_push (
    SidTracker *tracker, const SidScores *scores, guint64 from, guint64 to);

/* Gives all that is held, and ends the last turn. What has been learnt
 * stays. */
void sid_tracker_finish (SidTracker *tracker);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidTracker, sid_tracker_free)
