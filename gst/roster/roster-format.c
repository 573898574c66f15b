/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "roster/roster-format.h"
#include "base/error.h"

#include <math.h>

/* The recipe's name and text, the feature and training options, whether the
 * background is from outside, a background or nothing for each microphone, the
 * calibration, and the people: name, seconds of speech, and their models. */
#define CONTENT_TYPE "(ssssbamv(ddd)a(sdav))"

const SidStoredKind sid_roster_kind = { "speakerid-roster", "roster", 1,
  CONTENT_TYPE, 0600 };

static gboolean
read_person (SidRoster *roster, GVariant *stored, GError **error)
{
  SidPerson *person = g_new0 (SidPerson, 1);
  g_autoptr (GVariant) models = NULL;
  const guint index = roster->people->len;

  g_ptr_array_add (roster->people, person);
  g_variant_get (stored, "(sd@av)", &person->name, &person->speech, &models);
  if (!*person->name ||
      (index > 0 &&
          strcmp (sid_roster_person (roster, index - 1)->name, person->name) >=
              0))
    return sid_fail (error, SID_ERROR_DAMAGED, "Its names are out of order");
  if (g_variant_n_children (models) != roster->recipe->microphones ||
      !isfinite (person->speech))
    return sid_fail (
        error, SID_ERROR_DAMAGED, "A person's record is malformed");
  for (guint i = 0; i < roster->recipe->microphones; i++)
    g_variant_get_child (models, i, "v", &person->models[i]);
  return TRUE;
}

static gboolean
read_content (SidRoster *roster, GVariant *content, GError **error)
{
  SidRecipe *recipe = roster->recipe;
  SidCalibration *calibration = &roster->calibration;
  g_autoptr (GVariant) backgrounds = NULL;
  g_autoptr (GVariant) people = NULL;
  const gchar *features, *training;

  g_variant_get (content, "(&s&s&s&sb@amv(ddd)@a(sdav))", NULL, NULL, &features,
      &training, &roster->outside_background, &backgrounds, &calibration->scale,
      &calibration->offset, &calibration->length_offset, &people);
  if (!sid_options_from_string (
          sid_feature_options, &recipe->features, features, error) ||
      !sid_feature_options_check (&recipe->features, error) ||
      !sid_options_from_string (
          sid_train_options, &recipe->training, training, error))
    return FALSE;

  const gsize microphones = g_variant_n_children (backgrounds);

  if (microphones == 0 || microphones > SID_MAX_MICROPHONES ||
      (microphones > 1 && recipe->beamforming) ||
      g_variant_n_children (people) > SID_MAX_SPEAKERS)
    return sid_fail (error, SID_ERROR_DAMAGED,
        "Its number of microphones or of people is impossible");
  if (!(calibration->scale > 0) ||
      !isfinite (calibration->scale + calibration->offset +
          calibration->length_offset))
    return sid_fail (error, SID_ERROR_DAMAGED, "Its calibration is malformed");
  recipe->microphones = microphones;
  for (guint i = 0; i < microphones; i++)
    g_variant_get_child (backgrounds, i, "mv", &roster->backgrounds[i]);
  for (gsize i = 0; i < g_variant_n_children (people); i++) {
    g_autoptr (GVariant) person = g_variant_get_child_value (people, i);

    if (!read_person (roster, person, error))
      return FALSE;
  }
  return TRUE;
}

SidRoster *
sid_roster_from_variant (
    GVariant *content, const gchar *display_name, GError **error)
{
  g_autoptr (GError) cause = NULL;
  const gchar *name, *text;

  g_variant_get_child (content, 0, "&s", &name);
  g_variant_get_child (content, 1, "&s", &text);

  SidRecipe *recipe = sid_recipe_parse (name, text, &cause);
  g_autoptr (SidRoster) roster = recipe ? sid_roster_new (recipe) : NULL;

  if (!roster || !read_content (roster, content, &cause)) {
    g_set_error (error, SID_ERROR, SID_ERROR_DAMAGED,
        "The roster %s is damaged, or needs a newer gst-speakerid: %s",
        display_name, cause->message);
    return NULL;
  }
  roster->display_name = g_strdup (display_name);
  return g_steal_pointer (&roster);
}

SidRoster *
sid_roster_read (const gchar *path, GError **error)
{
  g_autoptr (GVariant) content =
      sid_stored_read (&sid_roster_kind, path, error);
  g_autofree gchar *name = g_filename_display_name (path);

  return content ? sid_roster_from_variant (content, name, error) : NULL;
}

gboolean
sid_roster_write (const SidRoster *roster, const gchar *path, GError **error)
{
  const SidRecipe *recipe = roster->recipe;
  const SidCalibration *calibration = &roster->calibration;
  g_autofree gchar *features =
      sid_options_to_string (sid_feature_options, &recipe->features);
  g_autofree gchar *training =
      sid_options_to_string (sid_train_options, &recipe->training);
  GVariantBuilder backgrounds, people, models;

  g_variant_builder_init (&backgrounds, G_VARIANT_TYPE ("amv"));
  for (guint i = 0; i < recipe->microphones; i++)
    g_variant_builder_add (&backgrounds, "mv", roster->backgrounds[i]);
  g_variant_builder_init (&people, G_VARIANT_TYPE ("a(sdav)"));
  for (guint p = 0; p < roster->people->len; p++) {
    const SidPerson *person = sid_roster_person (roster, p);

    g_variant_builder_init (&models, G_VARIANT_TYPE ("av"));
    for (guint i = 0; i < recipe->microphones; i++)
      g_variant_builder_add (&models, "v", person->models[i]);
    g_variant_builder_add (
        &people, "(sdav)", person->name, person->speech, &models);
  }
  return sid_stored_write (&sid_roster_kind, path,
      g_variant_new (CONTENT_TYPE, recipe->name, recipe->text, features,
          training, roster->outside_background, &backgrounds,
          calibration->scale, calibration->offset, calibration->length_offset,
          &people),
      error);
}
