/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "voice/schooling.h"
#include "base/error.h"
#include "base/parallel.h"
#include "voice/fitting.h"
#include "voice/learner.h"

#include <math.h>

#define EXAMPLE_FRAMES 100 /* all that one piece holds */
#define EXAMPLES_PER_SCENE 2
#define COLOUR_DB 3.0
#define LEAST_SNR_DB 3.0
#define MASKED_SHARE 0.3
#define MOST_MASKED_BANDS 9

#define FIRST_TERM_SHARE 0.3 /* of the steps */
#define WARMING_STEPS 40.0
#define COOLING_SHARE 0.7 /* of a term */
#define MARGIN 0.05
#define MARGIN_RISE_SHARE 0.3 /* of the first term */
#define COHORT 256

/* Convolving along frequency lets what is learnt of one voice serve for higher
 * and lower ones. */
static const SidLayerShape layers[] = {
  /* time taps, stride; band taps, stride; channels; pooled */
  { 4, 2, 5, 2, 32, FALSE },
  { 3, 2, 3, 2, 48, FALSE },
  { 3, 1, 3, 2, 64, FALSE },
  { 2, 1, 8, 8, 192, TRUE },
  { 1, 1, 1, 1, 768, TRUE },
};

typedef struct
{
  const SidSchooling *schooling;
  SidFitting fitting;
  GPtrArray *studios; /* one for each worker */
  gdouble *shares; /* running sums of how often each speaker is drawn */
  guint steps_done;
} School;

static guint
draw_speaker (const School *self, GRand *random)
{
  guint low = 0, high = self->fitting.corpus->speakers->len - 1;
  const gdouble at = g_rand_double (random) * self->shares[high];

  while (low < high) {
    const guint middle = (low + high) / 2;

    if (at < self->shares[middle])
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

static void
set_input (SidPass *pass, guint example, const gfloat *frames, GRand *random)
{
  const guint bands = pass->network->maps[0].bands;
  const guint masked = g_rand_double (random) < MASKED_SHARE
      ? g_rand_int_range (random, 1, MOST_MASKED_BANDS + 1)
      : 0;
  const guint first_masked = g_rand_int_range (random, 0, bands - masked + 1);
  SidLeveller leveller = { 0 };

  for (gsize f = 0; f < EXAMPLE_FRAMES; f++) {
    gfloat *input = sid_pass_frame (pass, 0, example, f);

    sid_leveller_step (
        &leveller, input, frames + f * SID_FRAME_FLOATS (bands), bands);
    memset (input + first_masked * SID_INPUT_CHANNELS, 0,
        masked * SID_INPUT_CHANNELS * sizeof *input);
  }
}

static void
make_examples (
    SidPass *pass, guint *voices, guint32 seed, guint worker, gpointer data)
{
  const School *self = data;
  SidStudio *studio = self->studios->pdata[worker];
  GRand *random = studio->random;

  g_rand_set_seed (random, seed);
  for (guint e = 0; e < SID_GROUP; e++) {
    const guint speaker = draw_speaker (self, random);
    const guint speed = g_rand_int_range (random, 0, SID_SPEEDS);
    const SidSource source = sid_corpus_draw (
        sid_corpus_speaker (self->fitting.corpus, speaker), random);

    if (e % EXAMPLES_PER_SCENE == 0) {
      sid_scene_draw_room (studio->scene, random);
      sid_scene_draw_microphone (studio->scene, random, COLOUR_DB);
      sid_scene_draw_noise (studio->scene, random, LEAST_SNR_DB);
    }
    set_input (
        pass, e, sid_studio_record (studio, source, speed, SID_PIECE), random);
    voices[e] = speaker * SID_SPEEDS + speed;
  }
}

/* Learns from all but the held-out speakers, and fits the whitening to them. */
static void
run_term (School *self, SidLearner *learner, SidVoiceModel *model, guint steps)
{
  const SidSchooling *schooling = self->schooling;
  const SidCorpus *corpus = self->fitting.corpus;
  const gdouble margin_steps =
      MARGIN_RISE_SHARE * FIRST_TERM_SHARE * schooling->steps;
  gdouble sum = 0;

  /* By the root of their speech: between every voice and every second alike. */
  for (guint s = 0; s < corpus->speakers->len; s++) {
    sum += s < self->fitting.held_out
        ? 0
        : sqrt (sid_corpus_speaker (corpus, s)->length);
    self->shares[s] = sum;
  }
  for (guint step = 0; step < steps; step++) {
    const gdouble warming = MIN ((step + 1) / WARMING_STEPS, 1);
    const gdouble cooling = MIN ((steps - step) / (COOLING_SHARE * steps), 1);

    sid_learner_step (learner, warming * cooling,
        MARGIN * MIN (self->steps_done / margin_steps, 1));
    self->steps_done++;
    if (schooling->progress)
      schooling->progress (self->steps_done, schooling->steps, schooling->data);
  }
  sid_network_set_weights (model->network, sid_learner_weights (learner));
  sid_fit_whitening (model, &self->fitting);
}

GVariant *
sid_voice_train_background (SidCorpus *corpus, const SidSchooling *schooling,
    SidSchoolReport *report, GError **error)
{
  const guint n_speakers = corpus->speakers->len;

  if (n_speakers < SID_FEWEST_SPEAKERS) {
    g_set_error (error, SID_ERROR, SID_ERROR_INPUT,
        "A background model needs the speech of at least %u people, and "
        "hundreds to be good; found %u",
        SID_FEWEST_SPEAKERS, n_speakers);
    return NULL;
  }

  g_autoptr (SidStage) stage = sid_stage_new (schooling->seed);
  g_autoptr (GPtrArray) studios =
      g_ptr_array_new_with_free_func ((GDestroyNotify) sid_studio_free);
  g_autofree gdouble *shares = g_new (gdouble, n_speakers);
  School school = { schooling,
    { corpus, stage, sid_corpus_hold_out (corpus), schooling->seed,
        schooling->jobs },
    studios, shares };
  g_autoptr (SidVoiceModel) model = sid_voice_model_new (
      sid_network_new (corpus->features.bands, layers, G_N_ELEMENTS (layers)),
      COHORT);
  g_autoptr (SidLearner) learner = sid_learner_new (&(SidLearnerSetup){
      model->network, n_speakers * SID_SPEEDS, EXAMPLE_FRAMES, schooling->seed,
      schooling->jobs, make_examples, &school });
  SidFeatureOptions undetected = corpus->features;

  /* The network learns from every frame. */
  undetected.detect_speech = FALSE;
  for (guint i = 0; i < sid_parallel_threads (schooling->jobs); i++)
    g_ptr_array_add (studios, sid_studio_new (stage, &undetected));

  run_term (
      &school, learner, model, ceil (FIRST_TERM_SHARE * schooling->steps));
  *report = (SidSchoolReport){ school.fitting.held_out,
    sid_fit_calibration (model, &school.fitting) };
  school.fitting.held_out = 0;
  run_term (&school, learner, model, schooling->steps - school.steps_done);
  return sid_voice_model_to_variant (model, sid_learner_weights (learner));
}
