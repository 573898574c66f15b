/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The method of the default recipe: a voice is a vector that a network finds,
 * and a score is a calibrated cosine.
 *
 * A person is stored as "(dau)": their seconds of speech, and the sum of each
 * enrolment's vector times its seconds. No audio and no features are kept. */
#pragma once

#include "models/method.h"

extern const SidMethod sid_voice_method;
