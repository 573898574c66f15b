#!/usr/bin/env bash
# Writes a copy of a video with the speaker's name over the picture.
# Usage: captions.sh ROSTER VIDEO OUTPUT.mkv
set -euo pipefail

# A name comes later than its picture and sound, which wait in long queues.
wait=(queue max-size-time=10000000000 max-size-buffers=0 max-size-bytes=0)

gst-launch-1.0 -q \
  filesrc location="$2" ! decodebin name=input \
  input. ! audio/x-raw ! queue ! speakerid name=id roster="$1" \
  id.src ! "${wait[@]}" ! audioconvert ! vorbisenc ! output. \
  id.turns ! speakertext format=overlay ! queue ! captions.text_sink \
  input. ! video/x-raw ! "${wait[@]}" ! \
  videoconvert ! textoverlay name=captions font-desc="Sans 24" shaded-background=true ! \
  videoconvert ! vp8enc deadline=1 ! output. \
  matroskamux name=output ! filesink location="$3"
