/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/gst.h>
#include <gst/speakerid/gstspeakerversion.h>

G_BEGIN_DECLS

/**
 * GST_SPEAKER_END_UTTERANCE:
 *
 * The name of the event that ends an utterance, for gst_event_has_name().
 */
#define GST_SPEAKER_END_UTTERANCE "speaker-end-utterance"

GST_SPEAKER_API GstEvent *gst_speaker_event_new_end_utterance (void);

G_END_DECLS
