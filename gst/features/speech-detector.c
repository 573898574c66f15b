/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "features/speech-detector.h"
#include "features/speech-detector-network.h"

#define STRIDE SID_DETECTOR_STRIDE

struct _SidSpeechDetector
{
  SidDetectorInputs inputs;
  SidPass *pass;
  guint waiting; /* frames in the input map */
  gfloat odds[STRIDE]; /* of the latest whole group */
};

SidSpeechDetector *
sid_speech_detector_new (void)
{
  static SidNetwork *network; /* kept for the life of the process */
  SidSpeechDetector *self = g_new (SidSpeechDetector, 1);

  if (g_once_init_enter (&network))
    g_once_init_leave (&network, sid_detector_network_load ());
  self->pass = sid_pass_new (network, 1, SID_DETECTOR_BLOCK + STRIDE);
  sid_speech_detector_reset (self);
  return self;
}

void
sid_speech_detector_free (SidSpeechDetector *self)
{
  sid_pass_free (self->pass);
  g_free (self);
}

void
sid_speech_detector_reset (SidSpeechDetector *self)
{
  sid_pass_clear (self->pass);
  *self = (SidSpeechDetector){ .pass = self->pass,
    .waiting = SID_DETECTOR_LEADING_ZEROS };
}

void
sid_speech_detector_run (SidSpeechDetector *self, const gfloat *log_powers,
    guint n_frames, gboolean *speech)
{
  SidPass *pass = self->pass;
  gfloat (*inputs)[SID_DETECTOR_INPUTS] =
      (gpointer) sid_pass_frame (pass, 0, 0, 0);
  const guint first = self->waiting, end = first + n_frames,
              used = end - end % STRIDE;

  for (gsize f = 0; f < n_frames; f++) {
    if (log_powers)
      sid_detector_inputs_step (&self->inputs,
          log_powers + f * SID_DETECTOR_ALL_BANDS, inputs[first + f]);
    else
      memset (inputs[first + f], 0, sizeof *inputs);
  }
  if (used > 0) {
    sid_pass_forward (pass, used);
    sid_pass_advance (pass, used);
    memcpy (inputs, inputs + used, (end - used) * sizeof *inputs);
  }
  self->waiting = end - used;
  for (guint f = first; f < end; f++) {
    const guint place = (f + 1) % STRIDE;

    if (place == 0)
      memcpy (self->odds,
          sid_pass_frame (pass, pass->network->n_layers, 0, f / STRIDE),
          sizeof self->odds);
    *speech++ = self->odds[place] > 0;
  }
}
