/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes part of a recording's mean off its vectors before they are compared.
 * The mean holds what the room and the microphone give to every voice. It holds
 * the voices too, above all where there are few, so not all of it may go. */
#pragma once

#include "tracking/members.h"

typedef struct
{
  gfloat part; /* of the mean */
  gfloat *common; /* what a unit vector without noise loses */
  SidSimilarity similarity; /* its noise and thresholds for centred vectors */
  /* A member's centred sum is its sum times its gain, less its share of the
   * common vector. It keeps its length. */
  gfloat gains[SID_MOST_MEMBERS], shares[SID_MOST_MEMBERS];
  const gfloat *products; /* of those sums; valid until a member changes */
  gsize stride; /* of their rows */
  gfloat *centred, *scratch;
} SidCentring;

void sid_centring_init (SidCentring *centring, const SidMembers *members);
void sid_centring_clear (SidCentring *centring);

/* Takes up the members as they are now, and @part of their mean. */
void sid_centring_update (
    SidCentring *centring, const SidMembers *members, gfloat part);

/* Centres the part of @sum that is the member's at @index. */
void sid_centring_correct (const SidCentring *centring,
    const SidMembers *members, guint index, gfloat *sum);

/* The centred unit @vector, valid until the next call. Zeros stay zeros. */
const gfloat *sid_centring_apply (const SidCentring *centring,
    const SidMembers *members, const gfloat *vector, SidSupport support);
