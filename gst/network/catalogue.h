/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The pretrained models that the default recipe uses: what each is, where it is
 * published, and where its file is looked for. Nothing here uses the network.
 */
#pragma once

#include "base/options.h"
#include "network/onnx.h"

typedef enum
{
  SID_JOB_SEGMENT,
  SID_JOB_EMBED,
  SID_N_JOBS
} SidModelJob;

typedef struct
{
  SidModelJob job;
  gchar *title, *licence;
  gchar *file; /* its name in a models folder */

  /* On the model hub. All NULL and 0 for a model that is not published. */
  gchar *repository, *revision, *path, *sha256;
  guint64 bytes;

  gchar *origin; /* names the description in errors */
  GKeyFile *keys; /* the whole description, for the groups of its job */
  gboolean is_guessed; /* it is the default model's, for another file */
  SidArchitecture architecture; /* for which the file is to be quantised */
} SidModelDescription;

/* @origin names @text in errors. */
SidModelDescription *sid_model_description_parse (
    const gchar *text, gsize size, const gchar *origin, GError **error);
void sid_model_description_free (SidModelDescription *description);

/* The shipped description of the model for @job. It lives for good. */
const SidModelDescription *sid_catalogue_get (SidModelJob job);

/* The shipped description, overridden by the keys of @text. */
SidModelDescription *sid_model_description_amend (
    SidModelJob job, const gchar *text, const gchar *origin, GError **error);

/* The same with the file beside the model at @path that has its stem and the
 * suffix .model, if there is one. */
SidModelDescription *sid_model_description_for (
    SidModelJob job, const gchar *path, GError **error);

/* Sets the options that @group names. The rest get their initial values. */
gboolean sid_model_description_read (const SidModelDescription *description,
    const gchar *group, const SidOption *table, gpointer options,
    GError **error);

/* The user's cache folder for models, which need not exist. */
gchar *sid_models_cache_folder (void);

/* @chosen, else $SPEAKERID_MODELS, else the cache folder. An empty string
 * counts as none. */
gchar *sid_models_folder (const gchar *chosen);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidModelDescription, sid_model_description_free)
