/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "commands.h"
#include "enroll-live.h"
#include "gather.h"
#include "report.h"

#include "base/error.h"
#include "base/text-file.h"
#include "labels/labels.h"
#include "roster/changes.h"
#include "roster/names.h"

#include <math.h>
#include <stdio.h>

typedef struct
{
  Arguments arguments;
  LiveOptions live;
  gdouble seconds;
  gchar *recipe_name, *name, *labels_path, *label;
  SidRoster *roster; /* as it was; NULL if there is none yet */
  SidRecipe *own_recipe; /* may be NULL */
  const SidRecipe *recipe;
  GArray *labels;
  Recordings recordings;
  GPtrArray *people; /* SidSpeech */
  GHashTable *by_name; /* the same */
} Enrolment;

static void
enrolment_clear (Enrolment *self)
{
  arguments_clear (&self->arguments);
  live_options_clear (&self->live);
  g_free (self->recipe_name);
  g_free (self->name);
  g_free (self->labels_path);
  g_free (self->label);
  g_clear_pointer (&self->roster, sid_roster_unref);
  g_clear_pointer (&self->own_recipe, sid_recipe_free);
  g_clear_pointer (&self->labels, g_array_unref);
  recordings_clear (&self->recordings);
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->people);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Enrolment, enrolment_clear)

static gboolean
choose_recipe (Enrolment *self, GError **error)
{
  const gboolean exists =
      g_file_test (self->arguments.roster, G_FILE_TEST_EXISTS);

  if (self->recipe_name || !exists) {
    self->recipe = self->own_recipe = sid_recipe_load (
        self->recipe_name ? self->recipe_name : SID_DEFAULT_RECIPE, error);
    if (!self->recipe || !exists)
      return self->recipe != NULL;
  }
  self->roster = sid_roster_open (self->arguments.roster, error);
  if (!self->roster)
    return FALSE;
  self->recipe = self->roster->recipe;
  if (self->own_recipe &&
      !g_str_equal (self->own_recipe->name, self->recipe->name) &&
      !g_str_equal (self->own_recipe->text, self->recipe->text))
    return sid_fail (error, SID_ERROR_MISMATCH,
        "The roster %s was made with the recipe %s; leave out --recipe, or "
        "start another roster",
        self->roster->display_name, self->recipe->name);
  return TRUE;
}

/* The speech so far of the person called @name. */
static SidSpeech *
speech_of (Enrolment *self, const gchar *name, GError **error)
{
  g_autofree gchar *normal = sid_name_check (name, error);
  SidSpeech *speech =
      normal ? g_hash_table_lookup (self->by_name, normal) : NULL;

  if (normal && !speech) {
    speech = sid_speech_new (
        normal, &self->recipe->features, self->recipe->microphones);
    g_ptr_array_add (self->people, speech);
    g_hash_table_insert (self->by_name, speech->name, speech);
  }
  return speech;
}

static const gchar *
owner_of (const Enrolment *self, guint recording)
{
  return self->name ? self->name : self->recordings.people->pdata[recording];
}

static gboolean
prepare (Enrolment *self, GError **error)
{
  if (!choose_recipe (self, error) ||
      !recordings_find (&self->recordings,
          (const gchar *const *) self->arguments.operands, error))
    return FALSE;
  if (self->labels_path) {
    g_auto (GStrv) lines = sid_text_read (self->labels_path, error);

    self->labels =
        lines ? sid_labels_parse (lines, self->labels_path, error) : NULL;
    return self->labels != NULL;
  }
  for (guint i = 0; i < self->recordings.locations->len; i++) {
    if (!self->name && g_str_equal (self->recordings.locations->pdata[i], "-"))
      return sid_fail (
          error, SID_ERROR_SETTINGS, "Standard input has no name; give --name");
    if (!speech_of (self, owner_of (self, i), error))
      return FALSE;
  }
  return TRUE;
}

/* Labels of a single recording suit a single file of any name. */
static GArray *
find_stretches (const Enrolment *self, const gchar *location, GError **error)
{
  g_autofree gchar *stem = stem_of (location);
  const gchar *first = g_array_index (self->labels, SidLabel, 0).recording;
  gboolean one_recording = self->recordings.locations->len == 1;

  for (guint i = 0; i < self->labels->len; i++)
    one_recording &=
        g_strcmp0 (
            g_array_index (self->labels, SidLabel, i).recording, first) == 0;

  g_autoptr (GArray) stretches = sid_labels_alone (
      self->labels, one_recording ? NULL : g_strdelimit (stem, " \t", '_'));

  if (stretches->len > 0)
    return g_steal_pointer (&stretches);
  g_set_error (error, SID_ERROR, SID_ERROR_INPUT,
      "%s has nobody speaking alone in the recording \"%s\"", self->labels_path,
      stem);
  return NULL;
}

static gboolean
cut_by_labels (Enrolment *self, const gchar *location,
    const SidSpeech *recording, GError **error)
{
  const SidFeatureOptions *features = &self->recipe->features;
  const gdouble step = recording->frame_seconds,
                length = recording->frames[0]->len * step;
  g_autofree gchar *wanted =
      self->label ? sid_name_normalise (self->label) : NULL;
  g_autoptr (GArray) stretches = find_stretches (self, location, error);

  for (guint i = 0; stretches && i < stretches->len; i++) {
    const SidLabel *label = &g_array_index (stretches, SidLabel, i);
    const gdouble last_start =
        MIN (label->end - features->frame_length, length);

    if (label->start > length + 1)
      return sid_fail (error, SID_ERROR_INPUT,
          "%s has a label at %.1f s, but %s lasts %.1f s", self->labels_path,
          label->start, location, length);
    if (last_start < label->start ||
        (self->label ? g_strcmp0 (label->speaker, wanted) != 0
                     : sid_name_is_reserved (label->speaker)))
      continue;

    SidSpeech *speech =
        speech_of (self, self->name ? self->name : label->speaker, error);

    if (!speech)
      return FALSE;
    sid_speech_append (speech, recording, ceil (label->start / step),
        floor (last_start / step) + 1);
  }
  return stretches != NULL;
}

/* Someone who said a few words in a meeting must not stop the others. */
static gboolean
drop_the_brief (Enrolment *self, GError **error)
{
  for (guint i = self->people->len; i-- > 0 && !self->label;) {
    const SidSpeech *speech = self->people->pdata[i];
    const gdouble seconds = sid_speech_seconds (speech);
    guint index;

    if (seconds >= SID_LEAST_SPEECH ||
        (seconds > 0 && self->roster &&
            sid_roster_find (self->roster, speech->name, &index)))
      continue;
    report_warning (
        "%s is left out, with %.1f s of speech alone where %g s are needed",
        speech->name, seconds, SID_LEAST_SPEECH);
    g_hash_table_remove (self->by_name, speech->name);
    g_ptr_array_remove_index (self->people, i);
  }
  if (self->people->len > 0)
    return TRUE;
  if (self->label)
    return sid_fail (error, SID_ERROR_NOT_FOUND,
        "In %s, nobody labelled \"%s\" speaks alone", self->labels_path,
        self->label);
  return sid_fail (error, SID_ERROR_INPUT,
      "In %s, nobody with a name speaks alone for long enough; --label and "
      "--name enroll a guest",
      self->labels_path);
}

static gboolean
share_out (Enrolment *self, const GPtrArray *recorded, GError **error)
{
  for (guint i = 0; i < recorded->len; i++) {
    if (!self->labels)
      sid_speech_take (
          speech_of (self, owner_of (self, i), NULL), recorded->pdata[i]);
    else if (!cut_by_labels (self, self->recordings.locations->pdata[i],
                 recorded->pdata[i], error))
      return FALSE;
  }
  return !self->labels || drop_the_brief (self, error);
}

static gboolean
commit (const Enrolment *self, GError **error)
{
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (SidRoster) roster = sid_roster_enroll (self->arguments.roster,
      self->recipe, self->people, self->arguments.jobs, warnings, error);

  if (!roster)
    return FALSE;
  for (guint i = 0; i < warnings->len; i++)
    report_warning ("%s", (const gchar *) warnings->pdata[i]);
  for (guint i = 0; i < self->people->len; i++) {
    const SidSpeech *speech = self->people->pdata[i];

    printf ("Enrolled %s from %.1f s of speech\n", speech->name,
        sid_speech_seconds (speech));
  }
  return TRUE;
}

static int
run (Enrolment *self)
{
  g_autoptr (GError) error = NULL;

  if (!prepare (self, &error))
    return report_failure (error);

  g_autoptr (GPtrArray) recorded =
      gather_speech (&self->arguments, self->recipe, &self->recordings);

  /* Enrolling the rest would count their speech twice at the next attempt. */
  if (!recorded)
    return EXIT_FAILED;
  if (!share_out (self, recorded, &error))
    return report_failure (error);
  g_ptr_array_set_size (recorded, 0);
  return commit (self, &error) ? EXIT_OK : report_failure (error);
}

static int
run_live (Enrolment *self)
{
  g_autoptr (GError) error = NULL;

  if (!self->name || self->labels_path ||
      !(self->seconds >= SID_LEAST_SPEECH && self->seconds <= 600)) {
    report_error ("--live needs --name, takes no --labels, and listens for %g "
                  "to 600 --seconds",
        SID_LEAST_SPEECH);
    return EXIT_USAGE;
  }

  g_autofree gchar *name = sid_name_check (self->name, &error);
  const gchar *recipe_name =
      self->recipe_name ? self->recipe_name : SID_DEFAULT_RECIPE;

  if (!name || !choose_recipe (self, &error))
    return report_failure (error);
  return enroll_live (&self->arguments, &self->live, self->recipe,
      self->roster ? NULL : recipe_name, name, self->seconds);
}

int
command_enroll (char **argv)
{
  g_auto (Enrolment) self = { .people = g_ptr_array_new_with_free_func (
                                  (GDestroyNotify) sid_speech_free),
    .seconds = SID_ADVISED_SPEECH,
    .by_name = g_hash_table_new (g_str_hash, g_str_equal) };
  const GOptionEntry entries[] = {
    { "recipe", 0, 0, G_OPTION_ARG_FILENAME, &self.recipe_name,
        "The recipe of a new roster (default: default)", "NAME|PATH" },
    { "name", 'n', 0, G_OPTION_ARG_FILENAME, &self.name,
        "Whose speech it all is", "NAME" },
    { "labels", 0, 0, G_OPTION_ARG_FILENAME, &self.labels_path,
        "Enroll everyone in these RTTM or Audacity labels, leaving out overlap",
        "FILE" },
    { "label", 0, 0, G_OPTION_ARG_FILENAME, &self.label,
        "Of the labels, take only this one", "LABEL" },
    LIVE_ENTRIES (&self.live),
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &self.seconds,
        "How much live speech to take (default: 15)", "N" },
    { NULL },
  };
  const Syntax syntax = {
    .operands = "AUDIO...|--live",
    .summary = "Adds people to a roster, or more speech to people in it. A "
               "person is named after\n"
               "each file's stem, or after a folder that holds their files. If "
               "any file fails,\nthe roster stays as it was.",
    .examples = "Examples:\n"
                "  speakerid enroll --roster team.roster Ann.wav Bob.flac "
                "recordings/Cleo/\n"
                "  speakerid enroll --roster team.roster --name 'Ann Lee' "
                "monday.wav friday.wav\n"
                "  speakerid enroll --roster team.roster --name Bob --live\n"
                "  speakerid enroll --roster team.roster --labels meeting.rttm "
                "meeting.wav\n"
                "  speakerid enroll --roster team.roster --labels meeting.rttm "
                "\\\n      --label guest-1 --name Dev meeting.wav\n",
    .takes = TAKES_ROSTER | TAKES_AUDIO | TAKES_JOBS,
    .most_operands = G_MAXUINT,
    .entries = entries,
  };

  if (!arguments_parse (&self.arguments, &syntax, argv) ||
      !live_options_check (&self.live, &self.arguments))
    return EXIT_USAGE;
  if (self.live.live)
    return run_live (&self);
  if (self.labels_path ? self.name && !self.label : self.label != NULL) {
    report_error (
        "--label needs --labels, and with --labels, --name needs --label");
    return EXIT_USAGE;
  }
  return run (&self);
}
