/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/agglomeration.h"
#include "base/algebra.h"
#include "base/memory.h"

#include <math.h>

/* A cluster is known by its first item. The arrays have an entry for each item,
 * so that a whole row of ratios is one vectorised loop. */
typedef struct
{
  const SidAgglomeration *problem;
  guint n;
  gfloat *products; /* n x n */
  guint *firsts;
  SidSupport *supports; /* no seconds once it has joined another */
  SidQuality *qualities;
  gfloat *scales; /* that give its sum the length 1 */
  guint *labels; /* may be SID_NOBODY */
  guint *nearest; /* SID_NOBODY if it has to be found again */
  gfloat *ratios; /* with the nearest, or more; padded to SID_LANES */
  gfloat *row; /* scratch, likewise */
  guint n_speakers;
  /* Whether two speakers may join, and whether anything else may. */
  gboolean speakers_join, others_join;
} State;

#define PRODUCT(self, i, j) ((self)->products[(gsize) (i) * (self)->n + (j)])

static inline gboolean
is_speaker (const State *self, guint i)
{
  const gfloat seconds = self->supports[i].seconds;

  return (seconds > 0) &
      (seconds >= (gfloat) self->problem->similarity->least_speech);
}

static void
describe (State *self, guint i)
{
  self->qualities[i] =
      sid_quality (self->problem->similarity, self->supports[i]);
  self->scales[i] = 1 / sqrtf (PRODUCT (self, i, i));
}

/* The ratio of the cluster @i with each, or -INFINITY where they may not join.
 */
static void
compare_all (const State *self, guint i, gfloat *restrict row)
{
  const SidSimilarity constants = *self->problem->similarity;
  const gfloat *products = &PRODUCT (self, i, 0),
               own = self->supports[i].seconds;
  const guint label = self->labels[i];
  const gboolean others_join = self->others_join,
                 speakers_join =
                     is_speaker (self, i) ? self->speakers_join : others_join;

  for (gsize j = 0; j < self->n; j++) {
    const gfloat seconds = self->supports[j].seconds,
                 ratio = sid_similarity_at (&constants,
                     products[j] * self->scales[i] * self->scales[j],
                     self->qualities[i], self->qualities[j]);
    const gboolean may_join = (seconds > 0) & (ratio > -INFINITY) &
        ((label == SID_NOBODY) | (self->labels[j] == SID_NOBODY) |
            (self->labels[j] == label)) &
        (is_speaker (self, j) ? speakers_join : others_join);

    /* Where unlike speakers have to join, the least speech should suffer. */
    row[j] =
        may_join ? ratio * (others_join ? 1 : MIN (own, seconds)) : -INFINITY;
  }
  row[i] = -INFINITY;
}

/* The first index of the largest of the padded @values. */
static guint
find_largest (const State *self, const gfloat *values)
{
  const gfloat largest = sid_vectors ()->largest (values, SID_PAD (self->n));
  guint index = 0;

  while (values[index] < largest)
    index++;
  return index;
}

/* Leaves the cluster's ratios in the scratch row. */
static void
find_nearest (State *self, guint i)
{
  compare_all (self, i, self->row);
  self->nearest[i] = find_largest (self, self->row);
  self->ratios[i] = self->row[self->nearest[i]];
}

static void
join (State *self, guint into, guint from)
{
  const gfloat energy = PRODUCT (self, into, into) +
      2 * PRODUCT (self, into, from) + PRODUCT (self, from, from);

  self->n_speakers -= is_speaker (self, into) + is_speaker (self, from);
  sid_support_add (&self->supports[into], self->supports[from]);
  self->supports[from].seconds = 0;
  self->ratios[from] = -INFINITY;
  self->labels[into] = MIN (self->labels[into], self->labels[from]);
  self->n_speakers += is_speaker (self, into);
  for (guint i = 0; i < self->n; i++) {
    if (self->supports[i].seconds > 0)
      PRODUCT (self, i, into) = PRODUCT (self, into, i) +=
          PRODUCT (self, from, i);
    self->firsts[i] = self->firsts[i] == from ? into : self->firsts[i];
  }
  PRODUCT (self, into, into) = energy;
  describe (self, into);
  find_nearest (self, into);
  for (guint i = 0; i < self->n; i++) {
    if (i == into || self->supports[i].seconds == 0)
      continue;
    if (self->row[i] >= self->ratios[i]) {
      self->ratios[i] = self->row[i];
      self->nearest[i] = into;
    } else if (self->nearest[i] == into || self->nearest[i] == from) {
      self->nearest[i] = SID_NOBODY;
    }
  }
}

/* Joins the best pairs while their ratio passes @least_ratio and, if speakers
 * may join, there are more of those than @floor. */
static void
join_all (State *self, gboolean speakers_join, gboolean others_join,
    gfloat least_ratio, guint floor)
{
  self->speakers_join = speakers_join;
  self->others_join = others_join;
  for (guint i = 0; i < self->n; i++) {
    if (self->supports[i].seconds > 0)
      find_nearest (self, i);
  }
  for (;;) {
    const guint best = find_largest (self, self->ratios),
                other = self->nearest[best];

    if (!(self->ratios[best] > least_ratio))
      return;
    if (other == SID_NOBODY) {
      find_nearest (self, best);
      continue;
    }
    if (self->n_speakers <= floor && is_speaker (self, best) &&
        is_speaker (self, other)) {
      if (others_join)
        join_all (self, FALSE, TRUE, least_ratio, 0);
      return;
    }
    join (self, MIN (best, other), MAX (best, other));
  }
}

void
sid_agglomerate (const SidAgglomeration *problem, guint *firsts)
{
  const gsize n = problem->n_items, padded = SID_PAD (n);

  if (n == 0)
    return;

  g_autofree gfloat *products = g_new (gfloat, n * n),
                    *scales = g_new (gfloat, n);
  g_autofree SidSupport *supports =
      g_memdup2 (problem->supports, n * sizeof *supports);
  g_autofree SidQuality *qualities = g_new (SidQuality, n);
  g_autofree guint *labels = g_new0 (guint, n), *nearest = g_new0 (guint, n);
  g_autoptr (SidFloats) rows = sid_floats_new (2 * padded);
  State self = { problem, n, products, firsts, supports, qualities, scales,
    labels, nearest, rows, rows + padded };

  for (gsize i = 0; i < 2 * padded; i++)
    rows[i] = -INFINITY;
  for (gsize i = 0; i < n; i++) {
    firsts[i] = i;
    labels[i] = problem->labels ? problem->labels[i] : SID_NOBODY;
    self.n_speakers += is_speaker (&self, i);
    memcpy (products + i * n, problem->products + i * problem->stride,
        n * sizeof *products);
    describe (&self, i);
  }
  join_all (&self, TRUE, TRUE, 0, problem->min_speakers);
  if (problem->max_speakers > 0 && self.n_speakers > problem->max_speakers)
    join_all (&self, TRUE, FALSE, -INFINITY, problem->max_speakers);
}
