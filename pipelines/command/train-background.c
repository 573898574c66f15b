/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "commands.h"
#include "gather.h"
#include "report.h"

#include "models/gmm-methods.h"
#include "roster/background.h"

#include <stdio.h>

#define LEAST_SECONDS 10

/* A mixture of all the speech, from every microphone of the recipe. */
static int
train_map (const Arguments *arguments, const SidRecipe *recipe,
    const Recordings *recordings, const gchar *output)
{
  g_autoptr (GPtrArray) recorded =
      gather_speech (arguments, recipe, recordings);
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (SidTrainee));
  g_autoptr (GError) error = NULL;
  gdouble seconds = 0;

  if (!recorded)
    return EXIT_FAILED;
  for (guint i = 0; i < recorded->len; i++) {
    const SidSpeech *speech = recorded->pdata[i];

    seconds += sid_speech_seconds (speech);
    for (guint m = 0; m < speech->n_microphones; m++)
      g_array_append_vals (parts,
          &(SidTrainee){ NULL, (const gfloat *) speech->frames[m]->data,
              speech->frames[m]->len },
          1);
  }
  if (seconds < LEAST_SECONDS) {
    report_error ("Found %.1f s of speech; a background model needs %d s, and "
                  "an hour is advised",
        seconds, LEAST_SECONDS);
    return EXIT_FAILED;
  }

  const SidTraining training = { .options = &recipe->training,
    .dimensions = sid_feature_dimensions (&recipe->features),
    .jobs = arguments->jobs,
    .people = (SidTrainee *) parts->data,
    .n_people = parts->len };

  if (!sid_background_save (output, SID_METHOD_MAP, &recipe->features,
          sid_map_train_background (&training), &error))
    return report_failure (error);
  printf ("Trained on %.1f minutes of speech\n", seconds / 60);
  return EXIT_OK;
}

int
command_train_background (int argc, char **argv)
{
  g_autofree gchar *recipe_name = NULL;
  g_autofree gchar *output = NULL;
  const GOptionEntry entries[] = {
    { "recipe", 0, 0, G_OPTION_ARG_FILENAME, &recipe_name,
        "The recipe that will use the model (default: default)", "NAME|PATH" },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
        "Where to write the model", "FILE" },
    { NULL },
  };
  const Syntax syntax = {
    .operands = "AUDIO...",
    .summary = "Trains a background model on the speech of people who will not "
               "be enrolled. To\nuse it, name it as background= under "
               "[gmmenroll] in a copy of the recipe.",
    .examples = "Example:\n  speakerid train-background --recipe limsi-sdm "
                "--output my.background voices/*\n",
    .takes = TAKES_AUDIO | TAKES_JOBS,
    .least_operands = 1,
    .most_operands = G_MAXUINT,
    .entries = entries,
  };
  g_auto (Arguments) arguments = { NULL };
  g_auto (Recordings) recordings = { NULL };
  g_autoptr (GError) error = NULL;

  if (!arguments_parse (&arguments, &syntax, argc, argv))
    return EXIT_USAGE;
  if (!output) {
    report_error (
        "--output FILE is needed (see speakerid train-background --help)");
    return EXIT_USAGE;
  }

  g_autoptr (SidRecipe) recipe =
      sid_recipe_load (recipe_name ? recipe_name : SID_DEFAULT_RECIPE, &error);

  if (!recipe ||
      !recordings_find (
          &recordings, (const gchar *const *) arguments.operands, &error))
    return report_failure (error);
  if (recipe->training.method == SID_METHOD_MAP)
    return train_map (&arguments, recipe, &recordings, output);
  report_error ("The recipe %s uses no background model", recipe->name);
  return EXIT_FAILED;
}
