#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Names the speaker of a clip, and shows everyone's score.

Usage: identify.py ROSTER AUDIO
"""

import sys

import gi

gi.require_versions({"Gst": "1.0", "GstSpeaker": "1.0"})
from gi.repository import GLib, Gst, GstSpeaker  # noqa: E402


def identify(roster_path: str, audio_path: str) -> None:
    roster = GstSpeaker.Roster.open(roster_path)
    pipeline = Gst.parse_launch(
        "filesrc name=file ! decodebin ! speakerid name=id track=false ! fakesink"
    )
    pipeline.get_by_name("file").props.location = audio_path
    pipeline.get_by_name("id").props.roster = roster_path
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while (message := pipeline.bus.timed_pop(Gst.CLOCK_TIME_NONE)).type != Gst.MessageType.EOS:
            if message.type == Gst.MessageType.ERROR:
                raise message.parse_error().gerror
            if decision := GstSpeaker.Decision.parse(message):
                print(f"{decision.speaker}\t{decision.confidence:.2f}")
                for name in roster.get_speakers():
                    print(f"  {name}\t{decision.get_score(name):.2f}")
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Gst.init(None)
    try:
        identify(*sys.argv[1:])
    except GLib.Error as error:
        sys.exit(error.message)
