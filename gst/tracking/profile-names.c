/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whose each profile is: an enrolled person's, or which guest's. The constants
 * have the units of those in profiles.c. */
#include "tracking/profiles-private.h"
#include "base/algebra.h"
#include "kernels/mixture.h"

#include <math.h>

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
/* The scores of a small roster allow for little of the room, so its other
 * voices have to show that. Where their mean rate for the person passes
 * OTHERS_RATE, the bar rises by this share of the difference. */
#define ROOM_SHARE 0.5f
#define OTHERS_RATE -10.f
#define SMALL_ROSTER 2
/* The likeness below which a profile is surely another voice. */
#define OTHER_VOICE -5.f
/* Until more is heard, other voices count as so many seconds at OTHERS_RATE. */
#define UNHEARD_SECONDS 2.f
/* A room unlike those of the built-in network's training can make the first
 * words of a stranger match as well as the person's own, unless rivals in the
 * roster are there to match them too. So the ratio behind a confidence is at
 * most this for each second, times the square of the roster's size. */
#define MOST_SURE_RATE 0.3f
/* In favour of what a profile is called now, lest a near thing flicker. */
#define LOYALTY 0.4f
#define MOST_LIKENESS 10.f

/* Finite, so that differences with it are too. */
#define NO_RATIO (-1e30f)
#define LEAST_GUEST_SPEECH 1.2f

/* From that of an unrelated voice. */
static gfloat
rate_for (const Profile *profile, guint speaker)
{
  return profile->gain * (profile->mean_rates[speaker] - UNRELATED_RATE);
}

/* The seconds that the rate counts for. */
static gfloat
weight_for (const Profile *profile, guint speaker)
{
  const gfloat seconds = profile->rated_seconds[speaker];

  return NAME_SECONDS * seconds / (seconds + NAME_SECONDS);
}

static gfloat
ratio_for (const Profile *profile, guint speaker)
{
  return (rate_for (profile, speaker) - profile->bar) *
      weight_for (profile, speaker);
}

static gfloat
find_gain (const Profile *profile, gfloat energy)
{
  const gfloat usual = USUAL_LENGTH *
      sqrtf (profile->seconds * (profile->seconds + SID_VOICE_NOISE));

  return energy > 0 ? CLAMP (usual / sqrtf (energy), 1 / MOST_GAIN, MOST_GAIN)
                    : 1;
}

/* Whether the built-in network's scores are all that there is to name by. */
static gboolean
has_only_built_in (const SidProfiles *self)
{
  return self->layout.voice_size > 0 && self->layout.embedding_size == 0;
}

/* By how much the other voices of the recording pass OTHERS_RATE, for the
 * speaker whom the profile is most like. */
static gfloat
find_room_rate (const SidProfiles *self, guint index)
{
  const guint speaker = sid_best_speaker (
      self->all[index].mean_rates, self->layout.n_speakers, SID_NOBODY);
  gfloat sum = 0, seconds = UNHEARD_SECONDS;

  for (guint i = 0; i < self->count; i++) {
    const Profile *other = &self->all[i];

    if (other->identity.speaker == speaker ||
        sid_profiles_likeness (self, index, i) > OTHER_VOICE)
      continue;
    seconds += weight_for (other, speaker);
    sum +=
        weight_for (other, speaker) * (rate_for (other, speaker) - OTHERS_RATE);
  }
  return MAX (sum / seconds, 0);
}

static gfloat
find_bar (const SidProfiles *self, guint index)
{
  const guint n = self->layout.n_speakers;

  if (!has_only_built_in (self))
    return NAME_BAR;
  return NAME_BAR +
      EXCESS_RATE * CLAMP (1 - self->all[index].gain, 0, MOST_EXCESS) +
      (n <= SMALL_ROSTER ? ROOM_SHARE * find_room_rate (self, index) / n : 0);
}

void
sid_profiles_rank_speakers (SidProfiles *self, guint index)
{
  Profile *profile = &self->all[index];
  const guint n = self->layout.n_speakers;
  gfloat *restrict ratios = self->ratios;

  profile->best = SID_NOBODY;
  profile->best_ratio = profile->other_ratios = -INFINITY;
  profile->gain = find_gain (profile, profile->products[index]);
  if (n == 0)
    return;
  profile->bar = find_bar (self, index);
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

static gfloat
likeness (const SidProfiles *self, guint i, guint j)
{
  const gfloat ratio = sid_profiles_likeness (self, i, j);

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

/* It is never so low as to take the name away. */
static gfloat
most_belief (const SidProfiles *self, const Profile *profile, gfloat stranger)
{
  const gfloat n = self->layout.n_speakers,
               ratio = MOST_SURE_RATE * profile->seconds * n * n;

  return has_only_built_in (self)
      ? MAX (1 / (1 + expf (stranger - ratio)), self->options->threshold)
      : 1;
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
  profile->identity.confidence =
      named ? MIN (belief, most_belief (self, profile, stranger)) : 1 - belief;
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
          : join                    ? sid_profiles_likeness (self, i, j)
                                    : -sid_profiles_likeness (self, i, j);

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

void
sid_profiles_identify (SidProfiles *self)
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
