/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From the recordings that a user names to their frames. */
#pragma once

#include "arguments.h"

#include "roster/speech.h"

typedef struct
{
  GPtrArray *locations;
  GPtrArray *people; /* for each, the file's stem or the name of its folder */
} Recordings;

/* Lists @operands, a folder standing for all recordings below it. */
gboolean recordings_find (
    Recordings *recordings, const gchar *const *operands, GError **error);
void recordings_clear (Recordings *recordings);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Recordings, recordings_clear)

/* The last part of a path or URI, without its suffix. */
gchar *stem_of (const gchar *location);

/* Runs each recording through @recipe's front end, and reports any that fail or
 * clip. Returns a SidSpeech for each, or NULL if one failed. */
GPtrArray *gather_speech (const Arguments *arguments, const SidRecipe *recipe,
    const Recordings *recordings);
