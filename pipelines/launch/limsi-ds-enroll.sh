#!/bin/sh
# Enrolls a person with LIMSI's system after sliding delay-and-sum.
# Usage: limsi-ds-enroll.sh ROSTER AUDIO NAME
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam beam=delay-and-sum estimate=sliding window=500 hop=250 weights=adaptive reference=0 ! \
  audioresample ! \
  ffbank features=plp bands=24 spectrum=power cepstra=15 energy-deltas=true ! \
  gmmenroll roster="$1" speaker="$3" recipe=limsi-ds method=map gaussians=256 tau=10 map-iterations=3
