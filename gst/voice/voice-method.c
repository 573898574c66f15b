/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "voice/voice-method.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/variant.h"
#include "voice/model.h"

#include <math.h>

typedef struct
{
  SidModels shape;
  SidVoiceModel *model;
  SidPanels people; /* a unit vector in each column */
  SidVoiceTraits *traits;
} Models;

typedef struct
{
  const Models *models;
  SidPool *pool;
  gfloat *roots, *cosines;
} Scorer;

static gboolean
read_person (
    GVariant *person, guint size, gfloat *sum, gdouble *seconds, GError **error)
{
  const gfloat *stored = NULL;

  if (g_variant_is_of_type (person, G_VARIANT_TYPE ("(dau)"))) {
    g_variant_get_child (person, 0, "d", seconds);
    stored = sid_variant_get_floats (person, 1, size);
  }
  if (!stored || !(*seconds >= 0 && isfinite (*seconds)))
    return sid_fail (error, SID_ERROR_DAMAGED, "A person's voice is damaged");
  memcpy (sum, stored, size * sizeof *sum);
  return TRUE;
}

static gboolean
add_speech (const SidVoiceModel *model, SidTrainee *person,
    gdouble frame_seconds, GError **error)
{
  g_autoptr (SidFloats) sum = sid_floats_new (model->size);
  g_autoptr (SidFloats) roots = sid_floats_new (model->size);
  g_autoptr (SidFloats) vector = sid_floats_new (model->size);
  g_autoptr (SidPool) pool = sid_pool_new (model->network);
  gdouble seconds = 0;

  if (person->model &&
      !read_person (person->model, model->size, sum, &seconds, error))
    return FALSE;

  const gdouble added = frame_seconds *
      sid_pool_summarise (pool, person->frames, person->n_frames, roots);

  sid_voice_model_whiten (model, roots, vector);
  sid_vectors ()->blend (sum, 1, sum, added, vector, model->size);
  seconds += added;
  g_clear_pointer (&person->model, g_variant_unref);
  person->model = g_variant_ref_sink (g_variant_new (
      "(d@au)", seconds, sid_variant_new_floats (sum, model->size)));
  return TRUE;
}

static gboolean
train (SidTraining *training, GError **error)
{
  if (!training->outside_background)
    return sid_fail (error, SID_ERROR_SETTINGS,
        "method=voice needs a background model, such as background=default");

  g_autoptr (SidVoiceModel) model = sid_voice_model_from_variant (
      training->background, training->dimensions, error);

  for (guint i = 0; model && i < training->n_people; i++) {
    SidTrainee *person = &training->people[i];

    if ((person->n_frames > 0 || !person->model) &&
        !add_speech (model, person, training->frame_seconds, error))
      return FALSE;
  }
  return model != NULL;
}

static void
models_free (SidModels *models)
{
  Models *self = (Models *) models;

  sid_voice_model_free (self->model);
  sid_panels_clear (&self->people);
  g_free (self->traits);
  g_free (self);
}

static SidModels *
models_new (const SidModels *shape, GVariant *background,
    GVariant *const *people, GError **error)
{
  SidVoiceModel *model =
      sid_voice_model_from_variant (background, shape->dimensions, error);

  if (!model)
    return NULL;

  Models *self = g_new (Models, 1);
  g_autoptr (SidFloats) vector = sid_floats_new (model->size);

  *self = (Models){ *shape, model,
    .traits = g_new (SidVoiceTraits, shape->n_speakers) };
  self->shape.n_statistics = SID_POOL_STATISTICS (model->network);
  self->shape.voice_size = model->size;
  sid_panels_init (&self->people, model->size, SID_PAD (shape->n_speakers));
  for (guint s = 0; s < shape->n_speakers; s++) {
    gdouble seconds;

    if (!read_person (people[s], model->size, vector, &seconds, error)) {
      models_free (&self->shape);
      return NULL;
    }
    sid_normalise (vector, model->size);
    sid_panels_set_column (&self->people, s, vector);
    self->traits[s] =
        sid_voice_model_traits (model, vector, seconds, SID_LONGEST_ENROLMENT);
  }
  return &self->shape;
}

/* A score costs so little that everyone gets one, present or not. */
static gpointer
scorer_new (const SidModels *shape, const SidScoreOptions *options,
    const gboolean *present)
{
  const Models *models = (const Models *) shape;
  const Scorer scorer = { models, sid_pool_new (models->model->network),
    sid_floats_new (models->model->size),
    sid_floats_new (models->people.columns) };

  return g_memdup2 (&scorer, sizeof scorer);
}

static void
scorer_free (gpointer scorer)
{
  Scorer *self = scorer;

  sid_pool_free (self->pool);
  g_aligned_free (self->roots);
  g_aligned_free (self->cosines);
  g_free (self);
}

static void
reset (gpointer scorer)
{
  sid_pool_reset (((Scorer *) scorer)->pool);
}

static void
accumulate (
    gpointer scorer, const gfloat *frames, guint n_frames, gdouble *statistics)
{
  sid_pool_push (((Scorer *) scorer)->pool, frames, n_frames, statistics);
}

static void
finish (gpointer scorer, const gdouble *statistics, guint64 n_speech,
    gfloat *scores, gfloat *voice)
{
  Scorer *self = scorer;
  const Models *models = self->models;
  const SidVoiceModel *model = models->model;
  const gdouble seconds = n_speech * models->shape.frame_seconds;

  if (!sid_pool_roots (model->network, statistics, self->roots)) {
    /* Less than one stride of speech is no evidence. */
    memset (scores, 0, models->shape.n_speakers * sizeof *scores);
    memset (voice, 0, model->size * sizeof *voice);
    return;
  }
  sid_voice_model_whiten (model, self->roots, voice);
  sid_panels_multiply (&models->people, self->cosines, voice, 1, NULL);
  sid_voice_model_calibrate (model, self->cosines,
      sid_voice_model_traits (model, voice, seconds, SID_LONGEST_TEST),
      models->traits, models->shape.n_speakers);
  for (guint s = 0; s < models->shape.n_speakers; s++)
    scores[s] = self->cosines[s];
  sid_vectors ()->blend (voice, seconds, voice, 0, voice, model->size);
}

const SidMethod sid_voice_method = {
  .scores_are_ratios = TRUE,
  .train = train,
  .models_new = models_new,
  .models_free = models_free,
  .scorer_new = scorer_new,
  .scorer_free = scorer_free,
  .reset = reset,
  .accumulate = accumulate,
  .finish = finish,
};
