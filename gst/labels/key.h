/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A key: who really speaks in each clip. */
#pragma once

#include <glib.h>

typedef struct
{
  GPtrArray *files; /* paths or URIs */
  GPtrArray *speakers; /* normalised names, "unknown" or "no-speech" */
} SidKey;

SidKey *sid_key_new (void);
void sid_key_free (SidKey *key);

/* Adds the rows of a table with the columns "file" and "speaker", found by its
 * header, or else with just those two. Relative paths start from @folder, and
 * @origin names the table in errors. */
gboolean sid_key_parse (SidKey *key, GStrv lines, const gchar *folder,
    const gchar *origin, GError **error);

/* The same for each file in @paths. */
SidKey *sid_key_read (const gchar *const *paths, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidKey, sid_key_free)
