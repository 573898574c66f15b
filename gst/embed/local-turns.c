/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/local-turns.h"

/* With fewer frames alone, the overlap is embedded too. */
#define LEAST_ALONE 40
/* In frames. A segment that has SPARE more than a turn needs, and is too short
 * only for overlap, shares no embedding across a longer pause. */
#define SPARE 20
#define LONGEST_SHARED_PAUSE 30
#define NONE G_MAXUINT

typedef struct
{
  const SidSegment *segments;
  guint n_segments;
  guint8 n_speakers[SID_LONGEST_WINDOW];
  /* A turn is known by its longest segment, its host. */
  guint *alone, *host; /* for each segment */
} Grouping;

static void
choose_frames (
    const Grouping *self, guint index, gboolean only_alone, SidFrameSet *set)
{
  for (guint f = self->segments[index].from; f < self->segments[index].to; f++)
    set->chosen[f] = !only_alone || self->n_speakers[f] == 1;
}

static void
count_alone (Grouping *self)
{
  for (guint i = 0; i < self->n_segments; i++) {
    for (guint f = self->segments[i].from; f < self->segments[i].to; f++)
      self->n_speakers[f]++;
  }
  for (guint i = 0; i < self->n_segments; i++) {
    self->host[i] = NONE;
    for (guint f = self->segments[i].from; f < self->segments[i].to; f++)
      self->alone[i] += self->n_speakers[f] == 1;
  }
}

static guint
find_nearest (const Grouping *self, guint index, guint least)
{
  const SidSegment *own = &self->segments[index];
  guint host = index;
  gint nearest = G_MAXINT;

  for (guint i = 0; i < self->n_segments; i++) {
    const SidSegment *other = &self->segments[i];
    const gint gap =
        (gint) MAX (own->from, other->from) - (gint) MIN (own->to, other->to);

    if (self->host[i] != NONE && other->speaker == own->speaker &&
        gap < nearest) {
      nearest = gap;
      host = self->host[i];
    }
  }
  return nearest > LONGEST_SHARED_PAUSE && own->to - own->from >= least + SPARE
      ? index
      : host;
}

/* The longest segments choose first. */
static void
find_hosts (Grouping *self, guint least)
{
  for (guint round = 0; round < self->n_segments; round++) {
    guint next = NONE;

    for (guint i = 0; i < self->n_segments; i++) {
      if (self->host[i] == NONE &&
          (next == NONE || self->alone[i] > self->alone[next]))
        next = i;
    }
    self->host[next] =
        self->alone[next] >= least ? next : find_nearest (self, next, least);
  }
}

GArray *
sid_local_turns_find (const GArray *segments, guint64 start, guint n_frames,
    guint least, guint *turn_of)
{
  const guint n = segments->len;
  g_autofree guint *alone = g_new0 (guint, n), *hosts = g_new (guint, n);
  Grouping self = { (const SidSegment *) segments->data, n, { 0 }, alone,
    hosts };
  GArray *turns = g_array_new (FALSE, TRUE, sizeof (SidLocalTurn));

  count_alone (&self);
  find_hosts (&self, least);
  for (guint host = 0; host < n; host++) {
    SidLocalTurn turn = { { start, n_frames } };
    guint n_alone = 0;

    if (hosts[host] != host)
      continue;
    for (guint i = 0; i < n; i++)
      n_alone += hosts[i] == host ? alone[i] : 0;
    turn.is_alone = n_alone >= LEAST_ALONE || n == 1;
    for (guint i = 0; i < n; i++) {
      if (hosts[i] == host)
        turn_of[i] = turns->len;
      if (i == host || (hosts[i] == host && alone[host] < least))
        choose_frames (&self, i, turn.is_alone, &turn.frames);
    }
    g_array_append_val (turns, turn);
  }
  return turns;
}
