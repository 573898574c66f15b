#!/bin/sh
# Enrolls a person with UPC's system on one microphone.
# Usage: upc-sdm-enroll.sh ROSTER AUDIO NAME
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam channels=0 ! \
  audioresample ! \
  ffbank features=ff bands=30 deltas=2 ! \
  gmmenroll roster="$1" speaker="$3" recipe=upc-sdm method=ml gaussians=64 iterations=10
