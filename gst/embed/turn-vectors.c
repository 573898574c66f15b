/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "embed/turn-vectors.h"
#include "base/parallel.h"
#include "embed/known-voices.h"
#include "embed/local-turns.h"

#include <math.h>

/* In frames. Less of a segment's beginning is not worth a turn, which may be
 * wrong. */
#define SHORTEST_BEGINNING 10
/* A turn that goes on keeps its embedding until this many frames are new. Three
 * times as many save a third of the live work, but more changes of speaker are
 * missed. */
#define MOST_STALE 50
/* After so many, a clip is embedded as sparingly as turns are. */
#define ENOUGH_FOR_CLIP 1200

/* The least share of a turn that the speech detector hears, and the least sum
 * of that and the share that the segmenter is sure of. */
#define LEAST_DETECTED 0.2f
#define LEAST_AGREEMENT 0.6f
/* Where no segmenter confirms it, the frames that it has to hear in a segment
 * and the VICINITY on each side. It can take the onset of any sound for a
 * syllable. */
#define LEAST_UNSEGMENTED 35
#define VICINITY 100

/* An embedding of two voices at once is trusted as one of so many seconds. */
#define OVERLAP_SECONDS 0.4

/* The vectors of one turn, in a GRcBox. */
typedef struct
{
  SidFrameSet frames; /* behind the embedding */
  guint64 end; /* of those */
  guint32 local_speaker; /* their number in the stream; 0 without a segmenter */
  gboolean teaches; /* the known voices */
  guint predicted; /* by those */
  SidScores *record;
  GError *error;
} Voice;

struct _SidTurnVectors
{
  SidTurnVectorsSetup setup;
  SidKnownVoices *known;
  guint64 n_embedded; /* frames, since the voices were forgotten */
  guint32 n_local_speakers; /* numbers given so far */
  GPtrArray *recent; /* Voice: those of the last window */
  GPtrArray *unembedded; /* Voice, without a reference */
};

static void
voice_clear (gpointer data)
{
  g_free (((Voice *) data)->record);
  g_clear_error (&((Voice *) data)->error);
}

static Voice *
voice_ref (Voice *voice)
{
  return voice ? g_rc_box_acquire (voice) : NULL;
}

static void
voice_unref (gpointer voice)
{
  if (voice)
    g_rc_box_release_full (voice, voice_clear);
}

SidTurnVectors *
sid_turn_vectors_new (const SidTurnVectorsSetup *setup)
{
  const SidTurnVectors vectors = { *setup, sid_known_voices_new (setup->layout),
    0, 0, g_ptr_array_new_with_free_func (voice_unref), g_ptr_array_new () };

  return g_memdup2 (&vectors, sizeof vectors);
}

void
sid_turn_vectors_free (SidTurnVectors *self)
{
  sid_known_voices_free (self->known);
  g_ptr_array_unref (self->recent);
  g_ptr_array_unref (self->unembedded);
  g_free (self);
}

void
sid_turn_vectors_restart (SidTurnVectors *self, gboolean forget)
{
  g_ptr_array_set_size (self->recent, 0);
  if (!forget)
    return;
  sid_known_voices_reset (self->known);
  self->n_embedded = 0;
}

/* How many frames of @earlier are in @set too. */
static guint
count_shared (const SidFrameSet *earlier, const SidFrameSet *set)
{
  guint count = 0;

  for (guint64 f = MAX (earlier->start, set->start);
       f < earlier->start + earlier->n_frames; f++)
    count += earlier->chosen[f - earlier->start] && set->chosen[f - set->start];
  return count;
}

static guint
count_after (const SidFrameSet *set, guint64 frame)
{
  guint count = 0;

  for (guint f = frame - MIN (frame, set->start); f < set->n_frames; f++)
    count += set->chosen[f];
  return count;
}

/* The last window's voice that was embedded from this turn, or NULL. */
static Voice *
find_beginning (const SidTurnVectors *self, const SidFrameSet *turn)
{
  Voice *latest = NULL;

  for (guint i = 0; i < self->recent->len; i++) {
    Voice *voice = self->recent->pdata[i];

    if (voice && (!latest || voice->end > latest->end) &&
        10 * count_shared (&voice->frames, turn) >
            7 * count_after (&voice->frames, turn->start))
      latest = voice;
  }
  return latest;
}

/* Leaves the last @most frames of the voice. */
static void
shorten (Voice *voice, guint most)
{
  SidFrameSet *set = &voice->frames;

  for (guint f = set->n_frames, kept = 0; f-- > 0;) {
    set->chosen[f] &= kept < most;
    kept += set->chosen[f];
    if (set->chosen[f] && kept == 1)
      voice->end = set->start + f + 1;
  }
}

static Voice *
voice_for (
    SidTurnVectors *self, const SidLocalTurn *turn, guint32 local_speaker)
{
  const SidScoreLayout *layout = self->setup.layout;
  /* A clip's name gains from long embeddings, but not for ever. */
  const guint most = !self->setup.extractor ||
          (!self->setup.for_turns && self->n_embedded < ENOUGH_FOR_CLIP)
      ? SID_LONGEST_WINDOW
      : self->setup.options->most * SID_FRAME_RATE;
  Voice *beginning = find_beginning (self, &turn->frames);
  const guint n_new =
      count_after (&turn->frames, beginning ? beginning->end : 0);

  /* A longer embedding is worth its cost once it would be a tenth longer. */
  if (beginning && n_new < MOST_STALE &&
      10 * MIN (sid_frame_set_count (&turn->frames), most) <
          11 * sid_frame_set_count (&beginning->frames))
    return voice_ref (beginning);

  Voice *voice = g_rc_box_new0 (Voice);
  SidScores *record = voice->record = g_malloc0 (SID_SCORES_SIZE (layout));

  record->stretch = TRUE;
  record->direction.azimuth = NAN;
  record->speech =
      (gfloat) sid_frame_set_count (&turn->frames) / SID_FRAME_RATE;
  record->narrow_band = sid_history_voice (
      self->setup.history, &turn->frames, SID_SCORES_VOICE (record, layout));
  voice->frames = turn->frames;
  shorten (voice, most);
  if (turn->is_alone)
    record->new_speech =
        (gfloat) (self->setup.for_turns ? MIN (n_new, most) : n_new) /
        SID_FRAME_RATE;
  if (!self->setup.extractor)
    return voice;
  record->embedded = MIN (record->speech,
      turn->is_alone ? (gfloat) most / SID_FRAME_RATE : OVERLAP_SECONDS);
  self->n_embedded += record->embedded * SID_FRAME_RATE;
  voice->teaches = local_speaker && turn->is_alone;
  if (!voice->teaches ||
      !sid_known_voices_lend (
          self->known, record, local_speaker, &voice->predicted))
    g_ptr_array_add (self->unembedded, voice);
  else if (self->setup.for_turns)
    record->new_speech = 0;
  else
    record->embedded = 0;
  return voice;
}

/* The segmenter takes some music and noise for speech, but seldom the same as
 * the speech detector does. */
static gboolean
is_speech (const SidAudioWindow *window, const SidFrameSet *turn)
{
  const gfloat count = sid_frame_set_count (turn);
  const gfloat detected = count_shared (&window->detected, turn) / count;

  return detected >= LEAST_DETECTED &&
      detected + count_shared (&window->sure, turn) / count >= LEAST_AGREEMENT;
}

static gboolean
is_lone_sound (const SidAudioWindow *window, const SidSegment *segment)
{
  guint count = 0;

  for (guint f = segment->from - MIN (segment->from, VICINITY);
       f < MIN (segment->to + VICINITY, window->n_frames); f++)
    count += window->detected.chosen[f];
  return count < LEAST_UNSEGMENTED;
}

/* A local speaker who goes on from the last window keeps their number. */
static guint32
number_speaker (
    SidTurnVectors *self, const SidAudioWindow *window, guint speaker)
{
  SidFrameSet frames = { window->start, window->n_frames };

  for (guint f = 0; f < window->n_frames; f++)
    frames.chosen[f] = window->activity[f] == 1 << speaker;

  const Voice *beginning = find_beginning (self, &frames);

  return beginning && beginning->local_speaker ? beginning->local_speaker
                                               : ++self->n_local_speakers;
}

/* Returns the voice of each segment, or NULL where it gets no stretch. */
static GPtrArray *
plan (SidTurnVectors *self, const SidAudioWindow *window)
{
  const guint n = window->segments->len;
  g_autofree guint *turn_of = g_new (guint, n);
  g_autoptr (GArray) turns =
      sid_local_turns_find (window->segments, window->start, window->n_frames,
          self->setup.options->least * SID_FRAME_RATE, turn_of);
  GPtrArray *voices = g_ptr_array_new_with_free_func (voice_unref);
  GPtrArray *of_segments = g_ptr_array_new ();
  guint32 numbers[SID_LOCAL_SPEAKERS];

  for (guint i = 0; i < SID_LOCAL_SPEAKERS; i++)
    numbers[i] = number_speaker (self, window, i);
  g_ptr_array_set_size (voices, turns->len);
  for (guint i = 0; i < n; i++) {
    const SidSegment *segment =
        &g_array_index (window->segments, SidSegment, i);
    const SidLocalTurn *turn = &g_array_index (turns, SidLocalTurn, turn_of[i]);
    gpointer *voice = &voices->pdata[turn_of[i]];
    const gboolean is_due = segment->from + SHORTEST_BEGINNING <= window->to &&
        segment->to > window->from;
    const guint32 local_speaker =
        window->is_segmented ? numbers[segment->speaker] : 0;

    if (!*voice && is_due && is_speech (window, &turn->frames) &&
        (window->is_segmented || !self->setup.for_turns ||
            !is_lone_sound (window, segment)))
      *voice = voice_for (self, turn, local_speaker);
    if (*voice)
      ((Voice *) *voice)->local_speaker = local_speaker;
    g_ptr_array_add (of_segments, is_due ? *voice : NULL);
  }
  g_ptr_array_unref (self->recent);
  self->recent = voices;
  return of_segments;
}

typedef struct
{
  const SidTurnVectors *vectors;
  GPtrArray *voices;
} Embedding;

static gint
longest_first (gconstpointer a, gconstpointer b)
{
  const gfloat x = (*(Voice *const *) a)->record->embedded,
               y = (*(Voice *const *) b)->record->embedded;

  return (x < y) - (x > y);
}

static void
run_extractor (guint index, gpointer data)
{
  const Embedding *work = data;
  const SidTurnVectors *self = work->vectors;
  Voice *voice = work->voices->pdata[index];

  sid_history_embed (self->setup.history, self->setup.extractor, &voice->frames,
      voice->record->narrow_band,
      SID_SCORES_EMBEDDING (voice->record, self->setup.layout), &voice->error);
}

static gboolean
embed (SidTurnVectors *self, GError **error)
{
  g_autoptr (GPtrArray) voices =
      g_ptr_array_copy (self->unembedded, NULL, NULL);
  gboolean embedded = TRUE;

  /* So that the threads finish together. */
  g_ptr_array_sort (voices, longest_first);
  sid_parallel_for (voices->len, self->setup.jobs, run_extractor,
      &(Embedding){ self, voices });
  for (guint i = 0; i < self->unembedded->len && embedded; i++) {
    Voice *voice = self->unembedded->pdata[i];

    embedded = !voice->error;
    if (!embedded)
      g_propagate_error (error, g_steal_pointer (&voice->error));
    else if (voice->teaches)
      sid_known_voices_learn (
          self->known, voice->record, voice->local_speaker, voice->predicted);
  }
  g_ptr_array_set_size (self->unembedded, 0);
  return embedded;
}

gboolean
sid_turn_vectors_give (
    SidTurnVectors *self, const SidAudioWindow *window, GError **error)
{
  g_autoptr (GPtrArray) voices = plan (self, window);

  if (!embed (self, error))
    return FALSE;
  for (guint i = 0; i < window->segments->len; i++) {
    const SidSegment *segment =
        &g_array_index (window->segments, SidSegment, i);
    Voice *voice = voices->pdata[i];
    const guint to = MIN (segment->to, window->to);

    if (!voice)
      continue;
    voice->record->span = (guint64) (to - MAX (segment->from, window->from)) *
        (1000000000 / SID_FRAME_RATE);
    self->setup.func (voice->record, window->start + to, self->setup.data);
    voice->record->new_speech = 0;
  }
  return TRUE;
}
