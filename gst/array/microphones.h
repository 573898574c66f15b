/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which channels of the input are used, and where their microphones are. */
#pragma once

#include "array/shape.h"

typedef struct
{
  guint count;
  guint channels[SID_MAX_CHANNELS];
  gboolean has_shape;
  SidPoint points[SID_MAX_CHANNELS];
} SidMicrophones;

/* Chooses among @n_channels. @list is such as "0,3,6" or "0-5"; NULL or "" is
 * all of @shape's microphones, or with a NULL @shape every channel. */
gboolean sid_microphones_select (SidMicrophones *microphones, guint n_channels,
    const gchar *list, const SidShape *shape, GError **error);

/* The @i'th of @count indices equally spaced from 0 to @total - 1. */
guint sid_spread_index (guint i, guint count, guint total);

/* Keeps at most @count, equally spaced. */
void sid_microphones_thin (SidMicrophones *microphones, guint count);
