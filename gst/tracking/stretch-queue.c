/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/stretch-queue.h"

#define SECOND 1e9

/* A shorter embedding does not tell whose a profile is; in seconds. */
#define LEAST_CONFIRMING 0.8f
/* A profile outlasts a pause of so many seconds. */
#define SHORT_PAUSE 0.25
/* Someone who goes on within so many seconds keeps their turn, though another
 * voice speaks meanwhile. */
#define LONGEST_INTERRUPTION 0.5
#define NO_PROFILE ((SidProfileId){ 0 })
/* Stretches that one may continue: as many as speak at once, and their next. */
#define N_ASSIGNED 4

typedef struct
{
  guint64 from, to;
  SidEmbedding *embedding;
  /* On each profile, of its confirmed steps that it has alone. */
  gfloat seconds_on[SID_MAX_PROFILES];

  gboolean is_assigned;
  SidIdentity identity;
  guint serial; /* of the profile that counted in that, or 0 */
  guint shared_serial; /* of the profile while it last overlapped, or 0 */
} Stretch;

/* The latest stretch that lay on a profile's speech. */
typedef struct
{
  guint serial;
  SidEmbedding *embedding; /* may be NULL */
} Confirmation;

struct _SidStretchQueue
{
  SidClusters *clusters;
  GQueue stretches; /* those that are not released, by their starts */
  struct
  {
    guint64 to;
    SidIdentity identity;
  } assigned[N_ASSIGNED]; /* the last stretches */
  guint n_assigned; /* ever */
  /* Whose stretch has ended, but who goes on at @resumption; 0 for nobody. */
  SidIdentity interrupted;
  guint64 resumption;
  SidStepSpan last_speech; /* that was released */
  Confirmation confirmations[SID_MAX_PROFILES];
};

SidStretchQueue *
sid_stretch_queue_new (SidClusters *clusters)
{
  SidStretchQueue *self = g_new0 (SidStretchQueue, 1);

  self->clusters = clusters;
  return self;
}

static void
stretch_free (gpointer stretch)
{
  g_rc_box_release (((Stretch *) stretch)->embedding);
  g_free (stretch);
}

void
sid_stretch_queue_clear (SidStretchQueue *self)
{
  g_queue_clear_full (&self->stretches, stretch_free);
  self->n_assigned = 0;
  self->resumption = 0;
  self->last_speech.profile = NO_PROFILE;
}

void
sid_stretch_queue_free (SidStretchQueue *self)
{
  sid_stretch_queue_clear (self);
  for (guint i = 0; i < SID_MAX_PROFILES; i++)
    g_clear_pointer (&self->confirmations[i].embedding, g_rc_box_release);
  g_free (self);
}

void
sid_stretch_queue_push (
    SidStretchQueue *self, guint64 from, guint64 to, SidEmbedding *embedding)
{
  g_queue_push_tail (&self->stretches,
      g_memdup2 (&(Stretch){ from, to, embedding }, sizeof (Stretch)));
}

void
sid_stretch_queue_confirm (
    SidStretchQueue *self, const SidStepSpan *step, guint64 delay)
{
  Stretch *only = NULL;

  for (GList *link = self->stretches.tail; link && step->profile.serial;
       link = link->prev) {
    Stretch *stretch = link->data;

    if (stretch->from + delay < step->from)
      break;
    if (stretch->from >= step->to || stretch->to <= step->from)
      continue;
    if (only)
      return;
    only = stretch;
  }
  if (!only)
    return;

  const gfloat seconds = (step->to - step->from) / SECOND;
  Confirmation *confirmation = &self->confirmations[step->profile.index];

  only->seconds_on[step->profile.index] += seconds;
  if (only->embedding->support.seconds < LEAST_CONFIRMING)
    return;
  sid_clusters_associate (
      self->clusters, only->embedding, step->profile, seconds);
  g_clear_pointer (&confirmation->embedding, g_rc_box_release);
  *confirmation = (Confirmation){ step->profile.serial,
    g_rc_box_acquire (only->embedding) };
}

gboolean
sid_stretch_queue_name_profile (
    SidStretchQueue *self, SidProfileId profile, SidIdentity *identity)
{
  const Confirmation *confirmation = &self->confirmations[profile.index];

  if (!confirmation->embedding || confirmation->serial != profile.serial)
    return FALSE;
  *identity = sid_assign_speech (
      self->clusters, &(SidSpeechClues){ confirmation->embedding }, FALSE);
  return TRUE;
}

/* Whether much of @stretch lies within @other. */
static gboolean
overlap (const Stretch *stretch, const Stretch *other)
{
  return stretch != other &&
      3 *
          (gint64) (MIN (stretch->to, other->to) -
              MAX (stretch->from, other->from)) >
      (gint64) (stretch->to - stretch->from);
}

/* A stretch that lies wholly under another voice has no embedding worth the
 * name. It belongs to whoever spoke until it began, unless that is @taken. */
static void
continue_overlap (
    const SidStretchQueue *self, Stretch *stretch, SidIdentity taken)
{
  for (guint i = 0; i < MIN (self->n_assigned, N_ASSIGNED); i++) {
    const SidIdentity earlier = self->assigned[i].identity;

    if (self->assigned[i].to == stretch->from &&
        sid_identity_is_somebody (earlier) &&
        !sid_identity_equal (earlier, taken))
      stretch->identity = earlier;
  }
}

static SidIdentity
guess_speaker (SidStretchQueue *self, const Stretch *stretch)
{
  return stretch->is_assigned
      ? stretch->identity
      : sid_assign_speech (
            self->clusters, &(SidSpeechClues){ stretch->embedding }, FALSE);
}

/* Of two who speak at once, the one with the longer embedding chooses first.
 * Returns FALSE if that is @stretch, or it is alone. */
static gboolean
find_taken (SidStretchQueue *self, const Stretch *stretch, SidIdentity *taken)
{
  const gfloat seconds = stretch->embedding->support.seconds;
  gboolean found = FALSE;

  for (GList *link = self->stretches.head;
       link && ((Stretch *) link->data)->from < stretch->to;
       link = link->next) {
    const Stretch *other = link->data;

    if (!overlap (stretch, other) ||
        other->embedding->support.seconds < seconds ||
        (!other->is_assigned && other->embedding->support.seconds == seconds))
      continue;
    *taken = guess_speaker (self, other);
    found = sid_identity_is_somebody (*taken);
  }
  return found;
}

static void
assign (SidStretchQueue *self, Stretch *stretch, SidProfileId profile)
{
  const gfloat seconds = stretch->embedding->support.seconds;
  SidIdentity taken;
  const gboolean yields = !profile.serial && find_taken (self, stretch, &taken);

  stretch->identity = sid_assign_speech (self->clusters,
      &(SidSpeechClues){ stretch->embedding, yields ? &taken : NULL, profile,
          MIN (stretch->seconds_on[profile.index] / seconds, 1) },
      TRUE);
  if (yields && !sid_identity_is_somebody (stretch->identity) &&
      seconds < LEAST_CONFIRMING)
    continue_overlap (self, stretch, taken);
  stretch->is_assigned = TRUE;
  stretch->serial = profile.serial;
  self->assigned[self->n_assigned % N_ASSIGNED].to = stretch->to;
  self->assigned[self->n_assigned++ % N_ASSIGNED].identity = stretch->identity;
}

/* The step's own, or in a short pause the last one's. */
static SidProfileId
find_profile (SidStretchQueue *self, const SidStepSpan *step)
{
  if (step->profile.serial)
    self->last_speech = *step;
  return step->from <= self->last_speech.to + SHORT_PAUSE * SECOND
      ? self->last_speech.profile
      : NO_PROFILE;
}

static gint64
time_in_step (const Stretch *stretch, const SidStepSpan *step)
{
  return MAX (
      (gint64) (MIN (stretch->to, step->to) - MAX (stretch->from, step->from)),
      0);
}

/* The stretch at @link has ended as @speaker's. Looks for their next one among
 * those that have come by now, so that no turn waits longer for this. */
static void
find_resumption (SidStretchQueue *self, const GList *link, SidIdentity speaker,
    gdouble max_pause)
{
  const guint64 end = ((const Stretch *) link->data)->to;

  while (sid_identity_is_somebody (speaker) && (link = link->next)) {
    const Stretch *next = link->data;

    if (next->from > end + MIN (max_pause, LONGEST_INTERRUPTION) * SECOND)
      return;
    if (next->to > end &&
        sid_identity_equal (speaker, guess_speaker (self, next))) {
      if (next->from > MAX (end, self->resumption)) {
        self->interrupted = speaker;
        self->resumption = next->from;
      }
      return;
    }
  }
}

void
sid_stretch_queue_release (
    SidStretchQueue *self, const SidStepSpan *step, SidTurnBuilder *turns)
{
  const SidProfileId heard = find_profile (self, step);
  GList *next, *end = self->stretches.head;
  guint64 spoken = 0;

  for (; end && ((Stretch *) end->data)->from < step->to; end = end->next)
    spoken += time_in_step (end->data, step);

  const gboolean is_overlap = spoken > step->to - step->from;
  /* It is that of only one of two voices. */
  const SidDirection direction =
      is_overlap ? (SidDirection){ 0 } : step->direction;

  if (spoken > 0 && self->resumption >= step->to)
    sid_turn_builder_add (turns,
        &(SidPiece){ self->interrupted, step->from, step->to,
            step->to - step->from, .is_overlap = TRUE });
  for (GList *link = self->stretches.head; link != end; link = link->next) {
    Stretch *stretch = link->data;
    const guint64 from = MAX (stretch->from, step->from),
                  length = time_in_step (stretch, step);

    /* A profile follows only one of two voices, and is slow to leave it. */
    if (is_overlap)
      stretch->shared_serial = heard.serial;

    const SidProfileId profile =
        heard.serial == stretch->shared_serial ? NO_PROFILE : heard;
    const gboolean is_named =
        profile.serial && self->last_speech.name.speaker != SID_NOBODY;

    if (!is_named &&
        (!stretch->is_assigned ||
            (profile.serial != stretch->serial &&
                (profile.serial || is_overlap))))
      assign (self, stretch, profile);

    const SidIdentity speaker =
        is_named ? self->last_speech.name : stretch->identity;

    if (length > 0)
      sid_turn_builder_add (turns,
          &(SidPiece){
              speaker, from, from + length, length, direction, is_overlap });
    /* The built-in network's vector of a word is too unsure for this. */
    if (stretch->to <= step->to &&
        self->clusters->members.layout.embedding_size)
      find_resumption (self, link, speaker, turns->options->max_pause);
  }
  for (GList *link = self->stretches.head; link != end; link = next) {
    next = link->next;
    if (((Stretch *) link->data)->to <= step->to) {
      stretch_free (link->data);
      g_queue_delete_link (&self->stretches, link);
    }
  }
}

void
sid_stretch_queue_renumber (SidStretchQueue *self, const guint *places)
{
  self->n_assigned = 0;
  self->resumption = 0;
  self->last_speech.name.speaker = SID_NOBODY;
  for (guint i = 0; i < SID_MAX_PROFILES; i++) {
    if (self->confirmations[i].embedding)
      self->confirmations[i].embedding->best = SID_NOBODY;
  }
  for (GList *link = self->stretches.head; link; link = link->next) {
    Stretch *stretch = link->data;

    sid_renumber_speaker (&stretch->embedding->best, places);
    stretch->is_assigned = FALSE;
  }
}
