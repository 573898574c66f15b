/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The caps of a feature stream. They hold every option of the front end, and
 * buffers hold whole frames of native floats (see feature-options.h). */
#pragma once

#include <gst/gst.h>

#include "features/feature-options.h"

#define GST_SPEAKER_FEATURES_CAPS "application/x-speaker-features"

GstCaps *gst_speaker_features_to_caps (const SidFeatureOptions *options);
gboolean gst_speaker_features_from_caps (
    SidFeatureOptions *options, const GstCaps *caps, GError **error);
