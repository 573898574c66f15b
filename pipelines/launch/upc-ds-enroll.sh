#!/bin/sh
# Enrolls a person with UPC's system after delay-and-sum.
# Usage: upc-ds-enroll.sh ROSTER AUDIO NAME
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam beam=delay-and-sum estimate=segment weights=upc reference=0 max-channels=20 ! \
  audioresample ! \
  ffbank features=ff bands=30 deltas=2 ! \
  gmmenroll roster="$1" speaker="$3" recipe=upc-ds method=ml gaussians=64 iterations=10
