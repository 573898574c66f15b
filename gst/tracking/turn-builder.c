/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/turn-builder.h"

#include <math.h>

#define SECOND 1e9
/* Someone with fewer seconds is not counted among an utterance's voices. */
#define LEAST_VOICE 1.0
/* What speech under another voice counts for against the doubt about a short
 * turn. */
#define OVERLAP_WEIGHT 0.5
/* Further talkers of one utterance are not told apart. */
#define MOST_TALKERS 1000

#define DRAFT(array, index) (&g_array_index (array, SidDraft, index))

void
sid_turn_builder_init (SidTurnBuilder *self)
{
  self->drafts = g_array_new (FALSE, TRUE, sizeof (SidDraft));
  self->talkers = g_array_new (FALSE, TRUE, sizeof (SidDraft));
}

void
sid_turn_builder_clear (SidTurnBuilder *self)
{
  g_array_unref (self->drafts);
  g_array_unref (self->talkers);
  g_strfreev (self->speakers);
}

/* The speech of a piece is taken to lie next to the rest of the turn. */
void
sid_draft_add (SidDraft *draft, const SidPiece *piece)
{
  if (draft->speech == 0)
    draft->start = piece->to - piece->speech;
  draft->is_open = draft->was_extended = TRUE;
  draft->identity = piece->identity;
  draft->end =
      MAX (draft->end, MAX (piece->from, draft->start) + piece->speech);
  draft->speech += piece->speech;
  draft->overlap += piece->is_overlap ? piece->speech : 0;
  draft->sure_speech += (gdouble) piece->identity.confidence * piece->speech;
  draft->sure_guest +=
      (gdouble) piece->identity.guest_confidence * piece->speech;
  sid_seat_add (&draft->seat, &piece->direction, piece->speech / SECOND);
}

static SidTurn
describe (SidTurnBuilder *self, const SidDraft *draft, SidTurnStage stage)
{
  const SidIdentity *who = &draft->identity;
  const gboolean named = who->speaker != SID_NOBODY;

  if (who->guest && self->options->guests)
    g_snprintf (self->label, sizeof self->label, "guest-%u", who->guest);
  else
    g_strlcpy (self->label, "unknown", sizeof self->label);

  /* That a guest is not enrolled says nothing of their number, and nothing at
   * all where nobody is. */
  const gdouble sure = named || (!self->options->guests && *self->speakers)
      ? draft->sure_speech
      : self->options->guests && draft->sure_guest > 0 ? draft->sure_guest
                                                       : NAN;
  /* A short turn is often the segmenter's mistake at the edge of another,
   * however well its embedding matches. */
  const gdouble seconds =
      (draft->speech - (1 - OVERLAP_WEIGHT) * draft->overlap) / SECOND;
  const gdouble doubt = self->short_turn > 0 && stage == SID_TURN_FINAL &&
          (named || self->options->guests)
      ? exp (-seconds / self->short_turn)
      : 0;

  return (SidTurn){ stage, named ? SID_STATUS_IDENTIFIED : SID_STATUS_UNKNOWN,
    who->guest, draft->start, draft->end, (1 - doubt) * sure / draft->speech,
    sid_seat_azimuth (&draft->seat),
    named ? self->speakers[who->speaker] : self->label };
}

static void
give (
    SidTurnBuilder *self, const SidDraft *draft, SidTurnStage stage, guint64 to)
{
  const SidTurn turn = describe (self, draft, stage);

  self->func (&turn, self->position, to, self->data);
}

void
sid_turn_builder_guess (SidTurnBuilder *self, const SidDraft *draft)
{
  give (self, draft, SID_TURN_EARLY, self->position);
}

static void
count_in_utterance (SidTurnBuilder *self, const SidDraft *turn)
{
  GArray *talkers = self->talkers;
  guint i = 0;

  while (i < MIN (talkers->len, MOST_TALKERS) &&
      !sid_identity_equal (DRAFT (talkers, i)->identity, turn->identity))
    i++;
  if (i == talkers->len) {
    g_array_append_val (talkers, *turn);
    return;
  }

  SidDraft *talker = DRAFT (talkers, i);

  talker->end = MAX (talker->end, turn->end);
  talker->speech += turn->speech;
  talker->overlap += turn->overlap;
  talker->sure_speech += turn->sure_speech;
  sid_seat_add (&talker->seat, &turn->seat.direction, turn->speech / SECOND);
}

static void
give_final_turns (SidTurnBuilder *self)
{
  while (self->drafts->len > 0 && !DRAFT (self->drafts, 0)->is_open) {
    give (self, DRAFT (self->drafts, 0), SID_TURN_FINAL, self->position);
    count_in_utterance (self, DRAFT (self->drafts, 0));
    g_array_remove_index (self->drafts, 0);
  }
}

gboolean
sid_turn_builder_take_utterance (SidTurnBuilder *self, SidUtterance *utterance)
{
  GArray *talkers = self->talkers;
  guint64 start = G_MAXUINT64, end = 0;
  guint most = 0;

  if (talkers->len == 0)
    return FALSE;
  *utterance = (SidUtterance){ { 0 } };
  for (guint i = 0; i < talkers->len; i++) {
    const SidDraft *talker = DRAFT (talkers, i);

    start = MIN (start, talker->start);
    end = MAX (end, talker->end);
    most = talker->speech > DRAFT (talkers, most)->speech ? i : most;
    utterance->speech += talker->speech / SECOND;
    utterance->voices += talker->speech >= LEAST_VOICE * SECOND;
  }
  utterance->turn = describe (self, DRAFT (talkers, most), SID_TURN_FINAL);
  utterance->confidence =
      DRAFT (talkers, most)->sure_speech / DRAFT (talkers, most)->speech;
  utterance->turn.start = start;
  utterance->turn.end = end;
  utterance->voices = MAX (utterance->voices, 1);
  g_array_set_size (talkers, 0);
  return TRUE;
}

/* A pause that ends an utterance ends its turns too. */
static gboolean
goes_on (const SidTurnBuilder *self, const SidDraft *draft, guint64 time)
{
  const SidTrackOptions *options = self->options;
  const gdouble pause = options->utterance_pause > 0
      ? MIN (options->max_pause, options->utterance_pause)
      : options->max_pause;

  return draft->is_open && time <= draft->end + (guint64) (pause * SECOND);
}

gboolean
sid_turn_builder_is_open (const SidTurnBuilder *self, guint64 time)
{
  for (guint i = 0; i < self->drafts->len; i++) {
    if (goes_on (self, DRAFT (self->drafts, i), time))
      return TRUE;
  }
  return FALSE;
}

/* Where guests are not told apart, a number that comes late is no change. */
static gboolean
is_theirs (const SidTurnBuilder *self, const SidDraft *draft, SidIdentity who)
{
  if (!self->options->guests && !draft->identity.guest)
    who.guest = 0;
  return sid_identity_equal (draft->identity, who);
}

void
sid_turn_builder_add (SidTurnBuilder *self, const SidPiece *piece)
{
  guint i = 0;

  while (i < self->drafts->len &&
      !(goes_on (self, DRAFT (self->drafts, i), piece->from) &&
          is_theirs (self, DRAFT (self->drafts, i), piece->identity)))
    i++;
  if (i == self->drafts->len)
    g_array_set_size (self->drafts, i + 1);
  sid_draft_add (DRAFT (self->drafts, i), piece);
}

void
sid_turn_builder_pause (SidTurnBuilder *self, guint64 time)
{
  const guint64 pause = self->options->utterance_pause * SECOND;
  SidUtterance utterance;

  if (pause == 0 || !self->utterance_func)
    return;
  for (guint i = 0; i < self->talkers->len; i++) {
    if (time <= DRAFT (self->talkers, i)->end + pause)
      return;
  }
  if (sid_turn_builder_take_utterance (self, &utterance))
    self->utterance_func (&utterance, self->data);
}

void
sid_turn_builder_advance (SidTurnBuilder *self, guint64 time)
{
  gboolean has_speech = FALSE;

  for (guint i = 0; i < self->drafts->len; i++)
    has_speech |= DRAFT (self->drafts, i)->was_extended;
  for (guint i = 0; i < self->drafts->len; i++) {
    SidDraft *draft = DRAFT (self->drafts, i);

    draft->is_open =
        has_speech ? draft->was_extended : goes_on (self, draft, time);
    draft->was_extended = FALSE;
  }
  give_final_turns (self);
  if (self->drafts->len > 0) {
    give (self, DRAFT (self->drafts, 0), SID_TURN_OPEN, time);
  } else {
    sid_turn_builder_pause (self, time);
    self->func (NULL, self->position, time, self->data);
  }
  self->position = time;
}

void
sid_turn_builder_end_turns (SidTurnBuilder *self)
{
  for (guint i = 0; i < self->drafts->len; i++)
    DRAFT (self->drafts, i)->is_open = FALSE;
  give_final_turns (self);
}

/* Returns FALSE if someone has left the list. Unless it is to @apply, it only
 * looks. */
static gboolean
renumber (GArray *drafts, const guint *new_places, gboolean apply)
{
  gboolean all_stay = TRUE;

  for (guint i = 0; i < drafts->len; i++) {
    guint *speaker = &DRAFT (drafts, i)->identity.speaker;

    if (*speaker == SID_NOBODY)
      continue;
    all_stay &= new_places[*speaker] != SID_NOBODY;
    *speaker = apply ? new_places[*speaker] : *speaker;
  }
  return all_stay;
}

void
sid_turn_builder_set_speakers (
    SidTurnBuilder *self, const gchar *const *speakers)
{
  g_auto (GStrv) old = self->speakers;
  g_autofree guint *new_places =
      old ? sid_find_places ((const gchar *const *) old, speakers) : NULL;

  if (old && !renumber (self->drafts, new_places, FALSE))
    sid_turn_builder_end_turns (self);
  if (old) {
    renumber (self->drafts, new_places, TRUE);
    renumber (self->talkers, new_places, TRUE);
  }
  self->speakers = g_strdupv ((GStrv) speakers);
}
