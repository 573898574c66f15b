/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <gst/speakerid/gstspeakerversion.h>

/**
 * gst_speaker_version_string:
 *
 * Gives the version of the library that is running, which may be later than
 * that of the headers.
 *
 * Returns: three numbers with full stops between them
 */
const gchar *
gst_speaker_version_string (void)
{
  return VERSION;
}
