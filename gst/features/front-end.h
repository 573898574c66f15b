/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a stream of mono samples into feature frames. Frame k starts at sample
 * k * step, however the samples arrive; samples after the last whole frame are
 * not used. */
#pragma once

#include "features/feature-options.h"

/* The most frames in one call of a SidFramesFunc. */
#define SID_FRONT_END_BLOCK 96

/* @frames is valid during the call. */
typedef void (*SidFramesFunc) (
    const gfloat *frames, guint n_frames, gpointer data);

typedef struct _SidFrontEnd SidFrontEnd;

SidFrontEnd *sid_front_end_new (const SidFeatureOptions *options,
    SidFramesFunc func, gpointer data, GError **error);
void sid_front_end_free (SidFrontEnd *front_end);

/* These hand over every frame that they complete. Full scale is 1 or 32768. */
void sid_front_end_push (
    SidFrontEnd *front_end, const gfloat *samples, gsize n_samples);
void sid_front_end_push_s16 (
    SidFrontEnd *front_end, const gint16 *samples, gsize n_samples);

/* Ends the stream: hands over the frames that waited for context, and
 * resets. */
void sid_front_end_finish (SidFrontEnd *front_end);
void sid_front_end_reset (SidFrontEnd *front_end);

/* Whether the first second of speech had nothing above the telephone's band,
 * although the features reach further. A reset does not change it. */
gboolean sid_front_end_heard_narrow_band (const SidFrontEnd *front_end);

/* The most samples that pass from a frame's first until it is handed over. */
guint64 sid_front_end_latency (const SidFrontEnd *front_end);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidFrontEnd, sid_front_end_free)
