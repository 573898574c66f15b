#!/bin/sh
# Enrolls a person on three of eight microphones, for UPC's vote.
# Usage: upc-df-enroll.sh ROSTER AUDIO NAME
exec gst-launch-1.0 -m \
  gmmenroll name=enroll roster="$1" speaker="$3" recipe=upc-df method=ml gaussians=64 iterations=10 \
  filesrc location="$2" ! decodebin ! tee name=array \
  array. ! queue ! gccphatbeam channels=0 ! audioresample ! ffbank ! enroll.sink_0 \
  array. ! queue ! gccphatbeam channels=3 ! audioresample ! ffbank ! enroll.sink_1 \
  array. ! queue ! gccphatbeam channels=6 ! audioresample ! ffbank ! enroll.sink_2
