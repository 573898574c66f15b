/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "array/beam-options.h"

#include "array/shape.h"

static const SidChoice kinds[] = {
  { "delay-and-sum", "Align the microphones and add them, as in the papers" },
  { "auto", "The beam that lets through the least noise and reverberation" },
  { NULL },
};

static const SidChoice estimates[] = {
  { "segment", "Once, when the stream or the utterance has ended" },
  { "sliding", "Again and again, as the audio arrives" },
  { NULL },
};

static const SidChoice weights[] = {
  { "upc", "1 for the reference and 1/N for the others" },
  { "equal", "1/N for all" },
  { "adaptive", "By how well each microphone correlates with the reference" },
  { NULL },
};

#define SID_OPTIONS_STRUCT SidBeamOptions
const SidOption sid_beam_options[] = {
  SID_CHOICE_OPTION ("beam", kind, SID_BEAM_DELAY_AND_SUM, kinds,
      "How the microphones are combined"),
  SID_CHOICE_OPTION ("estimate", estimate, SID_ESTIMATE_SLIDING, estimates,
      "When delay-and-sum is steered; beam=auto always slides"),
  SID_CHOICE_OPTION ("weights", weights, SID_WEIGHTS_ADAPTIVE, weights,
      "The microphones' weights in delay-and-sum"),
  SID_UINT_OPTION ("max-channels", max_channels, 0, 0, SID_MAX_CHANNELS,
      "Use at most this many of the channels, equally spaced (0 = all)"),
  SID_DOUBLE_OPTION ("window", window_ms, 500, 50, 5000,
      "Milliseconds behind each sliding estimate of delay-and-sum"),
  SID_DOUBLE_OPTION ("hop", hop_ms, 250, 10, 5000,
      "Milliseconds between the sliding estimates of delay-and-sum"),
  SID_DOUBLE_OPTION ("max-delay", max_delay_ms, 10, 0.1, 100,
      "The longest delay between two microphones, in milliseconds"),
  SID_UINT_OPTION ("peaks", n_peaks, 4, 1, SID_MAX_PEAKS,
      "Correlation peaks among which a sliding delay seeks continuity"),
  SID_DOUBLE_OPTION ("look-ahead", look_ahead_ms, 160, 80, 2000,
      "Milliseconds of later audio that beam=auto and the direction draw on"),
  SID_BOOLEAN_OPTION ("direction", direction, TRUE,
      "Whether delay-and-sum also finds the direction, which nearly doubles "
      "its work; beam=auto always does"),
  SID_BOOLEAN_OPTION ("batch", batch, FALSE,
      "Pass a single channel on in blocks of 8192 samples, which saves work "
      "downstream"),
  { NULL },
};

void
sid_beam_options_init (SidBeamOptions *options)
{
  sid_options_init (sid_beam_options, options);
  options->reference = -1;
}
