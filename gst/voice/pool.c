/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "voice/pool.h"
#include "models/method.h"
#include "features/feature-options.h"

#include <math.h>

/* The network's output describes the frames before it, so it counts for this
 * many frames after the last that was speech. */
#define HANGOVER_FRAMES 20

struct _SidPool
{
  SidPass *pass;
  SidLeveller leveller;
  guint waiting; /* frames in the input map */
  guint hangover; /* frames that still count */
  guint added; /* input frames of the last pass */
  gboolean counts[SID_SCORE_BLOCK + 1]; /* for each output frame */
};

SidPool *
sid_pool_new (const SidNetwork *network)
{
  SidPool *self = g_new0 (SidPool, 1);

  self->pass = sid_pass_new (network, 1,
      ((SID_SCORE_BLOCK - 1) / network->stride + 2) * network->stride);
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
run_whole_strides (SidPool *self)
{
  SidPass *pass = self->pass;
  const guint used = self->waiting - self->waiting % pass->network->stride;

  if (used == 0)
    return;
  sid_pass_forward (pass, used);
  sid_pass_advance (pass, used);
  self->waiting -= used;
  for (guint f = 0; f < self->waiting; f++)
    memcpy (sid_pass_frame (pass, 0, 0, f),
        sid_pass_frame (pass, 0, 0, used + f),
        pass->network->maps[0].bands * SID_INPUT_CHANNELS * sizeof (gfloat));
}

void
sid_pool_listen (SidPool *self, const gfloat *frames, guint n_frames)
{
  const SidNetwork *network = self->pass->network;
  const guint bands = network->maps[0].bands;

  self->added = self->waiting;
  for (gsize f = 0; f < n_frames; f++) {
    const gfloat *frame = frames + f * SID_FRAME_FLOATS (bands);

    sid_leveller_step (&self->leveller,
        sid_pass_frame (self->pass, 0, 0, self->waiting), frame, bands);
    if (SID_FRAME_IS_SPEECH (frame, bands))
      self->hangover = HANGOVER_FRAMES;
    else if (self->hangover > 0)
      self->hangover--;
    self->counts[self->waiting++ / network->stride] = self->hangover > 0;
  }
  run_whole_strides (self);
}

void
sid_pool_accumulate (SidPool *self, guint n_frames, gdouble *statistics)
{
  const guint stride = self->pass->network->stride;

  for (guint f = self->added / stride; f < (self->added + n_frames) / stride;
       f++) {
    if (self->counts[f])
      add_frame (self->pass, f, statistics);
  }
  self->added += n_frames;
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
  for (gsize done = 0; done < n_frames; done += SID_SCORE_BLOCK) {
    const guint n = MIN (SID_SCORE_BLOCK, n_frames - done);

    sid_pool_listen (
        self, frames + done * SID_FRAME_FLOATS (network->maps[0].bands), n);
    sid_pool_accumulate (self, n, statistics);
  }
  if (!sid_pool_roots (network, statistics, roots))
    return 0;
  return sid_frames_count_speech (frames, n_frames, network->maps[0].bands);
}
