#!/bin/sh
# Enrolls a person with the default recipe.
# Usage: default-enroll.sh ROSTER AUDIO NAME
exec gst-launch-1.0 -m \
  filesrc location="$2" ! decodebin ! \
  gccphatbeam beam=auto ! \
  audioresample ! \
  ffbank features=mel bands=64 spectrum=power frame-length=0.032 pre-emphasis=0.97 \
  low-frequency=50 high-frequency=7600 deltas=0 detect-speech=true ! \
  gmmenroll roster="$1" speaker="$3" recipe=default method=voice background=default
