/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "scoring/backend.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/variant.h"
#include "kernels/matrix.h"
#include "methods/method.h"

#include <math.h>

/* The built-in network's ratio counts for at most this beside an embedding,
 * since it is too sure of itself on audio unlike its training. */
#define MOST_BUILT_IN 4.f
/* Much of a high ratio may be the room's. That does little harm while it raises
 * the people of that room alike, but a person alone in the roster has no rival.
 * So it counts in full only where there are so many others. */
#define LEAST_RIVALS 2

/* The share of the built-in network's vector that a real room and microphone
 * give to everyone who speaks there, beyond what its training has shown it.
 * Without an embedding to tell them apart, it is taken off each cosine. */
#define SHARED_CHANNEL 0.28f
/* On audio unlike its training, a voice resembles everyone more than that, and
 * its mean cosine with a person's rivals shows by how much. Someone who merely
 * sounds like the person has up to NEAREST_STRANGER times that mean. A small
 * roster shows little, so part of a rival is imagined who has this cosine,
 * without noise. Any higher, and someone alone in a roster is often unknown on
 * clean speech. */
#define NEAREST_STRANGER 1.7f
#define IMAGINED_RIVALS 0.5f
#define IMAGINED_COSINE 0.27f
/* Rivals who are nearly one voice would make the share reach 1. */
#define MOST_SHARED 0.8f

/* What becomes of the built-in network's ratio if none, one or both of the two
 * sides came through a telephone. tests/experiments/fit.py prints them for
 * synthetic calls; these are lower, since real lines differ more. */
static const struct
{
  gfloat scale, offset;
} by_bandwidth[SID_N_BANDWIDTHS] = { { 1, 0 }, { 0.7f, 0 }, { 0.5f, -6 } };

/* An embedding that a person is compared by: that of one enrolment, or their
 * mean. */
typedef struct
{
  guint person;
  gfloat shortness;
  gboolean narrow_band;
  gboolean is_for_calls; /* a wide-band enrolment, as a telephone passes it */
  gfloat log_share; /* of that person's prior */
} Reference;

typedef struct
{
  SidVoiceTraits traits;
  gboolean narrow_band, has_embedding;
} Person;

struct _SidBackend
{
  const SidVoiceModel *model;
  guint n_people, embedding_size;
  Person *people;
  SidQuantisedMatrix voices; /* a unit vector in each column */
  GArray *references; /* Reference, by person */
  SidQuantisedMatrix embeddings; /* a column for each of those */
};

struct _SidBackendScorer
{
  const SidBackend *backend;
  gfloat *units, *cosines; /* a row for each voice of a batch */
  gfloat *embedding_cosines;
};

void
sid_backend_free (SidBackend *self)
{
  g_free (self->people);
  sid_quantised_clear (&self->voices);
  g_array_unref (self->references);
  sid_quantised_clear (&self->embeddings);
  g_free (self);
}

guint
sid_backend_embedding_size (const SidBackend *self)
{
  return self->embedding_size;
}

gboolean
sid_backend_has_embedding (const SidBackend *self, guint person)
{
  return self->people[person].has_embedding;
}

static void
add_reference (
    SidBackend *self, GArray *rows, guint person, const SidVoiceprint *print)
{
  g_array_append_vals (self->references,
      &(Reference){ person,
          sid_shortness (print->embedded, SID_LONGEST_ENROLMENT),
          print->narrow_band },
      1);
  g_array_append_vals (rows, print->embedding, self->embedding_size);
}

/* The mean is the best guess for a microphone and a day that are like none of
 * the enrolments, and so has half the prior. @sums has one for each
 * bandwidth. */
static void
add_means (SidBackend *self, GArray *rows, guint person, guint first,
    SidVoiceprint *sums)
{
  const guint n_enrolments = self->references->len - first;

  for (guint band = 0; band < 2 && n_enrolments > 1; band++) {
    if (sums[band].embedded == 0)
      continue;
    sid_normalise ((gfloat *) sums[band].embedding, self->embedding_size);
    add_reference (self, rows, person, &sums[band]);
  }

  const guint n_means = self->references->len - first - n_enrolments;

  for (guint i = 0; i < n_enrolments + n_means; i++)
    g_array_index (self->references, Reference, first + i).log_share =
        -logf ((i < n_enrolments ? n_enrolments : n_means) * (n_means ? 2 : 1));
  self->people[person].has_embedding = n_enrolments > 0;
}

/* For a call, this has half of the prior. It comes last of the person's
 * references. */
static void
add_telephone_reference (
    SidBackend *self, GArray *rows, guint person, SidVoiceprint *sum)
{
  if (sum->embedded == 0)
    return;
  sid_normalise ((gfloat *) sum->embedding, self->embedding_size);
  add_reference (self, rows, person, sum);
  g_array_index (self->references, Reference, self->references->len - 1)
      .is_for_calls = TRUE;
}

/* Sums the person's voice vectors in @voice, and appends their embeddings to
 * @rows. */
static gboolean
read_person (SidBackend *self, GVariant *prints, guint person, gfloat *voice,
    gdouble *seconds, GArray *rows)
{
  const guint size = self->model->size, first = self->references->len;
  gfloat means[2][SID_MAX_EMBEDDING], by_telephone[SID_MAX_EMBEDDING] = { 0 };
  SidVoiceprint for_calls = { .narrow_band = TRUE, .embedding = by_telephone };
  SidVoiceprint print,
      sums[2] = { { .embedding = means[0] },
        { .narrow_band = TRUE, .embedding = means[1] } };

  if (!g_variant_is_of_type (prints, G_VARIANT_TYPE ("a" SID_VOICEPRINT_TYPE)))
    return FALSE;
  for (gsize i = 0; i < g_variant_n_children (prints); i++) {
    g_autoptr (GVariant) stored = g_variant_get_child_value (prints, i);

    if (self->embedding_size == 0)
      self->embedding_size = sid_voiceprint_embedding_size (stored);
    if (!sid_voiceprint_from_variant (
            &print, stored, size, self->embedding_size))
      return FALSE;

    SidVoiceprint *sum = &sums[print.narrow_band];

    sid_vectors ()->blend (voice, 1, voice, 1, print.voice, size);
    sum->speech += print.speech;
    if (print.embedded == 0)
      continue;
    add_reference (self, rows, person, &print);
    sid_vectors ()->blend (means[print.narrow_band], sum->embedded > 0,
        sum->embedded > 0 ? sum->embedding : print.embedding, print.embedded,
        print.embedding, self->embedding_size);
    sum->embedded += print.embedded;
    if (!print.by_telephone)
      continue;
    sid_vectors ()->blend (by_telephone, 1, by_telephone, print.embedded,
        print.by_telephone, self->embedding_size);
    for_calls.embedded += print.embedded;
  }
  add_means (self, rows, person, first, sums);
  add_telephone_reference (self, rows, person, &for_calls);
  sid_normalise (voice, size);
  *seconds = sums[0].speech + sums[1].speech;
  self->people[person].narrow_band = 3 * sums[1].speech > *seconds;
  return TRUE;
}

/* The people from @first on, as many as one panel holds. */
static gboolean
read_panel (
    SidBackend *self, GVariant *const *people, guint first, GArray *rows)
{
  const gsize size = self->model->size,
              n = MIN (SID_PANEL, self->n_people - first);
  g_autoptr (SidFloats) voices = sid_floats_new (SID_PAD (n) * size);
  SidVoiceTraits traits[SID_PANEL];
  gdouble seconds[SID_PANEL];

  for (gsize i = 0; i < n; i++) {
    if (!read_person (self, people[first + i], first + i, voices + i * size,
            &seconds[i], rows))
      return FALSE;
  }
  sid_quantised_set_columns (&self->voices, first, voices);
  sid_voice_model_traits (
      self->model, traits, voices, seconds, n, SID_LONGEST_ENROLMENT);
  for (gsize i = 0; i < n; i++)
    self->people[first + i].traits = traits[i];
  return TRUE;
}

SidBackend *
sid_backend_new (const SidVoiceModel *model, GVariant *const *people,
    guint n_people, GError **error)
{
  SidBackend *self = g_new (SidBackend, 1);
  g_autoptr (GArray) rows = g_array_new (FALSE, TRUE, sizeof (gfloat));

  *self = (SidBackend){ model, n_people, 0, g_new0 (Person, n_people),
    .references = g_array_new (FALSE, FALSE, sizeof (Reference)) };
  sid_quantised_init (&self->voices, model->size, SID_PAD (n_people));
  for (guint first = 0; first < n_people; first += SID_PANEL) {
    if (!read_panel (self, people, first, rows)) {
      sid_backend_free (self);
      g_set_error (
          error, SID_ERROR, SID_ERROR_DAMAGED, "A person's voice is damaged");
      return NULL;
    }
  }

  const guint columns = SID_PAD (self->references->len);

  sid_quantised_init (&self->embeddings, self->embedding_size, columns);
  g_array_set_size (rows, columns * self->embedding_size);
  sid_quantised_set_transposed (&self->embeddings, (const gfloat *) rows->data);
  return self;
}

SidBackendScorer *
sid_backend_scorer_new (const SidBackend *backend)
{
  const SidBackendScorer scorer = { backend,
    sid_floats_new (SID_SCORE_BATCH * backend->model->size),
    sid_floats_new (SID_SCORE_BATCH * backend->voices.columns),
    sid_floats_new (backend->embeddings.columns) };

  return g_memdup2 (&scorer, sizeof scorer);
}

void
sid_backend_scorer_free (SidBackendScorer *self)
{
  sid_floats_free (self->units);
  sid_floats_free (self->cosines);
  sid_floats_free (self->embedding_cosines);
  g_free (self);
}

void
sid_backend_score_voices (SidBackendScorer *self, const SidVoiceprint *voices,
    guint n, gfloat *scores)
{
  const SidBackend *backend = self->backend;
  const SidVoiceModel *model = backend->model;
  const gsize size = model->size;
  SidVoiceTraits traits[SID_SCORE_BATCH];
  gdouble seconds[SID_SCORE_BATCH] = { 0 };
  gboolean says_nothing[SID_SCORE_BATCH];

  if (backend->n_people == 0)
    return;
  for (gsize v = 0; v < n; v++) {
    gfloat *unit =
        memcpy (self->units + v * size, voices[v].voice, size * sizeof *unit);

    seconds[v] = voices[v].speech;
    says_nothing[v] = !(sid_normalise (unit, size) < 1e6f);
  }
  sid_voice_model_traits (
      model, traits, self->units, seconds, n, SID_LONGEST_TEST);
  sid_quantised_multiply (
      &backend->voices, self->cosines, self->units, n, NULL);

  for (gsize v = 0; v < n; v++, scores += backend->n_people) {
    const gfloat *cosines = self->cosines + v * backend->voices.columns;
    const gfloat signal = seconds[v] / (seconds[v] + SID_VOICE_NOISE),
                 per_rival = NEAREST_STRANGER /
        (IMAGINED_RIVALS + backend->n_people - 1);
    gfloat total = IMAGINED_RIVALS * IMAGINED_COSINE * sqrtf (signal);

    for (guint p = 0; p < backend->n_people; p++)
      total += cosines[p];
    for (guint p = 0; p < backend->n_people; p++) {
      const Person *person = &backend->people[p];
      const guint band = voices[v].narrow_band + person->narrow_band;
      const gfloat shared = voices[v].embedded > 0 && person->has_embedding
          ? 0
          : CLAMP ((total - cosines[p]) * per_rival, SHARED_CHANNEL * signal,
                MOST_SHARED);
      const gfloat ratio = sid_voice_ratio (model->calibration,
          (gfloat[]){ (cosines[p] - shared) / (1 - shared),
              traits[v].cohort_score, person->traits.cohort_score, 1 },
          traits[v].shortness, person->traits.shortness);

      scores[p] = says_nothing[v]
          ? 0
          : by_bandwidth[band].scale * ratio + by_bandwidth[band].offset;
    }
  }
}

void
sid_backend_score_embedding (SidBackendScorer *self,
    const SidExtractorInfo *model, const SidVoiceprint *voice, gfloat *scores)
{
  const SidBackend *backend = self->backend;
  const Reference *references = (const Reference *) backend->references->data;
  const gfloat shortness = sid_shortness (voice->embedded, SID_LONGEST_TEST);
  const gfloat trust = MIN ((backend->n_people - 1.f) / LEAST_RIVALS, 1);
  gfloat built_in = 0;

  sid_quantised_multiply (
      &backend->embeddings, self->embedding_cosines, voice->embedding, 1, NULL);
  for (guint i = 0; i < backend->references->len; i++) {
    const Reference *reference = &references[i];
    gfloat *score = &scores[reference->person];

    if (i == 0 || reference->person != references[i - 1].person) {
      built_in = MOST_BUILT_IN * tanhf (*score / MOST_BUILT_IN);
      *score = -INFINITY;
    }
    if (reference->is_for_calls && !voice->narrow_band)
      continue;
    *score = sid_log_add (*score,
        reference->log_share +
            sid_voice_ratio (
                model->calibration[voice->narrow_band + reference->narrow_band],
                (gfloat[]){ self->embedding_cosines[i], MIN (built_in, 0),
                    trust * MAX (built_in, 0), 1 },
                shortness, reference->shortness));
    if (reference->is_for_calls)
      *score -= G_LN2;
  }
}
