/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "features/speech-detector.h"

#include <math.h>
#include <stdlib.h>

#define BANDS SID_DETECTOR_BANDS
/* Levels are small integers, whose loops the compiler can vectorise. */
#define DB 16
#define HISTORY 32

#define SMOOTHING_REACH 2
#define CHANGE_DISTANCE 6
#define LIVELY_LAG (SMOOTHING_REACH + CHANGE_DISTANCE)
/* A frame needs this many lively ones among the latest LIVELY_SPAN. */
#define LIVELY_NEEDED 3
#define LIVELY_SPAN 48

/* The floor is the lowest smoothed level of the last two seconds. */
#define FLOOR_BLOCKS 8
#define FLOOR_BLOCK_FRAMES 25

/* What steady noise does by chance is not counted. */
#define CHANCE_RISE (9 * DB / 2)
#define CHANCE_CHANGE (3 * DB)
/* Sums over the bands. */
#define RISE_NEEDED (5 * DB)
#define CHANGE_NEEDED (4 * DB)

/* A band is excited if it stands this far above the floor, and is not just
 * leakage from the loudest that does. */
#define EXCITED_RISE (5 * DB)
#define LEAKAGE (30 * DB)
#define EXCITED_NEEDED 3
/* Less than this per excited band over two frames is a machine's tone. */
#define FROZEN_CHANGE (DB / 4)

typedef struct
{
  gint16 band[BANDS];
} Levels;

struct _SidSpeechDetector
{
  guint64 frame; /* starts at HISTORY, so that the past has an index */
  Levels raw[HISTORY], smooth[HISTORY];
  Levels block_floors[FLOOR_BLOCKS], floor;
  guint64 broadband, lively; /* a bit per frame, the latest lowest */
};

#define AGO(self, ring, frames) \
  (&(self)->ring[((self)->frame - (frames)) % HISTORY])

SidSpeechDetector *
sid_speech_detector_new (void)
{
  return g_new0 (SidSpeechDetector, 1);
}

void
sid_speech_detector_reset (SidSpeechDetector *self)
{
  self->frame = self->broadband = self->lively = 0;
}

static void
take_frame (SidSpeechDetector *self, const gfloat *log_powers)
{
  Levels levels = *AGO (self, raw, 0);

  for (guint b = 0; log_powers && b < BANDS; b++)
    levels.band[b] = (gint16) (log_powers[b] * (gfloat) (10 * DB / G_LN10));
  if (self->frame == 0) {
    for (guint i = 0; i < HISTORY; i++)
      self->raw[i] = self->smooth[i] = levels;
    for (guint b = 0; b < BANDS; b++)
      self->floor.band[b] = G_MAXINT16 / 2;
    for (guint i = 0; i < FLOOR_BLOCKS; i++)
      self->block_floors[i] = self->floor;
    self->frame = HISTORY - 1;
  }
  self->frame++;
  *AGO (self, raw, 0) = levels;

  for (guint i = 1; i <= 2 * SMOOTHING_REACH; i++) {
    for (guint b = 0; b < BANDS; b++)
      levels.band[b] += AGO (self, raw, i)->band[b];
  }
  for (guint b = 0; b < BANDS; b++)
    levels.band[b] /= 2 * SMOOTHING_REACH + 1;
  *AGO (self, smooth, SMOOTHING_REACH) = levels;
}

static void
lower_to (Levels *restrict levels, const Levels *restrict other)
{
  for (guint b = 0; b < BANDS; b++)
    levels->band[b] = MIN (levels->band[b], other->band[b]);
}

static void
track_floor (SidSpeechDetector *self)
{
  const Levels *latest = AGO (self, smooth, SMOOTHING_REACH);
  Levels *block =
      &self->block_floors[self->frame / FLOOR_BLOCK_FRAMES % FLOOR_BLOCKS];

  if (self->frame % FLOOR_BLOCK_FRAMES == 0) {
    *block = self->floor = *latest;
    for (guint i = 0; i < FLOOR_BLOCKS; i++)
      lower_to (&self->floor, &self->block_floors[i]);
  }
  lower_to (block, latest);
  lower_to (&self->floor, latest);
}

static gint
rise_above_floor (const SidSpeechDetector *self, const Levels *levels)
{
  gint sum = 0;

  for (guint b = 0; b < BANDS; b++)
    sum += MAX (levels->band[b] - self->floor.band[b] - CHANCE_RISE, 0);
  return sum;
}

static gint
change_between (const Levels *one, const Levels *other)
{
  gint sum = 0;

  for (guint b = 0; b < BANDS; b++)
    sum += MAX (abs (one->band[b] - other->band[b]) - CHANCE_CHANGE, 0);
  return sum;
}

/* Whether the frame @lag ago excites several bands, and they move. */
static gboolean
is_broadband (const SidSpeechDetector *self, guint lag)
{
  const Levels *now = AGO (self, raw, lag);
  const Levels *before = AGO (self, raw, lag + 1),
               *after = AGO (self, raw, lag - 1);
  gint16 risen[BANDS], loudest = G_MININT16, count = 0, movement = 0;

  for (guint b = 0; b < BANDS; b++) {
    risen[b] = now->band[b] > self->floor.band[b] + EXCITED_RISE ? now->band[b]
                                                                 : G_MININT16;
    loudest = MAX (loudest, risen[b]);
  }
  for (guint b = 0; b < BANDS; b++) {
    const gint16 excited = risen[b] > MAX (loudest - LEAKAGE, G_MININT16);

    count += excited;
    movement += excited * MIN (abs (after->band[b] - before->band[b]), DB);
  }
  return count >= EXCITED_NEEDED && movement > count * FROZEN_CHANGE;
}

gboolean
sid_speech_detector_step (SidSpeechDetector *self, const gfloat *log_powers)
{
  /* A click is broadband too, but for fewer frames than are smoothed. */
  const guint64 sustained = (1u << (2 * SMOOTHING_REACH + 1)) - 1;

  take_frame (self, log_powers);
  if (log_powers && self->frame >= HISTORY + 2 * SMOOTHING_REACH)
    track_floor (self);
  self->broadband =
      self->broadband << 1 | is_broadband (self, LIVELY_LAG - SMOOTHING_REACH);

  const Levels *judged = AGO (self, smooth, LIVELY_LAG);
  const gboolean lively = (self->broadband & sustained) == sustained &&
      change_between (judged,
          AGO (self, smooth, LIVELY_LAG - CHANGE_DISTANCE)) > CHANGE_NEEDED &&
      change_between (judged,
          AGO (self, smooth, LIVELY_LAG + CHANGE_DISTANCE)) > CHANGE_NEEDED;

  self->lively = (self->lively << 1 | lively) &
      ((G_GUINT64_CONSTANT (1) << LIVELY_SPAN) - 1);
  return __builtin_popcountll (self->lively) >= LIVELY_NEEDED &&
      rise_above_floor (self, AGO (self, smooth, SID_DETECTOR_DELAY)) >
      RISE_NEEDED;
}
