/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* When the segmenter runs, and on how much audio. Times count frames. */
#pragma once

#include "segment/segments.h"

/* Each window takes the segmenter some 25 MB meanwhile. */
#define SID_LARGEST_BATCH 3

typedef struct
{
  guint window, hop, look_ahead;
  guint batch; /* windows that are worked on together */
  /* A batch is embedded only when the next goes to the segmenter, so that the
   * two networks can run side by side. */
  gboolean is_pipelined;
  guint delay; /* the most from a frame until its stretches are given */
} SidSchedule;

/* The cheapest schedule whose delay is at most @latency seconds, or else the
 * quickest. */
SidSchedule sid_schedule_for (gdouble latency);
