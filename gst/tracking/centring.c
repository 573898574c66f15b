/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/centring.h"
#include "base/algebra.h"
#include "base/memory.h"

#include <math.h>

/* The mean is shrunk as if it held so many more seconds of zeros. In a short
 * recording it would be mostly the first voice, and split that. */
#define PRIOR_SECONDS 10
/* The share of the energy that is taken off which different voices had in
 * common. The rest was each voice's own. */
#define COMMON_SHARE 0.6f
#define MOST_REMOVED 0.9f

static gdouble
lower (gdouble threshold, gdouble common)
{
  return (threshold - common) / (1 - common);
}

void
sid_centring_init (SidCentring *self, const SidMembers *members)
{
  self->similarity = members->layout.similarity;
  self->common = sid_floats_new (members->size);
  self->scratch = sid_floats_new (members->size);
}

void
sid_centring_clear (SidCentring *self)
{
  sid_floats_free (self->common);
  sid_floats_free (self->scratch);
  g_free (self->centred);
}

/* Takes @part of the mean of the voices without their noise.
 * Leaves the length of each member's voice in the shares. */
static void
find_common (SidCentring *self, const SidMembers *members, gfloat part)
{
  gfloat weight = PRIOR_SECONDS;

  memset (self->common, 0, members->size * sizeof *self->common);
  for (guint i = 0; i < members->count; i++) {
    const gfloat reliability =
        sid_quality (&members->layout.similarity, members->supports[i])
            .reliability;

    self->shares[i] = reliability * sqrtf (SID_MEMBER_PRODUCT (members, i, i));
    weight += reliability * self->shares[i];
    sid_vectors ()->blend (self->common, 1, self->common, reliability,
        members->all[i].vector, members->size);
  }

  const SidSimilarity *raw = &members->layout.similarity;
  const gfloat energy =
      sid_vectors ()->dot (self->common, self->common, members->size) /
      (weight * weight);
  const gfloat removed = fminf (part * (2 - part) * energy, MOST_REMOVED);

  /* The noise stays as it is, beside less of the voices. */
  self->similarity.noise = raw->noise / (1 - removed);
  self->similarity.threshold = lower (raw->threshold, COMMON_SHARE * removed);
  self->similarity.narrow_threshold =
      lower (raw->narrow_threshold, COMMON_SHARE * removed);
  sid_vectors ()->blend (self->common, part / weight, self->common, 0,
      self->common, members->size);
}

void
sid_centring_update (SidCentring *self, const SidMembers *members, gfloat part)
{
  const gsize n = members->count;
  gfloat
      along[SID_MOST_MEMBERS]; /* each sum's product with the common vector */

  self->part = part;
  if (part == 0) {
    self->similarity = members->layout.similarity;
    self->products = members->products;
    self->stride = SID_MOST_MEMBERS;
    return;
  }
  self->products = self->centred = g_renew (gfloat, self->centred, n * n);
  self->stride = n;
  find_common (self, members, part);

  const gfloat energy =
      sid_vectors ()->dot (self->common, self->common, members->size);

  for (gsize i = 0; i < n; i++) {
    const gfloat share = self->shares[i],
                 own = SID_MEMBER_PRODUCT (members, i, i);

    along[i] = sid_vectors ()->dot (
        self->common, members->all[i].vector, members->size);
    self->gains[i] = sqrtf (own /
        fmaxf (own - share * (2 * along[i] - share * energy), 1e-3f * own));
    self->shares[i] *= self->gains[i];
    along[i] *= self->gains[i];
  }
  for (gsize i = 0; i < n; i++) {
    const gfloat *raw = &SID_MEMBER_PRODUCT (members, i, 0);
    const gfloat gain = self->gains[i], share = self->shares[i],
                 left = along[i] - share * energy;
    gfloat *restrict row = self->centred + i * n;

    for (gsize j = 0; j < n; j++)
      row[j] = gain * self->gains[j] * raw[j] - share * along[j] -
          left * self->shares[j];
  }
}

void
sid_centring_correct (const SidCentring *self, const SidMembers *members,
    guint index, gfloat *sum)
{
  if (self->part == 0)
    return;
  sid_vectors ()->blend (sum, 1, sum, self->gains[index] - 1,
      members->all[index].vector, members->size);
  sid_vectors ()->blend (
      sum, 1, sum, -self->shares[index], self->common, members->size);
}

const gfloat *
sid_centring_apply (const SidCentring *self, const SidMembers *members,
    const gfloat *vector, SidSupport support)
{
  if (self->part == 0)
    return vector;

  const gfloat share =
      sid_quality (&members->layout.similarity, support).reliability *
      sid_vectors ()->dot (vector, vector, members->size);

  sid_vectors ()->blend (
      self->scratch, 1, vector, -share, self->common, members->size);
  sid_normalise (self->scratch, members->size);
  return self->scratch;
}
