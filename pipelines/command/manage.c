/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The subcommands that need no audio. */
#include "arguments.h"
#include "commands.h"
#include "report.h"

#include "base/table.h"
#include "roster/changes.h"

#include <stdio.h>

int
command_list (char **argv)
{
  static const Syntax syntax = {
    .summary = "Lists the people in a roster, and their seconds of speech.",
    .examples = "Example:\n  speakerid list --roster team.roster\n",
    .takes = TAKES_ROSTER,
  };
  g_auto (Arguments) arguments = { NULL };
  g_autoptr (GError) error = NULL;

  if (!arguments_parse (&arguments, &syntax, argv))
    return EXIT_USAGE;

  g_autoptr (SidRoster) roster = sid_roster_open (arguments.roster, &error);

  if (!roster)
    return report_failure (error);
  puts ("speaker\tspeech");
  for (guint i = 0; i < roster->people->len; i++) {
    g_autofree gchar *name =
        sid_table_quote (sid_roster_person (roster, i)->name);

    printf ("%s\t%.1f\n", name, sid_roster_person (roster, i)->speech);
  }
  return EXIT_OK;
}

int
command_remove (char **argv)
{
  static const Syntax syntax = {
    .operands = "NAME...",
    .summary = "Removes people from a roster, with all that was kept of them.",
    .examples = "Example:\n  speakerid remove --roster team.roster 'Ann Lee'\n",
    .takes = TAKES_ROSTER | TAKES_JOBS,
    .least_operands = 1,
    .most_operands = G_MAXUINT,
  };
  g_auto (Arguments) arguments = { NULL };
  g_autoptr (GError) error = NULL;

  if (!arguments_parse (&arguments, &syntax, argv))
    return EXIT_USAGE;
  return sid_roster_remove (arguments.roster,
             (const gchar *const *) arguments.operands, arguments.jobs, &error)
      ? EXIT_OK
      : report_failure (error);
}

int
command_rename (char **argv)
{
  static const Syntax syntax = {
    .operands = "OLD NEW",
    .summary = "Changes a person's name.",
    .examples =
        "Example:\n  speakerid rename --roster team.roster ann 'Ann Lee'\n",
    .takes = TAKES_ROSTER,
    .least_operands = 2,
    .most_operands = 2,
  };
  g_auto (Arguments) arguments = { NULL };
  g_autoptr (GError) error = NULL;

  if (!arguments_parse (&arguments, &syntax, argv))
    return EXIT_USAGE;
  return sid_roster_rename (arguments.roster, arguments.operands[0],
             arguments.operands[1], &error)
      ? EXIT_OK
      : report_failure (error);
}

int
command_recipes (char **argv)
{
  static const Syntax syntax = {
    .operands = "[NAME]",
    .summary =
        "Lists the shipped recipes, or prints one as a start for your own.",
    .examples = "Example:\n  speakerid recipes upc-sdm > mine.recipe\n",
    .most_operands = 1,
  };
  g_auto (Arguments) arguments = { NULL };
  g_auto (GStrv) shipped = sid_recipe_list ();
  g_autoptr (GError) error = NULL;

  if (!arguments_parse (&arguments, &syntax, argv))
    return EXIT_USAGE;
  for (gchar **name = arguments.operands ? arguments.operands : shipped; *name;
       name++) {
    g_autoptr (SidRecipe) recipe = sid_recipe_load (*name, &error);

    if (!recipe)
      return report_failure (error);
    if (arguments.operands)
      fputs (recipe->text, stdout);
    else
      printf ("%s\t%s\n", *name, recipe->description);
  }
  return EXIT_OK;
}
