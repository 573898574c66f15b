/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstspeakerelements.h"

gboolean
gst_speaker_register_elements (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  registered &= GST_ELEMENT_REGISTER (gccphatbeam, plugin);
  return registered;
}
