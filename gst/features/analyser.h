/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The arithmetic of single frames: from samples to static features. */
#pragma once

#include "features/feature-options.h"

/* The most frames in one call. */
#define SID_ANALYSER_BLOCK 24

/* Frames with a lower log-energy (-100 dB of full scale) hold no sound. */
#define SID_SILENT_LOG_ENERGY (-23.f)

typedef struct _SidAnalyser SidAnalyser;

SidAnalyser *sid_analyser_new (
    const SidFeatureOptions *options, GError **error);
void sid_analyser_free (SidAnalyser *analyser);

/* Analyses @n_frames that start a step apart. @samples is readable from index
 * -1 to SID_LANES past the last frame. Each row of @out gets the static
 * features, then the natural log of the frame's mean square, then scratch up to
 * the next multiple of SID_LANES. A frame with a sample that is not finite
 * counts as silence. */
void sid_analyser_run (SidAnalyser *analyser, const gfloat *samples,
    guint n_frames, gfloat *out, gsize out_stride);

/* With detect-speech: the last run's rows of SID_DETECTOR_ALL_BANDS log
 * powers. */
const gfloat *sid_analyser_detector_bands (const SidAnalyser *analyser);

/* The mean power from @low to @high Hz in a frame of the last run. */
gfloat sid_analyser_band_power (
    const SidAnalyser *analyser, guint frame, gdouble low, gdouble high);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidAnalyser, sid_analyser_free)
