/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/profiles-private.h"
#include "base/algebra.h"
#include "base/memory.h"

#include <math.h>

/* The constants were fitted on meetings of speakers whom the default model has
 * not heard, in synthetic rooms. Log-likelihood ratios are in nats, and times
 * in seconds of speech. */

#define SHORT_WINDOW 0.3f
/* The fit of a vector x to a mean m is VOICE_RATE (x.m - VOICE_BAR m.m) a
 * second: that of two Gaussians, whose bar would be 1/2 if the voices in a room
 * had nothing in common. */
#define VOICE_RATE 620.f
#define VOICE_BAR 0.61f
/* The squared length of what is a voice's own in its mean vector, and of the
 * noise in the mean of a second. Whatever the profiles have beyond that, they
 * have in common: it comes from the room or the line. */
#define OWN_ENERGY 0.062f
#define NOISE_ENERGY 0.25f
#define MOST_COMMON 0.9f
/* What a second from another seat costs. */
#define SEAT_RATE 11.f

/* Two profiles are one voice if their cosine, corrected for noise, passes
 * LIKENESS_BAR. */
#define LIKENESS_SCALE 55.f
#define LIKENESS_BAR 0.35f

/* Older speech fades from a profile. */
#define MEMORY 120.f
/* A profile's worth halves in this much of other people's speech. */
#define HALF_LIFE 1800.0

gfloat
sid_voice_length (gfloat seconds)
{
  return sqrtf ((1 + SID_VOICE_NOISE / MAX (seconds, SHORT_WINDOW)) /
      (1 + SID_VOICE_NOISE / SHORT_WINDOW));
}

SidProfiles *
sid_profiles_new (const SidScoreLayout *layout,
    const SidDecisionOptions *options, const SidTrackOptions *tracking)
{
  SidProfiles *self = g_new0 (SidProfiles, 1);

  self->kernels = sid_network_kernels (sid_isa_best ());
  self->layout = *layout;
  self->options = options;
  self->tracking = tracking;
  self->ratios = sid_floats_new (layout->n_speakers);
  return self;
}

static void
profile_clear (Profile *profile)
{
  sid_floats_free (profile->voice);
  g_free (profile->mean_rates);
  g_free (profile->rated_seconds);
}

void
sid_profiles_free (SidProfiles *self)
{
  for (guint i = 0; i < self->count; i++)
    profile_clear (&self->all[i]);
  sid_floats_free (self->ratios);
  g_free (self);
}

guint
sid_profiles_count (const SidProfiles *self)
{
  return self->count;
}

guint
sid_profiles_serial (const SidProfiles *self, guint index)
{
  return self->all[index].serial;
}

static gfloat
dot (const SidProfiles *self, const gfloat *a, const gfloat *b)
{
  return self->kernels->dot (a, b, SID_PAD (self->layout.voice_size));
}

/* The expectation of the common vector, given the mean of all speech. */
static void
find_common (SidProfiles *self)
{
  gfloat seconds = 0, energy = 0, all_products = 0;

  for (guint i = 0; i < self->count; i++) {
    Profile *profile = &self->all[i];

    profile->with_common = 0;
    for (guint j = 0; j < self->count; j++)
      profile->with_common += profile->products[j];
    all_products += profile->with_common;
    seconds += profile->seconds;
    if (profile->seconds > 0)
      energy += MAX (profile->products[i] / profile->seconds - NOISE_ENERGY, 0);
  }

  const gfloat excess = (energy - OWN_ENERGY * seconds) * seconds;

  self->common_factor = excess > 0 && all_products > 0
      ? MIN (excess / all_products, MOST_COMMON) / seconds
      : 0;
  self->common_energy =
      self->common_factor * self->common_factor * all_products;
  for (guint i = 0; i < self->count; i++)
    self->all[i].with_common *= self->common_factor;
}

/* The product of two profiles' voices without what all have in common. */
static gfloat
own_product (const SidProfiles *self, guint i, guint j)
{
  const Profile *a = &self->all[i], *b = &self->all[j];

  return a->products[j] - a->seconds * b->with_common -
      b->seconds * a->with_common +
      a->seconds * b->seconds * self->common_energy;
}

gfloat
sid_profiles_likeness (const SidProfiles *self, guint i, guint j)
{
  const Profile *a = &self->all[i], *b = &self->all[j];
  const gfloat lengths =
      sqrtf (own_product (self, i, i) * own_product (self, j, j));

  if (!(lengths > 0))
    return 0;

  const gfloat purity =
      sid_reliability (SID_VOICE_NOISE, a->seconds, b->seconds);

  return LIKENESS_SCALE *
      (own_product (self, i, j) / lengths - LIKENESS_BAR * purity);
}

void
sid_profiles_set_speakers (
    SidProfiles *self, guint n_speakers, const guint *places)
{
  self->layout.n_speakers = n_speakers;
  sid_floats_free (self->ratios);
  self->ratios = sid_floats_new (n_speakers);
  for (guint i = 0; i < self->count; i++) {
    sid_reorder_by_places (&self->all[i].mean_rates, n_speakers, places);
    sid_reorder_by_places (&self->all[i].rated_seconds, n_speakers, places);
    sid_profiles_rank_speakers (self, i);
  }
  sid_profiles_identify (self);
}

/* The second term protects a profile that is only just being learnt. */
static gdouble
worth (const SidProfiles *self, const Profile *profile)
{
  const gdouble absence = self->clock - profile->last_heard;

  return profile->seconds * exp2 (-absence / HALF_LIFE) +
      MEMORY / (1 + absence);
}

guint
sid_profiles_add (SidProfiles *self)
{
  guint index = 0;

  if (self->count < SID_MAX_PROFILES) {
    index = self->count++;
  } else {
    for (guint i = 1; i < self->count; i++) {
      if (worth (self, &self->all[i]) < worth (self, &self->all[index]))
        index = i;
    }
    profile_clear (&self->all[index]);
  }
  self->all[index] = (Profile){
    .serial = ++self->n_serials,
    .last_heard = self->clock,
    .voice = sid_floats_new (SID_PAD (self->layout.voice_size)),
    .mean_rates = g_new0 (gfloat, self->layout.n_speakers),
    .rated_seconds = g_new0 (gfloat, self->layout.n_speakers),
    .best = SID_NOBODY,
    .elder = SID_NOBODY,
    .identity = { SID_NOBODY },
  };
  return index;
}

void
sid_profiles_learn (SidProfiles *self, guint index, const SidEvidence *evidence)
{
  Profile *profile = &self->all[index];
  const gfloat seconds = evidence->seconds;
  const gfloat keep = MEMORY / (MEMORY + seconds);

  profile->last_heard = self->clock += seconds;
  profile->seconds = keep * profile->seconds + seconds;
  sid_seat_add (&profile->seat, &evidence->direction, seconds);
  self->kernels->blend (profile->voice, keep, profile->voice, seconds,
      evidence->voice, SID_PAD (self->layout.voice_size));
  for (guint i = 0; i < self->count; i++)
    profile->products[i] = self->all[i].products[index] =
        dot (self, profile->voice, self->all[i].voice);
  for (guint s = 0; s < self->layout.n_speakers; s++) {
    profile->rated_seconds[s] = keep * profile->rated_seconds[s] + seconds;
    profile->mean_rates[s] += (evidence->rates[s] - profile->mean_rates[s]) *
        seconds / profile->rated_seconds[s];
  }
  find_common (self);
  sid_profiles_rank_speakers (self, index);
  sid_profiles_identify (self);
}

void
sid_profiles_fit (
    const SidProfiles *self, const SidEvidence *evidence, gfloat *fits)
{
  gfloat with_common = 0;

  for (guint i = 0; i < self->count; i++) {
    fits[i] = dot (self, evidence->voice, self->all[i].voice);
    with_common += self->common_factor * fits[i];
  }
  for (guint i = 0; i < self->count; i++) {
    const Profile *profile = &self->all[i];
    const guint speaker = profile->identity.speaker;
    const gfloat shrink = 1 / (profile->seconds + SID_VOICE_NOISE);
    const gfloat product = fits[i] - profile->with_common -
        profile->seconds * (with_common - self->common_energy);

    fits[i] = evidence->seconds *
        ((speaker == SID_NOBODY ? 0 : evidence->rates[speaker]) +
            VOICE_RATE * shrink *
                (product - VOICE_BAR * shrink * own_product (self, i, i)) -
            SEAT_RATE *
                sid_directions_differ (
                    &profile->seat.direction, &evidence->direction));
  }
}
