/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "answers.h"
#include "commands.h"
#include "report.h"

#include "base/table.h"

#include <stdio.h>

typedef struct
{
  const Arguments *arguments;
  gboolean has_header;
} Output;

static void
print_answer (guint index, const GstStructure *answer, gpointer data)
{
  Output *output = data;
  const gchar *best = gst_structure_get_string (answer, "best-match");
  g_autofree gchar *file_field =
      sid_table_quote (output->arguments->operands[index]);
  g_autofree gchar *speaker_field =
      sid_table_quote (gst_structure_get_string (answer, "speaker"));
  g_autofree gchar *best_field = sid_table_quote (best ? best : "");
  gdouble confidence = 0, speech = 0;

  gst_structure_get (answer, "confidence", G_TYPE_DOUBLE, &confidence, "speech",
      G_TYPE_DOUBLE, &speech, NULL);
  report_clear_progress ();
  if (!output->has_header)
    puts ("file\tspeaker\tconfidence\tbest-match\tspeech");
  output->has_header = TRUE;
  printf ("%s\t%s\t%.4f\t%s\t%.2f\n", file_field, speaker_field, confidence,
      best_field, speech);
}

int
command_identify (char **argv)
{
  static const Syntax syntax = {
    .operands = "AUDIO...",
    .summary = "Names the speaker of each clip, in tab-separated rows. A "
               "speaker is a name,\nunknown or no-speech. AUDIO is a file, a "
               "URI, or - for standard input.",
    .examples = "Example:\n  speakerid identify --roster team.roster --array "
                "circle:8:0.1 clips/*.wav\n",
    .takes = TAKES_ROSTER | TAKES_AUDIO | TAKES_DECISION | TAKES_JOBS,
    .least_operands = 1,
    .most_operands = G_MAXUINT,
  };
  g_auto (Arguments) arguments = { NULL };

  if (!arguments_parse (&arguments, &syntax, argv))
    return EXIT_USAGE;
  return identify_clips (&arguments, (const gchar *const *) arguments.operands,
             arguments.n_operands, print_answer, &(Output){ &arguments })
      ? EXIT_OK
      : EXIT_FAILED;
}
