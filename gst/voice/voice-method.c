/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "voice/voice-method.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/variant.h"
#include "kernels/matrix.h"
#include "voice/model.h"

#include <math.h>

typedef struct
{
  SidModels shape;
  SidVoiceModel *model;
  SidCompact people; /* a unit vector in each column */
  SidVoiceTraits *traits;
} Models;

typedef struct
{
  const Models *models;
  SidPool *pool;
  gfloat *roots, *cosines; /* a row for each window */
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

  sid_voice_model_whiten (model, roots, vector, 1);
  sid_vectors ()->blend (sum, 1, sum, added, vector, model->size);
  seconds += added;
  g_clear_pointer (&person->model, g_variant_unref);
  person->model = g_variant_ref_sink (g_variant_new (
      "(d@au)", seconds, sid_variant_new_floats (sum, model->size)));
  return TRUE;
}

/* A change to a roster, whose people are trained side by side. */
typedef struct
{
  const SidTraining *training;
  const SidVoiceModel *model;
  GError **errors; /* one for each person */
} Change;

static void
train_person (guint index, gpointer data)
{
  const Change *change = data;
  SidTrainee *person = &change->training->people[index];

  if (person->n_frames > 0 || !person->model)
    add_speech (change->model, person, change->training->frame_seconds,
        &change->errors[index]);
}

static gboolean
train (SidTraining *training, GError **error)
{
  if (!training->outside_background)
    return sid_fail (error, SID_ERROR_SETTINGS,
        "method=voice needs a background model, such as background=default");

  g_autoptr (SidVoiceModel) model = sid_voice_model_from_variant (
      training->background, training->dimensions, error);
  g_autofree GError **errors = g_new0 (GError *, training->n_people);
  gboolean trained = TRUE;

  if (!model)
    return FALSE;
  sid_parallel_for (training->n_people, training->jobs, train_person,
      &(Change){ training, model, errors });
  for (guint i = 0; i < training->n_people; i++) {
    if (errors[i])
      g_propagate_error (trained ? error : NULL, errors[i]);
    trained &= !errors[i];
  }
  return trained;
}

static void
models_free (SidModels *models)
{
  Models *self = (Models *) models;

  sid_voice_model_free (self->model);
  sid_compact_clear (&self->people);
  g_free (self->traits);
  g_free (self);
}

/* The people from @first on, as many as one panel holds. */
static gboolean
read_panel (Models *self, GVariant *const *people, guint first, GError **error)
{
  const gsize size = self->model->size,
              n = MIN (SID_PANEL, self->shape.n_speakers - first);
  g_autoptr (SidFloats) vectors = sid_floats_new (SID_PAD (n) * size);
  gdouble seconds[SID_PANEL];

  for (gsize i = 0; i < n; i++) {
    if (!read_person (
            people[first + i], size, vectors + i * size, &seconds[i], error))
      return FALSE;
    sid_normalise (vectors + i * size, size);
  }
  sid_compact_set_columns (&self->people, first, vectors);
  sid_voice_model_traits (self->model, self->traits + first, vectors, seconds,
      n, SID_LONGEST_ENROLMENT);
  return TRUE;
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

  *self = (Models){ *shape, model,
    .traits = g_new (SidVoiceTraits, shape->n_speakers) };
  self->shape.n_statistics = SID_POOL_STATISTICS (model->network);
  self->shape.voice_size = model->size;
  sid_compact_init (&self->people, model->size, SID_PAD (shape->n_speakers));
  for (guint first = 0; first < shape->n_speakers; first += SID_PANEL) {
    if (!read_panel (self, people, first, error)) {
      models_free (&self->shape);
      return NULL;
    }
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
    sid_floats_new (SID_SCORE_BATCH * models->model->size),
    sid_floats_new (SID_SCORE_BATCH * models->people.columns) };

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
listen (gpointer scorer, const gfloat *frames, guint n_frames)
{
  sid_pool_listen (((Scorer *) scorer)->pool, frames, n_frames);
}

static void
accumulate (gpointer scorer, guint n_frames, gdouble *statistics)
{
  sid_pool_accumulate (((Scorer *) scorer)->pool, n_frames, statistics);
}

static void
finish (gpointer scorer, guint n_windows, const gdouble *statistics,
    const guint64 *n_speech, gfloat *scores, gfloat *voices)
{
  Scorer *self = scorer;
  const Models *models = self->models;
  const SidVoiceModel *model = models->model;
  const gsize n_speakers = models->shape.n_speakers, size = model->size;
  gboolean has_evidence[SID_SCORE_BATCH];
  gdouble seconds[SID_SCORE_BATCH];
  SidVoiceTraits traits[SID_SCORE_BATCH];

  for (gsize w = 0; w < n_windows; w++) {
    seconds[w] = n_speech[w] * models->shape.frame_seconds;
    has_evidence[w] = sid_pool_roots (model->network,
        statistics + w * models->shape.n_statistics, self->roots + w * size);
  }
  sid_voice_model_whiten (model, self->roots, voices, n_windows);
  sid_voice_model_traits (
      model, traits, voices, seconds, n_windows, SID_LONGEST_TEST);
  sid_compact_multiply (
      &models->people, self->cosines, voices, n_windows, NULL);

  for (gsize w = 0; w < n_windows; w++) {
    gfloat *voice = voices + w * size, *row = scores + w * n_speakers;

    if (has_evidence[w]) {
      memcpy (row, self->cosines + w * models->people.columns,
          n_speakers * sizeof *row);
      sid_voice_model_calibrate (
          model, row, traits[w], models->traits, n_speakers);
      sid_vectors ()->blend (voice, seconds[w], voice, 0, voice, size);
    } else {
      /* Less than one stride of speech says nothing. */
      memset (row, 0, n_speakers * sizeof *row);
      memset (voice, 0, size * sizeof *voice);
    }
  }
}

const SidMethod sid_voice_method = {
  .scores_are_ratios = TRUE,
  .train = train,
  .models_new = models_new,
  .models_free = models_free,
  .scorer_new = scorer_new,
  .scorer_free = scorer_free,
  .reset = reset,
  .listen = listen,
  .accumulate = accumulate,
  .finish = finish,
};
