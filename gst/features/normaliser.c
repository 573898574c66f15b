/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "features/normaliser.h"
#include "features/rows.h"
#include "kernels/spectrum.h"

#include <math.h>

#define VARIANCE_FLOOR 1e-8

struct _SidNormaliser
{
  SidNormalisation mode;
  const SidSpectrumKernels *kernels;
  guint dimensions, window;
  SidRows rows; /* all NaN where the frame is not speech */
  gint64 next;

  /* Of the speech in the rows from @from to @to. */
  gint64 from, to;
  guint count;
  gdouble sums[SID_MAX_DIMENSIONS], squares[SID_MAX_DIMENSIONS];

  gfloat *quantiles; /* by twice the rank in a full window */
};

/* Newton's method on the normal distribution function. From 0 it approaches the
 * root from one side, and as the tail is convex never overshoots. */
static gdouble
normal_quantile (gdouble probability)
{
  gdouble x = 0, step;

  do {
    step = (erfc (-x / G_SQRT2) / 2 - probability) * sqrt (2 * G_PI) *
        exp (x * x / 2);
    x -= step;
  } while (fabs (step) > 1e-4);
  return x;
}

SidNormaliser *
sid_normaliser_new (const SidFeatureOptions *options)
{
  SidNormaliser *self = g_new0 (SidNormaliser, 1);
  const gdouble seconds = options->normalise == SID_NORMALISE_WARP
      ? options->warp_window
      : options->segment_window;

  self->mode = options->normalise;
  self->kernels = sid_spectrum_kernels (sid_isa_best ());
  self->dimensions = sid_feature_dimensions (options);
  self->window = lround (seconds / sid_feature_seconds (options)) | 1;
  self->quantiles = g_new (gfloat, 2 * self->window);
  for (guint i = 1; self->mode == SID_NORMALISE_WARP && i < 2 * self->window;
       i++)
    self->quantiles[i] = normal_quantile (i / (2.0 * self->window));
  sid_rows_init (&self->rows, SID_PAD (self->dimensions), self->window + 1);
  return self;
}

void
sid_normaliser_free (SidNormaliser *self)
{
  sid_rows_clear (&self->rows);
  g_free (self->quantiles);
  g_free (self);
}

void
sid_normaliser_reset (SidNormaliser *self)
{
  sid_rows_restart (&self->rows, 0);
  self->next = self->from = self->to = self->count = 0;
  memset (self->sums, 0, sizeof self->sums);
  memset (self->squares, 0, sizeof self->squares);
}

guint
sid_normaliser_window (const SidNormaliser *self)
{
  return self->window;
}

void
sid_normaliser_push (SidNormaliser *self, const gfloat *frame)
{
  const gboolean speech = SID_FRAME_IS_SPEECH (frame, self->dimensions);
  gfloat *row = sid_rows_append (&self->rows, 1);

  for (guint d = 0; d < self->dimensions; d++)
    row[d] = speech ? frame[d] : NAN;
}

static void
count_row (SidNormaliser *self, gint64 number, gint sign)
{
  const gfloat *row = sid_rows_at (&self->rows, number);

  if (isnan (row[0]))
    return;
  self->count += sign;
  for (guint d = 0; self->mode != SID_NORMALISE_WARP && d < self->dimensions;
       d++) {
    self->sums[d] += sign * (gdouble) row[d];
    self->squares[d] += sign * (gdouble) row[d] * row[d];
  }
}

/* The table is made for the full window. Fewer frames, at the edge of speech
 * or in a short clip, take its nearest entry. */
static void
warp (SidNormaliser *self, const gfloat *row, gfloat *frame)
{
  const gfloat scale = 2.f * self->window / self->count;
  gfloat ranks[SID_MAX_DIMENSIONS];

  self->kernels->rank (ranks, row, sid_rows_at (&self->rows, self->from),
      self->rows.stride, self->to - self->from, self->rows.stride);
  for (guint d = 0; d < self->dimensions; d++)
    frame[d] = self->quantiles[(guint) lrintf (ranks[d] * scale)];
}

static void
standardise (const SidNormaliser *self, const gfloat *row, gfloat *frame)
{
  const gdouble share = 1.0 / self->count;

  for (guint d = 0; d < self->dimensions; d++)
    frame[d] = row[d] - self->sums[d] * share;
  for (guint d = 0;
       self->mode == SID_NORMALISE_MEAN_VARIANCE && d < self->dimensions; d++) {
    const gdouble mean = self->sums[d] * share;

    frame[d] /=
        sqrtf (MAX (self->squares[d] * share - mean * mean, VARIANCE_FLOOR));
  }
}

gboolean
sid_normaliser_pull (SidNormaliser *self, gboolean finished, gfloat *frame)
{
  gint64 from, to;

  if (!sid_window_around (
          self->next, self->window, self->rows.end, finished, &from, &to))
    return FALSE;
  while (self->to < to)
    count_row (self, self->to++, 1);
  while (self->from < from)
    count_row (self, self->from++, -1);
  self->rows.needed = from;

  const gfloat *row = sid_rows_at (&self->rows, self->next++);

  frame[self->dimensions] = !isnan (row[0]);
  if (isnan (row[0]))
    memset (frame, 0, self->dimensions * sizeof (gfloat));
  else if (self->mode == SID_NORMALISE_WARP)
    warp (self, row, frame);
  else
    standardise (self, row, frame);
  return TRUE;
}
