#!/bin/sh
# Names the speaker with the default recipe.
# Usage: default-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam beam=auto ! \
  audioresample ! \
  ffbank features=mel bands=64 spectrum=power frame-length=0.032 pre-emphasis=0.97 \
  low-frequency=50 high-frequency=7600 deltas=0 detect-speech=true ! \
  gmmscore roster="$1" ! \
  fakesink
