/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Agglomerative clustering with centroid linkage, by the log-likelihood ratio
 * that two clusters are one voice. */
#pragma once

#include "methods/decision.h"

typedef struct
{
  const SidSimilarity *similarity;
  guint n_items;
  const SidSupport *supports;
  const gfloat *products; /* of each pair of the items' sums of embeddings */
  gsize stride; /* of those rows */
  /* Bounds on the clusters that have enough speech to be speakers; 0 for
   * none. */
  guint min_speakers, max_speakers;
  /* Optional. Items with different labels never join; SID_NOBODY is none. */
  const guint *labels;
} SidAgglomeration;

/* Gives each item the index of the first item of its cluster. */
void sid_agglomerate (const SidAgglomeration *problem, guint *firsts);
