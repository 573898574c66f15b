/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells speech from pauses, steady noise and tones, at any gain.
 *
 * A frame is speech if it stands above the noise floor and has "lively" frames
 * near it: ones that are broadband and differ from what comes shortly before
 * and shortly after. A fan or hum is the floor; one that starts or stops
 * differs on one side only; a beep is narrow, or frozen. Its constants count
 * frames, and suit a step of about 10 ms. */
#pragma once

#include <glib.h>

#define SID_DETECTOR_BANDS 16
#define SID_DETECTOR_LOW_HZ 80
#define SID_DETECTOR_HIGH_HZ 4000

/* Frames by which the answer lags. */
#define SID_DETECTOR_DELAY 14

typedef struct _SidSpeechDetector SidSpeechDetector;

/* Free with g_free(). */
SidSpeechDetector *sid_speech_detector_new (void);
void sid_speech_detector_reset (SidSpeechDetector *detector);

/* Takes a frame's natural logs of band power, or NULL past the end of the
 * stream. Returns whether the frame SID_DETECTOR_DELAY before it is speech. */
gboolean sid_speech_detector_step (
    SidSpeechDetector *detector, const gfloat *log_powers);
