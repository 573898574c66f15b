/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/members.h"
#include "base/algebra.h"
#include "base/memory.h"

#include <math.h>

/* Beyond so many, a stretch joins a member if their ratio passes SURE_RATIO.
 * That falls to 0 at twice as many, since clustering costs their square. */
#define FEW_MEMBERS 96
#define SURE_RATIO 4.f
/* Speech whose score for someone leads all others by this is surely theirs, and
 * is never joined with another's, however alike they sound. */
#define SURE_LEAD 3.f

SidSums
sid_sums_new (const SidMembers *self)
{
  return (SidSums){ sid_floats_new (self->size),
    g_new0 (gfloat, self->layout.n_speakers),
    g_new0 (gfloat, self->layout.n_speakers) };
}

void
sid_sums_clear (gpointer data)
{
  SidSums *sums = data;

  sid_floats_free (sums->vector);
  g_free (sums->scores);
  g_free (sums->scored_seconds);
}

void
sid_sums_add (const SidMembers *self, SidSums *sums, const SidSums *more)
{
  sid_vectors ()->blend (
      sums->vector, 1, sums->vector, 1, more->vector, self->size);
  sums->long_seconds += more->long_seconds;
  for (guint p = 0; p < SID_MAX_PROFILES; p++)
    sums->seconds_on[p] += more->seconds_on[p];
  for (guint s = 0; s < self->layout.n_speakers; s++) {
    sums->scores[s] += more->scores[s];
    sums->scored_seconds[s] += more->scored_seconds[s];
  }
}

void
sid_members_init (SidMembers *self, const SidScoreLayout *layout,
    const SidDecisionOptions *decision)
{
  self->layout = *layout;
  self->decision = decision;
  self->size = SID_PAD (
      layout->embedding_size ? layout->embedding_size : layout->voice_size);
  self->count = 0;
  self->n_added = 0;
  self->products = g_new (gfloat, (gsize) SID_MOST_MEMBERS * SID_MOST_MEMBERS);
  memset (self->serials, 0, sizeof self->serials);
}

void
sid_members_clear (SidMembers *self)
{
  for (guint i = 0; i < self->count; i++)
    sid_sums_clear (&self->all[i]);
  g_free (self->products);
}

void
sid_members_set_speakers (
    SidMembers *self, guint n_speakers, const guint *places)
{
  self->layout.n_speakers = n_speakers;
  for (guint i = 0; i < self->count; i++) {
    sid_reorder_by_places (&self->all[i].scores, n_speakers, places);
    sid_reorder_by_places (&self->all[i].scored_seconds, n_speakers, places);
  }
}

guint
sid_members_find_label (
    const SidMembers *self, const gfloat *sums, const gfloat *seconds)
{
  SidLeaders leaders = { -G_MAXFLOAT,
    MAX (sid_stranger_score (&self->layout, self->decision), 0), SID_NOBODY };

  for (guint s = 0; s < self->layout.n_speakers; s++) {
    const gfloat score = !seconds ? sums[s]
        : seconds[s] > 0          ? sums[s] / seconds[s]
                                  : -SID_MOST_SCORE;

    sid_leaders_offer (&leaders, s, score);
  }
  return isfinite (leaders.first) && leaders.first > leaders.second + SURE_LEAD
      ? leaders.best
      : SID_NOBODY;
}

guint
sid_members_label (const SidMembers *self, guint member)
{
  return sid_members_find_label (
      self, self->all[member].scores, self->all[member].scored_seconds);
}

static void
update_products (SidMembers *self, guint index)
{
  for (guint i = 0; i < self->count; i++)
    SID_MEMBER_PRODUCT (self, i, index) = SID_MEMBER_PRODUCT (self, index, i) =
        sid_vectors ()->dot (
            self->all[i].vector, self->all[index].vector, self->size);
}

static gfloat
compare_members (const SidMembers *self, guint i, guint j)
{
  return sid_similarity (&self->layout.similarity,
      SID_MEMBER_PRODUCT (self, i, j) /
          sqrtf (SID_MEMBER_PRODUCT (self, i, i) *
              SID_MEMBER_PRODUCT (self, j, j)),
      self->supports[i], self->supports[j]);
}

/* Adds the member at @index to the most similar one, if their ratio passes
 * @least. Failing that it is dropped, if it has to go. */
static void
absorb (SidMembers *self, guint index, gfloat least, gboolean has_to_go)
{
  const guint label = sid_members_label (self, index);
  guint best = SID_NOBODY;

  for (guint i = 0; i < self->count; i++) {
    const gfloat ratio = i == index ? NAN : compare_members (self, index, i);

    if (ratio > least &&
        (has_to_go || label == SID_NOBODY ||
            sid_members_label (self, i) == label)) {
      least = ratio;
      best = i;
    }
  }
  if (best != SID_NOBODY) {
    sid_sums_add (self, &self->all[best], &self->all[index]);
    sid_support_add (&self->supports[best], self->supports[index]);
    update_products (self, best);
  } else if (!has_to_go) {
    return;
  }
  sid_sums_clear (&self->all[index]);
  self->all[index] = self->all[--self->count];
  self->supports[index] = self->supports[self->count];
  if (index < self->count)
    update_products (self, index);
}

void
sid_members_add (SidMembers *self, const SidScores *stretch,
    const gfloat *vector, gboolean is_scrap, guint cluster)
{
  const gfloat seconds = stretch->new_speech;
  const guint index = self->count++;
  SidSums *member = &self->all[index];
  guint shortest = 0;

  self->n_added++;
  *member = sid_sums_new (self);
  member->cluster = cluster;
  if (!is_scrap)
    member->long_seconds = seconds;
  sid_vectors ()->blend (
      member->vector, 0, member->vector, seconds, vector, self->size);
  for (guint s = 0; s < self->layout.n_speakers; s++) {
    member->scores[s] = isfinite (stretch->values[s])
        ? seconds * CLAMP (stretch->values[s], -SID_MOST_SCORE, SID_MOST_SCORE)
        : 0;
    member->scored_seconds[s] = seconds;
  }
  self->supports[index] = sid_support (seconds, stretch->narrow_band);
  update_products (self, index);
  if (self->count > FEW_MEMBERS)
    absorb (self, index,
        SURE_RATIO * MAX (2 - (gfloat) self->count / FEW_MEMBERS, 0), FALSE);
  if (self->count < SID_MOST_MEMBERS)
    return;
  for (guint i = 1; i < self->count; i++) {
    if (self->supports[i].seconds < self->supports[shortest].seconds)
      shortest = i;
  }
  absorb (self, shortest, 0, TRUE);
}

static guint
find_nearest (const SidMembers *self, const gfloat *vector)
{
  guint nearest = SID_NOBODY;
  gfloat most = 0;

  for (guint i = 0; i < self->count; i++) {
    const gfloat cosine =
        sid_vectors ()->dot (self->all[i].vector, vector, self->size) /
        sqrtf (SID_MEMBER_PRODUCT (self, i, i));

    nearest = cosine > most ? i : nearest;
    most = MAX (most, cosine);
  }
  return nearest;
}

guint
sid_members_associate (SidMembers *self, const gfloat *vector,
    SidMemberHint *nearest, SidProfileId profile, gfloat seconds)
{
  if (self->serials[profile.index] != profile.serial) {
    self->serials[profile.index] = profile.serial;
    for (guint i = 0; i < self->count; i++)
      self->all[i].seconds_on[profile.index] = 0;
  }
  if (nearest->n_added != self->n_added || self->count == 0)
    *nearest = (SidMemberHint){ self->n_added, find_nearest (self, vector) };
  if (nearest->index != SID_NOBODY)
    self->all[nearest->index].seconds_on[profile.index] += seconds;
  return nearest->index;
}
