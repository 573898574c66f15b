/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "voice/studio.h"

static void
keep_frames (const gfloat *frames, guint n_frames, gpointer data)
{
  g_array_append_vals (data, frames, n_frames);
}

SidStudio *
sid_studio_new (const SidStage *stage, const SidFeatureOptions *features)
{
  GArray *frames = g_array_new (FALSE, FALSE,
      SID_FRAME_FLOATS (sid_feature_dimensions (features)) * sizeof (gfloat));
  const SidStudio studio = { g_rand_new_with_seed (0), sid_scene_new (stage),
    sid_front_end_new (features, keep_frames, frames, NULL),
    sid_feature_seconds (features), frames };

  return g_memdup2 (&studio, sizeof studio);
}

void
sid_studio_free (SidStudio *self)
{
  g_rand_free (self->random);
  sid_scene_free (self->scene);
  sid_front_end_free (self->front_end);
  g_array_unref (self->frames);
  g_free (self);
}

const gfloat *
sid_studio_record (
    SidStudio *self, SidSource source, guint speed, gsize n_samples)
{
  const gsize step = sid_scene_source (speed),
              starts = source.length - step + 1;
  gsize at = g_rand_double (self->random) * starts;

  g_array_set_size (self->frames, 0);
  for (gsize done = 0; done < n_samples; done += SID_PIECE) {
    const gfloat *piece =
        sid_scene_play (self->scene, self->random, source.samples + at, speed);

    sid_front_end_push (
        self->front_end, piece, MIN (SID_PIECE, n_samples - done));
    at = (at + step) % starts;
  }
  sid_front_end_finish (self->front_end);
  return (const gfloat *) self->frames->data;
}

gdouble
sid_studio_hear (SidStudio *self, SidPool *pool, SidSource source, guint speed,
    gsize n_samples, gfloat *roots)
{
  const gfloat *frames = sid_studio_record (self, source, speed, n_samples);

  return sid_pool_summarise (pool, frames, self->frames->len, roots) *
      self->frame_seconds;
}
