/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/known-voices.h"
#include "base/algebra.h"
#include "base/memory.h"
#include "methods/decision.h"

#include <math.h>

/* Further voices are always embedded. */
#define MOST_VOICES 32

/* In seconds: the least of a voice that is lent, and of a turn that adds to a
 * voice or proves a prediction. */
#define LEAST_LENT 4.f
#define LEAST_PROOF 1.5f
/* A turn that fits two voices would mix them; in nats. */
#define SURE_RATIO 1.5f

/* A prediction needs a cosine of the built-in network's vectors that lies this
 * far on the way from that between the known voices to 1, and this lead over
 * the next voice. */
#define LEAST_LIKENESS 0.6f
#define LEAST_LEAD 0.1f
/* The cosine that it needs while only one voice is known. */
#define LEAST_ALONE 0.75f

/* Each right prediction in a row lets a voice be lent for so many more seconds
 * before it is checked again. */
#define SECONDS_PER_CHECK 5
#define MOST_UNCHECKED 30

typedef struct
{
  SidSupport support;
  gfloat *sums; /* of the voice vectors and then the embeddings, by seconds */
  gfloat unchecked; /* seconds lent since the last embedding */
  guint32 local_speaker; /* of its last turn */
} Voice;

struct _SidKnownVoices
{
  const SidScoreLayout *layout;
  Voice all[MOST_VOICES];
  guint count, n_right;
  gfloat between; /* the mean cosine between voices, without noise; or NAN */
};

SidKnownVoices *
sid_known_voices_new (const SidScoreLayout *layout)
{
  SidKnownVoices *self = g_new0 (SidKnownVoices, 1);

  self->layout = layout;
  sid_known_voices_reset (self);
  return self;
}

void
sid_known_voices_reset (SidKnownVoices *self)
{
  while (self->count > 0)
    sid_floats_free (self->all[--self->count].sums);
  self->n_right = 0;
  self->between = NAN;
}

void
sid_known_voices_free (SidKnownVoices *self)
{
  sid_known_voices_reset (self);
  g_free (self);
}

static gfloat
find_threshold (const SidKnownVoices *self)
{
  return isnan (self->between)
      ? LEAST_ALONE
      : self->between + LEAST_LIKENESS * (1 - self->between);
}

static guint
predict (
    const SidKnownVoices *self, const SidScores *turn, guint32 local_speaker)
{
  const gboolean is_alone = isnan (self->between);
  const gfloat threshold = find_threshold (self);
  SidLeaders leaders = { -1, -1, SID_NOBODY };

  for (guint i = 0; i < self->count; i++) {
    const Voice *voice = &self->all[i];
    const gfloat lead =
        sid_cosine (voice->sums, SID_SCORES_VOICE (turn, self->layout),
            self->layout->voice_size) -
        threshold *
            sid_reliability (
                SID_VOICE_NOISE, voice->support.seconds, turn->speech);

    sid_leaders_offer (&leaders, i, lead);
  }

  const guint best = leaders.best;

  if (best == SID_NOBODY ||
      leaders.first < MAX (0, leaders.second + LEAST_LEAD) ||
      self->all[best].support.seconds < LEAST_LENT)
    return SID_NOBODY;
  /* One voice does not show how much of its vector is the room's. */
  return !is_alone || self->all[best].local_speaker == local_speaker
      ? best
      : SID_NOBODY;
}

gboolean
sid_known_voices_lend (SidKnownVoices *self, SidScores *turn,
    guint32 local_speaker, guint *predicted)
{
  const gfloat allowed =
      MIN ((gfloat) self->n_right * SECONDS_PER_CHECK, MOST_UNCHECKED);

  /* Most of a caller's vector is the line's. */
  *predicted =
      turn->narrow_band ? SID_NOBODY : predict (self, turn, local_speaker);
  if (*predicted == SID_NOBODY || self->all[*predicted].unchecked >= allowed)
    return FALSE;

  Voice *voice = &self->all[*predicted];
  gfloat *embedding = SID_SCORES_EMBEDDING (turn, self->layout);

  voice->unchecked += turn->new_speech;
  voice->local_speaker = local_speaker;
  memcpy (embedding, voice->sums + self->layout->voice_size,
      self->layout->embedding_size * sizeof *embedding);
  sid_normalise (embedding, self->layout->embedding_size);
  return TRUE;
}

/* Returns the likeliest voice or SID_NOBODY, and its log-likelihood ratio
 * against the next likeliest or a new one. */
static guint
find_by_embedding (
    const SidKnownVoices *self, const SidScores *turn, gfloat *lead)
{
  const SidScoreLayout *layout = self->layout;
  SidLeaders leaders = { 0, -INFINITY, SID_NOBODY };

  for (guint i = 0; i < self->count; i++) {
    const gfloat ratio = sid_similarity (&layout->similarity,
        sid_cosine (self->all[i].sums + layout->voice_size,
            SID_SCORES_EMBEDDING (turn, layout), layout->embedding_size),
        self->all[i].support, sid_support (turn->embedded, turn->narrow_band));

    sid_leaders_offer (&leaders, i, ratio);
  }
  *lead = leaders.first - leaders.second;
  return leaders.best;
}

static void
update_between (SidKnownVoices *self)
{
  gfloat cosines = 0, reliabilities = 0;

  for (const Voice *a = self->all; a < self->all + self->count; a++) {
    for (const Voice *b = self->all; b < a; b++) {
      if (MIN (a->support.seconds, b->support.seconds) < LEAST_LENT)
        continue;
      cosines += sid_cosine (a->sums, b->sums, self->layout->voice_size);
      reliabilities += sid_reliability (
          SID_VOICE_NOISE, a->support.seconds, b->support.seconds);
    }
  }
  self->between = reliabilities > 0 ? MIN (cosines / reliabilities, 1) : NAN;
}

void
sid_known_voices_learn (SidKnownVoices *self, const SidScores *turn,
    guint32 local_speaker, guint predicted)
{
  const SidScoreLayout *layout = self->layout;
  const gfloat seconds = MIN (turn->new_speech, turn->embedded);
  gfloat lead;
  guint index = find_by_embedding (self, turn, &lead);

  for (guint i = 0; i < self->count; i++) {
    if (self->all[i].local_speaker == local_speaker && i != index)
      self->all[i].local_speaker = 0;
  }
  if (turn->embedded < LEAST_PROOF)
    return;
  if (predicted != SID_NOBODY)
    self->n_right = index == predicted ? self->n_right + 1 : 0;
  if (lead < SURE_RATIO ||
      (index == SID_NOBODY && (self->count == MOST_VOICES || seconds == 0)))
    return;
  if (index == SID_NOBODY) {
    index = self->count++;
    self->all[index] = (Voice){ .sums = sid_floats_new (layout->voice_size +
                                    layout->embedding_size) };
  }

  Voice *voice = &self->all[index];

  voice->unchecked = 0;
  voice->local_speaker = local_speaker;
  sid_support_add (&voice->support, sid_support (seconds, turn->narrow_band));
  sid_scores_add_vectors (voice->sums, turn, layout, seconds);
  update_between (self);
}
