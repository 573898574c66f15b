#!/bin/sh
# upc-ds on a MarkIII array's WAV file: 64 channels at 44.1 kHz. The beam comes
# first because audioresample cannot take 64 channels in GStreamer 1.22.0.
# Usage: mark-iii-wav-identify.sh ROSTER AUDIO
exec gst-launch-1.0 -m \
  filesrc location="$2" ! wavparse ! \
  gccphatbeam beam=delay-and-sum estimate=segment weights=upc reference=0 max-channels=20 ! \
  audioresample ! \
  ffbank features=ff bands=30 deltas=2 ! \
  gmmscore roster="$1" ! \
  fakesink
