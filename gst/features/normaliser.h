/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Normalises each feature over the speech in a window around its frame. */
#pragma once

#include "features/feature-options.h"

typedef struct _SidNormaliser SidNormaliser;

SidNormaliser *sid_normaliser_new (const SidFeatureOptions *options);
void sid_normaliser_free (SidNormaliser *normaliser);
void sid_normaliser_reset (SidNormaliser *normaliser);

/* The window's length in frames. */
guint sid_normaliser_window (const SidNormaliser *normaliser);

/* Takes a frame. Pull all that is ready before the next. */
void sid_normaliser_push (SidNormaliser *normaliser, const gfloat *frame);

/* Gives the next frame, if its window has come or the stream is @finished.
 * Frames that are not speech come out as zeros. */
gboolean sid_normaliser_pull (
    SidNormaliser *normaliser, gboolean finished, gfloat *frame);
