/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "answers.h"
#include "commands.h"
#include "confusion.h"
#include "report.h"

#include <math.h>
#include <stdio.h>

#define CONFUSIONS_SHOWN 10

/* A clip counts under the length that is nearest by ratio. */
static const gdouble lengths[] = { 0.25, 0.5, 1, 2, 3, 5, 10, 20, 30, 60, 300 };

typedef struct
{
  guint clips, correct, wrong_name, no_name;
} Tally;

typedef struct
{
  const SidKey *key;
  Tally by_length[G_N_ELEMENTS (lengths)], all;
  Confusion *confusion;
} Evaluation;

static void
count (Tally *tally, gboolean correct, gboolean named)
{
  tally->clips++;
  tally->correct += correct;
  tally->wrong_name += !correct && named;
  tally->no_name += !correct && !named;
}

static void
take_answer (guint index, const GstStructure *answer, gpointer data)
{
  Evaluation *self = data;
  const gchar *truth = self->key->speakers->pdata[index],
              *speaker = gst_structure_get_string (answer, "speaker");
  const gboolean named =
      g_str_equal (gst_structure_get_string (answer, "status"), "identified");
  guint64 duration = 0;
  guint row = 0;

  gst_structure_get_uint64 (answer, "duration", &duration);
  while (row + 1 < G_N_ELEMENTS (lengths) &&
      duration > sqrt (lengths[row] * lengths[row + 1]) * GST_SECOND)
    row++;
  count (&self->by_length[row], g_str_equal (truth, speaker), named);
  count (&self->all, g_str_equal (truth, speaker), named);
  confusion_add (self->confusion, truth, speaker);
}

static void
print_tally (const Tally *tally)
{
  const gdouble percent = 100.0 / tally->clips;

  printf ("\t%u\t%.1f\t%.1f\t%.1f\n", tally->clips, percent * tally->correct,
      percent * tally->wrong_name, percent * tally->no_name);
}

static void
print_evaluation (const Evaluation *self)
{
  puts ("seconds\tclips\tcorrect-%\twrong-name-%\tno-name-%");
  for (guint row = 0; row < G_N_ELEMENTS (lengths); row++) {
    if (self->by_length[row].clips > 0) {
      printf ("%g", lengths[row]);
      print_tally (&self->by_length[row]);
    }
  }
  fputs ("all", stdout);
  print_tally (&self->all);
  confusion_print (self->confusion, CONFUSIONS_SHOWN);
}

int
command_evaluate (char **argv)
{
  g_autofree gchar *picture = NULL;
  const GOptionEntry entries[] = {
    { "confusion-matrix", 0, 0, G_OPTION_ARG_FILENAME, &picture,
        "Draw the confusion matrix", "FILE.svg" },
    { NULL },
  };
  const Syntax syntax = {
    .operands = "KEY.tsv...",
    .summary = "Prints accuracy by clip length, and the commonest confusions. "
               "A key has the\n"
               "columns file and speaker; paths start from its folder. The "
               "right answer for\nsomeone who is not enrolled is unknown.",
    .examples = "Example:\n  speakerid evaluate --roster team.roster "
                "--confusion-matrix m.svg clips/key.tsv\n",
    .takes = TAKES_ROSTER | TAKES_AUDIO | TAKES_DECISION | TAKES_JOBS,
    .least_operands = 1,
    .most_operands = G_MAXUINT,
    .entries = entries,
  };
  g_auto (Arguments) arguments = { NULL };
  g_autoptr (GError) error = NULL;

  if (!arguments_parse (&arguments, &syntax, argv))
    return EXIT_USAGE;

  g_autoptr (SidRoster) roster = sid_roster_open (arguments.roster, &error);
  g_autoptr (SidKey) key =
      roster ? read_key (&arguments, roster, &error) : NULL;
  g_autoptr (Confusion) confusion = confusion_new ();
  Evaluation self = { .key = key, .confusion = confusion };

  if (!key)
    return report_failure (error);

  const gboolean all_well =
      identify_clips (&arguments, (const gchar *const *) key->files->pdata,
          key->files->len, take_answer, &self);

  if (self.all.clips == 0)
    return EXIT_FAILED;
  print_evaluation (&self);
  if (picture && !confusion_draw (confusion, picture, &error))
    return report_failure (error);
  return all_well ? EXIT_OK : EXIT_FAILED;
}
