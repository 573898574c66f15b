/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which of the clusters some speech belongs to, and how surely. */
#pragma once

#include "tracking/clusters.h"

/* What is known of some speech in a stretch. */
typedef struct
{
  const SidEmbedding *embedding; /* the stretch's */
  const SidIdentity *other; /* who speaks at the same time; may be NULL */
  SidProfileId profile; /* its serial may be 0 */
  gfloat share; /* of the embedding's speech that lay on that profile */
} SidSpeechClues;

/* Whose the speech is, by all that has been learnt so far. A guest without a
 * number gets one if it is to @introduce them. */
SidIdentity sid_assign_speech (
    SidClusters *clusters, const SidSpeechClues *clues, gboolean introduce);
