/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The stretches that the tracker holds, and whose they are.
 *
 * A stretch's embedding tells voices apart well, but its edges come from the
 * segmenter, which is often late for a change in a reverberant room. The
 * profiles find changes from the built-in network and the direction, and may
 * confuse voices. So each step of a stretch is judged by both. */
#pragma once

#include "tracking/assignment.h"
#include "tracking/turn-builder.h"

/* A settled step of the tracker. */
typedef struct
{
  guint64 from, to;
  SidDirection direction;
  SidProfileId profile; /* its serial is 0 if the step has no speech */
  /* If it has a speaker, that name holds for the profile's speech, whatever the
   * clusters say. */
  SidIdentity name;
} SidStepSpan;

typedef struct _SidStretchQueue SidStretchQueue;

/* @clusters must outlive it. */
SidStretchQueue *sid_stretch_queue_new (SidClusters *clusters);
void sid_stretch_queue_free (SidStretchQueue *queue);

/* Stretches come in the order of their starts. Takes @embedding. */
void sid_stretch_queue_push (
    SidStretchQueue *queue, guint64 from, guint64 to, SidEmbedding *embedding);

/* Learns whose the step's profile is, once all stretches that cover the step
 * have come. None starts more than @delay before it. */
void sid_stretch_queue_confirm (
    SidStretchQueue *queue, const SidStepSpan *step, guint64 delay);

/* Whose the latest stretch on the profile was. Returns FALSE if there has been
 * none. */
gboolean sid_stretch_queue_name_profile (
    SidStretchQueue *queue, SidProfileId profile, SidIdentity *identity);

/* Gives @turns a piece for each who speaks in the step. */
void sid_stretch_queue_release (
    SidStretchQueue *queue, const SidStepSpan *step, SidTurnBuilder *turns);

/* Drops the stretches, but not what they have told of the profiles. */
void sid_stretch_queue_clear (SidStretchQueue *queue);

/* @places has each speaker's new index, or SID_NOBODY. */
void sid_stretch_queue_renumber (SidStretchQueue *queue, const guint *places);
