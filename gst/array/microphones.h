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

/* Keeps at most @count, equally spaced from the first to the last. */
void sid_microphones_thin (SidMicrophones *microphones, guint count);
