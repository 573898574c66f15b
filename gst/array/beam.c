/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/beam.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"

/* Samples passed on at a time when there is nothing to combine. */
#define MONO_BLOCK 8192

struct SidBeam
{
  SidMicrophones microphones;
  SidAudioFormat format;
  const SidBeamListener *listener;
  gpointer data;
  SidTape *tape;
  SidBeamformer *beamformer; /* NULL for one microphone */
  guint block, ahead;
  gint64 longest_segment; /* 0 unless whole segments are held */
  gfloat *out;
  gint64 position; /* of the next output */
};

static gboolean
check_input (const SidBeamOptions *options, const SidAudioFormat *format,
    guint n_microphones, GError **error)
{
  if (format->rate < SID_MIN_RATE || format->rate > SID_MAX_RATE)
    return sid_fail (error, SID_ERROR_LIMIT,
        "The audio's rate is %u Hz; it must be from %d to %d Hz", format->rate,
        SID_MIN_RATE, SID_MAX_RATE);
  if (n_microphones > 1 && options->reference >= (gint) n_microphones)
    return sid_fail (error, SID_ERROR_NOT_FOUND,
        "There is no reference %d: the beam has %u microphones, counted from 0",
        options->reference, n_microphones);
  return TRUE;
}

SidBeam *
sid_beam_new (const SidBeamOptions *options, const SidAudioFormat *format,
    const SidMicrophones *microphones, const SidBeamListener *listener,
    gpointer data, GError **error)
{
  g_autofree SidBeam *beam = g_new0 (SidBeam, 1);
  guint behind = 0;

  beam->microphones = *microphones;
  if (options->max_channels > 0)
    sid_microphones_thin (&beam->microphones, options->max_channels);

  const guint count = beam->microphones.count;

  if (!check_input (options, format, count, error))
    return NULL;
  beam->format = *format;
  beam->listener = listener;
  beam->data = data;
  beam->block = MONO_BLOCK;
  if (count > 1) {
    beam->beamformer = sid_delay_and_sum_new (options, count, format->rate);
    beam->block = beam->beamformer->block;
    beam->ahead = beam->beamformer->ahead;
    behind = beam->beamformer->behind;
    beam->out = sid_floats_new (beam->block);
    if (options->estimate == SID_ESTIMATE_SEGMENT)
      beam->longest_segment = MIN (SID_MAX_SEGMENT_SECONDS * format->rate,
          SID_MAX_SEGMENT_SAMPLES / count);
  }
  beam->tape = sid_tape_new (
      format, &beam->microphones, behind, beam->block + beam->ahead);
  return g_steal_pointer (&beam);
}

void
sid_beam_free (SidBeam *beam)
{
  if (beam->beamformer)
    beam->beamformer->free (beam->beamformer);
  sid_tape_free (beam->tape);
  g_aligned_free (beam->out);
  g_free (beam);
}

const SidMicrophones *
sid_beam_microphones (const SidBeam *beam)
{
  return &beam->microphones;
}

guint
sid_beam_block (const SidBeam *beam)
{
  return beam->block;
}

guint
sid_beam_latency (const SidBeam *beam)
{
  return beam->beamformer && !beam->longest_segment ? beam->block + beam->ahead
                                                    : 0;
}

void
sid_beam_set_order (SidBeam *beam, const guint *order)
{
  for (guint i = 0; i < beam->microphones.count; i++)
    beam->tape->channels[i] = order[beam->microphones.channels[i]];
}

static void
emit (SidBeam *beam, gint64 to, const gfloat *samples)
{
  beam->listener->audio (beam->data, beam->position, to, samples);
  beam->position = to;
  sid_tape_advance (beam->tape, to);
}

static void
render_block (SidBeam *beam)
{
  const gint64 from = beam->position;
  const gint64 to = MIN (from + beam->block, beam->tape->length);
  const SidSteering *steering =
      beam->beamformer->render (beam->beamformer, beam->tape, from, beam->out);

  if (steering)
    beam->listener->steering (beam->data, from,
        beam->longest_segment ? beam->tape->length : to, steering, NAN);
  emit (beam, to, beam->out);
}

static gboolean
hold_segment (
    SidBeam *beam, gconstpointer frames, gsize n_frames, GError **error)
{
  if (beam->tape->end + (gint64) n_frames > beam->longest_segment)
    return sid_fail (error, SID_ERROR_LIMIT,
        "The segment estimate holds at most %.0f s of this audio; use the "
        "sliding estimate, or end the utterance sooner",
        floor ((gdouble) beam->longest_segment / beam->format.rate));
  sid_tape_write (beam->tape, frames, n_frames);
  return TRUE;
}

gboolean
sid_beam_write (
    SidBeam *beam, gconstpointer frames, gsize n_frames, GError **error)
{
  const gsize frame_size = sid_audio_frame_size (&beam->format);
  SidTape *tape = beam->tape;

  if (beam->longest_segment)
    return hold_segment (beam, frames, n_frames, error);
  for (gsize done = 0; done < n_frames;) {
    const gint64 due = beam->position + beam->block + beam->ahead;
    const gsize n = MIN (n_frames - done, (gsize) (due - tape->end));

    sid_tape_write (tape, (const guint8 *) frames + done * frame_size, n);
    done += n;
    if (!beam->beamformer)
      emit (beam, tape->end, sid_tape_at (tape, 0, beam->position));
    else if (tape->end == due)
      render_block (beam);
  }
  return TRUE;
}

static void
rewind_stream (SidBeam *beam)
{
  sid_tape_rewind (beam->tape);
  beam->position = 0;
}

void
sid_beam_drain (SidBeam *beam)
{
  sid_tape_close (beam->tape, beam->block + beam->ahead);
  while (beam->position < beam->tape->length)
    render_block (beam);
  rewind_stream (beam);
}

void
sid_beam_reset (SidBeam *beam)
{
  rewind_stream (beam);
  if (beam->beamformer)
    beam->beamformer->forget (beam->beamformer);
}
