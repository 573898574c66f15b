/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "gstspeakerelements.h"

/* The source is LGPL; a binary linked with FFTW falls under the GPL. */
GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, speakerid,
    "Tells who is speaking in a room", gst_speaker_register_elements, VERSION,
    "GPL", PACKAGE, "Unknown package origin")
