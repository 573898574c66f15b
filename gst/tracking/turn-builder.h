/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins pieces of speech, each already somebody's, into turns and utterances.
 * Turns may overlap. The final ones are given in the order of their starts, so
 * one that lies within another waits for it. Times are nanoseconds. */
#pragma once

#include "tracking/seat.h"
#include "tracking/turn.h"

/* The calls cover the time line in order, each from @from to @to. Only the
 * earliest open turn takes time; between turns, @turn is NULL. It is valid
 * during the call. */
typedef void (*SidTurnFunc) (
    const SidTurn *turn, guint64 from, guint64 to, gpointer data);

/* An utterance has ended at a pause. It is valid during the call. */
typedef void (*SidUtteranceFunc) (const SidUtterance *utterance, gpointer data);

typedef struct
{
  SidIdentity identity;
  guint64 from, to;
  guint64 speech; /* within those */
  SidDirection direction;
  gboolean is_overlap; /* another voice speaks in it too */
} SidPiece;

/* A turn in the making. All zeros is an empty one. */
typedef struct
{
  SidIdentity identity;
  guint64 start, end, speech;
  guint64 overlap; /* the part of @speech that lies under another voice */
  gdouble sure_speech, sure_guest; /* @speech, weighted by the confidences */
  SidSeat seat;
  gboolean is_open, was_extended;
} SidDraft;

void sid_draft_add (SidDraft *draft, const SidPiece *piece);

typedef struct
{
  SidTurnFunc func;
  SidUtteranceFunc utterance_func; /* may be NULL */
  gpointer data;
  const SidTrackOptions *options;
  GStrv speakers; /* owned */
  guint64 position; /* that the calls have covered; the owner starts it */
  gdouble short_turn; /* as in SidSimilarity; 0 without stretches */

  /*< private >*/
  GArray *drafts; /* by their starts: the open ones, and those that wait */
  GArray *talkers; /* of the utterance: a sum of each one's turns */
  gchar label[sizeof "guest-4294967295"];
} SidTurnBuilder;

void sid_turn_builder_init (SidTurnBuilder *builder);
void sid_turn_builder_clear (SidTurnBuilder *builder);

/* Whether speech at @time would find a turn that it could go on with. */
gboolean sid_turn_builder_is_open (const SidTurnBuilder *builder, guint64 time);

/* Takes the pieces up to the next call of sid_turn_builder_advance(), in the
 * order of their starts. */
void sid_turn_builder_add (SidTurnBuilder *builder, const SidPiece *piece);

/* Nobody else speaks before @time. */
void sid_turn_builder_advance (SidTurnBuilder *builder, guint64 time);

void sid_turn_builder_end_turns (SidTurnBuilder *builder);

/* No turn is open, and none begins before @time. That may end an utterance. */
void sid_turn_builder_pause (SidTurnBuilder *builder, guint64 time);

/* Gives @draft as an early guess. */
void sid_turn_builder_guess (SidTurnBuilder *builder, const SidDraft *draft);

/* Ends the utterance of the final turns so far. Returns FALSE if there were
 * none. Its name is valid until the next call of any function. */
gboolean sid_turn_builder_take_utterance (
    SidTurnBuilder *builder, SidUtterance *utterance);

/* Takes up another list of speakers. The turns of those who have left end. */
void sid_turn_builder_set_speakers (
    SidTurnBuilder *builder, const gchar *const *speakers);
