/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/profiles.h"
#include "base/memory.h"
#include "kernels/mixture.h"
#include "kernels/network.h"
#include "tracking/seat.h"
#include "base/algebra.h"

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

/* A profile's mean rate for a speaker, less NAME_BAR, counts for at most
 * NAME_SECONDS: errors that come from the room or the day do not average
 * out. */
#define NAME_SECONDS 4.5f
#define NAME_BAR 7.8f
/* Rates count from that of an unrelated voice. They rise with the length of the
 * mean vector whoever speaks, so they are scaled to its usual length. */
#define UNRELATED_RATE -6.f
#define USUAL_LENGTH 0.3f
#define MOST_GAIN 1.4f
/* A mean vector is longer than usual where the room or the microphone gives
 * every step the same. Without a voice model, the bar rises by this for each
 * share of the length that is in excess. */
#define EXCESS_RATE 40.f
/* A monotonous voice is long too, and has to keep its name. */
#define MOST_EXCESS 0.07f
/* In favour of what a profile is called now, lest a near thing flicker. */
#define LOYALTY 0.4f

/* Two profiles are one voice if their cosine, corrected for noise, passes
 * LIKENESS_BAR. */
#define LIKENESS_SCALE 55.f
#define LIKENESS_BAR 0.35f
#define MOST_LIKENESS 10.f

/* Finite, so that differences with it are too. */
#define NO_RATIO (-1e30f)
#define LEAST_GUEST_SPEECH 1.2f
/* Older speech fades from a profile. */
#define MEMORY 120.f
/* A profile's worth halves in this much of other people's speech. */
#define HALF_LIFE 1800.0

typedef struct
{
  guint serial;
  gfloat seconds;
  gdouble last_heard; /* on the clock of all speech */
  SidSeat seat;
  gfloat *voice; /* the sum of seconds x vector */
  gfloat products[SID_MAX_PROFILES]; /* of @voice with each profile's */
  /* For each speaker, since a newly enrolled one has met less of the speech. */
  gfloat *mean_rates, *rated_seconds;

  gfloat with_common; /* the product of @voice with the common vector */
  gfloat gain, bar; /* of the rates */
  guint best; /* the speaker with the highest ratio; may be SID_NOBODY */
  gfloat best_ratio, other_ratios; /* the latter is the log of their sum */
  gboolean is_anchor; /* no profile is more surely @best's */
  guint elder; /* for a guest, a longer profile of that voice, or SID_NOBODY */
  guint number; /* as a guest; may be 0 */
  SidIdentity identity; /* without that number */
} Profile;

struct _SidProfiles
{
  const SidNetworkKernels *kernels;
  SidScoreLayout layout;
  const SidDecisionOptions *options;
  const SidTrackOptions *tracking;
  gboolean expects_everyone;
  Profile all[SID_MAX_PROFILES];
  guint count, n_serials, n_guests;
  gdouble clock;
  gfloat *ratios; /* scratch, one for each speaker */

  /* The common vector is this factor times the sum of all profiles' voices. */
  gfloat common_factor, common_energy;
};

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

static gfloat
ratio_for (const Profile *profile, guint speaker)
{
  const gfloat seconds = profile->rated_seconds[speaker];

  return (profile->gain * (profile->mean_rates[speaker] - UNRELATED_RATE) -
             profile->bar) *
      NAME_SECONDS * seconds / (seconds + NAME_SECONDS);
}

static gfloat
find_gain (const Profile *profile, gfloat energy)
{
  const gfloat usual = USUAL_LENGTH *
      sqrtf (profile->seconds * (profile->seconds + SID_VOICE_NOISE));

  return energy > 0 ? CLAMP (usual / sqrtf (energy), 1 / MOST_GAIN, MOST_GAIN)
                    : 1;
}

static void
rank_speakers (const SidProfiles *self, Profile *profile)
{
  const guint n = self->layout.n_speakers;
  gfloat *restrict ratios = self->ratios;

  profile->best = SID_NOBODY;
  profile->best_ratio = profile->other_ratios = -INFINITY;
  if (n == 0)
    return;
  for (guint s = 0; s < n; s++)
    ratios[s] = ratio_for (profile, s);
  profile->best = sid_best_speaker (ratios, n, SID_NOBODY);
  profile->best_ratio = ratios[profile->best];
  ratios[profile->best] = NO_RATIO;
  for (guint s = n; s < SID_PAD (n); s++)
    ratios[s] = NO_RATIO;
  sid_mixture_kernels (sid_isa_best ())
      ->log_sum_exp (&profile->other_ratios, ratios, 1, SID_PAD (n));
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

/* The log-likelihood ratio that two profiles are one voice. */
static gfloat
unbounded_likeness (const SidProfiles *self, guint i, guint j)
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

static gfloat
likeness (const SidProfiles *self, guint i, guint j)
{
  const gfloat ratio = unbounded_likeness (self, i, j);

  return CLAMP (ratio, -MOST_LIKENESS, MOST_LIKENESS);
}

/* Returns the likeness to the elder, or 0. */
static gfloat
find_elder (SidProfiles *self, guint index)
{
  Profile *profile = &self->all[index];
  gfloat most = 0;

  profile->elder = SID_NOBODY;
  for (guint i = 0; i < self->count; i++) {
    const Profile *other = &self->all[i];
    const gfloat ratio = other->seconds > profile->seconds &&
            other->identity.speaker == SID_NOBODY
        ? likeness (self, index, i)
        : 0;

    if (ratio > most) {
      most = ratio;
      profile->elder = i;
    }
  }
  return most;
}

/* An anchor is a second enrolment, made in this room today: its speaker gains
 * or loses by the profile's likeness to it, but is never surer than there. */
static void
identify (SidProfiles *self, guint index, gfloat stranger)
{
  Profile *profile = &self->all[index];
  const gfloat loyalty =
      profile->identity.speaker == SID_NOBODY ? LOYALTY : -LOYALTY;
  guint best = profile->best;
  gfloat own = profile->best_ratio, top = -INFINITY,
         total = profile->other_ratios;

  for (guint i = 0; i < self->count; i++) {
    const Profile *anchor = &self->all[i];

    if (i == index || !anchor->is_anchor)
      continue;

    const gfloat alone = ratio_for (profile, anchor->best);
    const gfloat gain =
        MIN (likeness (self, index, i), anchor->best_ratio - alone);
    const gfloat ratio = alone + gain;

    if (anchor->best == profile->best) {
      own = ratio;
    } else if (gain > 0) {
      total = sid_log_add (total, ratio + log1pf (-expf (-gain)));
      best = ratio > top ? anchor->best : best;
      top = MAX (top, ratio);
    }
  }
  if (own >= top) {
    best = profile->best;
    top = own;
  }
  total = sid_log_add (
      sid_log_add (total, own), stranger + loyalty + find_elder (self, index));

  const gfloat belief = best == SID_NOBODY ? 0 : fminf (expf (top - total), 1);
  const gboolean named = best != SID_NOBODY &&
      (isinf (stranger) || belief >= self->options->threshold);

  profile->identity.speaker = named ? best : SID_NOBODY;
  profile->elder = named ? SID_NOBODY : profile->elder;
  profile->identity.confidence = named ? belief : 1 - belief;
}

static gboolean
is_first_of_a_speaker (const SidProfiles *self, guint index)
{
  const Profile *profile = &self->all[index];

  for (guint i = 0; i < index && profile->identity.speaker != SID_NOBODY; i++) {
    if (self->all[i].identity.speaker == profile->identity.speaker)
      return FALSE;
  }
  return profile->identity.speaker != SID_NOBODY ||
      (profile->elder == SID_NOBODY && profile->seconds >= LEAST_GUEST_SPEECH);
}

/* Makes one speaker of the two guests who are most alike, or two of the one
 * whose profiles are least so. Returns FALSE if there are none. */
static gboolean
relink (SidProfiles *self, gboolean join)
{
  Profile *chosen = NULL;
  guint elder = SID_NOBODY;
  gfloat most = -INFINITY;

  for (guint i = 0; i < self->count; i++) {
    Profile *profile = &self->all[i];

    for (guint j = 0;
         j < self->count && profile->seconds >= LEAST_GUEST_SPEECH &&
         profile->identity.speaker == SID_NOBODY;
         j++) {
      const gboolean possible = join ? profile->elder == SID_NOBODY &&
              self->all[j].seconds > profile->seconds &&
              self->all[j].identity.speaker == SID_NOBODY
                                     : profile->elder == j;
      const gfloat gain = !possible ? -INFINITY
          : join                    ? unbounded_likeness (self, i, j)
                                    : -unbounded_likeness (self, i, j);

      if (gain > most) {
        most = gain;
        chosen = profile;
        elder = join ? j : SID_NOBODY;
      }
    }
  }
  if (chosen)
    chosen->elder = elder;
  return chosen != NULL;
}

static void
honour_speaker_count (SidProfiles *self)
{
  const guint least = self->expects_everyone ? self->tracking->min_speakers : 0,
              most = self->tracking->max_speakers;
  guint count = 0;

  for (guint i = 0; i < self->count && (least || most); i++)
    count += is_first_of_a_speaker (self, i);
  while (most > 0 && count > most && relink (self, TRUE))
    count--;
  while (count < least && relink (self, FALSE))
    count++;
}

static void
identify_all (SidProfiles *self)
{
  const gfloat stranger = sid_stranger_score (&self->layout, self->options);

  for (guint i = 0; i < self->count; i++) {
    Profile *profile = &self->all[i];

    profile->is_anchor = profile->best_ratio > stranger;
    for (guint j = 0; j < self->count && profile->is_anchor; j++)
      profile->is_anchor = self->all[j].best != profile->best ||
          self->all[j].best_ratio <= profile->best_ratio;
  }
  for (guint i = 0; i < self->count; i++)
    identify (self, i, stranger);
  honour_speaker_count (self);
}

void
sid_profiles_expect_everyone (SidProfiles *self)
{
  self->expects_everyone = TRUE;
  honour_speaker_count (self);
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
    rank_speakers (self, &self->all[i]);
  }
  identify_all (self);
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
  profile->gain = find_gain (profile, profile->products[index]);
  profile->bar = NAME_BAR +
      (self->layout.embedding_size
              ? 0
              : EXCESS_RATE * CLAMP (1 - profile->gain, 0, MOST_EXCESS));
  rank_speakers (self, profile);
  identify_all (self);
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

/* The longest profile of a guest's voice. */
static guint
find_eldest (const SidProfiles *self, guint index)
{
  while (self->all[index].elder != SID_NOBODY)
    index = self->all[index].elder;
  return index;
}

gboolean
sid_profiles_is_slight (const SidProfiles *self, guint index)
{
  return self->all[index].identity.speaker == SID_NOBODY &&
      self->all[find_eldest (self, index)].seconds < LEAST_GUEST_SPEECH;
}

/* A number stays with the profile that it was given to, so that a link which
 * proves wrong leaves no trace. The longest profile of a voice that has a
 * number lends it to the rest. */
SidIdentity
sid_profiles_identity (const SidProfiles *self, guint index)
{
  SidIdentity identity = self->all[index].identity;
  const guint eldest = find_eldest (self, index);
  gfloat longest = 0;

  for (guint i = 0; i < self->count && identity.speaker == SID_NOBODY; i++) {
    const Profile *other = &self->all[i];

    if (other->number && other->seconds > longest &&
        find_eldest (self, i) == eldest) {
      longest = other->seconds;
      identity.guest = other->number;
    }
  }
  return identity;
}

SidIdentity
sid_profiles_introduce (SidProfiles *self, guint index)
{
  SidIdentity identity = sid_profiles_identity (self, index);
  Profile *eldest = &self->all[find_eldest (self, index)];

  if (identity.speaker == SID_NOBODY && !identity.guest &&
      eldest->seconds >= LEAST_GUEST_SPEECH &&
      self->n_guests <= self->tracking->max_speakers - 1)
    identity.guest = eldest->number = ++self->n_guests;
  return identity;
}
