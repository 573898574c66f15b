/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether two sums of embeddings from one recording are the same voice. */
#pragma once

#include "base/options.h"

/* The built-in network's vector of so many seconds is half voice and half
 * noise. */
#define SID_VOICE_NOISE 3.1f

/* A voice model's constants, from the group [similarity] of its
 * description. */
typedef struct
{
  /* The mean embedding of so many seconds is half voice and half noise. */
  gdouble noise;
  /* Without noise, one voice is as likely as two at this cosine. A telephone
   * line gives all voices something in common. */
  gdouble threshold, narrow_threshold;
  gdouble slope; /* of the log-likelihood ratio, in nats for a cosine of 1 */
  /* A cluster with fewer seconds counts as a speaker only if it is unlike all
   * others. */
  gdouble least_speech;
  /* What the slope is multiplied by where a single stretch is assigned. */
  gdouble assignment;
  /* The log odds, before it is heard, that a stretch is of none of the
   * speakers so far. */
  gdouble newcomer;
  /* The odds that a step is another speaker's than its stretch is, if none of
   * the embedding's speech lay on the step's profile. */
  gdouble stray;
  /* What the log-likelihood of a step's profile is multiplied by. */
  gdouble profile_weight;
  /* What is taken off a cluster's score before it is named, in nats. */
  gdouble name_margin;
  /* The chance that a turn is a mistake at the edge of another falls by a
   * factor of e with so many seconds of its speech. */
  gdouble short_turn;
  /* The share of a recording's mean that is taken off its vectors before they
   * are clustered. */
  gdouble centring;
  guint passes; /* that refine the clusters */
} SidSimilarity;

extern const SidOption sid_similarity_options[];

/* What a similarity needs to know of each side. */
typedef struct
{
  gfloat seconds;
  gfloat narrow_seconds; /* those that came through a telephone */
} SidSupport;

G_GNUC_UNUSED static inline SidSupport
sid_support (gfloat seconds, gboolean narrow_band)
{
  return (SidSupport){ seconds, narrow_band ? seconds : 0 };
}

G_GNUC_UNUSED static inline void
sid_support_add (SidSupport *sum, SidSupport more)
{
  sum->seconds += more.seconds;
  sum->narrow_seconds += more.narrow_seconds;
}

/* The factor by which @noise shrinks any cosine of two vectors from so many
 * seconds. */
gfloat sid_reliability (gfloat noise, gfloat a, gfloat b);

/* The log-likelihood ratio of one voice against two. */
gfloat sid_similarity (
    const SidSimilarity *constants, gfloat cosine, SidSupport a, SidSupport b);

/* What a support comes to, for one side that is compared many times. */
typedef struct
{
  gfloat reliability; /* its factor of sid_reliability() */
  gfloat narrow_share;
} SidQuality;

SidQuality sid_quality (const SidSimilarity *constants, SidSupport support);

/* The same ratio, in a form that a loop can vectorise. */
G_GNUC_UNUSED static inline gfloat
sid_similarity_at (
    const SidSimilarity *constants, gfloat cosine, SidQuality a, SidQuality b)
{
  const gfloat threshold = (gfloat) constants->threshold +
      a.narrow_share * b.narrow_share *
          (gfloat) (constants->narrow_threshold - constants->threshold);

  return (gfloat) constants->slope *
      (cosine - threshold * a.reliability * b.reliability);
}
