/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step is pushed, settled and released. Pushing it gives the early guess.
 * Settling gives it to a profile, LONGEST_LAG later at most. Releasing it makes
 * turns of its time, a whole latency later, so the first words of a voice gain
 * from all that it says afterwards.
 *
 * If the stream has stretches, they say who speaks in a step, and their
 * clusters name it, with its profile as a clue. Otherwise the step is its
 * profile's. */
#include "tracking/tracker.h"
#include "tracking/decoder.h"
#include "tracking/stretch-queue.h"

#include <math.h>

#define SECOND 1e9
#define NEVER G_MAXUINT64

/* By then the best path has stopped changing, and learning should not wait. */
#define LONGEST_LAG 2.0
/* An early guess needs this much belief, and a guess at a guest this many
 * seconds of speech: at first everyone sounds like nobody in particular. */
#define EARLY_BELIEF 0.4f
#define EARLY_GUEST_SPEECH 0.15f
/* A name that no stretch has confirmed yet is never surer than this. */
#define MOST_UNCONFIRMED 0.7f
/* That a step which is given to a neighbouring profile is that one's. */
#define BORROWED_CERTAINTY 0.5f

#define SID_OPTIONS_STRUCT SidTrackOptions

const SidOption sid_track_options[] = {
  SID_DOUBLE_OPTION ("latency", latency, 1, 0, 3600,
      "The seconds of later audio that a final turn may draw on"),
  SID_DOUBLE_OPTION (
      "max-pause", max_pause, 1, 0, 60, "A pause of more seconds ends a turn"),
  SID_BOOLEAN_OPTION ("guests", guests, FALSE,
      "Tell people who are not enrolled apart, as guest-1, guest-2 and so on"),
  SID_UINT_OPTION ("min-speakers", min_speakers, 0, 0, 500,
      "At least so many people speak in the recording (0 = not known)"),
  SID_UINT_OPTION ("max-speakers", max_speakers, 0, 0, 500,
      "At most so many people speak (0 = not known)"),
  SID_DOUBLE_OPTION ("utterance-pause", utterance_pause, 0, 0, 60,
      "A pause of more seconds ends an utterance, and speaker-id is posted for "
      "it (0 = never)"),
  { NULL },
};

typedef struct
{
  guint64 from, to;
  guint64 speech; /* nanoseconds; the rest only matters if there is some */
  SidDirection direction;
  /* Once settled. @identity serves if the profile has since been replaced. */
  SidVerdict verdict;
  guint serial;
  SidIdentity identity;
} Step;

struct _SidTracker
{
  SidTrackOptions options;
  SidDecisionOptions decision;
  SidTurnBuilder turns;

  SidScoreLayout layout;
  SidProfiles *profiles;
  SidDecoder *decoder;
  /* Both are NULL unless the stream has stretches. */
  SidClusters *clusters;
  SidStretchQueue *stretches;

  /* Steps before @n_released only wait to be dropped together. */
  GArray *steps;
  guint n_released, n_confirmed, n_settled;
  guint n_undecided; /* steps with speech that are not settled */
  guint64 now, last_speech; /* NEVER before the first */
  gboolean has_released;
  SidDraft early;
  Step last_owner; /* whose the last released speech was, and until when */
};

#define STEP(self, index) (&g_array_index ((self)->steps, Step, index))

/* The profiles' constants were fitted with these. */
void
sid_tracker_init_decision (SidDecisionOptions *options)
{
  sid_options_init (sid_decision_options, options);
  options->threshold = 0.7;
  options->stranger_prior = 0.3;
}

SidTracker *
sid_tracker_new (SidTurnFunc func, gpointer data)
{
  SidTracker *self = g_new0 (SidTracker, 1);

  self->turns = (SidTurnBuilder){ func, NULL, data, &self->options };
  sid_turn_builder_init (&self->turns);
  sid_options_init (sid_track_options, &self->options);
  sid_tracker_init_decision (&self->decision);
  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  self->now = self->last_speech = NEVER;
  return self;
}

static void
forget_voices (SidTracker *self)
{
  g_clear_pointer (&self->decoder, sid_decoder_free);
  g_clear_pointer (&self->profiles, sid_profiles_free);
  g_clear_pointer (&self->stretches, sid_stretch_queue_free);
  g_clear_pointer (&self->clusters, sid_clusters_free);
}

void
sid_tracker_free (SidTracker *self)
{
  forget_voices (self);
  sid_turn_builder_clear (&self->turns);
  g_array_unref (self->steps);
  g_free (self);
}

void
sid_tracker_set_utterance_func (SidTracker *self, SidUtteranceFunc func)
{
  self->turns.utterance_func = func;
}

void
sid_tracker_set_options (SidTracker *self, const SidTrackOptions *options,
    const SidDecisionOptions *decision)
{
  if (self->clusters &&
      (options->min_speakers != self->options.min_speakers ||
          options->max_speakers != self->options.max_speakers ||
          decision->closed_set != self->decision.closed_set ||
          decision->threshold != self->decision.threshold ||
          decision->stranger_prior != self->decision.stranger_prior))
    sid_clusters_invalidate (self->clusters);
  self->options = *options;
  self->decision = *decision;
}

static void
settle_next (SidTracker *self)
{
  Step *step = STEP (self, self->n_settled++);

  if (step->speech == 0)
    return;
  step->verdict = sid_decoder_settle (self->decoder);
  step->serial = sid_profiles_serial (self->profiles, step->verdict.profile);
  step->identity =
      sid_profiles_identity (self->profiles, step->verdict.profile);
  self->n_undecided--;
}

/* Whether the held steps show that the speech at @index is a lone blip. */
static gboolean
is_blip (const SidTracker *self, guint index)
{
  guint64 speech = 0, end = STEP (self, index)->to;

  for (;
       index < self->steps->len && speech < self->decision.min_speech * SECOND;
       index++) {
    const Step *step = STEP (self, index);

    if (step->speech == 0 && step->to > end + LONGEST_LAG * SECOND / 4)
      return TRUE;
    speech += step->speech;
    end = step->speech ? step->to : end;
  }
  return FALSE;
}

static SidPiece
piece_of (const Step *step, SidIdentity identity)
{
  return (SidPiece){ identity, step->from, step->to, step->speech,
    step->direction };
}

static gboolean
is_current (const SidTracker *self, const Step *step)
{
  return step->serial ==
      sid_profiles_serial (self->profiles, step->verdict.profile);
}

/* The settled step of another profile that the speech at @index runs into
 * without a pause, or else its own. */
static const Step *
find_next_voice (const SidTracker *self, guint index)
{
  const Step *own = STEP (self, index);

  while (++index < self->n_settled && STEP (self, index)->speech) {
    if (STEP (self, index)->serial != own->serial)
      return STEP (self, index);
  }
  return own;
}

/* The step whose profile the speech at @index belongs to. The first or last
 * syllables of a turn are often unlike the rest, and so make a slight one. */
static Step
find_owner (SidTracker *self, guint index)
{
  const Step *step = STEP (self, index), *owner = step;

  if (is_current (self, step) &&
      sid_profiles_is_slight (self->profiles, step->verdict.profile)) {
    owner = self->last_owner.speech && self->last_owner.to >= step->from
        ? &self->last_owner
        : find_next_voice (self, index);
  }
  self->last_owner = *owner;
  self->last_owner.to = step->to;
  if (owner != step)
    self->last_owner.verdict.certainty = BORROWED_CERTAINTY;
  return self->last_owner;
}

static void
release_to_profile (SidTracker *self, guint index)
{
  const Step *step = STEP (self, index);

  if (!step->speech ||
      (!sid_turn_builder_is_open (&self->turns, step->from) &&
          is_blip (self, index)))
    return;

  const Step owner = find_owner (self, index);
  SidPiece piece = piece_of (step,
      is_current (self, &owner)
          ? sid_profiles_introduce (self->profiles, owner.verdict.profile)
          : owner.identity);

  piece.identity.confidence *= owner.verdict.certainty;
  sid_turn_builder_add (&self->turns, &piece);
}

static SidStepSpan
span_of (const Step *step)
{
  return (SidStepSpan){ step->from, step->to, step->direction,
    { step->verdict.profile, step->serial }, { SID_NOBODY } };
}

/* A step's window ends with the step, so the next one's is centred on it. That
 * one's profile serves where the latency has let it settle. */
static guint
find_centred (const SidTracker *self, guint index)
{
  return index + 1 < self->n_settled && STEP (self, index + 1)->speech
      ? index + 1
      : index;
}

/* Without a voice model, a profile knows a name at least as well as a cluster:
 * both have the built-in network's scores, and it has the seat too. */
static void
release_to_stretches (SidTracker *self, guint index)
{
  const guint centred = find_centred (self, index);
  SidStepSpan span = span_of (STEP (self, index));

  span.profile = span_of (STEP (self, centred)).profile;
  if (STEP (self, centred)->speech && self->layout.embedding_size == 0) {
    const Step owner = find_owner (self, centred);

    span.name = is_current (self, &owner)
        ? sid_profiles_identity (self->profiles, owner.verdict.profile)
        : owner.identity;
    span.name.confidence *= owner.verdict.certainty;
  }
  sid_stretch_queue_release (self->stretches, &span, &self->turns);
}

/* Whether waiting for one more step of its length would take too long. */
static gboolean
is_due (const SidTracker *self, guint index, gdouble seconds)
{
  return self->now - STEP (self, index)->from >
      (guint64) llround (seconds * SECOND);
}

/* @delay is that of the stretches, in seconds. */
static void
release_due (SidTracker *self, gdouble latency, gdouble delay)
{
  while (self->n_settled < self->steps->len &&
      (self->n_undecided == SID_DECODER_DEPTH ||
          is_due (self, self->n_settled, MIN (latency, LONGEST_LAG))))
    settle_next (self);
  while (self->n_confirmed < self->n_settled &&
      is_due (self, self->n_confirmed, delay)) {
    const SidStepSpan step = span_of (STEP (self, self->n_confirmed++));

    if (self->stretches)
      sid_stretch_queue_confirm (
          self->stretches, &step, self->layout.stretch_delay);
  }
  for (; self->n_released < self->n_confirmed &&
       is_due (self, self->n_released, latency);
       self->n_released++) {
    if (self->stretches)
      release_to_stretches (self, self->n_released);
    else
      release_to_profile (self, self->n_released);
    sid_turn_builder_advance (&self->turns, STEP (self, self->n_released)->to);
    self->has_released = TRUE;
  }
  if (self->n_released > 0 && 2 * self->n_released >= self->steps->len) {
    g_array_remove_range (self->steps, 0, self->n_released);
    self->n_settled -= self->n_released;
    self->n_confirmed -= self->n_released;
    self->n_released = 0;
  }
}

/* The last @n_steps of speech, as far as they are held and not known to belong
 * to an earlier turn. */
static SidDraft
draft_guess (const SidTracker *self, const SidGuess *guess)
{
  guint first = self->steps->len - 1;
  SidDraft draft = { { 0 } };

  for (guint i = first, n = 1; i-- > self->n_released && n < guess->n_steps &&
       STEP (self, i)->to + self->options.max_pause * SECOND >=
           STEP (self, first)->from;) {
    if (STEP (self, i)->speech) {
      first = i;
      n++;
    }
  }
  for (guint i = first; i < self->steps->len; i++) {
    const SidPiece piece = piece_of (STEP (self, i), guess->identity);

    if (piece.speech)
      sid_draft_add (&draft, &piece);
  }
  return draft;
}

/* Puts the clusters' name for the profile in place of its own, whose guests'
 * numbers are not theirs. */
static void
reconcile (SidTracker *self, SidGuess *guess)
{
  if (self->layout.embedding_size == 0 && guess->identity.speaker != SID_NOBODY)
    return;
  guess->identity.guest = 0;
  guess->identity.confidence =
      MIN (guess->identity.confidence, MOST_UNCONFIRMED);
  if (guess->profile == SID_NOBODY ||
      !sid_stretch_queue_name_profile (self->stretches,
          (SidProfileId){ guess->profile,
              sid_profiles_serial (self->profiles, guess->profile) },
          &guess->identity))
    return;
  guess->identity.confidence *= guess->share;
  guess->identity.guest_confidence *= guess->share;
}

static void
announce (SidTracker *self, const SidGuess *guess, const Step *step)
{
  SidDraft *early = &self->early;

  early->is_open = early->is_open &&
      step->from <= early->end + (guint64) (self->options.max_pause * SECOND);
  early->end = step->to;
  if (guess->identity.confidence < EARLY_BELIEF ||
      (early->is_open && early->identity.speaker == guess->identity.speaker &&
          (!self->options.guests ||
              early->identity.guest == guess->identity.guest)))
    return;

  const SidDraft draft = draft_guess (self, guess);
  const gdouble least = MAX (early->is_open ? 0 : self->decision.min_speech,
      guess->identity.speaker == SID_NOBODY ? EARLY_GUEST_SPEECH : 0);

  if (draft.speech < least * SECOND && guess->n_steps < SID_DECODER_DEPTH / 4)
    return;
  *early = draft;
  sid_turn_builder_guess (&self->turns, &draft);
}

static void
add_step (SidTracker *self, const SidScores *scores, guint64 to)
{
  Step step = { self->now, to };

  if (scores && scores->speech > 0 && scores->new_speech > 0 &&
      isfinite (scores->new_speech)) {
    step.speech = MIN (round (scores->new_speech * 1e3) * 1e6, to - step.from);
    step.direction = scores->direction;
  }
  g_array_append_val (self->steps, step);
  self->now = to;
  if (step.speech) {
    const gfloat pause = self->last_speech == NEVER
        ? INFINITY
        : (to - step.speech - self->last_speech) / SECOND;
    SidGuess guess = sid_decoder_push (self->decoder, scores, pause);

    self->n_undecided++;
    self->last_speech = step.from + step.speech;
    if (self->clusters)
      reconcile (self, &guess);
    announce (self, &guess, &step);
  }
  release_due (
      self, self->options.latency, self->layout.stretch_delay / SECOND);
}

void
sid_tracker_push (
    SidTracker *self, const SidScores *scores, guint64 from, guint64 to)
{
  if (to <= from)
    return;
  if (self->now != NEVER && to <= self->now)
    sid_tracker_finish (self);
  if (self->now == NEVER)
    self->now = self->turns.position = from;
  if (from > self->now)
    add_step (self, NULL, from);
  add_step (self, scores, to);
}

void
sid_tracker_push_stretch (
    SidTracker *self, const SidScores *record, guint64 now)
{
  const guint64 end = now - record->lag;

  if (!self->clusters || end > G_MAXINT64)
    return;

  SidEmbedding *embedding = sid_clusters_add (self->clusters, record);

  if (record->speech >= self->decision.min_speech)
    sid_stretch_queue_push (
        self->stretches, end - MIN (end, record->span), end, embedding);
  else
    g_rc_box_release (embedding);
}

void
sid_tracker_finish (SidTracker *self)
{
  while (self->n_settled < self->steps->len)
    settle_next (self);
  /* The recording is judged as a whole. */
  if (!self->has_released && self->steps->len > 0) {
    sid_profiles_expect_everyone (self->profiles);
    if (self->clusters)
      sid_clusters_expect_everyone (self->clusters);
  }
  release_due (self, 0, 0);
  self->last_owner.speech = 0;
  if (self->stretches)
    sid_stretch_queue_clear (self->stretches);
  sid_turn_builder_end_turns (&self->turns);
  sid_turn_builder_pause (&self->turns, G_MAXUINT64);
  self->early.is_open = FALSE;
  self->now = self->last_speech = NEVER;
}

gboolean
sid_tracker_take_utterance (SidTracker *self, SidUtterance *utterance)
{
  return sid_turn_builder_take_utterance (&self->turns, utterance);
}

static void
carry_over (SidTracker *self, guint n_speakers, const gchar *const *speakers)
{
  const gchar *const *old = (const gchar *const *) self->turns.speakers;
  g_autofree guint *old_places = sid_find_places (speakers, old);
  g_autofree guint *new_places = sid_find_places (old, speakers);

  while (self->n_settled < self->steps->len)
    settle_next (self);
  for (guint i = 0; i < self->steps->len; i++) {
    if (STEP (self, i)->speech)
      sid_renumber_speaker (&STEP (self, i)->identity.speaker, new_places);
  }
  self->last_owner.speech = 0;
  self->early.is_open = self->early.is_open &&
      sid_renumber_speaker (&self->early.identity.speaker, new_places);
  sid_profiles_set_speakers (self->profiles, n_speakers, old_places);
  if (!self->clusters)
    return;
  sid_clusters_set_speakers (self->clusters, n_speakers, old_places);
  sid_stretch_queue_renumber (self->stretches, new_places);
}

void
sid_tracker_set_speakers (SidTracker *self, const SidScoreLayout *layout,
    const gchar *const *speakers)
{
  if (self->profiles && layout->ratios == self->layout.ratios &&
      layout->voice_size == self->layout.voice_size &&
      layout->embedding_size == self->layout.embedding_size &&
      !layout->stretch_delay == !self->layout.stretch_delay) {
    carry_over (self, layout->n_speakers, speakers);
  } else {
    sid_tracker_finish (self);
    forget_voices (self);
    self->profiles = sid_profiles_new (layout, &self->decision, &self->options);
    if (layout->stretch_delay > 0) {
      self->clusters =
          sid_clusters_new (layout, &self->decision, &self->options);
      self->stretches = sid_stretch_queue_new (self->clusters);
    }
  }
  g_clear_pointer (&self->decoder, sid_decoder_free);
  self->decoder = sid_decoder_new (layout, &self->decision, self->profiles);
  self->layout = *layout;
  self->turns.short_turn = self->clusters ? layout->similarity.short_turn : 0;
  sid_turn_builder_set_speakers (&self->turns, speakers);
}
