/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/clusters.h"
#include "base/algebra.h"
#include "tracking/refinement.h"

#include <math.h>

/* A cluster's mean score is that of a stretch of about STRETCH_SECONDS. The
 * calibration gives long speech LONG_GAIN times as much, since its embedding
 * has less noise. */
#define STRETCH_SECONDS 3.f
#define LONG_GAIN 1.45f
/* The share of the margin for a name that long speech still needs. */
#define LONG_MARGIN 0.75f
/* The most by which a cluster's score for a person falls, because it is unlike
 * the cluster that is most surely theirs. */
#define MOST_DOUBT 4.f
/* A cluster with fewer seconds is never a guest. */
#define LEAST_GUEST_SPEECH 1.5f
/* Embeddings of fewer seconds resemble each other whoever speaks, so they make
 * no guest. */
#define LONGEST_SCRAP 0.8f
/* Live, a newcomer's first words cannot wait for more. Both limits are then at
 * most this share of the latency, but still longer than a "yeah". */
#define HEARD_SHARE 0.8f
#define LONGEST_WORD 0.6f
/* With less latency, in seconds, a newcomer is often released before they have
 * spoken alone for long enough to make a cluster. And where centring splits a
 * voice for a while, or refinement joins two, it is too late to mend that. */
#define AMPLE_LATENCY 5
/* One more stretch hardly changes a cluster of so many seconds. Clustering
 * afresh is put off until those clusters have gained MOST_DEFERRED. */
#define SETTLED_SECONDS 20.f
#define MOST_DEFERRED 10.f
/* With so many seconds of speech, everyone who is expected has been heard. */
#define ENOUGH_SPEECH 1200

static gboolean
is_live (const SidClusters *self)
{
  return self->options->latency < AMPLE_LATENCY;
}

static gfloat
within_latency (const SidClusters *self, gfloat seconds)
{
  return CLAMP (HEARD_SHARE * self->options->latency, LONGEST_WORD, seconds);
}

SidClusters *
sid_clusters_new (const SidScoreLayout *layout,
    const SidDecisionOptions *decision, const SidTrackOptions *options)
{
  SidClusters *self = g_new0 (SidClusters, 1);

  self->options = options;
  sid_members_init (&self->members, layout, decision);
  sid_centring_init (&self->centring, &self->members);
  self->clusters = g_array_new (FALSE, TRUE, sizeof (SidCluster));
  g_array_set_clear_func (self->clusters, sid_sums_clear);
  return self;
}

void
sid_clusters_free (SidClusters *self)
{
  sid_centring_clear (&self->centring);
  sid_members_clear (&self->members);
  g_array_unref (self->clusters);
  g_free (self);
}

void
sid_clusters_set_speakers (
    SidClusters *self, guint n_speakers, const guint *places)
{
  sid_members_set_speakers (&self->members, n_speakers, places);
  self->is_stale = TRUE;
}

void
sid_clusters_invalidate (SidClusters *self)
{
  self->is_stale = TRUE;
}

void
sid_clusters_expect_everyone (SidClusters *self)
{
  self->expects_everyone = self->is_stale = TRUE;
}

/* That a stretch is @best's, by its own scores. */
static gfloat
find_belief (const SidClusters *self, const gfloat *scores, guint best)
{
  gfloat total =
      sid_stranger_score (&self->members.layout, self->members.decision) +
      self->members.layout.similarity.name_margin;

  for (guint s = 0; s < self->members.layout.n_speakers; s++)
    total = sid_log_add (total, scores[s]);
  return best != SID_NOBODY && isfinite (total) ? expf (scores[best] - total)
                                                : 0;
}

/* The cluster that the embedding belongs to, if one more stretch cannot change
 * that cluster much; or SID_NOBODY. */
static guint
find_settled (const SidClusters *self, const SidEmbedding *embedding)
{
  if (self->is_stale)
    return SID_NOBODY;

  const gfloat *vector = sid_centring_apply (
      &self->centring, &self->members, embedding->vector, embedding->support);
  guint best = SID_NOBODY;
  gfloat most = 0;

  for (guint c = 0; c < self->clusters->len; c++) {
    const SidCluster *cluster = SID_CLUSTER (self, c);
    const gfloat ratio = cluster->is_speaker &&
            (!embedding->is_sure || cluster->best == embedding->best)
        ? sid_clusters_compare (self, cluster, vector, embedding->support)
        : 0;

    best = ratio > most ? c : best;
    most = MAX (most, ratio);
  }
  return best != SID_NOBODY &&
          SID_CLUSTER (self, best)->support.seconds >= SETTLED_SECONDS
      ? best
      : SID_NOBODY;
}

SidEmbedding *
sid_clusters_add (SidClusters *self, const SidScores *stretch)
{
  const SidScoreLayout *layout = &self->members.layout;
  const gboolean embedded = layout->embedding_size > 0;
  const gfloat seconds = fminf (
      fmaxf (embedded ? stretch->embedded : stretch->speech, 0.01f), 600);
  SidEmbedding *embedding = g_rc_box_alloc0 (
      sizeof *embedding + self->members.size * sizeof (gfloat));

  embedding->support = sid_support (seconds, stretch->narrow_band);
  embedding->speech = stretch->speech;
  embedding->best =
      sid_best_speaker (stretch->values, layout->n_speakers, SID_NOBODY);
  embedding->belief = find_belief (self, stretch->values, embedding->best);
  embedding->is_sure = sid_members_find_label (
                           &self->members, stretch->values, NULL) != SID_NOBODY;
  memcpy (embedding->vector,
      embedded ? SID_SCORES_EMBEDDING (stretch, layout)
               : SID_SCORES_VOICE (stretch, layout),
      (embedded ? layout->embedding_size : layout->voice_size) *
          sizeof (gfloat));
  if (!isnormal (sid_vectors ()->dot (
          embedding->vector, embedding->vector, self->members.size))) {
    memset (embedding->vector, 0, self->members.size * sizeof (gfloat));
    return embedding;
  }
  sid_normalise (embedding->vector, self->members.size);
  if (stretch->new_speech > 0 && stretch->new_speech < 600) {
    const guint settled = find_settled (self, embedding);

    sid_members_add (&self->members, stretch, embedding->vector,
        seconds < within_latency (self, LONGEST_SCRAP), settled);
    self->speech += stretch->new_speech;
    self->deferred += stretch->new_speech;
    self->is_stale = settled == SID_NOBODY || self->deferred >= MOST_DEFERRED;
  }
  return embedding;
}

void
sid_clusters_associate (SidClusters *self, SidEmbedding *embedding,
    SidProfileId profile, gfloat seconds)
{
  self->is_stale |= self->members.serials[profile.index] != profile.serial;

  const guint member = sid_members_associate (
      &self->members, embedding->vector, &embedding->nearest, profile, seconds);

  if (member != SID_NOBODY && !self->is_stale)
    SID_CLUSTER (self, self->members.all[member].cluster)
        ->sums.seconds_on[profile.index] += seconds;
}

static gint
longest_first (gconstpointer a, gconstpointer b, gpointer data)
{
  const gfloat *seconds = data, x = seconds[*(const guint *) a],
               y = seconds[*(const guint *) b];

  return (x < y) - (x > y);
}

/* Makes the clusters, with their sums. */
static void
gather (SidClusters *self, const guint *firsts)
{
  gfloat seconds[SID_MOST_MEMBERS] = { 0 };
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < self->members.count; i++) {
    seconds[firsts[i]] += self->members.supports[i].seconds;
    if (firsts[i] == i)
      g_array_append_val (order, i);
  }
  g_array_sort_with_data (order, longest_first, seconds);
  g_array_set_size (g_array_set_size (self->clusters, 0), order->len);
  for (guint c = 0; c < order->len; c++) {
    self->members.all[g_array_index (order, guint, c)].cluster = c;
    SID_CLUSTER (self, c)->sums = sid_sums_new (&self->members);
  }
  for (guint i = 0; i < self->members.count; i++) {
    SidCluster *cluster;

    self->members.all[i].cluster = self->members.all[firsts[i]].cluster;
    cluster = SID_CLUSTER (self, self->members.all[i].cluster);
    sid_sums_add (&self->members, &cluster->sums, &self->members.all[i]);
    sid_centring_correct (
        &self->centring, &self->members, i, cluster->sums.vector);
    sid_support_add (&cluster->support, self->members.supports[i]);
  }
  for (guint c = 0; c < order->len; c++) {
    SidSums *sums = &SID_CLUSTER (self, c)->sums;
    const gfloat shortness =
        MIN (STRETCH_SECONDS / SID_CLUSTER (self, c)->support.seconds, 1);
    const gfloat gain = LONG_GAIN - (LONG_GAIN - 1) * shortness;
    const gfloat margin = MAX (shortness, LONG_MARGIN) *
        self->members.layout.similarity.name_margin;

    sid_normalise (sums->vector, self->members.size);
    for (guint s = 0; s < self->members.layout.n_speakers; s++)
      sums->scores[s] = sums->scored_seconds[s] > 0
          ? gain * sums->scores[s] / sums->scored_seconds[s] - margin
          : -SID_MOST_SCORE;
    SID_CLUSTER (self, c)->best = sid_best_speaker (
        sums->scores, self->members.layout.n_speakers, SID_NOBODY);
  }
}

gfloat
sid_clusters_compare (const SidClusters *self, const SidCluster *cluster,
    const gfloat *vector, SidSupport support)
{
  return sid_similarity (&self->centring.similarity,
      sid_vectors ()->dot (cluster->sums.vector, vector, self->members.size),
      cluster->support, support);
}

static void
name (SidClusters *self, SidCluster *cluster)
{
  const gfloat stranger =
      sid_stranger_score (&self->members.layout, self->members.decision);
  const gfloat *scores = cluster->sums.scores;
  const SidCluster *surest = cluster;

  if (cluster->best == SID_NOBODY)
    return;
  for (guint c = 0; c < self->clusters->len; c++) {
    const SidCluster *other = SID_CLUSTER (self, c);

    if (other->best == cluster->best &&
        other->sums.scores[other->best] > surest->sums.scores[surest->best])
      surest = other;
  }

  const gfloat doubt =
      surest == cluster || surest->sums.scores[surest->best] < stranger
      ? 0
      : CLAMP (-sid_clusters_compare (
                   self, surest, cluster->sums.vector, cluster->support),
            0, MOST_DOUBT);
  const gfloat score = scores[cluster->best] - doubt;
  gfloat total = sid_log_add (stranger, score);

  for (guint s = 0; s < self->members.layout.n_speakers; s++)
    total = s == cluster->best ? total : sid_log_add (total, scores[s]);
  cluster->belief = expf (score - total);
  cluster->is_named =
      isinf (stranger) || cluster->belief >= self->members.decision->threshold;
}

/* The number that most of its speech has had, unless a longer cluster has
 * that. */
static void
inherit_number (SidClusters *self, guint index, gfloat *seconds)
{
  guint *number = &SID_CLUSTER (self, index)->sums.number;

  memset (seconds, 0, (self->n_guests + 1) * sizeof *seconds);
  for (guint i = 0; i < self->members.count; i++) {
    if (self->members.all[i].cluster == index && self->members.all[i].number)
      seconds[self->members.all[i].number] += self->members.supports[i].seconds;
  }
  for (guint c = 0; c < index; c++)
    seconds[SID_CLUSTER (self, c)->sums.number] = 0;
  for (guint n = 1; n <= self->n_guests; n++)
    *number = seconds[n] > seconds[*number] ? n : *number;
}

/* Whether the cluster has the speech of a guest, and is none of the longer ones
 * that are speakers. */
static gboolean
stands_apart (const SidClusters *self, guint index)
{
  const SidCluster *cluster = SID_CLUSTER (self, index);

  for (guint c = 0; c < index; c++) {
    if (SID_CLUSTER (self, c)->is_speaker &&
        sid_clusters_compare (self, SID_CLUSTER (self, c), cluster->sums.vector,
            cluster->support) > self->members.layout.similarity.newcomer)
      return FALSE;
  }
  return cluster->sums.long_seconds >=
      within_latency (self, LEAST_GUEST_SPEECH);
}

void
sid_clusters_update (SidClusters *self)
{
  if (!self->is_stale)
    return;

  const guint least = self->expects_everyone || self->speech > ENOUGH_SPEECH
      ? self->options->min_speakers
      : 0;
  g_autofree gfloat *scratch = g_new (gfloat, self->n_guests + 1);
  guint firsts[SID_MOST_MEMBERS], labels[SID_MOST_MEMBERS];

  for (guint i = 0; i < self->members.count; i++)
    labels[i] = sid_members_label (&self->members, i);
  sid_centring_update (&self->centring, &self->members,
      is_live (self) ? 0 : self->members.layout.similarity.centring);

  const SidAgglomeration problem = { &self->centring.similarity,
    self->members.count, self->members.supports, self->centring.products,
    self->centring.stride, least, self->options->max_speakers, labels };

  sid_agglomerate (&problem, firsts);
  if (!is_live (self))
    sid_refine (&problem, firsts);
  gather (self, firsts);
  self->n_speakers = 0;
  for (guint c = 0; c < self->clusters->len; c++) {
    SidCluster *cluster = SID_CLUSTER (self, c);

    name (self, cluster);
    cluster->is_speaker = self->n_speakers <= self->options->max_speakers - 1 &&
        (cluster->sums.long_seconds >=
                self->members.layout.similarity.least_speech ||
            cluster->is_named || c < MAX (least, 1) || stands_apart (self, c));
    self->n_speakers += cluster->is_speaker;
    if (cluster->is_speaker)
      inherit_number (self, c, scratch);
  }
  self->is_stale = FALSE;
  self->deferred = 0;
}

/* Where the speakers are counted, a number that has fallen out of use serves
 * again. */
static guint
next_number (SidClusters *self)
{
  for (guint number = 1; self->n_guests == self->options->max_speakers &&
       number <= self->n_guests;
       number++) {
    guint c = 0;

    while (
        c < self->clusters->len && SID_CLUSTER (self, c)->sums.number != number)
      c++;
    if (c == self->clusters->len)
      return number;
  }
  return ++self->n_guests;
}

void
sid_clusters_introduce (SidClusters *self, guint index)
{
  guint *number = &SID_CLUSTER (self, index)->sums.number;
  const gboolean is_new = *number == 0;

  if (is_new)
    *number = next_number (self);
  for (guint i = 0; i < self->members.count; i++) {
    if (self->members.all[i].cluster == index &&
        (is_new || !self->members.all[i].number))
      self->members.all[i].number = *number;
  }
}

guint
sid_clusters_anticipate (const SidClusters *self, const SidEmbedding *embedding)
{
  return is_live (self) && self->members.layout.n_speakers == 0 &&
          embedding->speech >= LONGEST_WORD &&
          self->n_guests <= self->options->max_speakers - 1
      ? self->n_guests + 1
      : 0;
}
