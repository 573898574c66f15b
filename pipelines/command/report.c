/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "report.h"
#include "commands.h"

#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static gboolean progress_shown;

void
report_clear_progress (void)
{
  if (progress_shown)
    fputs (ERASE_LINE, stderr);
  progress_shown = FALSE;
}

static void G_GNUC_PRINTF (2, 0)
    report (const gchar *kind, const gchar *format, va_list arguments)
{
  g_autofree gchar *text = g_strdup_vprintf (format, arguments);

  report_clear_progress ();
  fprintf (stderr, "speakerid: %s%s\n", kind, text);
}

void
report_error (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  report ("", format, arguments);
  va_end (arguments);
}

void
report_warning (const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  report ("warning: ", format, arguments);
  va_end (arguments);
}

int
report_failure (const GError *error)
{
  report_error ("%s", error->message);
  return EXIT_FAILED;
}

void
report_progress (const gchar *activity, guint done, guint total)
{
  if (done >= total) {
    report_clear_progress ();
  } else if (isatty (STDERR_FILENO)) {
    fprintf (stderr, ERASE_LINE "%s %u of %u", activity, done, total);
    progress_shown = TRUE;
  }
}
