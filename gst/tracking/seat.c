/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tracking/seat.h"

#include <math.h>

/* The distance of two seats is relative to their delays, so that it suits an
 * array of any size: on a circle it is 1 - cos (angle between them). */
#define OTHER_PLACE 0.1f
/* Keeps it finite broadside to a line, where all delays vanish; in ms^2. */
#define DELAY_NOISE 0.004f
/* Older speech fades, so a seat follows someone who leans or drifts. */
#define LONGEST_LEAD 10.f

gfloat
sid_directions_differ (const SidDirection *a, const SidDirection *b)
{
  gfloat distance = 0, size = DELAY_NOISE;

  if (!(a->strength > 0 && b->strength > 0))
    return 0;
  for (guint i = 0; i < SID_SEAT_SIZE; i++) {
    distance += (a->seat[i] - b->seat[i]) * (a->seat[i] - b->seat[i]);
    size += a->seat[i] * a->seat[i] + b->seat[i] * b->seat[i];
  }
  return fminf (distance / (size * OTHER_PLACE), 1);
}

/* Boyer and Moore's majority vote, with a mean in place of equality. */
void
sid_seat_add (SidSeat *seat, const SidDirection *direction, gfloat seconds)
{
  SidDirection *mean = &seat->direction;
  const gfloat weight = seconds * direction->strength;

  if (!(weight > 0))
    return;
  if (seat->lead == 0 || sid_directions_differ (mean, direction) == 1) {
    if (weight >= seat->lead)
      *mean = *direction;
    seat->lead = fabsf (seat->lead - weight);
    return;
  }

  const gfloat share = weight / (seat->lead + weight);

  for (guint i = 0; i < SID_SEAT_SIZE; i++)
    mean->seat[i] += share * (direction->seat[i] - mean->seat[i]);
  mean->azimuth = fmodf (360 + mean->azimuth +
          share * remainderf (direction->azimuth - mean->azimuth, 360),
      360);
  seat->lead = fminf (seat->lead + weight, LONGEST_LEAD);
}

gfloat
sid_seat_azimuth (const SidSeat *seat)
{
  return seat->direction.strength > 0 ? seat->direction.azimuth : NAN;
}
