/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The events, messages and errors that the elements have in common. */
#pragma once

#include <gst/gst.h>
#include <gst/speakerid/gstspeakerevents.h>

#include "decisions/direction.h"

/* The serialized event that an element sends before EOS if it has posted an
 * error: the stream was cut short, and nothing is to be decided or enrolled. */
#define GST_SPEAKER_FAILED "speaker-failed"

/* The serialized event that gives the direction of the sound from @timestamp
 * (buffer time) on. It travels ahead of the audio that it describes. */
GstEvent *gst_speaker_event_new_direction (GstClockTime timestamp,
    GstClockTime duration, const SidDirection *direction);

/* Returns FALSE for any other event. */
gboolean gst_speaker_event_parse_direction (GstEvent *event,
    GstClockTime *timestamp, GstClockTime *duration, SidDirection *direction);

/* The structure of a message, with the four time fields of level's. */
GstStructure *gst_speaker_structure_new_timed (const gchar *name,
    const GstSegment *segment, GstClockTime timestamp, GstClockTime duration);

/* Posts an element message, taking @structure. Hold no lock. */
void gst_speaker_post (gpointer element, GstStructure *structure);

/* Post an engine's @error, with its own text. Hold no lock. */
void gst_speaker_post_error (gpointer element, const GError *error);
void gst_speaker_post_warning (gpointer element, const GError *error);

/* Answers a LATENCY @query from upstream of @sinkpad, adding @latency. */
gboolean gst_speaker_query_latency (
    GstPad *sinkpad, GstQuery *query, GstClockTime latency);
