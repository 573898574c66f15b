/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One microphone's delay from window to window: a Viterbi search over each
 * window's best peaks, decided without waiting for later windows. */
#pragma once

#include "array/beam-options.h"
#include "array/interpolation.h"

/* All zeros is a track that has seen nothing. */
typedef struct
{
  guint n_paths;
  gfloat delays[SID_MAX_PEAKS], scores[SID_MAX_PEAKS];
  gfloat usual_height;
} SidDelayTrack;

/* Chooses among @n @peaks, highest first. Returns NULL in a pause, where the
 * last delay is to be held. No peak below @chance is trusted, and delays @apart
 * samples from each other are wholly different. */
const SidPeak *sid_delay_track_step (SidDelayTrack *track, const SidPeak *peaks,
    guint n, gfloat chance, gfloat apart);
