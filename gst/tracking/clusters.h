/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The speakers of a recording, as clusters of its stretches' embeddings.
 *
 * All that has been heard is clustered afresh whenever more has come, so an
 * early mistake is mended. A cluster is named by the mean of its
 * stretches' scores, and a guest keeps the number that most of their speech
 * has had. */
#pragma once

#include "tracking/centring.h"

/* What is needed of a stretch to say whose it is, in a GRcBox. */
typedef struct
{
  SidSupport support;
  gfloat speech; /* seconds of its turn so far, which may be under another */
  guint best; /* the speaker with its highest score; may be SID_NOBODY */
  gfloat belief; /* that it is they, by its own scores */
  gboolean is_sure; /* of that */
  SidMemberHint nearest;
  gfloat vector[]; /* of length 1, or zeros */
} SidEmbedding;

typedef struct
{
  SidSums sums; /* the vector is centred, of length 1; scores are means */
  SidSupport support;
  guint best; /* the speaker with the highest score; may be SID_NOBODY */
  gfloat belief; /* that it is they */
  gboolean is_named, is_speaker;
} SidCluster;

/* Only clusters.c changes it. */
typedef struct
{
  const SidTrackOptions *options;
  SidMembers members;
  guint n_guests;
  gdouble speech; /* seconds */
  gboolean expects_everyone;

  gboolean is_stale; /* the rest is */
  gfloat deferred; /* seconds of the members that the rest lacks */
  SidCentring centring;
  GArray *clusters; /* SidCluster, the longest first */
  guint n_speakers;
} SidClusters;

#define SID_CLUSTER(self, index) \
  (&g_array_index ((self)->clusters, SidCluster, index))

/* Without embeddings in @layout, it takes the built-in network's vectors. Both
 * options must outlive it. */
SidClusters *sid_clusters_new (const SidScoreLayout *layout,
    const SidDecisionOptions *decision, const SidTrackOptions *options);
void sid_clusters_free (SidClusters *clusters);

/* Takes up a changed list of speakers. @places has the old index of each, or
 * SID_NOBODY. */
void sid_clusters_set_speakers (
    SidClusters *clusters, guint n_speakers, const guint *places);

/* The options have changed. */
void sid_clusters_invalidate (SidClusters *clusters);

/* All has been heard, so that there are as many speakers as there will be. */
void sid_clusters_expect_everyone (SidClusters *clusters);

/* Learns from what is new in @stretch. */
SidEmbedding *sid_clusters_add (
    SidClusters *clusters, const SidScores *stretch);

/* Notes that the embedding's speaker has spoken for @seconds on @profile. */
void sid_clusters_associate (SidClusters *clusters, SidEmbedding *embedding,
    SidProfileId profile, gfloat seconds);

/* Needed before the clusters are read. */
void sid_clusters_update (SidClusters *clusters);

/* The log-likelihood ratio that the centred unit @vector is of the cluster's
 * voice. */
gfloat sid_clusters_compare (const SidClusters *clusters,
    const SidCluster *cluster, const gfloat *vector, SidSupport support);

/* Gives the cluster a number as a guest, unless it has one. */
void sid_clusters_introduce (SidClusters *clusters, guint index);

/* For an embedding that is like no cluster: the number that the next new guest
 * will get, since live they are likely to be this voice. It is 0 for a lone
 * word, and where it may yet prove to be an enrolled person's. */
guint sid_clusters_anticipate (
    const SidClusters *clusters, const SidEmbedding *embedding);
