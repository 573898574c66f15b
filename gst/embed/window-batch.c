/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/window-batch.h"

/* The probability of speech at which the segmenter has no doubt. */
#define SURE_SPEECH 0.97f

static gpointer
run_segmenter (gpointer data)
{
  SidWindowBatch *self = data;

  sid_segmenter_run (self->segmenter, self->samples, self->posteriors,
      self->n_queued, self->n_frames, &self->error);
  return NULL;
}

void
sid_window_batch_start (SidWindowBatch *self, const SidSegmenter *segmenter,
    const SidHistory *history, gboolean in_background)
{
  const gsize length = (gsize) self->windows[0].n_frames * SID_FRAME_SAMPLES;

  self->segmenter = segmenter;
  self->n_frames = self->windows[0].n_frames;
  for (guint i = 0; i < self->n_windows; i++) {
    if (!self->windows[i].is_segmented)
      continue;
    if (!self->samples)
      self->samples = g_new (gfloat, self->n_windows * length);
    memcpy (self->samples + self->n_queued++ * length,
        sid_history_samples (history, self->windows[i].start),
        length * sizeof *self->samples);
  }
  if (self->n_queued > 0 && in_background)
    self->thread = g_thread_new ("speakerid-segment", run_segmenter, self);
  else if (self->n_queued > 0)
    run_segmenter (self);
}

gboolean
sid_window_batch_finish (
    SidWindowBatch *self, SidOverlapRate *rate, GError **error)
{
  g_clear_pointer (&self->thread, g_thread_join);
  if (self->error) {
    g_propagate_error (error, g_steal_pointer (&self->error));
    return FALSE;
  }
  for (gsize i = 0, n = 0; i < self->n_windows; i++) {
    const SidAudioWindow *window = &self->windows[i];

    if (window->is_segmented)
      sid_overlap_rate_add (rate,
          self->posteriors + n++ * self->n_frames + window->from,
          window->to - window->from);
  }
  return TRUE;
}

void
sid_window_batch_decide (SidWindowBatch *self, const SidOverlapRate *rate)
{
  for (gsize i = 0, n = 0; i < self->n_windows; i++) {
    SidAudioWindow *window = &self->windows[i];

    if (!window->is_segmented)
      continue;

    const SidPosterior *posteriors = self->posteriors + n++ * self->n_frames;

    for (guint f = 0; f < window->n_frames; f++)
      window->sure.chosen[f] = posteriors[f].speech >= SURE_SPEECH;
    window->is_segmented = sid_activity_decide (
        sid_segmenter_activity (self->segmenter), rate, posteriors,
        window->detected.chosen, window->n_frames, window->activity);
  }
}

void
sid_window_batch_clear (SidWindowBatch *self)
{
  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_pointer (&self->samples, g_free);
  g_clear_error (&self->error);
  self->n_windows = self->n_queued = 0;
}
