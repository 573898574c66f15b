/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Runs a stream of feature frames through a network, and sums the pooled maps
 * over its speech. The sums do not depend on how the stream is cut. */
#pragma once

#include "voice/network.h"

/* The sums, and then the number of input frames that they stand for. */
#define SID_POOL_STATISTICS(network) ((network)->n_pooled + 1)

typedef struct _SidPool SidPool;

SidPool *sid_pool_new (const SidNetwork *network);
void sid_pool_free (SidPool *pool);
void sid_pool_reset (SidPool *pool);

/* Runs the network on at most SID_SCORE_BLOCK frames. Those short of a whole
 * stride wait for the next call. */
void sid_pool_listen (SidPool *pool, const gfloat *frames, guint n_frames);

/* Adds the strides that end within the next @n_frames of those. */
void sid_pool_accumulate (SidPool *pool, guint n_frames, gdouble *statistics);

/* The square roots of the means, which vary more evenly than the means do.
 * Returns FALSE if nothing was summed. */
gboolean sid_pool_roots (
    const SidNetwork *network, const gdouble *statistics, gfloat *roots);

/* The roots of a whole recording. Returns its frames of speech; at 0 there are
 * no roots. */
gsize sid_pool_summarise (
    SidPool *pool, const gfloat *frames, gsize n_frames, gfloat *roots);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SidPool, sid_pool_free)
