/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What programs that link the elements in may do with gmmenroll. */
#pragma once

#include <gst/gst.h>

#include "roster/speech.h"

#define GST_TYPE_GMM_ENROLL (gst_gmm_enroll_get_type ())
G_DECLARE_FINAL_TYPE (GstGmmEnroll, gst_gmm_enroll, GST, GMM_ENROLL, GstElement)

/* Takes @speech. It runs in a streaming thread, before EOS is posted. */
typedef void (*GstGmmEnrollCollector) (SidSpeech *speech, gpointer data);

/* Makes the element hand its speech to @collector and leave the roster alone,
 * so that many recordings can go into one transaction. Frame k of the speech
 * starts k steps into the stream. Such an element does not preroll, so it may
 * join a playing bin. Call it in NULL or READY. */
void gst_gmm_enroll_set_collector (
    GstGmmEnroll *enroll, GstGmmEnrollCollector collector, gpointer data);
