/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/median.h"

gfloat
sid_upper_median (const gfloat *values, guint n)
{
  gfloat median = -G_MAXFLOAT;

  for (guint i = 0; i < n; i++) {
    guint n_below = 0;

    for (guint j = 0; j < n; j++)
      n_below += values[j] < values[i];
    if (n_below <= n / 2)
      median = MAX (median, values[i]);
  }
  return median;
}
