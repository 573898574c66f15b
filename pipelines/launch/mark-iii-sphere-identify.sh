#!/bin/sh
# upc-df on a MarkIII array's NIST SPHERE file: 64 channels at 44.1 kHz, of which
# microphones 4, 34 and 60, counted from 1, vote. sfdec is in gst-plugins-bad.
# Usage: mark-iii-sphere-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  votefuse name=vote rule=majority central=1 ! fakesink \
  filesrc location="$2" ! sfdec ! tee name=array \
  array. ! queue ! gccphatbeam channels=3 ! audioresample ! ffbank ! \
  gmmscore roster="$1" microphone=0 post-messages=false ! vote.sink_0 \
  array. ! queue ! gccphatbeam channels=33 ! audioresample ! ffbank ! \
  gmmscore roster="$1" microphone=1 post-messages=false ! vote.sink_1 \
  array. ! queue ! gccphatbeam channels=59 ! audioresample ! ffbank ! \
  gmmscore roster="$1" microphone=2 post-messages=false ! vote.sink_2
