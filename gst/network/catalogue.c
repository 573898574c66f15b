/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "network/catalogue.h"
#include "base/error.h"
#include "base/shipped.h"
#include "base/text-file.h"

static const struct
{
  const gchar *name, *description;
} jobs[SID_N_JOBS] = {
  [SID_JOB_SEGMENT] = { "segment", "pyannote-segmentation-3.0.model" },
  [SID_JOB_EMBED] = { "embed", "campplus.model" },
};

static const SidChoice architectures[] = {
  [SID_ARCHITECTURE_OTHER] = { "none" },
  [SID_ARCHITECTURE_CAMPPLUS] = { "campplus" },
  [SID_ARCHITECTURE_PYANNET] = { "pyannet" },
  { NULL },
};

#define SID_OPTIONS_STRUCT SidModelDescription

static const SidOption quantisation_options[] = {
  SID_CHOICE_OPTION ("architecture", architecture, SID_ARCHITECTURE_OTHER,
      architectures, NULL),
  { NULL },
};

void
sid_model_description_free (SidModelDescription *self)
{
  g_free (self->title);
  g_free (self->licence);
  g_free (self->origin);
  g_free (self->file);
  g_free (self->repository);
  g_free (self->revision);
  g_free (self->path);
  g_free (self->sha256);
  g_key_file_unref (self->keys);
  g_free (self);
}

static gboolean
read_job (SidModelDescription *self, GError **error)
{
  g_autofree gchar *name =
      g_key_file_get_value (self->keys, "model", "job", error);

  for (self->job = 0; name && self->job < SID_N_JOBS; self->job++) {
    if (g_str_equal (name, jobs[self->job].name))
      return TRUE;
  }
  return name &&
      sid_fail (error, SID_ERROR_SETTINGS,
          "A model's job is segment or embed, and not \"%s\"", name);
}

SidModelDescription *
sid_model_description_parse (
    const gchar *text, gsize size, const gchar *origin, GError **error)
{
  g_autoptr (SidModelDescription) self = g_new0 (SidModelDescription, 1);
  GKeyFile *keys = self->keys = g_key_file_new ();

  if (!g_key_file_load_from_data (keys, text, size, G_KEY_FILE_NONE, error) ||
      !read_job (self, error)) {
    g_prefix_error (error, "The model description %s: ", origin);
    return NULL;
  }
  self->origin = g_strdup (origin);
  self->title = g_key_file_get_string (keys, "model", "title", NULL);
  self->licence = g_key_file_get_string (keys, "model", "licence", NULL);
  self->file = g_key_file_get_string (keys, "model", "file", NULL);
  self->repository = g_key_file_get_string (keys, "source", "repository", NULL);
  self->revision = g_key_file_get_string (keys, "source", "revision", NULL);
  self->path = g_key_file_get_string (keys, "source", "path", NULL);
  self->sha256 = g_key_file_get_string (keys, "source", "sha256", NULL);
  self->bytes = g_key_file_get_uint64 (keys, "source", "bytes", NULL);
  return g_steal_pointer (&self);
}

static SidModelDescription *
parse_shipped (
    SidModelJob job, const gchar *more, const gchar *origin, GError **error)
{
  g_autoptr (GBytes) shipped = sid_shipped_data (jobs[job].description, NULL);
  /* In a key file, the later of two values holds. */
  g_autofree gchar *text =
      g_strconcat (g_bytes_get_data (shipped, NULL), more, NULL);

  return sid_model_description_parse (text, strlen (text), origin, error);
}

const SidModelDescription *
sid_catalogue_get (SidModelJob job)
{
  static SidModelDescription *shipped[SID_N_JOBS];

  if (g_once_init_enter (&shipped[job]))
    g_once_init_leave (
        &shipped[job], parse_shipped (job, "", jobs[job].description, NULL));
  return shipped[job];
}

/* A misspelt group would otherwise be passed over in silence. */
static gboolean
check_own (SidModelJob job, const gchar *text, GError **error)
{
  g_autoptr (GKeyFile) keys = g_key_file_new ();

  if (!g_key_file_load_from_data (keys, text, -1, G_KEY_FILE_NONE, error))
    return FALSE;

  g_auto (GStrv) groups = g_key_file_get_groups (keys, NULL);
  g_autofree gchar *name = g_key_file_get_value (keys, "model", "job", NULL);

  for (gchar **group = groups; *group; group++) {
    if (!g_key_file_has_group (sid_catalogue_get (job)->keys, *group))
      return sid_fail (error, SID_ERROR_SETTINGS,
          "A model whose job is %s has no group [%s]", jobs[job].name, *group);
  }
  return !name || g_str_equal (name, jobs[job].name) ||
      sid_fail (error, SID_ERROR_MISMATCH,
          "Its job is \"%s\", but it is used to %s", name, jobs[job].name);
}

SidModelDescription *
sid_model_description_amend (
    SidModelJob job, const gchar *text, const gchar *origin, GError **error)
{
  if (check_own (job, text, error))
    return parse_shipped (job, text, origin, error);
  g_prefix_error (error, "The model description %s: ", origin);
  return NULL;
}

SidModelDescription *
sid_model_description_for (SidModelJob job, const gchar *path, GError **error)
{
  g_autofree gchar *beside = g_strdup_printf ("%.*s.model",
      (gint) (strlen (path) - (g_str_has_suffix (path, ".onnx") ? 5 : 0)),
      path);
  g_autofree gchar *name = g_filename_display_name (beside);
  g_autofree gchar *file = g_filename_display_basename (path);
  const gboolean has_own = g_file_test (beside, G_FILE_TEST_EXISTS);
  g_auto (GStrv) lines =
      has_own ? sid_text_read (beside, error) : g_new0 (gchar *, 1);
  g_autofree gchar *own = lines ? g_strjoinv ("\n", lines) : NULL;
  g_autoptr (SidModelDescription) self =
      own ? sid_model_description_amend (job, own, name, error) : NULL;

  if (!self ||
      !sid_model_description_read (
          self, "quantisation", quantisation_options, self, error))
    return NULL;
  if (g_strcmp0 (file, self->file) == 0)
    return g_steal_pointer (&self);
  self->is_guessed = !has_own;
  /* Other weights may not keep to the same ranges. */
  self->architecture = SID_ARCHITECTURE_OTHER;
  if (g_strcmp0 (self->title, sid_catalogue_get (job)->title) == 0) {
    g_free (self->title);
    self->title = g_steal_pointer (&file);
  }
  return g_steal_pointer (&self);
}

gboolean
sid_model_description_read (const SidModelDescription *self, const gchar *group,
    const SidOption *table, gpointer options, GError **error)
{
  g_auto (GStrv) keys = g_key_file_get_keys (self->keys, group, NULL, NULL);

  sid_options_init (table, options);
  for (gchar **key = keys; key && *key; key++) {
    g_autofree gchar *value =
        g_key_file_get_value (self->keys, group, *key, NULL);

    if (!sid_options_parse (table, options, *key, g_strstrip (value), error)) {
      g_prefix_error (
          error, "The model description %s, in [%s]: ", self->origin, group);
      return FALSE;
    }
  }
  return TRUE;
}

gchar *
sid_models_cache_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), PACKAGE, "models", NULL);
}

gchar *
sid_models_folder (const gchar *chosen)
{
  if (!chosen || !*chosen)
    chosen = g_getenv ("SPEAKERID_MODELS");
  return chosen && *chosen ? g_strdup (chosen) : sid_models_cache_folder ();
}
