#!/usr/bin/env bash
# Enrolls three of flite's synthetic voices, follows their meeting, and writes a
# report. Usage: demo.sh FOLDER. It needs speakerid on the PATH, flite and sox.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
rm -f team.roster

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

declare -A voice=([Alan]=awb [Rob]=rms [Sally]=slt)
for name in "${!voice[@]}"; do
  flite -voice "${voice[$name]}" -f "$here/enrolment.txt" -o "$name.wav"
done

# Who says each line of meeting.txt. Rob cuts Alan short before the eighth.
script=(Alan Rob Sally Alan Rob Sally Alan Rob Alan)
cut_short=6
mapfile -t lines <"$here/meeting.txt"
for i in "${!script[@]}"; do
  flite -voice "${voice[${script[i]}]}" -t "${lines[i]}" -o line.wav
  case $i in
    "$cut_short") sox line.wav "line-$i.wav" trim 0 -0.7 ;;
    $((cut_short + 1))) sox line.wav "line-$i.wav" silence 1 0.01 1% pad 0 0.3 ;;
    *) sox line.wav "line-$i.wav" pad 0 0.3 ;;
  esac
done
sox line-?.wav meeting.wav
mv line-2.wav clip.wav
rm line.wav line-?.wav

show speakerid enroll --roster team.roster Alan.wav Rob.wav Sally.wav
show speakerid identify --roster team.roster clip.wav
show speakerid track --roster team.roster meeting.wav
show speakerid track --roster team.roster --format html --output-dir . meeting.wav
echo
echo "The lines were spoken by ${script[*]}."
echo "Open $PWD/meeting.html in a browser."
