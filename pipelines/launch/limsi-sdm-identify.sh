#!/bin/sh
# Names the speaker with LIMSI's system on one microphone.
# Usage: limsi-sdm-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam channels=0 ! \
  audioresample ! \
  ffbank features=plp bands=24 spectrum=power cepstra=15 energy-deltas=true ! \
  gmmscore roster="$1" top-n=10 prune=1 ! \
  fakesink
