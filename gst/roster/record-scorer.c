/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "roster/record-scorer.h"
#include "methods/windows.h"

/* In seconds. The calibration is fitted to cuts of read speech, but a clip that
 * is shorter than this is more often a laugh or a "yeah", which sounds much the
 * same from anyone. The tracker has its own doubts about such stretches. */
#define SHORT_CLIP 0.7f
/* In nats. Stretches with embeddings are named at the voice model's margin.
 * That is too small by this for someone whom only the built-in network knows.
 */
#define BUILT_IN_MARGIN 2.f

struct _SidRecordScorer
{
  const SidRoster *roster;
  const SidBackend *backend;
  SidBackendScorer *scorer;
  SidScoreLayout input, output;
  SidExtractorInfo *model; /* NULL unless both sides have embeddings */
  guint *people; /* the roster's index of each speaker of the output */
  gfloat *scores; /* a row of everyone's for each record */
};

SidRecordScorer *
sid_record_scorer_new (SidRoster *roster, const SidScoreLayout *input,
    const SidExtractorInfo *model, const gboolean *present, GError **error)
{
  const guint n_people = roster->people->len;
  const SidVoiceModels *models = sid_roster_voice_models (roster, error);

  if (!models ||
      (model && !sid_roster_check_voice_model (roster, model, error)))
    return NULL;

  SidRecordScorer *self = g_new (SidRecordScorer, 1);

  *self = (SidRecordScorer){ roster, models->backend,
    sid_backend_scorer_new (models->backend), *input, *input,
    model && sid_backend_embedding_size (models->backend)
        ? g_memdup2 (model, sizeof *model)
        : NULL,
    g_new (guint, n_people),
    g_new (gfloat, (gsize) SID_SCORE_BATCH * n_people + 1) };
  for (guint p = 0; p < n_people; p++) {
    if (!present || present[p])
      self->people[self->output.n_speakers++] = p;
  }
  return self;
}

void
sid_record_scorer_free (SidRecordScorer *self)
{
  sid_backend_scorer_free (self->scorer);
  g_free (self->model);
  g_free (self->people);
  g_free (self->scores);
  g_free (self);
}

const SidScoreLayout *
sid_record_scorer_layout (const SidRecordScorer *self)
{
  return &self->output;
}

SidVoiceprint
sid_record_voiceprint (const SidScores *record, const SidScoreLayout *layout)
{
  return (SidVoiceprint){ record->speech, record->narrow_band != 0,
    SID_SCORES_VOICE (record, layout),
    layout->embedding_size ? record->embedded : 0,
    SID_SCORES_EMBEDDING (record, layout) };
}

static void
fill (SidRecordScorer *self, const SidVoiceprint *voice, gfloat *scores,
    SidScores *out)
{
  const gboolean embedded = self->model && voice->embedded > 0;
  const SidAffine plain =
      sid_calibration_at (&self->roster->calibration, out->speech);
  const SidAffine fused =
      sid_calibration_at (&self->roster->embedding_calibration, out->speech);
  const gfloat length =
      embedded && !out->stretch ? MIN (voice->embedded / SHORT_CLIP, 1) : 1;

  if (embedded)
    sid_backend_score_embedding (self->scorer, self->model, voice, scores);
  for (guint s = 0; s < self->output.n_speakers; s++) {
    const guint person = self->people[s];
    const gboolean is_fused =
        embedded && sid_backend_has_embedding (self->backend, person);
    const SidAffine *correction = is_fused ? &fused : &plain;
    const gfloat score = MIN (scores[person], length * length * scores[person]);

    out->values[s] = correction->scale * score + correction->offset;
    if (out->stretch && voice->embedded > 0 && !is_fused)
      out->values[s] -= BUILT_IN_MARGIN;
  }
  sid_scores_void_unless_finite (out, &self->output);
}

void
sid_record_scorer_run (SidRecordScorer *self, const SidScores *const *in,
    SidScores *const *out, guint n)
{
  SidVoiceprint voices[SID_SCORE_BATCH];
  guint n_voices = 0;

  for (guint i = 0; i < n; i++) {
    *out[i] = *in[i];
    memset (out[i]->values, 0, self->output.n_speakers * sizeof (gfloat));
    memcpy (SID_SCORES_VOICE (out[i], &self->output), in[i]->values,
        SID_SCORES_SIZE (&self->input) - offsetof (SidScores, values));
    if (in[i]->speech > 0)
      voices[n_voices++] = sid_record_voiceprint (in[i], &self->input);
  }
  if (n_voices == 0 || self->output.n_speakers == 0)
    return;
  sid_backend_score_voices (self->scorer, voices, n_voices, self->scores);
  for (gsize i = 0, row = 0; i < n; i++) {
    if (!(in[i]->speech > 0))
      continue;
    fill (self, &voices[row], self->scores + row * self->roster->people->len,
        out[i]);
    row++;
  }
}
