/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From scores to a name and a confidence. */
#pragma once

#include "base/options.h"
#include "methods/scores.h"

typedef enum
{
  SID_STATUS_IDENTIFIED,
  SID_STATUS_UNKNOWN,
  SID_STATUS_NO_SPEECH,
} SidStatus;

typedef struct
{
  gboolean closed_set;
  gdouble threshold;
  gdouble stranger_prior;
  gdouble min_speech; /* seconds */
  gboolean post_messages, post_windows;
} SidDecisionOptions;

extern const SidOption sid_decision_options[];

#define SID_NOBODY G_MAXUINT

typedef struct
{
  SidStatus status;
  guint best, runner_up; /* may be SID_NOBODY */
  /* The probability that the best match is right if identified, and that it is
   * wrong if unknown; 0 without speech. */
  gdouble confidence;
} SidDecision;

/* "identified", "unknown" or "no-speech". */
const gchar *sid_status_name (SidStatus status);

/* The first of equals wins. @except may be SID_NOBODY. */
guint sid_best_speaker (const gfloat *scores, guint n_speakers, guint except);

/* The two highest of the values offered so far. Start @first and @second at
 * what a value has to pass. */
typedef struct
{
  gfloat first, second;
  guint best; /* whose the first is; SID_NOBODY at the start */
} SidLeaders;

G_GNUC_UNUSED static inline void
sid_leaders_offer (SidLeaders *leaders, guint index, gfloat value)
{
  leaders->second = MAX (leaders->second, MIN (leaders->first, value));
  leaders->best = value > leaders->first ? index : leaders->best;
  leaders->first = MAX (leaders->first, value);
}

/* For each of @names, its index in @among, or SID_NOBODY. Free with
 * g_free(). */
guint *sid_find_places (const gchar *const *names, const gchar *const *among);

/* Replaces @values by @n of them, one from each of @places; 0 for SID_NOBODY.
 */
void sid_reorder_by_places (gfloat **values, guint n, const guint *places);

SidDecision sid_decide (const SidScores *scores, const SidScoreLayout *layout,
    const SidDecisionOptions *options);

/* The factor that turns differences of scores into log odds. */
gdouble sid_scores_sharpness (
    const SidScoreLayout *layout, gdouble speech_seconds);

/* The share of speech that is expected from strangers. */
gdouble sid_stranger_prior (
    const SidScoreLayout *layout, const SidDecisionOptions *options);

/* The score that a stranger competes with; -INFINITY in a closed set. */
gdouble sid_stranger_score (
    const SidScoreLayout *layout, const SidDecisionOptions *options);
