#!/bin/sh
# Names the speaker by UPC's vote among three of eight microphones.
# Usage: upc-df-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  votefuse name=vote rule=majority central=1 ! fakesink \
  filesrc location="$2" ! decodebin ! tee name=array \
  array. ! queue ! gccphatbeam channels=0 ! audioresample ! ffbank ! \
  gmmscore roster="$1" microphone=0 post-messages=false ! vote.sink_0 \
  array. ! queue ! gccphatbeam channels=3 ! audioresample ! ffbank ! \
  gmmscore roster="$1" microphone=1 post-messages=false ! vote.sink_1 \
  array. ! queue ! gccphatbeam channels=6 ! audioresample ! ffbank ! \
  gmmscore roster="$1" microphone=2 post-messages=false ! vote.sink_2
