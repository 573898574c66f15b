/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/assignment.h"
#include "base/algebra.h"

#include <math.h>

/* Those who have said more are likelier to speak again. The prior goes with
 * this power of their speech, up to so many seconds. */
#define TALK_POWER 0.7f
#define AMPLE_TALK 10.f
/* The built-in network's vector of fewer seconds is often like nobody. */
#define LEAST_UNLIKE 0.5f
/* Seconds of a turn that are more than a word. */
#define LEAST_UNCLUSTERED 1.f
/* That a step is another speaker's than its stretch is, at the least. */
#define LEAST_STRAY 0.002f
/* A cluster is taken to have had so many more seconds on the profiles, shared
 * among them as all speech is. */
#define USUAL_SECONDS 4.f
/* The chance that a newcomer's speech lies on any given profile. */
#define NEWCOMER_ON_PROFILE 0.3f
/* The probability from which a profile's correction is taken. */
#define LEAST_CORRECTED 0.85f

static SidIdentity
identity_of (const SidCluster *cluster)
{
  return cluster->is_named ? (SidIdentity){ cluster->best }
                           : (SidIdentity){ SID_NOBODY, cluster->sums.number };
}

/* Gives each cluster's probability of being the embedding's, and returns the
 * likeliest, or SID_NOBODY for a newcomer. */
static guint
weigh (const SidClusters *self, const SidSpeechClues *clues, gfloat *shares)
{
  const SidEmbedding *embedding = clues->embedding;
  const SidSimilarity *constants = &self->members.layout.similarity;
  const gfloat *vector = sid_centring_apply (
      &self->centring, &self->members, embedding->vector, embedding->support);
  const gboolean no_newcomer = self->members.layout.n_speakers == 0 &&
      (self->n_speakers == self->options->max_speakers ||
          (self->members.layout.embedding_size == 0 &&
              embedding->speech < LEAST_UNLIKE));
  gfloat most = no_newcomer ? -G_MAXFLOAT : constants->newcomer, total = most;
  guint best = SID_NOBODY;

  for (guint c = 0; c < self->clusters->len; c++) {
    const SidCluster *cluster = SID_CLUSTER (self, c);
    const gboolean is_taken = clues->other &&
        sid_identity_equal (*clues->other, identity_of (cluster));
    const gboolean is_another = embedding->is_sure && cluster->is_named &&
        cluster->best != embedding->best;

    shares[c] = -INFINITY;
    if (cluster->is_speaker && !is_taken && !is_another)
      shares[c] = constants->assignment *
              sid_clusters_compare (self, cluster, vector, embedding->support) +
          TALK_POWER * logf (MIN (cluster->support.seconds / AMPLE_TALK, 1));
    total = sid_log_add (total, shares[c]);
    best = shares[c] > most ? c : best;
    most = MAX (most, shares[c]);
  }
  for (guint c = 0; c < self->clusters->len; c++)
    shares[c] = expf (shares[c] - total);
  return best;
}

static gfloat
seconds_on_profiles (const SidCluster *cluster)
{
  gfloat seconds = 0;

  for (guint p = 0; p < SID_MAX_PROFILES; p++)
    seconds += cluster->sums.seconds_on[p];
  return seconds;
}

/* Corrects the @shares by how often each cluster's speech lies on the profile.
 * That says much where the profiles part the voices, as with an array, and
 * nothing where one profile has them all. */
static guint
weigh_profile (
    const SidClusters *self, const SidSpeechClues *clues, gfloat *shares)
{
  const SidSimilarity *constants = &self->members.layout.similarity;
  const guint p = clues->profile.index;
  const gfloat stray =
      LEAST_STRAY + constants->stray * (1 - clues->share) * (1 - clues->share);
  gfloat on_profile = 0, on_all = 0, of_none = 1;
  guint best = SID_NOBODY;

  for (guint c = 0; c < self->clusters->len; c++) {
    on_profile += SID_CLUSTER (self, c)->sums.seconds_on[p];
    on_all += seconds_on_profiles (SID_CLUSTER (self, c));
    of_none -= shares[c];
  }

  const gfloat usual = (on_profile + 1e-3f) / (on_all + 1e-3f);
  gfloat most = MAX (of_none, 0) *
      powf (NEWCOMER_ON_PROFILE, constants->profile_weight),
         total = most;

  for (guint c = 0; c < self->clusters->len; c++) {
    const SidCluster *cluster = SID_CLUSTER (self, c);
    const gfloat likelihood =
        (cluster->sums.seconds_on[p] + USUAL_SECONDS * usual) /
        (seconds_on_profiles (cluster) + USUAL_SECONDS);

    shares[c] = (shares[c] + (cluster->is_speaker ? stray : 0)) *
        powf (likelihood, constants->profile_weight);
    total += shares[c];
    best = shares[c] > most ? c : best;
    most = MAX (most, shares[c]);
  }
  for (guint c = 0; c < self->clusters->len && total > 0; c++)
    shares[c] /= total;
  return best;
}

/* Someone who has only been heard under another voice has no cluster. The voice
 * model may still be sure of them, unless it is that other voice that it hears.
 */
static gboolean
is_sure_without_cluster (const SidClusters *self, const SidSpeechClues *clues)
{
  const SidEmbedding *embedding = clues->embedding;

  return self->members.layout.embedding_size > 0 && embedding->is_sure &&
      embedding->speech >= LEAST_UNCLUSTERED &&
      !(clues->other && clues->other->speaker == embedding->best);
}

SidIdentity
sid_assign_speech (
    SidClusters *self, const SidSpeechClues *clues, gboolean introduce)
{
  const SidEmbedding *embedding = clues->embedding;
  gfloat shares[SID_MOST_MEMBERS], same_name = 0, any_name = 0, of_none = 1;

  sid_clusters_update (self);

  guint best = weigh (self, clues, shares);

  if (clues->profile.serial &&
      clues->profile.serial == self->members.serials[clues->profile.index]) {
    gfloat corrected[SID_MOST_MEMBERS];

    memcpy (corrected, shares, self->clusters->len * sizeof *shares);

    const guint favourite = weigh_profile (self, clues, corrected);

    /* A tie between the two would only make the step nobody's. */
    if (favourite != SID_NOBODY && corrected[favourite] >= LEAST_CORRECTED) {
      best = favourite;
      memcpy (shares, corrected, self->clusters->len * sizeof *shares);
    }
  }

  const SidCluster *cluster =
      best == SID_NOBODY ? NULL : SID_CLUSTER (self, best);
  const guint speaker = cluster ? cluster->best : embedding->best;
  const gboolean closed = isinf (
      sid_stranger_score (&self->members.layout, self->members.decision));

  for (guint c = 0; c < self->clusters->len; c++) {
    const gfloat probability = shares[c] * SID_CLUSTER (self, c)->belief;

    of_none -= shares[c];
    any_name += probability;
    same_name += SID_CLUSTER (self, c)->best == speaker ? probability : 0;
  }
  /* Speech that fits no cluster may still be an enrolled person's. */
  any_name += of_none * embedding->belief;
  same_name += embedding->best == speaker ? of_none * embedding->belief : 0;
  if (speaker != SID_NOBODY &&
      (closed ||
          ((cluster ? cluster->is_named
                    : is_sure_without_cluster (self, clues)) &&
              same_name >= self->members.decision->threshold)))
    return (SidIdentity){ speaker, 0, MIN (same_name, 1) };
  if (!cluster)
    return (SidIdentity){ SID_NOBODY,
      introduce ? sid_clusters_anticipate (self, embedding) : 0,
      MAX (1 - any_name, 0) };
  if (!cluster->is_named && introduce)
    sid_clusters_introduce (self, best);

  const guint guest = cluster->is_named ? 0 : cluster->sums.number;

  /* The built-in network cannot tell how often it takes two people for one. */
  return (SidIdentity){ SID_NOBODY, guest, MAX (1 - any_name, 0),
    guest && self->members.layout.embedding_size ? shares[best] : 0 };
}
