/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One thread's means of turning dry speech into features: a scene, a front end
 * and a source of chance. */
#pragma once

#include "features/front-end.h"
#include "voice/pool.h"
#include "voice/scene.h"

/* Dry speech, at least SID_LONGEST_SOURCE samples of it. */
typedef struct
{
  const gfloat *samples;
  gsize length;
} SidSource;

typedef struct
{
  GRand *random;
  SidScene *scene;
  SidFrontEnd *front_end;
  gdouble frame_seconds;
  GArray *frames; /* of the latest recording */
} SidStudio;

/* The front end must accept @features. */
SidStudio *sid_studio_new (
    const SidStage *stage, const SidFeatureOptions *features);
void sid_studio_free (SidStudio *studio);

/* Plays @n_samples in the scene, from anywhere in @source and round again if it
 * ends. Returns the frames, valid until the next call. */
const gfloat *sid_studio_record (
    SidStudio *studio, SidSource source, guint speed, gsize n_samples);

/* Records, and sums that up as @roots. Returns the seconds of speech; at 0
 * there are no roots. */
gdouble sid_studio_hear (SidStudio *studio, SidPool *pool, SidSource source,
    guint speed, gsize n_samples, gfloat *roots);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidStudio, sid_studio_free)
