/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "segment/segments.h"

#include <math.h>

/* In frames. */
#define SHORTEST_PAUSE 20
#define SHORTEST_SEGMENT 10
#define SIDE 80 /* on each side of a candidate for a change */
#define CANDIDATE_STEP 20
#define DIP 12 /* a pause within a segment */
#define SHORTEST_PART 20 /* beside such a pause */

/* How far a pause lies below the mean of its segment, in nats. */
#define DIP_DEPTH 3.f

/* The end of the run of frames from @from on that agree in @bit. */
static guint
end_of_run (const guint8 *activity, guint n_frames, guint from, guint bit)
{
  guint to = from;

  while (to < n_frames && !((activity[to] ^ activity[from]) & bit))
    to++;
  return to;
}

/* Whether another voice speaks in the place of the one at @bit, who is alone on
 * both sides. To bridge that would make up an overlap. */
static gboolean
is_replaced (const guint8 *activity, guint from, guint to, guint bit)
{
  return activity[from - 1] == bit && activity[to] == bit &&
      activity[(from + to) / 2] != 0;
}

/* Inverts the runs of @value, shorter than @least, that touch neither edge. */
static void
invert_short_runs (
    guint8 *activity, guint n_frames, guint bit, guint value, guint least)
{
  for (guint from = 0, to; from < n_frames; from = to) {
    to = end_of_run (activity, n_frames, from, bit);
    if ((activity[from] & bit) != value || to - from >= least || from == 0 ||
        to == n_frames || is_replaced (activity, from, to, bit))
      continue;
    for (guint f = from; f < to; f++)
      activity[f] ^= bit;
  }
}

GArray *
sid_segments_find (guint8 *activity, guint n_frames)
{
  GArray *segments = g_array_new (FALSE, FALSE, sizeof (SidSegment));

  for (guint bit = 1; bit < 1 << SID_LOCAL_SPEAKERS; bit <<= 1) {
    invert_short_runs (activity, n_frames, bit, 0, SHORTEST_PAUSE);
    invert_short_runs (activity, n_frames, bit, bit, SHORTEST_SEGMENT);
  }
  for (guint f = 0; f < n_frames; f++) {
    const guint starting = activity[f] & ~(f > 0 ? activity[f - 1] : 0);

    for (guint speaker = 0; starting >> speaker; speaker++) {
      if (starting >> speaker & 1)
        g_array_append_vals (segments,
            &(SidSegment){
                speaker, f, end_of_run (activity, n_frames, f, 1 << speaker) },
            1);
    }
  }
  return segments;
}

/* The middle of the deepest pause, or 0. */
static guint
find_dip (const SidSegment *segment, const gfloat *levels)
{
  gfloat least = 0;
  guint dip = 0;

  for (guint f = segment->from; f < segment->to; f++)
    least += (levels[f] - DIP_DEPTH) / (segment->to - segment->from);
  for (guint f = segment->from + SHORTEST_PART;
       f + DIP + SHORTEST_PART <= segment->to; f++) {
    gfloat level = 0;

    for (guint k = 0; k < DIP; k++)
      level += levels[f + k] / DIP;
    if (level < least) {
      least = level;
      dip = f + DIP / 2;
    }
  }
  return dip;
}

static guint
find_change (const SidSegment *segment, SidLikenessFunc func, gpointer data)
{
  guint change = segment->from + SIDE;
  gfloat least = INFINITY;

  if (!func)
    return (segment->from + segment->to) / 2;
  for (guint f = change; f + SIDE <= segment->to; f += CANDIDATE_STEP) {
    const gfloat likeness = func (f - SIDE, f, f + SIDE, data);

    if (likeness < least) {
      least = likeness;
      change = f;
    }
  }
  return change;
}

static gint
earlier_first (gconstpointer a, gconstpointer b)
{
  return (gint) ((const SidSegment *) a)->from -
      (gint) ((const SidSegment *) b)->from;
}

void
sid_segments_split (GArray *segments, guint longest, const gfloat *levels,
    SidLikenessFunc func, gpointer data)
{
  for (guint i = 0; i < segments->len;) {
    SidSegment *segment = &g_array_index (segments, SidSegment, i);
    const guint length = segment->to - segment->from,
                dip = length > SIDE ? find_dip (segment, levels) : 0;

    if (!dip && length <= MAX (longest, 2 * SIDE)) {
      i++;
      continue;
    }

    const SidSegment rest = { segment->speaker,
      dip ? dip : find_change (segment, func, data), segment->to };

    segment->to = rest.from;
    g_array_append_val (segments, rest);
  }
  g_array_sort (segments, earlier_first);
}
