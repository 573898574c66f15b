/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/azimuth.h"

#include <math.h>

/* Metres of path by which a delay may miss before it loses half of its say. */
#define TOLERANCE 0.01
#define ROUNDS 8

/* Seen from above, microphones are in line if their variance across is below
 * this share of that along. */
#define FLATNESS 1e-3

typedef struct
{
  gdouble mean[4]; /* x, y, z and the path */
  gdouble products[3][4]; /* about the means */
} Moments;

static void
observe (gdouble *row, const SidPoint *point, gfloat delay)
{
  row[0] = point->x;
  row[1] = point->y;
  row[2] = point->z;
  row[3] = -SID_SOUND_SPEED * delay;
}

static Moments
gather (const SidPoint *points, const gfloat *delays, const gdouble *weights,
    guint n)
{
  Moments moments = { { 0 } };
  gdouble total = 0, row[4];

  for (guint i = 0; i < n; i++)
    total += weights[i];
  for (guint i = 0; i < n; i++) {
    observe (row, &points[i], delays[i]);
    for (guint k = 0; k < 4; k++)
      moments.mean[k] += weights[i] / total * row[k];
  }
  for (guint i = 0; i < n; i++) {
    observe (row, &points[i], delays[i]);
    for (guint j = 0; j < 3; j++) {
      for (guint k = 0; k < 4; k++)
        moments.products[j][k] += weights[i] / total *
            (row[j] - moments.mean[j]) * (row[k] - moments.mean[k]);
    }
  }
  return moments;
}

/* The least-squares slope of the path over space, by elimination. A small ridge
 * makes it 0 along any axis in which the array has no extent. */
static void
fit_slope (Moments moments, gdouble *slope)
{
  gdouble (*m)[4] = moments.products;
  const gdouble ridge = 1e-6 * (m[0][0] + m[1][1] + m[2][2]) + 1e-12;

  for (guint j = 0; j < 3; j++)
    m[j][j] += ridge;
  for (guint j = 0; j < 3; j++) {
    for (guint other = 0; other < 3; other++) {
      const gdouble factor = other == j ? 0 : m[other][j] / m[j][j];

      for (guint k = 0; k < 4; k++)
        m[other][k] -= factor * m[j][k];
    }
  }
  for (guint j = 0; j < 3; j++)
    slope[j] = m[j][3] / m[j][j];
}

/* A delay has a say for each other one from which sound could make it differ
 * so. That silences a late microphone before it can bend the first fit. */
static gdouble
first_weight (const SidPoint *points, const gfloat *delays, guint n, guint i)
{
  gdouble weight = 1e-9;

  for (guint j = 0; j < n; j++)
    weight += j != i &&
        SID_SOUND_SPEED * fabsf (delays[i] - delays[j]) <
            sid_point_distance (&points[i], &points[j]) + 2 * TOLERANCE;
  return weight;
}

/* Completes the direction of a line of microphones, taking it to be level. */
static gdouble
beside_line (const Moments *moments, const gdouble *slope)
{
  const gdouble (*m)[4] = moments->products;
  gdouble axis = atan2 (2 * m[0][1], m[0][0] - m[1][1]) / 2;

  if (axis > G_PI / 2 - 1e-6)
    axis -= G_PI;

  const gdouble along = slope[0] * cos (axis) + slope[1] * sin (axis);

  return axis + acos (CLAMP (along, -1, 1));
}

gfloat
sid_azimuth (const SidPoint *points, const gfloat *delays, guint n)
{
  gdouble weights[SID_MAX_CHANNELS], slope[3], row[4];

  for (guint i = 0; i < n; i++)
    weights[i] = first_weight (points, delays, n, i);

  const Moments layout = gather (points, delays, weights, n);
  Moments moments = layout;

  for (guint round = 0; round < ROUNDS; round++) {
    fit_slope (moments, slope);
    for (guint i = 0; i < n; i++) {
      observe (row, &points[i], delays[i]);

      gdouble miss = row[3] - moments.mean[3];

      for (guint k = 0; k < 3; k++)
        miss -= slope[k] * (row[k] - moments.mean[k]);
      weights[i] = 1 / (1 + miss * miss / (TOLERANCE * TOLERANCE));
    }
    moments = gather (points, delays, weights, n);
  }

  const gdouble (*m)[4] = layout.products;
  const gdouble spread = m[0][0] + m[1][1];

  if (spread < 1e-8)
    return NAN;

  const gdouble angle =
      m[0][0] * m[1][1] - m[0][1] * m[0][1] < FLATNESS * spread * spread
      ? beside_line (&layout, slope)
      : atan2 (slope[1], slope[0]);

  return fmodf (angle * 180 / G_PI + 360, 360);
}
