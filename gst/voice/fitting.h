/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a voice model that are fitted once its network has learnt. */
#pragma once

#include "voice/corpus.h"
#include "voice/model.h"

typedef struct
{
  const SidCorpus *corpus;
  const SidStage *stage;
  guint held_out; /* the first speakers, whom the model must not hear */
  guint32 seed;
  guint jobs; /* threads; 0 for every core */
} SidFitting;

/* Sets the centre, the whitening and the cohort. */
void sid_fit_whitening (SidVoiceModel *model, const SidFitting *fitting);

/* Sets the calibration from trials of the held-out speakers. Returns the share
 * of those trials in which the right one of them scored best. */
gdouble sid_fit_calibration (SidVoiceModel *model, const SidFitting *fitting);
