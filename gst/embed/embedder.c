/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/embedder.h"
#include "embed/pooling-method.h"
#include "embed/speaker-tally.h"
#include "embed/stretches.h"
#include "features/front-end.h"

#include <math.h>

#define FRAME_NANOSECONDS (1000000000 / SID_FRAME_RATE)
/* Samples go in by slices, so that the history needs no more room than for the
 * windows, a slice, and what the front end and a batch hold back. */
#define SLICE (SID_FRONT_END_BLOCK * SID_FRAME_SAMPLES)
#define SPARE_FRAMES (2 * SID_FRONT_END_BLOCK + 2 * SID_SCORE_BLOCK)
/* What is left of an utterance's speech if the segmenter hears none. It is too
 * little for a name, but a closed set still gets its best match. */
#define DOUBTFUL_SPEECH 0.1f

#define SID_OPTIONS_STRUCT SidEmbedOptions

const SidOption sid_embed_options[] = {
  SID_BOOLEAN_OPTION ("track", track, TRUE,
      "Give what speakertrack needs; without it, a whole clip costs less"),
  SID_DOUBLE_OPTION ("latency", latency, 1, 0, 3600,
      "The seconds by which a stretch may trail the audio; more is less work"),
  SID_UINT_OPTION ("threads", threads, 1, 0, 1024,
      "Threads for the pretrained networks (0 = every core)"),
  { NULL },
};

struct _SidEmbedder
{
  SidEmbedderSetup setup;
  SidScoreLayout layout;
  SidPoolingModels models;
  SidFrontEnd *front_end;
  SidWindows *windows;
  gboolean gives_steps;
  SidScores *record;

  /* NULL and zeros where nothing needs them. */
  SidHistory history;
  SidStretches *stretches;
  SidSpeakerTally *tally;

  guint64 position; /* frames that the windows have, since the last break */
  gboolean run_is_over; /* its last stretches have been given */
  GError *error; /* the first since the last call */
};

static void
take_stretch (SidScores *stretch, guint64 end, gpointer data)
{
  SidEmbedder *self = data;

  sid_speaker_tally_add (self->tally, stretch);
  if (self->layout.stretch_delay == 0)
    return;
  stretch->lag = (self->position - end) * FRAME_NANOSECONDS;
  self->setup.func (stretch, self->position, self->position, self->setup.data);
}

static gboolean
is_certain (const SidScores *record, gpointer data)
{
  const SidEmbedder *self = data;

  return self->setup.is_certain (record, self->setup.data);
}

static void
run_stretches (SidEmbedder *self, gboolean last)
{
  if (self->stretches && !self->run_is_over && !self->error)
    sid_stretches_run (self->stretches, self->position, last, &self->error);
  self->run_is_over = last;
}

/* Embeds the speech of the record's span, as far as the history has it. */
static void
embed_span (SidEmbedder *self, SidScores *record, guint64 end)
{
  const guint n_frames =
      MIN (MIN (record->span / FRAME_NANOSECONDS, end), SID_LONGEST_WINDOW);
  SidFrameSet set = { end - n_frames, n_frames };

  if (!self->setup.extractor || self->error)
    return;
  sid_history_get_speech (&self->history, set.start, n_frames, set.chosen);
  record->embedded = (gfloat) sid_frame_set_count (&set) / SID_FRAME_RATE;
  sid_history_embed (&self->history, self->setup.extractor, &set,
      record->narrow_band, SID_SCORES_EMBEDDING (record, &self->layout),
      &self->error);
}

static void
describe_utterance (SidEmbedder *self, SidScores *record)
{
  sid_speaker_tally_describe (self->tally, record);
  if (record->voices > 0)
    return;
  embed_span (self, record, self->position);
  if (self->setup.segmenter)
    record->speech = MIN (record->speech, DOUBTFUL_SPEECH);
}

static void
take_window (const SidScores *window, guint64 from, guint64 to, gpointer data)
{
  SidEmbedder *self = data;
  SidScores *record = self->record;

  if (window->utterance)
    run_stretches (self, TRUE);
  memcpy (record, window, SID_SCORES_SIZE (sid_windows_layout (self->windows)));
  memset (SID_SCORES_EMBEDDING (record, &self->layout), 0,
      self->layout.embedding_size * sizeof (gfloat));
  record->step = self->gives_steps && !record->utterance;
  if (record->speech > 0 && record->utterance && self->tally)
    describe_utterance (self, record);
  else if (record->speech > 0 && !record->step)
    embed_span (self, record, to);
  self->setup.func (record, from, to, self->setup.data);
}

static void
take_frames (const gfloat *frames, guint n_frames, gpointer data)
{
  SidEmbedder *self = data;

  if (self->history.model)
    sid_history_add_frames (&self->history, frames, n_frames);
  while (n_frames > 0) {
    const guint64 due = self->stretches && !self->error
        ? sid_stretches_due (self->stretches)
        : G_MAXUINT64;
    const guint n = MIN (n_frames, due - self->position);

    self->position += n;
    sid_windows_push (self->windows, frames, n);
    if (self->position == due) {
      sid_windows_flush (self->windows);
      run_stretches (self, FALSE);
    }
    frames += n * SID_FRAME_FLOATS (self->models.shape.dimensions);
    n_frames -= n;
  }
  if (self->history.model)
    sid_history_forget (&self->history,
        MIN (self->position -
                MIN (self->position, SID_LONGEST_WINDOW + SID_SCORE_BLOCK),
            self->error ? G_MAXUINT64
                        : sid_stretches_needed (self->stretches)));
}

gboolean
sid_features_suit_stretches (const SidFeatureOptions *features)
{
  return features->rate == SID_SAMPLE_RATE &&
      sid_feature_step (features) == SID_FRAME_SAMPLES;
}

/* Stretches serve turns, and count the voices of a clip. With little latency,
 * the built-in network alone does better if the tracker follows its steps. */
static void
prepare_stretches (SidEmbedder *self)
{
  const SidEmbedderSetup *setup = &self->setup;
  const gboolean pretrained = setup->segmenter || setup->extractor,
                 track = setup->options.track;
  const SidSchedule schedule = sid_schedule_for (track ? setup->options.latency
          : pretrained                                 ? G_MAXINT
                       : SID_LONGEST_WINDOW / SID_FRAME_RATE);

  if (!sid_features_suit_stretches (setup->features) ||
      (track && !pretrained && schedule.delay < SID_LONGEST_WINDOW))
    return;
  if (track)
    self->layout.stretch_delay = (guint64) schedule.delay * FRAME_NANOSECONDS;
  sid_history_init (&self->history, setup->model,
      sid_pooling_method_state (sid_windows_scorer (self->windows)),
      schedule.delay + SID_LONGEST_WINDOW + SPARE_FRAMES, pretrained);
  self->tally = sid_speaker_tally_new (&self->layout);
  self->stretches = sid_stretches_new (
      &(SidStretchesSetup){ &self->history, setup->segmenter, setup->extractor,
          &self->layout, schedule, track, setup->options.threads, take_stretch,
          setup->is_certain ? is_certain : NULL, self });
}

SidEmbedder *
sid_embedder_new (const SidEmbedderSetup *setup, GError **error)
{
  g_autoptr (SidEmbedder) self = g_new0 (SidEmbedder, 1);
  SidWindowOptions windows = setup->windows;

  self->setup = *setup;
  self->gives_steps = setup->options.track && windows.window == 0;
  if (self->gives_steps)
    windows = (SidWindowOptions){ SID_STEP_WINDOW, SID_STEP_HOP, TRUE,
      windows.batch };
  self->models =
      sid_pooling_models (setup->model, sid_feature_seconds (setup->features));
  self->front_end =
      sid_front_end_new (setup->features, take_frames, self, error);
  if (!self->front_end)
    return NULL;
  self->windows =
      sid_windows_new (&(SidWindowsSetup){ .method = &sid_pooling_method,
                           .models = &self->models.shape,
                           .windows = windows,
                           .func = take_window,
                           .data = self },
          error);
  if (!self->windows)
    return NULL;

  self->layout = *sid_windows_layout (self->windows);
  sid_options_init (sid_similarity_options, &self->layout.similarity);
  if (setup->extractor) {
    self->layout.embedding_size = sid_extractor_info (setup->extractor)->size;
    self->layout.similarity = *sid_extractor_similarity (setup->extractor);
  }
  self->record = g_malloc0 (SID_SCORES_SIZE (&self->layout));
  prepare_stretches (self);
  return g_steal_pointer (&self);
}

void
sid_embedder_free (SidEmbedder *self)
{
  g_clear_pointer (&self->front_end, sid_front_end_free);
  g_clear_pointer (&self->windows, sid_windows_free);
  g_clear_pointer (&self->stretches, sid_stretches_free);
  g_clear_pointer (&self->tally, sid_speaker_tally_free);
  sid_history_clear (&self->history);
  g_free (self->record);
  g_free (self);
}

const SidEmbedderSetup *
sid_embedder_setup (const SidEmbedder *self)
{
  return &self->setup;
}

gboolean
sid_embedder_options_equal (
    const SidEmbedderSetup *a, const SidEmbedderSetup *b)
{
  g_autofree gchar *windows =
      sid_options_difference (sid_window_options, &a->windows, &b->windows);
  g_autofree gchar *options =
      sid_options_difference (sid_embed_options, &a->options, &b->options);

  return !windows && !options;
}

const SidScoreLayout *
sid_embedder_layout (const SidEmbedder *self)
{
  return &self->layout;
}

SidWindows *
sid_embedder_windows (const SidEmbedder *self)
{
  return self->windows;
}

guint64
sid_embedder_latency (const SidEmbedder *self)
{
  return sid_front_end_latency (self->front_end);
}

gboolean
sid_embedder_heard_narrow_band (const SidEmbedder *self)
{
  return sid_front_end_heard_narrow_band (self->front_end);
}

static gboolean
report (SidEmbedder *self, GError **error)
{
  if (!self->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  sid_embedder_reset (self);
  return FALSE;
}

gboolean
sid_embedder_push (
    SidEmbedder *self, const gfloat *samples, gsize n_samples, GError **error)
{
  for (gsize done = 0; done < n_samples && !self->error; done += SLICE) {
    const gsize n = MIN (n_samples - done, SLICE);

    sid_history_add_samples (&self->history, samples + done, n);
    sid_front_end_push (self->front_end, samples + done, n);
  }
  return report (self, error);
}

static void
restart (SidEmbedder *self, gboolean new_utterance)
{
  self->position = 0;
  self->run_is_over = FALSE;
  if (!self->stretches)
    return;
  sid_history_restart (&self->history, new_utterance);
  sid_stretches_restart (self->stretches, new_utterance);
  if (new_utterance)
    sid_speaker_tally_reset (self->tally);
}

gboolean
sid_embedder_break (SidEmbedder *self, gboolean ended, GError **error)
{
  sid_front_end_finish (self->front_end);
  sid_windows_break (self->windows, ended);
  run_stretches (self, TRUE);
  restart (self, ended);
  return report (self, error);
}

void
sid_embedder_reset (SidEmbedder *self)
{
  sid_front_end_reset (self->front_end);
  sid_windows_reset (self->windows);
  restart (self, TRUE);
}
