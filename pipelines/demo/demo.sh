#!/usr/bin/env bash
# Enrolls three of flite's synthetic voices and names them in new speech.
# Usage: demo.sh FOLDER. It needs speakerid on the PATH, and flite.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
rm -f team.roster

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

voices=(awb rms slt)
mapfile -t lines <"$here/meeting.txt"
for i in "${!voices[@]}"; do
  flite -voice "${voices[i]}" -f "$here/enrolment.txt" -o "${voices[i]}.wav"
  flite -voice "${voices[i]}" -t "${lines[i]}" -o "clip-$((i + 1)).wav"
done

show speakerid enroll --roster team.roster awb.wav rms.wav slt.wav
show speakerid identify --roster team.roster clip-1.wav clip-2.wav clip-3.wav
echo
echo "The clips were spoken by ${voices[*]}, in that order. The files are in $PWD."
