/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rebuilds a pretrained network of a known architecture, so that ONNX Runtime
 * does most of its arithmetic in 8-bit integers. */
#pragma once

#include "network/graph-writer.h"
#include "network/onnx.h"

typedef struct
{
  /* Names the copy in the cache, so it changes whenever the graph does. */
  const gchar *version;
  /* FALSE if the original has other layers. */
  gboolean (*build) (SidGraphReader *original, SidGraphWriter *graph);
  gint64 test_shape[SID_ONNX_RANK]; /* of an input to compare the two on */
} SidQuantiser;

extern const SidQuantiser sid_campplus_quantiser, sid_pyannet_quantiser;

/* NULL for SID_ARCHITECTURE_OTHER. */
const SidQuantiser *sid_quantiser_for (SidArchitecture architecture);

/* The new model's file, or NULL if that at @path has another architecture. */
GBytes *sid_quantiser_rebuild (
    const SidQuantiser *quantiser, const gchar *path);

/* Noise of the test's shape, for g_free(). */
gfloat *sid_quantiser_test_input (const SidQuantiser *quantiser);

/* Whether the outputs for it differ by no more than rounding explains. */
gboolean sid_quantiser_outputs_agree (
    const gfloat *exact, const gfloat *rough, gsize n);

/* Rounds @n @weights to multiples of a step, which it returns: the least at
 * which none has over @most steps, but no less than @least_step. */
gfloat sid_round_weights (gint8 *rounded, const gfloat *weights, gsize n,
    gint most, gfloat least_step);
