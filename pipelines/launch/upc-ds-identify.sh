#!/bin/sh
# Names the speaker with UPC's system after delay-and-sum.
# Usage: upc-ds-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam beam=delay-and-sum estimate=segment weights=upc reference=0 max-channels=20 ! \
  audioresample ! \
  ffbank features=ff bands=30 deltas=2 ! \
  gmmscore roster="$1" ! \
  fakesink
