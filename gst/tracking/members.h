/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the clusters are made of. A member is the sum of some stretches. At
 * first each stretch is one of its own. Later it joins a member that it is very
 * like, so memory is bounded. */
#pragma once

#include "tracking/profiles.h"

#define SID_MOST_MEMBERS 512
/* No one stretch may decide a name. */
#define SID_MOST_SCORE 25.f

/* Sums over stretches, each weighted by its seconds. */
typedef struct
{
  gfloat *vector;
  /* For each speaker, since a newly enrolled one has met less of the speech. */
  gfloat *scores, *scored_seconds;
  gfloat long_seconds; /* those that are not in scraps */
  gfloat seconds_on[SID_MAX_PROFILES]; /* each profile */
  guint number; /* as a guest; may be 0 */
  guint cluster; /* that a member is in */
} SidSums;

/* Only members.c changes it, but for the guests' numbers and the clusters. */
typedef struct
{
  SidScoreLayout layout;
  const SidDecisionOptions *decision;
  guint size; /* of a vector */

  guint count;
  guint64 n_added; /* stretches */
  SidSums all[SID_MOST_MEMBERS];
  SidSupport supports[SID_MOST_MEMBERS];
  gfloat *products; /* of their vectors, in rows of SID_MOST_MEMBERS */
  guint serials[SID_MAX_PROFILES]; /* of the profiles in the sums */
} SidMembers;

#define SID_MEMBER_PRODUCT(members, i, j) \
  ((members)->products[(gsize) (i) *SID_MOST_MEMBERS + (j)])

/* The member that was most like some vector. It starts as zeros. */
typedef struct
{
  guint64 n_added; /* at the time */
  guint index; /* may be SID_NOBODY */
} SidMemberHint;

/* Zeros, of the members' sizes. */
SidSums sid_sums_new (const SidMembers *members);
void sid_sums_clear (gpointer sums);
void sid_sums_add (
    const SidMembers *members, SidSums *sums, const SidSums *more);

/* @decision must outlive them. */
void sid_members_init (SidMembers *members, const SidScoreLayout *layout,
    const SidDecisionOptions *decision);
void sid_members_clear (SidMembers *members);

/* @places has the old index of each speaker, or SID_NOBODY. */
void sid_members_set_speakers (
    SidMembers *members, guint n_speakers, const guint *places);

/* Adds what is new in @stretch, whose @vector has length 1. */
void sid_members_add (SidMembers *members, const SidScores *stretch,
    const gfloat *vector, gboolean is_scrap, guint cluster);

/* Whose the mean of some scores surely is, or SID_NOBODY. @seconds are those
 * behind each sum; NULL for 1. */
guint sid_members_find_label (
    const SidMembers *members, const gfloat *sums, const gfloat *seconds);

/* The same for one member. */
guint sid_members_label (const SidMembers *members, guint index);

/* Counts @seconds on @profile for the member that is most like @vector, and
 * returns that one or SID_NOBODY. A profile that has replaced another starts
 * at 0. @nearest goes with @vector, and saves the search while no stretch is
 * added. */
guint sid_members_associate (SidMembers *members, const gfloat *vector,
    SidMemberHint *nearest, SidProfileId profile, gfloat seconds);
