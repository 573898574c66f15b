/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the command says on standard error. Text is written as UTF-8, and file
 * names as they are. Callers take turns. */
#pragma once

#include <glib.h>

void report_error (const gchar *format, ...) G_GNUC_PRINTF (1, 2);
void report_warning (const gchar *format, ...) G_GNUC_PRINTF (1, 2);

/* Reports @error and returns EXIT_FAILED. */
int report_failure (const GError *error);

/* Shows "@activity @done of @total" in place, on a terminal only. The line goes
 * when @done reaches @total. */
void report_progress (const gchar *activity, guint done, guint total);

/* Shows @lines in place of the last ones, on a terminal only. */
void report_status (const gchar *lines);

/* Removes either, before something else is written to the terminal. */
void report_clear_progress (void);
