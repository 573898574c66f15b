/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/delay-track.h"

#include <math.h>

/* A new delay wins once its peaks, multiplied up, are this many times
 * higher. */
#define JUMP_RATIO 1.5f
/* A window is a pause if its peak is below this share of the usual height. */
#define PAUSE_SHARE 0.4f
#define HEIGHT_RATE 0.1f

const SidPeak *
sid_delay_track_step (SidDelayTrack *track, const SidPeak *peaks, guint n,
    gfloat chance, gfloat apart)
{
  gfloat scores[SID_MAX_PEAKS];
  guint best = 0;

  if (n == 0 || peaks[0].height < chance)
    return NULL;
  track->usual_height += (track->n_paths ? HEIGHT_RATE : 1) *
      (peaks[0].height - track->usual_height);
  if (peaks[0].height < PAUSE_SHARE * track->usual_height)
    return NULL;

  for (guint i = 0; i < n; i++) {
    gfloat arrival = -logf (JUMP_RATIO);

    for (guint path = 0; path < track->n_paths; path++) {
      const gfloat jump = fabsf (peaks[i].position - track->delays[path]);

      arrival =
          MAX (arrival, track->scores[path] - logf (JUMP_RATIO) * jump / apart);
    }
    scores[i] = arrival + logf (peaks[i].height);
    if (scores[i] > scores[best])
      best = i;
  }
  for (guint i = 0; i < n; i++) {
    track->delays[i] = peaks[i].position;
    track->scores[i] = scores[i] - scores[best];
  }
  track->n_paths = n;
  return &peaks[best];
}
