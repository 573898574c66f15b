/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "decisions/windows.h"
#include "base/error.h"
#include "base/memory.h"

#include <math.h>

#define MAX_RING_BYTES (256 << 20)

#define SID_OPTIONS_STRUCT SidWindowOptions

const SidOption sid_window_options[] = {
  SID_DOUBLE_OPTION ("window", window, 0, 0, 600,
      "The seconds that each decision covers (0 = a whole utterance)"),
  SID_DOUBLE_OPTION ("hop", hop, 0, 0, 600,
      "The seconds from one window to the next (0 = the window)"),
  SID_BOOLEAN_OPTION ("utterances", utterances, FALSE,
      "Decide on each whole utterance as well as on its windows"),
  { NULL },
};

/* A sum is a count of speech frames followed by the method's statistics. */
#define SPEECH 0
#define STATISTICS 1

struct _SidWindows
{
  SidWindowsSetup setup;
  SidScoreLayout layout;
  gpointer scorer;
  gboolean *present;

  /* In frames. Without windows, one endless block is the utterance. */
  guint window, hop;
  guint64 block;
  guint n_blocks;
  gsize sum_size;
  gdouble *ring, *utterance_sum, *window_sum;

  guint64 position, covered, next_decision; /* frames since the last break */
  guint64 new_speech, utterance_frames;

  /* Frames wait here, since a method is fastest on full blocks. */
  gfloat *waiting;
  guint n_waiting;

  gfloat *all_scores;
  SidScores *record;
};

static gboolean
choose_blocks (SidWindows *self, GError **error)
{
  const SidWindowOptions *options = &self->setup.windows;
  const gdouble frame_seconds = self->setup.models->frame_seconds;

  self->sum_size = STATISTICS + self->setup.models->n_statistics;
  self->block = G_MAXINT64;
  self->n_blocks = 1;
  if (options->window == 0)
    return TRUE;
  self->window = MAX (lround (options->window / frame_seconds), 1);
  self->hop = options->hop > 0 ? MAX (lround (options->hop / frame_seconds), 1)
                               : self->window;
  self->block = self->window;
  while (self->window % self->block || self->hop % self->block)
    self->block--;
  self->n_blocks = self->window / self->block;
  /* Pruning follows one speaker through a whole utterance. */
  self->setup.scoring.prune = 0;
  if (self->n_blocks * self->sum_size * sizeof (gdouble) > MAX_RING_BYTES)
    return sid_fail (error, SID_ERROR_LIMIT,
        "A window of %g s with a hop of %g s needs more than %d MiB; make the "
        "window a small multiple of the hop",
        options->window, options->hop, MAX_RING_BYTES >> 20);
  return TRUE;
}

SidWindows *
sid_windows_new (const SidWindowsSetup *setup, GError **error)
{
  const SidModels *models = setup->models;
  g_autofree SidWindows *self = g_new0 (SidWindows, 1);

  self->setup = *setup;
  if (!choose_blocks (self, error))
    return NULL;
  self->layout = (SidScoreLayout){ 0, models->voice_size,
    setup->method->scores_are_ratios };
  self->present = g_new (gboolean, models->n_speakers);
  for (guint s = 0; s < models->n_speakers; s++) {
    self->present[s] = !setup->present || setup->present[s];
    self->layout.n_speakers += self->present[s];
  }
  self->scorer =
      setup->method->scorer_new (models, &self->setup.scoring, self->present);
  self->ring = g_new0 (gdouble, self->n_blocks * self->sum_size);
  self->utterance_sum = g_new0 (gdouble, self->sum_size);
  self->window_sum = g_new (gdouble, self->sum_size);
  self->waiting =
      sid_floats_new (SID_SCORE_BLOCK * SID_FRAME_FLOATS (models->dimensions));
  self->all_scores = sid_floats_new (models->n_speakers);
  self->record = g_malloc (SID_SCORES_SIZE (&self->layout));
  self->next_decision = self->window;
  return g_steal_pointer (&self);
}

void
sid_windows_free (SidWindows *self)
{
  self->setup.method->scorer_free (self->scorer);
  g_free (self->present);
  g_free (self->ring);
  g_free (self->utterance_sum);
  g_free (self->window_sum);
  g_aligned_free (self->waiting);
  g_aligned_free (self->all_scores);
  g_free (self->record);
  g_free (self);
}

const SidScoreLayout *
sid_windows_layout (const SidWindows *self)
{
  return &self->layout;
}

guint
sid_windows_hop (const SidWindows *self)
{
  return self->hop;
}

void
sid_windows_start_early (SidWindows *self)
{
  self->next_decision = MIN (self->hop, self->window);
}

guint64
sid_windows_settled (const SidWindows *self)
{
  if (self->window == 0)
    return self->position;
  return MAX (self->covered,
      MIN (self->position,
          self->next_decision - MIN (self->hop, self->next_decision)));
}

static gdouble *
block_sum (const SidWindows *self, guint64 frame)
{
  return self->ring + frame / self->block % self->n_blocks * self->sum_size;
}

static void
add_sum (
    const SidWindows *self, gdouble *restrict to, const gdouble *restrict from)
{
  for (gsize i = 0; i < self->sum_size; i++)
    to[i] += from[i];
}

/* @frames end at the current position, all in one block. */
static void
score_frames (SidWindows *self, const gfloat *frames, guint n_frames)
{
  if (n_frames == 0)
    return;

  const gsize n_speech = sid_frames_count_speech (
      frames, n_frames, self->setup.models->dimensions);
  gdouble *sum = block_sum (self, self->position - 1);

  self->setup.method->accumulate (
      self->scorer, frames, n_frames, sum + STATISTICS);
  sum[SPEECH] += n_speech;
  self->new_speech += n_speech;
}

static void
score_waiting (SidWindows *self)
{
  score_frames (self, self->waiting, self->n_waiting);
  self->n_waiting = 0;
}

/* Features or models so absurd that a score overflows say nothing. */
static void
void_unless_finite (SidScores *record, const SidScoreLayout *layout)
{
  const gsize n = layout->n_speakers + layout->voice_size;
  gboolean finite = TRUE;

  for (gsize i = 0; i < n; i++)
    finite &= fabsf (record->values[i]) <= G_MAXFLOAT;
  if (finite)
    return;
  memset (record->values, 0, n * sizeof (gfloat));
  record->speech = record->new_speech = 0;
}

static void
emit (SidWindows *self, const gdouble *sum, guint64 span, gboolean utterance)
{
  const SidModels *models = self->setup.models;
  const guint64 from = utterance ? self->position : sid_windows_settled (self);
  SidScores *record = self->record;

  memset (record, 0, SID_SCORES_SIZE (&self->layout));
  record->span = llround (span * models->frame_seconds * 1e9);
  record->speech = sum[SPEECH] * models->frame_seconds;
  record->new_speech =
      MIN (self->new_speech, self->position - from) * models->frame_seconds;
  record->utterance = utterance;
  if (sum[SPEECH] > 0) {
    self->setup.method->finish (self->scorer, sum + STATISTICS, sum[SPEECH],
        self->all_scores, record->values + self->layout.n_speakers);
    for (guint s = 0, listed = 0; s < models->n_speakers; s++) {
      if (self->present[s])
        record->values[listed++] = self->all_scores[s];
    }
    sid_calibration_apply (
        &self->setup.calibration, record, self->layout.n_speakers);
    void_unless_finite (record, &self->layout);
  }
  self->covered = self->position;
  self->new_speech = 0;
  self->setup.func (record, from, self->position, self->setup.data);
}

static void
emit_window (SidWindows *self)
{
  const guint64 blocks_begun = (self->position + self->block - 1) / self->block;
  const guint64 first_block = blocks_begun - MIN (blocks_begun, self->n_blocks);

  memset (self->window_sum, 0, self->sum_size * sizeof (gdouble));
  for (guint64 block = first_block; block < blocks_begun; block++)
    add_sum (self, self->window_sum, block_sum (self, block * self->block));
  emit (self, self->window_sum, self->position - first_block * self->block,
      FALSE);
  self->next_decision += self->hop;
}

static void
end_block (SidWindows *self)
{
  score_waiting (self);
  add_sum (self, self->utterance_sum, block_sum (self, self->position - 1));
  if (self->position == self->next_decision)
    emit_window (self);
  else if (self->position + self->hop <= self->next_decision)
    self->new_speech = 0;
}

void
sid_windows_push (SidWindows *self, const gfloat *frames, guint64 n_frames)
{
  const gsize frame_floats = SID_FRAME_FLOATS (self->setup.models->dimensions);

  if (!frames)
    score_waiting (self);
  while (n_frames > 0) {
    const guint64 into_block = self->position % self->block;
    const guint n = MIN (MIN (n_frames, self->block - into_block),
        SID_SCORE_BLOCK - self->n_waiting);

    if (into_block == 0)
      memset (block_sum (self, self->position), 0,
          self->sum_size * sizeof (gdouble));
    if (frames) {
      memcpy (self->waiting + self->n_waiting * frame_floats, frames,
          n * frame_floats * sizeof (gfloat));
      self->n_waiting += n;
      frames += n * frame_floats;
    }
    self->position += n;
    self->utterance_frames += n;
    n_frames -= n;
    if (self->position % self->block == 0)
      end_block (self);
    else if (self->n_waiting == SID_SCORE_BLOCK)
      score_waiting (self);
  }
}

static void
restart_windows (SidWindows *self)
{
  self->position = self->covered = self->new_speech = self->n_waiting = 0;
  self->next_decision = self->window;
}

void
sid_windows_reset (SidWindows *self)
{
  restart_windows (self);
  self->utterance_frames = 0;
  memset (self->utterance_sum, 0, self->sum_size * sizeof (gdouble));
  self->setup.method->reset (self->scorer);
}

void
sid_windows_break (SidWindows *self, gboolean ended)
{
  score_waiting (self);
  if (self->position % self->block != 0)
    add_sum (self, self->utterance_sum, block_sum (self, self->position - 1));
  if (self->window > 0 && self->covered < self->position)
    emit_window (self);
  if (!ended) {
    restart_windows (self);
    sid_windows_start_early (self);
    return;
  }
  if (self->window == 0 || self->setup.windows.utterances)
    emit (self, self->utterance_sum, self->utterance_frames, TRUE);
  sid_windows_reset (self);
}
