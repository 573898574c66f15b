/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib-object.h>
#include <gst/speakerid/gstspeakerversion.h>

G_BEGIN_DECLS

/**
 * GST_SPEAKER_ERROR:
 *
 * The domain of #GstSpeakerError. Faults of the file system, such as a full
 * disk, are a %G_FILE_ERROR instead.
 */
#define GST_SPEAKER_ERROR (gst_speaker_error_quark ())
#define GST_TYPE_SPEAKER_ERROR (gst_speaker_error_get_type ())

/**
 * GstSpeakerError:
 * @GST_SPEAKER_ERROR_SETTINGS: an argument is wrong, such as a name that is
 *   taken
 * @GST_SPEAKER_ERROR_INPUT: the audio or text cannot be used
 * @GST_SPEAKER_ERROR_LIMIT: the input is past a stated limit
 * @GST_SPEAKER_ERROR_DAMAGED: the file is not a roster as it was written
 * @GST_SPEAKER_ERROR_VERSION: the roster comes from a later release
 * @GST_SPEAKER_ERROR_MISMATCH: the features are not those of the models
 * @GST_SPEAKER_ERROR_NOT_FOUND: there is no such file or person
 *
 * What went wrong. The message of the #GError is a sentence for the user.
 */
typedef enum
{
  GST_SPEAKER_ERROR_SETTINGS,
  GST_SPEAKER_ERROR_INPUT,
  GST_SPEAKER_ERROR_LIMIT,
  GST_SPEAKER_ERROR_DAMAGED,
  GST_SPEAKER_ERROR_VERSION,
  GST_SPEAKER_ERROR_MISMATCH,
  GST_SPEAKER_ERROR_NOT_FOUND,
} GstSpeakerError;

GST_SPEAKER_API GType gst_speaker_error_get_type (void);
GST_SPEAKER_API GQuark gst_speaker_error_quark (void);

G_END_DECLS
