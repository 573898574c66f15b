/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The generalised cross-correlation with phase transform (UPC's equations 4 and
 * 5) of one window of two microphones. */
#pragma once

#include "array/interpolation.h"

/* Hertz. Speech has little above it, and the transform would give that little
 * as much say as the rest. */
#define SID_SPEECH_BAND 8000

typedef struct SidGccPhat SidGccPhat;

/* For windows of up to @window samples and lags of up to @max_lag. */
SidGccPhat *sid_gcc_phat_new (guint rate, gsize window, guint max_lag);
void sid_gcc_phat_free (SidGccPhat *gcc);

/* Takes @n samples as the reference. Returns FALSE if they are silent. */
gboolean sid_gcc_phat_set_reference (
    SidGccPhat *gcc, const gfloat *samples, gsize n);

/* Correlates @n samples with the reference. Returns FALSE if they are silent.
 */
gboolean sid_gcc_phat_correlate (
    SidGccPhat *gcc, const gfloat *samples, gsize n);

/* The samples last correlated become the reference. */
void sid_gcc_phat_promote (SidGccPhat *gcc);

/* The greatest value of the last correlation times @polarity, at whole lags. */
gfloat sid_gcc_phat_extreme (const SidGccPhat *gcc, gfloat polarity);

/* Up to @count peaks of the last correlation times @polarity, highest first.
 * A position is the samples by which the signal is later than the reference; a
 * height is 1 for a delayed copy. Returns how many there are. */
guint sid_gcc_phat_peaks (
    SidGccPhat *gcc, gfloat polarity, SidPeak *peaks, guint count);

/* A height that unrelated signals rarely reach. */
gfloat sid_gcc_phat_chance (const SidGccPhat *gcc);
