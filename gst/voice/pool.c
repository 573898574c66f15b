/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "voice/pool.h"
#include "features/feature-options.h"

#include <math.h>

#define BLOCK_STRIDES 24
/* The network's output describes the frames before it, so it counts for this
 * many frames after the last that was speech. */
#define HANGOVER_FRAMES 20

struct _SidPool
{
  SidPass *pass;
  SidLeveller leveller;
  guint waiting; /* frames in the input map */
  guint hangover; /* frames that still count */
  gboolean counts[BLOCK_STRIDES]; /* for each output frame */
};

SidPool *
sid_pool_new (const SidNetwork *network)
{
  SidPool *self = g_new0 (SidPool, 1);

  self->pass = sid_pass_new (network, 1, BLOCK_STRIDES * network->stride);
  return self;
}

void
sid_pool_free (SidPool *self)
{
  sid_pass_free (self->pass);
  g_free (self);
}

void
sid_pool_reset (SidPool *self)
{
  sid_pass_clear (self->pass);
  *self = (SidPool){ self->pass };
}

static void
add_frame (const SidPass *pass, guint frame, gdouble *statistics)
{
  const SidNetwork *network = pass->network;

  for (guint i = 1; i <= network->n_layers; i++) {
    const gfloat *values = sid_pass_frame (pass, i, 0, frame);
    const guint n = network->layers[i - 1].shape.pooled
        ? network->maps[i].bands * network->maps[i].channels
        : 0;

    for (guint k = 0; k < n; k++)
      statistics[k] += values[k];
    statistics += n;
  }
  *statistics += network->stride;
}

static void
run_whole_strides (SidPool *self, gdouble *statistics)
{
  SidPass *pass = self->pass;
  const guint outputs = self->waiting / pass->network->stride,
              used = outputs * pass->network->stride;

  if (outputs == 0)
    return;
  sid_pass_forward (pass, used);
  for (guint f = 0; f < outputs; f++) {
    if (self->counts[f])
      add_frame (pass, f, statistics);
  }
  sid_pass_advance (pass, used);
  self->waiting -= used;
  for (guint f = 0; f < self->waiting; f++)
    memcpy (sid_pass_frame (pass, 0, 0, f),
        sid_pass_frame (pass, 0, 0, used + f),
        pass->network->maps[0].bands * SID_INPUT_CHANNELS * sizeof (gfloat));
}

void
sid_pool_push (
    SidPool *self, const gfloat *frames, gsize n_frames, gdouble *statistics)
{
  const SidNetwork *network = self->pass->network;
  const guint bands = network->maps[0].bands;

  for (gsize f = 0; f < n_frames; f++) {
    const gfloat *frame = frames + f * SID_FRAME_FLOATS (bands);

    sid_leveller_step (&self->leveller,
        sid_pass_frame (self->pass, 0, 0, self->waiting), frame, bands);
    if (SID_FRAME_IS_SPEECH (frame, bands))
      self->hangover = HANGOVER_FRAMES;
    else if (self->hangover > 0)
      self->hangover--;
    self->counts[self->waiting / network->stride] = self->hangover > 0;
    if (++self->waiting == self->pass->capacity)
      run_whole_strides (self, statistics);
  }
  run_whole_strides (self, statistics);
}

gboolean
sid_pool_roots (
    const SidNetwork *network, const gdouble *statistics, gfloat *roots)
{
  const gdouble frames = statistics[network->n_pooled];

  if (frames < 1)
    return FALSE;

  const gdouble share = network->stride / frames;

  /* A sum that was kept by subtracting may lie just below zero. */
  for (guint i = 0; i < network->n_pooled; i++)
    roots[i] = sqrtf (fabsf ((gfloat) (statistics[i] * share)));
  return TRUE;
}

gsize
sid_pool_summarise (
    SidPool *self, const gfloat *frames, gsize n_frames, gfloat *roots)
{
  const SidNetwork *network = self->pass->network;
  g_autofree gdouble *statistics =
      g_new0 (gdouble, SID_POOL_STATISTICS (network));

  sid_pool_reset (self);
  sid_pool_push (self, frames, n_frames, statistics);
  if (!sid_pool_roots (network, statistics, roots))
    return 0;
  return sid_frames_count_speech (frames, n_frames, network->maps[0].bands);
}
