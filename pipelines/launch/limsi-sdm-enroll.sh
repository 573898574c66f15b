#!/bin/sh
# Enrolls a person with LIMSI's system on one microphone.
# Usage: limsi-sdm-enroll.sh ROSTER AUDIO NAME
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam channels=0 ! \
  audioresample ! \
  ffbank features=plp bands=24 spectrum=power cepstra=15 energy-deltas=true ! \
  gmmenroll roster="$1" speaker="$3" recipe=limsi-sdm method=map gaussians=256 tau=10 map-iterations=3
