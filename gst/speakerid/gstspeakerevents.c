/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <gst/speakerid/gstspeakerevents.h>

/**
 * gst_speaker_event_new_end_utterance:
 *
 * Makes the serialized downstream event that ends an utterance. The elements
 * give up all that they hold, as at EOS, decide, and start afresh. Sent to an
 * appsrc with gst_element_send_event(), it keeps its place among the buffers.
 *
 * Returns: (transfer full): the event
 */
GstEvent *
gst_speaker_event_new_end_utterance (void)
{
  return gst_event_new_custom (GST_EVENT_CUSTOM_DOWNSTREAM,
      gst_structure_new_empty (GST_SPEAKER_END_UTTERANCE));
}
