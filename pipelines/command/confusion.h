/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How often each speaker got each answer. */
#pragma once

#include <glib.h>

typedef struct _Confusion Confusion;

Confusion *confusion_new (void);
void confusion_free (Confusion *confusion);

void confusion_add (
    Confusion *confusion, const gchar *speaker, const gchar *answer);

/* Prints the @most commonest wrong answers, if there are any. */
void confusion_print (const Confusion *confusion, guint most);

/* Draws the matrix as SVG, each row shaded by its share of that speaker's
 * clips. */
gboolean confusion_draw (
    const Confusion *confusion, const gchar *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Confusion, confusion_free)
