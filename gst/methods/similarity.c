/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "methods/similarity.h"

#include <math.h>

#define SID_OPTIONS_STRUCT SidSimilarity

/* The initial values are those of the built-in network. Synthetic conversations
 * favour a lower threshold, at which people in real rooms become one guest. */
const SidOption sid_similarity_options[] = {
  SID_DOUBLE_OPTION ("noise", noise, SID_VOICE_NOISE, 0.001, 100, NULL),
  SID_DOUBLE_OPTION ("threshold", threshold, 0.6, -1, 1, NULL),
  SID_DOUBLE_OPTION ("narrow-threshold", narrow_threshold, 0.85, -1, 1, NULL),
  SID_DOUBLE_OPTION ("slope", slope, 30, 0.001, 10000, NULL),
  SID_DOUBLE_OPTION ("least-speech", least_speech, 3.5, 0, 60, NULL),
  SID_DOUBLE_OPTION ("assignment", assignment, 1, 0.001, 100, NULL),
  SID_DOUBLE_OPTION ("newcomer", newcomer, -4, -50, 50, NULL),
  SID_DOUBLE_OPTION ("stray", stray, 0.4, 0, 10, NULL),
  SID_DOUBLE_OPTION ("profile-weight", profile_weight, 2, 0, 10, NULL),
  SID_DOUBLE_OPTION ("name-margin", name_margin, 3, -50, 50, NULL),
  SID_DOUBLE_OPTION ("short-turn", short_turn, 0.25, 0, 10, NULL),
  SID_DOUBLE_OPTION ("centring", centring, 0.5, 0, 1, NULL),
  SID_UINT_OPTION ("passes", passes, 8, 0, 100, NULL),
  { NULL },
};

static gfloat
reliability_of (gfloat noise, gfloat seconds)
{
  return sqrtf (seconds / (seconds + noise));
}

gfloat
sid_reliability (gfloat noise, gfloat a, gfloat b)
{
  return reliability_of (noise, a) * reliability_of (noise, b);
}

SidQuality
sid_quality (const SidSimilarity *constants, SidSupport support)
{
  return (SidQuality){ reliability_of (constants->noise, support.seconds),
    support.narrow_seconds / support.seconds };
}

gfloat
sid_similarity (
    const SidSimilarity *constants, gfloat cosine, SidSupport a, SidSupport b)
{
  return sid_similarity_at (constants, cosine, sid_quality (constants, a),
      sid_quality (constants, b));
}
