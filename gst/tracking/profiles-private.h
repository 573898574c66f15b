/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What profiles.c, which learns the voices, shares with profile-names.c, which
 * says whose they are. */
#pragma once

#include "kernels/network.h"
#include "tracking/profiles.h"
#include "tracking/seat.h"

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

  /* The rest is set by profile-names.c. */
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

/* The log-likelihood ratio that two profiles are one voice. */
gfloat sid_profiles_likeness (const SidProfiles *profiles, guint i, guint j);

/* Takes up what the profile has learnt. */
void sid_profiles_rank_speakers (SidProfiles *profiles, guint index);

/* Names all profiles afresh, once they are ranked. */
void sid_profiles_identify (SidProfiles *profiles);
