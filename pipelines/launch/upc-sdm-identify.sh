#!/bin/sh
# Names the speaker with UPC's system on one microphone.
# Usage: upc-sdm-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam channels=0 ! \
  audioresample ! \
  ffbank features=ff bands=30 deltas=2 ! \
  gmmscore roster="$1" ! \
  fakesink
