/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is learnt during a meeting. A profile is one voice in one seat: someone
 * who moves gets a second. Whose it is follows from voices alone, that is from
 * the roster's scores for its speech and from its likeness to other profiles.
 * So a seat can divide speech, but never name it. */
#pragma once

#include "decisions/decision.h"

#define SID_MAX_PROFILES 48

/* The new speech in one record of scores. */
typedef struct
{
  gfloat seconds;
  SidDirection direction;
  /* For each speaker, the log-likelihood ratio of a second of such speech. */
  gfloat *rates;
  gfloat *voice; /* of length 1, or zeros; padded with zeros to SID_LANES */
} SidEvidence;

typedef struct
{
  guint speaker; /* SID_NOBODY for a guest */
  guint guest; /* counts from 1; 0 until the guest has a number */
  gfloat confidence;
} SidIdentity;

typedef struct _SidProfiles SidProfiles;

/* @options is read at each use, and must outlive the profiles. */
SidProfiles *sid_profiles_new (
    const SidScoreLayout *layout, const SidDecisionOptions *options);
void sid_profiles_free (SidProfiles *profiles);

/* Takes up a changed list of speakers. @places has the old index of each, or
 * SID_NOBODY. */
void sid_profiles_set_speakers (
    SidProfiles *profiles, guint n_speakers, const guint *places);

guint sid_profiles_count (const SidProfiles *profiles);

/* Returns the index of an empty profile. When there are SID_MAX_PROFILES, it
 * replaces the one that is least likely to be missed. */
guint sid_profiles_add (SidProfiles *profiles);

/* Differs between the profiles that have had one index. */
guint sid_profiles_serial (const SidProfiles *profiles, guint index);

void sid_profiles_learn (
    SidProfiles *profiles, guint index, const SidEvidence *evidence);

/* The log-likelihood ratio of @evidence for the profile against a stranger. */
gfloat sid_profiles_fit (
    const SidProfiles *profiles, guint index, const SidEvidence *evidence);

/* Whose the profile is, by all that has been learnt so far. */
SidIdentity sid_profiles_identity (const SidProfiles *profiles, guint index);

/* The same, but a guest who has been heard for long enough gets a number. */
SidIdentity sid_profiles_introduce (SidProfiles *profiles, guint index);
