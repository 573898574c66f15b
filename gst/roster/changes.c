/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "roster/changes.h"
#include "base/error.h"
#include "base/parallel.h"
#include "decisions/windows.h"
#include "roster/names.h"
#include "roster/roster-format.h"

/* New speech whose log-likelihood ratio for another person passes this is
 * probably that person's. */
#define SAME_VOICE_SCORE 7.0

/* @speech_of maps a SidPerson to their new SidSpeech; it may be NULL. */
static gboolean
train (SidRoster *roster, GHashTable *speech_of, guint jobs, GError **error)
{
  const SidRecipe *recipe = roster->recipe;
  g_autofree SidTrainee *trainees = g_new (SidTrainee, roster->people->len);
  gboolean trained = TRUE;

  for (guint microphone = 0; microphone < recipe->microphones && trained;
       microphone++) {
    SidTraining training = { &recipe->training,
      sid_feature_dimensions (&recipe->features),
      sid_feature_seconds (&recipe->features), jobs,
      roster->backgrounds[microphone], roster->outside_background, trainees,
      roster->people->len };

    for (guint i = 0; i < training.n_people; i++) {
      const SidPerson *person = sid_roster_person (roster, i);
      const SidSpeech *speech =
          speech_of ? g_hash_table_lookup (speech_of, person) : NULL;
      const GArray *frames = speech ? speech->frames[microphone] : NULL;

      trainees[i] = (SidTrainee){ person->models[microphone],
        frames ? (const gfloat *) frames->data : NULL,
        frames ? frames->len : 0 };
    }
    trained = sid_roster_method (roster)->train (&training, error);
    roster->backgrounds[microphone] = training.background;
    for (guint i = 0; i < training.n_people; i++)
      sid_roster_person (roster, i)->models[microphone] = trainees[i].model;
  }
  return trained;
}

static SidRoster *
read_or_create (const gchar *path, const SidRecipe *recipe, GError **error)
{
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return sid_roster_new_from_recipe (recipe, error);

  g_autoptr (SidRoster) roster = sid_roster_read (path, error);

  if (!roster || !sid_roster_check_features (roster, &recipe->features, error))
    return NULL;
  if (roster->recipe->microphones != recipe->microphones) {
    g_set_error (error, SID_ERROR, SID_ERROR_MISMATCH,
        "The roster %s has models for %u microphones, but the speech comes "
        "from %u",
        roster->display_name, roster->recipe->microphones, recipe->microphones);
    return NULL;
  }
  return g_steal_pointer (&roster);
}

/* Finds or adds the person whose @speech this is. */
static SidPerson *
admit (SidRoster *roster, const SidSpeech *speech, GPtrArray *warnings,
    GError **error)
{
  g_autofree gchar *name = sid_name_check (speech->name, error);
  const gdouble seconds = sid_speech_seconds (speech);
  guint index;

  if (!name)
    return NULL;

  const gboolean known = sid_roster_find (roster, name, &index);

  if (known && seconds == 0) {
    g_set_error (error, SID_ERROR, SID_ERROR_INPUT,
        "Found no speech to add to %s", name);
    return NULL;
  }
  if (!known && seconds < SID_LEAST_SPEECH) {
    g_set_error (error, SID_ERROR, SID_ERROR_INPUT,
        "Found %.2f s of speech for %s; enrolment needs %g s, and %g s are "
        "advised",
        seconds, name, SID_LEAST_SPEECH, SID_ADVISED_SPEECH);
    return NULL;
  }
  if (!known && roster->people->len >= SID_MAX_SPEAKERS) {
    g_set_error (error, SID_ERROR, SID_ERROR_LIMIT,
        "A roster holds at most %d people", SID_MAX_SPEAKERS);
    return NULL;
  }
  if (!known)
    g_ptr_array_insert (roster->people, index,
        g_memdup2 (
            &(SidPerson){ g_steal_pointer (&name) }, sizeof (SidPerson)));

  SidPerson *person = sid_roster_person (roster, index);

  person->speech += seconds;
  /* A recording of the advised length loses a few frames at its end, and the
   * share that the recipe always drops. */
  if (person->speech <
      SID_ADVISED_SPEECH * (1 - roster->recipe->features.drop_quietest) - 0.05)
    g_ptr_array_add (warnings,
        g_strdup_printf ("%s has %.1f s of speech; %g s or more are advised",
            person->name, person->speech, SID_ADVISED_SPEECH));
  return person;
}

typedef struct
{
  const SidRoster *roster;
  const SidModels *models;
  const GPtrArray *speech;
  SidPerson **people; /* whose each speech is */
  guint *twins; /* for each speech, another person with that voice */
} TwinSearch;

static void
copy_scores (const SidScores *scores, guint64 from, guint64 to, gpointer data)
{
  GArray *values = data;

  memcpy (values->data, scores->values, values->len * sizeof (gfloat));
}

static void
find_twin (guint index, gpointer data)
{
  const TwinSearch *search = data;
  const GArray *frames =
      ((const SidSpeech *) search->speech->pdata[index])->frames[0];
  g_autoptr (GArray) values = g_array_set_size (
      g_array_new (FALSE, TRUE, sizeof (gfloat)), search->models->n_speakers);
  SidWindowsSetup setup = { .method = sid_roster_method (search->roster),
    .models = search->models,
    .calibration = search->roster->calibration,
    .func = copy_scores,
    .data = values };
  guint self;

  sid_options_init (sid_score_options, &setup.scoring);

  g_autoptr (SidWindows) windows = sid_windows_new (&setup, NULL);

  sid_windows_push (windows, (const gfloat *) frames->data, frames->len);
  sid_windows_break (windows, TRUE);
  sid_roster_find (search->roster, search->people[index]->name, &self);

  const guint best =
      sid_best_speaker ((const gfloat *) values->data, values->len, self);

  search->twins[index] = g_array_index (values, gfloat, best) > SAME_VOICE_SCORE
      ? best
      : SID_NOBODY;
}

/* Only scores that can tell strangers apart can show this. */
static gboolean
warn_of_twins (SidRoster *roster, const GPtrArray *speech, SidPerson **people,
    guint jobs, GPtrArray *warnings, GError **error)
{
  if (!sid_roster_method (roster)->scores_are_ratios || roster->people->len < 2)
    return TRUE;

  g_autofree guint *twins = g_new0 (guint, speech->len);
  TwinSearch search = { roster, sid_roster_models (roster, 0, error), speech,
    people, twins };

  if (!search.models)
    return FALSE;
  sid_parallel_for (speech->len, jobs, find_twin, &search);
  for (guint i = 0; i < speech->len; i++) {
    if (twins[i] != SID_NOBODY)
      g_ptr_array_add (warnings,
          g_strdup_printf ("%s sounds like %s, who is also enrolled",
              people[i]->name, sid_roster_person (roster, twins[i])->name));
  }
  return TRUE;
}

SidRoster *
sid_roster_enroll (const gchar *path, const SidRecipe *recipe,
    const GPtrArray *speech, guint jobs, GPtrArray *warnings, GError **error)
{
  g_autoptr (SidFileLock) lock = sid_file_lock (&sid_roster_kind, path, error);
  g_autoptr (SidRoster) roster =
      lock ? read_or_create (path, recipe, error) : NULL;
  g_autoptr (GHashTable) speech_of = g_hash_table_new (NULL, NULL);
  g_autofree SidPerson **people = g_new (SidPerson *, speech->len);

  if (!roster)
    return NULL;
  for (guint i = 0; i < speech->len; i++) {
    people[i] = admit (roster, speech->pdata[i], warnings, error);
    if (!people[i])
      return NULL;
    g_hash_table_insert (speech_of, people[i], speech->pdata[i]);
  }
  if (!train (roster, speech_of, jobs, error) ||
      !warn_of_twins (roster, speech, people, jobs, warnings, error) ||
      !sid_roster_write (roster, path, error))
    return NULL;
  return g_steal_pointer (&roster);
}

gboolean
sid_roster_remove (
    const gchar *path, const gchar *const *names, guint jobs, GError **error)
{
  g_autoptr (SidFileLock) lock = sid_file_lock (&sid_roster_kind, path, error);
  g_autoptr (SidRoster) roster = lock ? sid_roster_read (path, error) : NULL;
  guint index;

  if (!roster)
    return FALSE;
  for (; *names; names++) {
    if (!sid_roster_lookup (roster, *names, &index, error))
      return FALSE;
    g_ptr_array_remove_index (roster->people, index);
  }
  return train (roster, NULL, jobs, error) &&
      sid_roster_write (roster, path, error);
}

gboolean
sid_roster_rename (const gchar *path, const gchar *old_name,
    const gchar *new_name, GError **error)
{
  g_autofree gchar *name = sid_name_check (new_name, error);
  g_autoptr (SidFileLock) lock =
      name ? sid_file_lock (&sid_roster_kind, path, error) : NULL;
  g_autoptr (SidRoster) roster = lock ? sid_roster_read (path, error) : NULL;
  guint from, to;

  if (!roster || !sid_roster_lookup (roster, old_name, &from, error))
    return FALSE;
  if (sid_roster_find (roster, name, &to))
    return to == from ||
        sid_fail (error, SID_ERROR_SETTINGS, "The roster %s already has %s",
            roster->display_name, name);

  SidPerson *person = g_ptr_array_steal_index (roster->people, from);

  g_free (person->name);
  person->name = g_steal_pointer (&name);
  g_ptr_array_insert (roster->people, to - (to > from), person);
  return sid_roster_write (roster, path, error);
}

gboolean
sid_roster_set_calibration (
    const gchar *path, const SidCalibration *calibration, GError **error)
{
  g_autoptr (SidFileLock) lock = sid_file_lock (&sid_roster_kind, path, error);
  g_autoptr (SidRoster) roster = lock ? sid_roster_read (path, error) : NULL;

  if (!roster)
    return FALSE;
  roster->calibration = *calibration;
  return sid_roster_write (roster, path, error);
}
