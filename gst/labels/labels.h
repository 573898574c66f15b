/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Who speaks when in a recording, from RTTM or from Audacity's labels. */
#pragma once

#include <glib.h>

typedef struct
{
  gchar *recording; /* NULL in Audacity's labels */
  gchar *speaker; /* normalised */
  gdouble start, end; /* seconds */
} SidLabel;

/* An array of SidLabel, with at least one. @origin names the text in errors. */
GArray *sid_labels_parse (GStrv lines, const gchar *origin, GError **error);

/* The stretches of @recording in which exactly one person speaks, in order of
 * time. A NULL @recording takes all labels. The strings stay those of
 * @labels. */
GArray *sid_labels_alone (const GArray *labels, const gchar *recording);
