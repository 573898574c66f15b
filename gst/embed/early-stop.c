/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/early-stop.h"
#include "base/algebra.h"
#include "base/memory.h"

#include <math.h>

/* In frames of speech. A sample is of N_PIECES, spread over the window so that
 * a second voice is in it too. */
#define SAMPLE 180
#define N_PIECES 2
#define LEAST_SPEECH (SAMPLE * 3 / 2)
/* The speech is compared in equal parts, which are at least so long. */
#define PART 200
#define MOST_PARTS 8

/* The least cosine, without noise, of each part's vector with the rest of the
 * first window; and with the windows that are done, if it is not to be
 * embedded. */
#define SAME_VOICE 0.62f
#define SURELY_SAME 0.7f
/* After so many samples in vain, the voice is most likely a stranger's. */
#define MOST_TRIES 2

struct _SidEarlyStop
{
  const SidHistory *history;
  const SidExtractor *extractor;
  const SidScoreLayout *layout;
  SidCertaintyFunc func;
  gpointer data;

  SidScores *record; /* keeps the embedding of the sample */
  guint n_tries;
  /* The sum of the vectors of the windows that are done, and their seconds. */
  gfloat *voice, seconds;
  gfloat *parts, *rest; /* scratch */
};

SidEarlyStop *
sid_early_stop_new (const SidHistory *history, const SidExtractor *extractor,
    const SidScoreLayout *layout, SidCertaintyFunc func, gpointer data)
{
  const gsize size = layout->voice_size;
  const SidEarlyStop stop = { history, extractor, layout, func, data,
    g_malloc0 (SID_SCORES_SIZE (layout)), 0, sid_floats_new (size), 0,
    sid_floats_new (MOST_PARTS * size), sid_floats_new (size) };

  return g_memdup2 (&stop, sizeof stop);
}

void
sid_early_stop_free (SidEarlyStop *self)
{
  g_free (self->record);
  sid_floats_free (self->voice);
  sid_floats_free (self->parts);
  sid_floats_free (self->rest);
  g_free (self);
}

void
sid_early_stop_reset (SidEarlyStop *self)
{
  memset (self->voice, 0, self->layout->voice_size * sizeof *self->voice);
  self->seconds = 0;
  self->n_tries = 0;
}

/* Adds to @set the frames of @speech from its @first one until its @end. */
static void
choose (SidFrameSet *set, const SidFrameSet *speech, guint first, guint end)
{
  for (guint f = 0, n = 0; f < speech->n_frames; n += speech->chosen[f++])
    set->chosen[f] |= speech->chosen[f] && n >= first && n < end;
}

/* Compares each of @n parts with the windows that are done, or else with the
 * other parts. Returns the least cosine, without noise, and its part. */
static gfloat
find_oddest_part (
    SidEarlyStop *self, const SidFrameSet *speech, guint n, guint *oddest)
{
  const gsize size = self->layout->voice_size;
  const guint count = sid_frame_set_count (speech);
  const gfloat seconds = (gfloat) count / n / SID_FRAME_RATE;
  gfloat least = INFINITY;

  for (guint i = 0; i < n; i++) {
    SidFrameSet part = { speech->start, speech->n_frames };

    choose (&part, speech, i * count / n, (i + 1) * count / n);
    sid_history_voice (self->history, &part, self->parts + i * size);
  }
  for (guint i = 0; i < n; i++) {
    memcpy (self->rest, self->voice, size * sizeof *self->rest);
    for (guint j = 0; j < n && self->seconds == 0; j++)
      sid_vectors ()->blend (
          self->rest, 1, self->rest, i != j, self->parts + j * size, size);

    const gfloat cosine = sid_cosine (self->rest, self->parts + i * size, size);

    *oddest = cosine < least ? i : *oddest;
    least = MIN (least, cosine);
  }
  return least /
      sid_reliability (SID_VOICE_NOISE, seconds,
          self->seconds > 0 ? self->seconds : (n - 1) * seconds);
}

static gboolean
settles_name (SidEarlyStop *self, const SidFrameSet *speech, GError **error)
{
  const guint count = sid_frame_set_count (speech), piece = SAMPLE / N_PIECES;
  SidFrameSet sample = { speech->start, speech->n_frames };
  guint oddest = 0;

  if (count < LEAST_SPEECH ||
      find_oddest_part (self, speech, CLAMP (count / PART, 2, MOST_PARTS),
          &oddest) < SAME_VOICE)
    return FALSE;
  for (guint i = 0; i < N_PIECES; i++) {
    const guint first = (2 * i + 1) * count / (2 * N_PIECES) - piece / 2;

    choose (&sample, speech, first, first + piece);
  }
  self->n_tries++;
  self->record->embedded = (gfloat) SAMPLE / SID_FRAME_RATE;
  return sid_history_embed (self->history, self->extractor, &sample, FALSE,
             SID_SCORES_EMBEDDING (self->record, self->layout), error) &&
      self->func (self->record, self->data);
}

static gboolean
is_same_voice (SidEarlyStop *self, const SidFrameSet *speech, GError **error)
{
  const guint count = sid_frame_set_count (speech),
              n = CLAMP (count / PART, 1, MOST_PARTS);
  SidFrameSet sample = { speech->start, speech->n_frames };
  gfloat embedding[SID_MAX_EMBEDDING];
  guint oddest = 0;

  if (find_oddest_part (self, speech, n, &oddest) >= SURELY_SAME)
    return TRUE;
  choose (&sample, speech, oddest * count / n, oddest * count / n + SAMPLE);
  return sid_history_embed (self->history, self->extractor, &sample, FALSE,
             embedding, error) &&
      sid_similarity (&self->layout->similarity,
          sid_cosine (embedding,
              SID_SCORES_EMBEDDING (self->record, self->layout),
              self->layout->embedding_size),
          sid_support (
              (gfloat) sid_frame_set_count (&sample) / SID_FRAME_RATE, FALSE),
          sid_support ((gfloat) SAMPLE / SID_FRAME_RATE, FALSE)) > 0;
}

SidScores *
sid_early_stop_try (
    SidEarlyStop *self, const SidFrameSet *speech, GError **error)
{
  SidScores *record = self->record;
  gfloat *voice = SID_SCORES_VOICE (record, self->layout);

  if (self->seconds == 0 && self->n_tries == MOST_TRIES)
    return NULL;
  *record = (SidScores){ .stretch = TRUE, .direction.azimuth = NAN };
  record->speech = record->new_speech =
      (gfloat) sid_frame_set_count (speech) / SID_FRAME_RATE;
  /* On a telephone line, the built-in network takes everyone for one voice. */
  if (record->speech == 0 || sid_history_voice (self->history, speech, voice) ||
      !(self->seconds > 0 ? is_same_voice : settles_name) (self, speech, error))
    return NULL;
  self->seconds += record->speech;
  sid_vectors ()->blend (
      self->voice, 1, self->voice, 1, voice, self->layout->voice_size);
  return record;
}
