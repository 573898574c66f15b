/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "features/clipping.h"

#include <math.h>

/* Low enough for the top step of 8-bit audio. */
#define FULL_SCALE 0.99

gsize
sid_count_clipped_integers (const gint32 *samples, gsize n)
{
  const gint32 limit = FULL_SCALE * G_MAXINT32;
  gsize count = 0;

  for (gsize i = 0; i < n; i++)
    count += (samples[i] >= limit) | (samples[i] <= -limit);
  return count;
}

/* Floats may pass full scale unharmed. */
gsize
sid_count_clipped_doubles (const gdouble *samples, gsize n)
{
  gsize count = 0;

  for (gsize i = 0; i < n; i++)
    count += (fabs (samples[i]) >= FULL_SCALE) & (fabs (samples[i]) <= 1);
  return count;
}
