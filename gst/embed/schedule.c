/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/schedule.h"

#include <math.h>

#define SHORTEST_HOP 20
#define MOST_LOOK_AHEAD 50
#define SHORTEST_WINDOW 500
/* The share of a short delay that a window looks ahead, in %. The rest is its
 * hop. More takes more windows, and gives no better turns. */
#define LOOK_AHEAD_PERCENT 30

SidSchedule
sid_schedule_for (gdouble latency)
{
  const guint frames = lround (MIN (latency, 3600) * SID_FRAME_RATE),
              hop = SID_LONGEST_WINDOW - 2 * MOST_LOOK_AHEAD;

  const guint pipelined =
      SID_LONGEST_WINDOW + (2 * SID_LARGEST_BATCH - 1) * hop;

  if (frames >= pipelined)
    return (SidSchedule){ SID_LONGEST_WINDOW, hop, MOST_LOOK_AHEAD,
      SID_LARGEST_BATCH, TRUE, pipelined };
  if (frames >= SID_LONGEST_WINDOW)
    return (SidSchedule){ SID_LONGEST_WINDOW, hop, MOST_LOOK_AHEAD, 1, FALSE,
      SID_LONGEST_WINDOW };

  const guint delay = MAX (frames, SHORTEST_HOP);
  const guint look_ahead =
      MIN (MIN (delay * LOOK_AHEAD_PERCENT / 100, delay - SHORTEST_HOP),
          MOST_LOOK_AHEAD);

  return (SidSchedule){ MIN (delay + SHORTEST_WINDOW - 100, SID_LONGEST_WINDOW),
    delay - look_ahead, look_ahead, 1, FALSE, delay };
}
