/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decides which segments of a window share an embedding. */
#pragma once

#include "embed/history.h"

typedef struct
{
  /* Those in which its speaker is alone, unless there are hardly any. */
  SidFrameSet frames;
  gboolean is_alone;
} SidLocalTurn;

/* The segmenter can take two people for one, so each segment with @least frames
 * alone is a turn of its own. A shorter one goes with the nearest of its local
 * speaker, and adds its frames only where that has too few. If it is short only
 * for overlap, that has to be close by. Returns the
 * SidLocalTurns, and each segment's index in @turn_of. */
GArray *sid_local_turns_find (const GArray *segments, guint64 start,
    guint n_frames, guint least, guint *turn_of);
