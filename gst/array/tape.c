/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/tape.h"

#include "base/memory.h"
#include "base/samples.h"

/* Samples converted at a time: few enough to stay in the nearest cache. */
#define BATCH 4096

gsize
sid_audio_frame_size (const SidAudioFormat *format)
{
  static const gsize sizes[] = { 2, 4, 4, 8 };

  return sizes[format->type] * format->n_channels;
}

/* An odd number of cache lines, so that the rows fall into different sets. */
static gsize
stride_for (gsize samples)
{
  return SID_PAD (samples + SID_LANES) | SID_LANES;
}

SidTape *
sid_tape_new (const SidAudioFormat *format, const SidMicrophones *microphones,
    gsize behind, gsize ahead)
{
  SidTape *tape = g_new0 (SidTape, 1);

  tape->n_rows = microphones->count;
  tape->kernels = sid_array_kernels (sid_isa_best ());
  tape->format = *format;
  memcpy (tape->channels, microphones->channels, sizeof tape->channels);
  tape->behind = behind;
  /* The spare half makes moving the kept samples rare. */
  tape->stride = stride_for ((behind + ahead) * 3 / 2);
  tape->rows = sid_floats_new (tape->n_rows * tape->stride);
  tape->converted = sid_floats_new (BATCH);
  sid_tape_rewind (tape);
  return tape;
}

void
sid_tape_free (SidTape *tape)
{
  g_aligned_free (tape->rows);
  g_aligned_free (tape->converted);
  g_free (tape);
}

/* Drops what is no longer wanted, and grows if that is not enough. */
static void
make_room (SidTape *tape, gsize n)
{
  if (tape->end - tape->start + n + SID_LANES <= tape->stride)
    return;

  const gsize kept = tape->end - tape->wanted;
  const gboolean fits = kept + n + SID_LANES <= tape->stride;
  const gsize stride = fits ? tape->stride : stride_for ((kept + n) * 3 / 2);
  gfloat *rows = fits ? tape->rows : sid_floats_new (tape->n_rows * stride);

  for (guint row = 0; row < tape->n_rows; row++)
    memmove (rows + row * stride, sid_tape_at (tape, row, tape->wanted),
        kept * sizeof (gfloat));
  if (!fits)
    g_aligned_free (tape->rows);
  tape->rows = rows;
  tape->stride = stride;
  tape->start = tape->wanted;
}

static void
write_silence (SidTape *tape, gsize n)
{
  make_room (tape, n);
  for (guint row = 0; row < tape->n_rows; row++)
    memset (sid_tape_at (tape, row, tape->end), 0, n * sizeof (gfloat));
  tape->end += n;
}

void
sid_tape_rewind (SidTape *tape)
{
  tape->start = tape->wanted = tape->end = -(gint64) tape->behind;
  tape->length = G_MAXINT64;
  write_silence (tape, tape->behind);
}

static const gfloat *
convert (SidTape *tape, gconstpointer samples, gint n)
{
  switch (tape->format.type) {
    case SID_SAMPLE_S16:
      sid_floats_from_s16 (tape->converted, samples, n);
      break;
    case SID_SAMPLE_S32:
      sid_floats_from_s32 (tape->converted, samples, n);
      break;
    case SID_SAMPLE_F64:
      sid_floats_from_f64 (tape->converted, samples, n);
      break;
    default:
      return samples;
  }
  return tape->converted;
}

void
sid_tape_write (SidTape *tape, gconstpointer frames, gsize n_frames)
{
  static const gfloat scales[] = { 1, 0x1p-31f, 1, 1 };
  const guint n_channels = tape->format.n_channels;
  const gsize frame_size = sid_audio_frame_size (&tape->format);
  const gsize batch = BATCH / n_channels / SID_LANES * SID_LANES;

  make_room (tape, n_frames);
  for (gsize done = 0; done < n_frames; done += batch) {
    const gsize n = MIN (batch, n_frames - done);
    const gfloat *floats = convert (
        tape, (const guint8 *) frames + done * frame_size, n * n_channels);

    for (guint row = 0; row < tape->n_rows; row++)
      tape->kernels->pick (sid_tape_at (tape, row, tape->end), floats,
          tape->channels[row], n_channels, scales[tape->format.type], n);
    tape->end += n;
  }
}

void
sid_tape_close (SidTape *tape, gsize silence)
{
  tape->length = tape->end;
  write_silence (tape, silence);
}

void
sid_tape_advance (SidTape *tape, gint64 position)
{
  tape->wanted = position - (gint64) tape->behind;
}
