#!/bin/sh
# Names the speaker with LIMSI's system after sliding delay-and-sum.
# Usage: limsi-ds-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam beam=delay-and-sum estimate=sliding window=500 hop=250 weights=adaptive reference=0 ! \
  audioresample ! \
  ffbank features=plp bands=24 spectrum=power cepstra=15 energy-deltas=true ! \
  gmmscore roster="$1" top-n=10 prune=1 ! \
  fakesink
