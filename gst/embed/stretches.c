/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/stretches.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "embed/window-batch.h"

/* A shorter recording has no room for two voices, and the segmenter needs
 * more context; in frames. */
#define LEAST_FOR_SEGMENTER 200

struct _SidStretches
{
  SidStretchesSetup setup;
  SidStretchOptions options;
  SidTurnVectors *vectors;
  SidEarlyStop *early_stop; /* may be NULL */
  SidOverlapRate overlap_rate;
  guint64 done; /* frames that a window has spoken for */
  guint64 next_end; /* of the next window */
  /* The built-in vectors of equal spans, by their first frames. Each is made
   * when first needed, and kept while windows hold it. */
  GHashTable *spans;

  SidWindowBatch batches[2];
  /* The first is empty between runs. The other waits to be embedded. */
  SidWindowBatch *newer, *older;
};

SidStretches *
sid_stretches_new (const SidStretchesSetup *setup)
{
  SidStretches *self = g_new0 (SidStretches, 1);

  self->setup = *setup;
  self->newer = &self->batches[0];
  self->older = &self->batches[1];
  self->spans = g_hash_table_new_full (NULL, NULL, NULL, sid_floats_free);
  sid_options_init (sid_stretch_options, &self->options);
  if (setup->extractor)
    self->options = *sid_extractor_stretches (setup->extractor);
  /* Each local speaker of a window is one turn in a clip, and where the
   * built-in network is all there is, which needs more speech. */
  if (!setup->for_turns || !setup->extractor)
    self->options.least = (gdouble) SID_LONGEST_WINDOW / SID_FRAME_RATE;
  self->vectors = sid_turn_vectors_new (&(SidTurnVectorsSetup){ setup->history,
      setup->extractor, setup->layout, &self->options, setup->for_turns,
      setup->jobs, setup->func, setup->data });
  if (!setup->for_turns && setup->extractor && setup->is_certain)
    self->early_stop = sid_early_stop_new (setup->history, setup->extractor,
        setup->layout, setup->is_certain, setup->data);
  sid_stretches_restart (self, TRUE);
  return self;
}

void
sid_stretches_free (SidStretches *self)
{
  sid_turn_vectors_free (self->vectors);
  g_clear_pointer (&self->early_stop, sid_early_stop_free);
  sid_window_batch_clear (self->older);
  g_hash_table_unref (self->spans);
  g_free (self);
}

void
sid_stretches_restart (SidStretches *self, gboolean new_utterance)
{
  const SidSchedule *schedule = &self->setup.schedule;

  self->done = 0;
  self->next_end = MIN (schedule->delay, schedule->window);
  sid_window_batch_clear (self->older);
  g_hash_table_remove_all (self->spans);
  sid_turn_vectors_restart (self->vectors, new_utterance);
  if (!new_utterance)
    return;
  self->overlap_rate = (SidOverlapRate){ 0 };
  if (self->early_stop)
    sid_early_stop_reset (self->early_stop);
}

guint64
sid_stretches_due (const SidStretches *self)
{
  return self->next_end +
      (self->setup.schedule.batch - 1) * self->setup.schedule.hop;
}

/* The last window of a run may end just after the one before it. */
guint64
sid_stretches_needed (const SidStretches *self)
{
  const guint64 next =
      self->done - MIN (self->done, self->setup.schedule.window);

  return self->older->n_windows ? MIN (self->older->windows[0].start, next)
                                : next;
}

/* Returns TRUE if the window needs no more work. */
static gboolean
stop_early (SidStretches *self, const SidAudioWindow *window, GError **error)
{
  SidFrameSet speech = window->detected;

  memset (speech.chosen, 0, window->from);
  memset (speech.chosen + window->to, 0, window->n_frames - window->to);

  SidScores *stretch = sid_early_stop_try (self->early_stop, &speech, error);

  if (stretch)
    self->setup.func (stretch, window->start + window->to, self->setup.data);
  return stretch != NULL;
}

static void
add_window (SidStretches *self, guint64 end, gboolean last, GError **error)
{
  SidAudioWindow *window = &self->newer->windows[self->newer->n_windows];
  const guint n_frames = MIN (end, self->setup.schedule.window);
  const guint64 start = end - n_frames;

  *window = (SidAudioWindow){ start, n_frames, self->done - start,
    n_frames - (last ? 0 : self->setup.schedule.look_ahead),
    { start, n_frames }, { start, n_frames } };
  self->done = start + window->to;
  sid_history_get_speech (
      self->setup.history, start, n_frames, window->detected.chosen);
  if (self->early_stop && !*error && stop_early (self, window, error))
    return;
  memcpy (window->activity, window->detected.chosen, n_frames);

  const guint lead = window->from - MIN (window->from, SID_FRAME_RATE / 2);

  /* No network runs where the speech detector has heard nothing. */
  window->is_segmented = self->setup.segmenter &&
      (n_frames >= LEAST_FOR_SEGMENTER || self->setup.for_turns) &&
      memchr (window->activity + lead, 1, n_frames - lead);
  self->newer->n_windows++;
}

typedef struct
{
  const SidStretches *stretches;
  guint64 start; /* of the window */
} Comparison;

static const gfloat *
voice_of_span (const SidStretches *self, guint64 start, guint n_frames)
{
  gfloat *voice = g_hash_table_lookup (self->spans, GSIZE_TO_POINTER (start));

  if (!voice) {
    SidFrameSet set = { start, n_frames };

    voice = sid_floats_new (self->setup.history->model->size);
    memset (set.chosen, 1, n_frames);
    sid_history_voice (self->setup.history, &set, voice);
    g_hash_table_insert (self->spans, GSIZE_TO_POINTER (start), voice);
  }
  return voice;
}

static gfloat
compare_sides (guint from, guint middle, guint to, gpointer data)
{
  const Comparison *comparison = data;
  const SidStretches *self = comparison->stretches;

  return sid_vectors ()->dot (
      voice_of_span (self, comparison->start + from, middle - from),
      voice_of_span (self, comparison->start + middle, to - middle),
      self->setup.history->model->size);
}

static gboolean
starts_before (gpointer start, gpointer voice, gpointer window)
{
  return GPOINTER_TO_SIZE (start) < ((const SidAudioWindow *) window)->start;
}

/* Without a segmenter, nothing says that two segments are one speaker's. A clip
 * is only cut up for the built-in network to count its voices. */
static void
find_segments (const SidStretches *self, SidAudioWindow *window)
{
  g_hash_table_foreach_remove (self->spans, starts_before, window);
  window->segments = sid_segments_find (window->activity, window->n_frames);
  if (!self->setup.for_turns &&
      (window->is_segmented || self->setup.extractor ||
          window->n_frames < LEAST_FOR_SEGMENTER))
    return;
  sid_segments_split (window->segments, self->options.longest * SID_FRAME_RATE,
      sid_rows_at (&self->setup.history->levels, window->start),
      self->setup.for_turns ? compare_sides : NULL,
      &(Comparison){ self, window->start });
  for (guint i = 0; i < window->segments->len && !window->is_segmented; i++)
    g_array_index (window->segments, SidSegment, i).speaker = i;
}

static gboolean
embed_window (SidStretches *self, SidAudioWindow *window, GError **error)
{
  find_segments (self, window);

  const gboolean embedded =
      sid_turn_vectors_give (self->vectors, window, error);

  g_array_unref (window->segments);
  return embedded;
}

/* The later of two batches tells how often people overlap in the earlier. */
static gboolean
embed_batches (
    SidStretches *self, SidWindowBatch *const *batches, guint n, GError **error)
{
  gboolean embedded = TRUE;

  for (guint b = 0; b < n && embedded; b++)
    embedded = sid_window_batch_finish (batches[b], &self->overlap_rate, error);
  for (guint b = 0; b < n; b++) {
    if (embedded)
      sid_window_batch_decide (batches[b], &self->overlap_rate);
    for (guint i = 0; i < batches[b]->n_windows && embedded; i++)
      embedded = embed_window (self, &batches[b]->windows[i], error);
    sid_window_batch_clear (batches[b]);
  }
  return embedded;
}

gboolean
sid_stretches_run (
    SidStretches *self, guint64 n_frames, gboolean last, GError **error)
{
  const SidSchedule *schedule = &self->setup.schedule;
  SidWindowBatch *const batches[] = { self->older, self->newer };
  const gboolean waits = schedule->is_pipelined && !last;
  GError *failure = NULL;

  for (; self->next_end + last <= n_frames; self->next_end += schedule->hop)
    add_window (self, self->next_end, FALSE, &failure);
  if (last && n_frames > self->done)
    add_window (self, n_frames, TRUE, &failure);
  if (failure) {
    sid_window_batch_clear (self->newer);
    g_propagate_error (error, failure);
    return FALSE;
  }
  sid_window_batch_start (self->newer, self->setup.segmenter,
      self->setup.history,
      waits && sid_parallel_threads (self->setup.jobs) > 1);
  self->older = batches[1];
  self->newer = batches[0];
  return embed_batches (self, batches, waits ? 1 : 2, error);
}
