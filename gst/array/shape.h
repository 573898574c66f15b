/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Where the microphones of an array are. */
#pragma once

#include <glib.h>

#define SID_MAX_CHANNELS 128
#define SID_SOUND_SPEED 343.0 /* metres per second */

typedef struct
{
  gdouble x, y, z; /* metres */
} SidPoint;

typedef struct
{
  guint count;
  guint first_channel; /* the input channel of microphone 0; the rest follow */
  SidPoint points[SID_MAX_CHANNELS];
} SidShape;

/* @text is circle:COUNT:RADIUS, line:COUNT:SPACING, the name of a common array,
 * or the path of a file of coordinates. */
gboolean sid_shape_parse (SidShape *shape, const gchar *text, GError **error);

/* One "x y z" row per microphone. @origin names the lines in errors. */
gboolean sid_shape_parse_lines (
    SidShape *shape, GStrv lines, const gchar *origin, GError **error);

gdouble sid_point_distance (const SidPoint *a, const SidPoint *b);
