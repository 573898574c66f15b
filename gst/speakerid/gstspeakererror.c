/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <gst/speakerid/gstspeakererror.h>

#include "base/error.h"

/* The engines' errors reach the application as they are. */
#define SAME_CODE(name) \
  G_STATIC_ASSERT ((gint) GST_SPEAKER_ERROR_##name == (gint) SID_ERROR_##name)
SAME_CODE (SETTINGS);
SAME_CODE (INPUT);
SAME_CODE (LIMIT);
SAME_CODE (DAMAGED);
SAME_CODE (VERSION);
SAME_CODE (MISMATCH);
SAME_CODE (NOT_FOUND);

/**
 * gst_speaker_error_quark:
 *
 * Returns: the domain of #GstSpeakerError
 */
GQuark
gst_speaker_error_quark (void)
{
  return SID_ERROR;
}

G_DEFINE_ENUM_TYPE (GstSpeakerError, gst_speaker_error,
    G_DEFINE_ENUM_VALUE (GST_SPEAKER_ERROR_SETTINGS, "settings"),
    G_DEFINE_ENUM_VALUE (GST_SPEAKER_ERROR_INPUT, "input"),
    G_DEFINE_ENUM_VALUE (GST_SPEAKER_ERROR_LIMIT, "limit"),
    G_DEFINE_ENUM_VALUE (GST_SPEAKER_ERROR_DAMAGED, "damaged"),
    G_DEFINE_ENUM_VALUE (GST_SPEAKER_ERROR_VERSION, "version"),
    G_DEFINE_ENUM_VALUE (GST_SPEAKER_ERROR_MISMATCH, "mismatch"),
    G_DEFINE_ENUM_VALUE (GST_SPEAKER_ERROR_NOT_FOUND, "not-found"))
