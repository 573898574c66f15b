/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A step is pushed, settled and released. Pushing it gives the early guess.
 * Settling gives it to a profile, LONGEST_LAG later at most. Releasing names it
 * after that profile, a whole latency later, so a long latency still lets the
 * first words of a voice gain from all that it says afterwards. */
#include "tracking/tracker.h"
#include "tracking/decoder.h"
#include "tracking/seat.h"

#include <math.h>

#define SECOND 1e9
#define NEVER G_MAXUINT64

/* By then the best path has stopped changing, and learning should not wait. */
#define LONGEST_LAG 2.0
/* An early guess needs this much belief, and a guess at a guest this many
 * seconds of speech: at first everyone sounds like nobody in particular. */
#define EARLY_BELIEF 0.4f
#define EARLY_GUEST_SPEECH 0.15f

#define SID_OPTIONS_STRUCT SidTrackOptions

const SidOption sid_track_options[] = {
  SID_DOUBLE_OPTION ("latency", latency, 1, 0, 600,
      "The seconds of later audio that a final turn may draw on"),
  SID_DOUBLE_OPTION (
      "max-pause", max_pause, 1, 0, 60, "A pause of more seconds ends a turn"),
  SID_BOOLEAN_OPTION ("guests", guests, FALSE,
      "Tell people who are not enrolled apart, as guest-1, guest-2 and so on"),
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

/* A turn in the making. */
typedef struct
{
  gboolean is_open;
  SidIdentity identity;
  guint64 start, end, speech;
  gdouble sure_speech; /* @speech, weighted by confidence */
  SidSeat seat;
} Draft;

struct _SidTracker
{
  SidTurnFunc func;
  gpointer data;
  SidTrackOptions options;
  SidDecisionOptions decision;

  SidScoreLayout layout;
  GStrv speakers;
  SidProfiles *profiles;
  SidDecoder *decoder;

  GArray *held; /* Step: those that are not released, the settled ones first */
  guint n_settled, n_undecided; /* the latter counts steps with speech */
  guint64 now, released, last_speech; /* NEVER before the first */
  Draft early, turn;
};

#define HELD(self, index) (&g_array_index ((self)->held, Step, index))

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

  self->func = func;
  self->data = data;
  sid_options_init (sid_track_options, &self->options);
  sid_tracker_init_decision (&self->decision);
  self->held = g_array_new (FALSE, FALSE, sizeof (Step));
  self->now = self->released = self->last_speech = NEVER;
  return self;
}

void
sid_tracker_free (SidTracker *self)
{
  g_clear_pointer (&self->decoder, sid_decoder_free);
  g_clear_pointer (&self->profiles, sid_profiles_free);
  g_strfreev (self->speakers);
  g_array_unref (self->held);
  g_free (self);
}

void
sid_tracker_set_options (SidTracker *self, const SidTrackOptions *options,
    const SidDecisionOptions *decision)
{
  self->options = *options;
  self->decision = *decision;
}

static void
give (SidTracker *self, const Draft *draft, SidTurnStage stage, guint64 to)
{
  const SidIdentity *who = &draft->identity;
  const gboolean named = who->speaker != SID_NOBODY;
  gchar guest[sizeof "guest-4294967295"] = "unknown";

  if (!named && who->guest && self->options.guests)
    g_snprintf (guest, sizeof guest, "guest-%u", who->guest);
  self->func (
      &(SidTurn){ stage, named ? SID_STATUS_IDENTIFIED : SID_STATUS_UNKNOWN,
          who->guest, draft->start, draft->end,
          draft->sure_speech / draft->speech, sid_seat_azimuth (&draft->seat),
          named ? self->speakers[who->speaker] : guest },
      self->released, to, self->data);
}

/* The speech of a step is taken to lie next to the rest of the turn. */
static void
draft_add (Draft *draft, const Step *step, SidIdentity identity)
{
  if (!draft->is_open)
    *draft = (Draft){ TRUE, .start = step->to - step->speech };
  draft->identity = identity;
  draft->end = MAX (step->from, draft->start) + step->speech;
  draft->speech += step->speech;
  draft->sure_speech += (gdouble) identity.confidence * step->speech;
  sid_seat_add (&draft->seat, &step->direction, step->speech / SECOND);
}

static gboolean
goes_on (const SidTracker *self, const Draft *draft, guint64 time)
{
  return draft->is_open &&
      time <= draft->end + (guint64) (self->options.max_pause * SECOND);
}

static gboolean
is_same (SidIdentity a, SidIdentity b)
{
  return a.speaker == b.speaker && a.guest == b.guest;
}

static void
end_turn (SidTracker *self)
{
  if (self->turn.is_open)
    give (self, &self->turn, SID_TURN_FINAL, self->released);
  self->turn.is_open = FALSE;
}

static void
settle_next (SidTracker *self)
{
  Step *step = HELD (self, self->n_settled++);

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
  guint64 speech = 0, end = HELD (self, index)->to;

  for (; index < self->held->len && speech < self->decision.min_speech * SECOND;
       index++) {
    const Step *step = HELD (self, index);

    if (step->speech == 0 && step->to > end + LONGEST_LAG * SECOND / 4)
      return TRUE;
    speech += step->speech;
    end = step->speech ? step->to : end;
  }
  return FALSE;
}

static void
release_speech (SidTracker *self, const Step *step)
{
  const guint profile = step->verdict.profile;
  SidIdentity identity =
      step->serial == sid_profiles_serial (self->profiles, profile)
      ? sid_profiles_introduce (self->profiles, profile)
      : step->identity;
  SidIdentity *current = &self->turn.identity;

  /* Where guests are not told apart, a number that comes late is no change. */
  if (!self->options.guests && !current->guest)
    current->guest = identity.guest;
  if (!is_same (identity, *current))
    end_turn (self);
  identity.confidence *= step->verdict.certainty;
  draft_add (&self->turn, step, identity);
}

static void
release (SidTracker *self, guint index)
{
  const Step *step = HELD (self, index);

  if (!goes_on (self, &self->turn, step->speech ? step->from : step->to))
    end_turn (self);
  if (step->speech && (self->turn.is_open || !is_blip (self, index)))
    release_speech (self, step);
  if (self->turn.is_open)
    give (self, &self->turn, SID_TURN_OPEN, step->to);
  else
    self->func (NULL, self->released, step->to, self->data);
  self->released = step->to;
}

/* Whether waiting for one more step of its length would take too long. */
static gboolean
is_due (const SidTracker *self, const Step *step, gdouble seconds)
{
  return self->now - step->from > (guint64) llround (seconds * SECOND);
}

static void
release_due (SidTracker *self, gdouble latency)
{
  guint n = 0;

  while (self->n_settled < self->held->len &&
      (self->n_undecided == SID_DECODER_DEPTH ||
          is_due (
              self, HELD (self, self->n_settled), MIN (latency, LONGEST_LAG))))
    settle_next (self);
  for (; n < self->n_settled && is_due (self, HELD (self, n), latency); n++)
    release (self, n);
  if (n > 0)
    g_array_remove_range (self->held, 0, n);
  self->n_settled -= n;
}

/* The last @n_steps of speech, as far as they are held and not known to belong
 * to an earlier turn. */
static Draft
draft_guess (const SidTracker *self, const SidGuess *guess)
{
  guint first = self->held->len - 1;
  Draft draft = { FALSE };

  for (guint i = first, n = 1; i-- > 0 && n < guess->n_steps &&
       HELD (self, i)->to + self->options.max_pause * SECOND >=
           HELD (self, first)->from;) {
    if (HELD (self, i)->speech) {
      first = i;
      n++;
    }
  }
  for (guint i = first; i < self->held->len; i++) {
    if (HELD (self, i)->speech)
      draft_add (&draft, HELD (self, i), guess->identity);
  }
  return draft;
}

static void
announce (SidTracker *self, const SidGuess *guess, const Step *step)
{
  const SidIdentity *last = &self->early.identity;

  self->early.is_open = goes_on (self, &self->early, step->from);
  self->early.end = step->to;
  if (guess->identity.confidence < EARLY_BELIEF ||
      (self->early.is_open && last->speaker == guess->identity.speaker &&
          (!self->options.guests || last->guest == guess->identity.guest)))
    return;

  const Draft draft = draft_guess (self, guess);
  const gdouble least =
      MAX (self->early.is_open ? 0 : self->decision.min_speech,
          guess->identity.speaker == SID_NOBODY ? EARLY_GUEST_SPEECH : 0);

  if (draft.speech < least * SECOND && guess->n_steps < SID_DECODER_DEPTH / 4)
    return;
  self->early = draft;
  give (self, &draft, SID_TURN_EARLY, self->released);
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
  g_array_append_val (self->held, step);
  self->now = to;
  if (step.speech) {
    const gfloat pause = self->last_speech == NEVER
        ? INFINITY
        : (to - step.speech - self->last_speech) / SECOND;
    const SidGuess guess = sid_decoder_push (self->decoder, scores, pause);

    self->n_undecided++;
    self->last_speech = step.from + step.speech;
    announce (self, &guess, &step);
  }
  release_due (self, self->options.latency);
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
    self->now = self->released = from;
  if (from > self->now)
    add_step (self, NULL, from);
  add_step (self, scores, to);
}

void
sid_tracker_finish (SidTracker *self)
{
  release_due (self, 0);
  end_turn (self);
  self->early.is_open = FALSE;
  self->now = self->released = self->last_speech = NEVER;
}

/* Returns FALSE if the speaker has left the list, and is a guest now. */
static gboolean
renumber (SidIdentity *identity, const guint *new_places)
{
  if (identity->speaker == SID_NOBODY)
    return TRUE;
  identity->speaker = new_places[identity->speaker];
  return identity->speaker != SID_NOBODY;
}

static void
carry_over (SidTracker *self, guint n_speakers, const gchar *const *speakers)
{
  const gchar *const *old = (const gchar *const *) self->speakers;
  g_autofree guint *old_places = sid_find_places (speakers, old);
  g_autofree guint *new_places = sid_find_places (old, speakers);
  SidIdentity current = self->turn.identity;

  while (self->n_settled < self->held->len)
    settle_next (self);
  for (guint i = 0; i < self->held->len; i++) {
    if (HELD (self, i)->speech)
      renumber (&HELD (self, i)->identity, new_places);
  }
  if (self->turn.is_open && !renumber (&current, new_places))
    end_turn (self);
  self->turn.identity = current;
  self->early.is_open =
      self->early.is_open && renumber (&self->early.identity, new_places);
  sid_profiles_set_speakers (self->profiles, n_speakers, old_places);
}

void
sid_tracker_set_speakers (SidTracker *self, const SidScoreLayout *layout,
    const gchar *const *speakers)
{
  if (self->profiles && layout->ratios == self->layout.ratios &&
      layout->voice_size == self->layout.voice_size) {
    carry_over (self, layout->n_speakers, speakers);
  } else {
    sid_tracker_finish (self);
    g_clear_pointer (&self->profiles, sid_profiles_free);
    self->profiles = sid_profiles_new (layout, &self->decision);
  }
  g_clear_pointer (&self->decoder, sid_decoder_free);
  self->decoder = sid_decoder_new (layout, &self->decision, self->profiles);
  self->layout = *layout;
  g_strfreev (self->speakers);
  self->speakers = g_strdupv ((GStrv) speakers);
}
