/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pretrained network that tells, within a window, when each of up to three
 * local speakers talks, two at once included: pyannote's powerset
 * segmentation. It never changes, and any number of threads may run it. */
#pragma once

#include "segment/activity.h"

typedef struct _SidSegmenter SidSegmenter;

/* Errors name the file. */
SidSegmenter *sid_segmenter_open (const gchar *path, GError **error);
void sid_segmenter_free (SidSegmenter *segmenter);

const SidActivityOptions *sid_segmenter_activity (
    const SidSegmenter *segmenter);

/* Gives a posterior for each frame of @n_windows, which have @n_frames each and
 * follow one another in @samples. Several windows together take less time than
 * one after another. */
gboolean sid_segmenter_run (const SidSegmenter *segmenter,
    const gfloat *samples, SidPosterior *posteriors, guint n_windows,
    guint n_frames, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidSegmenter, sid_segmenter_free)
