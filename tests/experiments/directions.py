#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Measure gccphatbeam's azimuths on the rendered meetings, for docs/gccphatbeam.md."""

import argparse
from pathlib import Path
from typing import Any

import gi
import numpy as np
from project import heading, row

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

ROOMS = ["SmallRoom1", "MediumRoom1", "LargeRoom1", "SmallRoom2", "MediumRoom2", "LargeRoom2"]
SEAT_AZIMUTHS = [45, 135, 135, 45]
ASTRAY_DEGREES = 20


def directions(recording: Path, beam: str) -> np.ndarray:
    """Rows of seconds and azimuth, for the directions that have any strength."""
    pipeline = Gst.parse_launch(
        f"filesrc name=file ! wavparse ! gccphatbeam beam={beam} array=circle:8:0.1 ! "
        "fakesink name=sink"
    )
    rows = []

    def keep(_: Any, probe: Any) -> Any:
        if probe.get_event().has_name("speaker-direction"):
            field = probe.get_event().get_structure().get_value
            if field("strength") > 0:
                rows.append((field("timestamp") / Gst.SECOND, field("azimuth")))
        return Gst.PadProbeReturn.OK

    pipeline.get_by_name("file").set_property("location", str(recording))
    pipeline.get_by_name("sink").sinkpads[0].add_probe(Gst.PadProbeType.EVENT_DOWNSTREAM, keep)
    pipeline.set_state(Gst.State.PLAYING)
    ends = Gst.MessageType.EOS | Gst.MessageType.ERROR
    message = pipeline.bus.timed_pop_filtered(Gst.CLOCK_TIME_NONE, ends)
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        raise SystemExit(message.parse_error()[0].message)
    return np.array(rows)


def turns(rendered: Path, folder: str, room: int) -> list[tuple[float, float, int]]:
    """Start, end and true azimuth, from the way in which the corpus seats its people."""
    people = sorted(path.stem for path in (rendered / "enroll-30").glob("*.wav"))
    seated = [*people[room :: len(ROOMS)][:3], "unknown"]
    moved = folder == "meetings-moved"
    found = []
    for line in (rendered / folder / f"{ROOMS[room]}.rttm").read_text().splitlines():
        _, _, _, start, duration, _, _, name, *_ = line.split()
        azimuth = SEAT_AZIMUTHS[(seated.index(name) + moved) % 4] + 45 * (room + 1) * moved
        found.append((float(start), float(start) + float(duration), azimuth))
    return found


def measure(rendered: Path, folder: str, beam: str) -> list[str]:
    errors: list[float] = []
    waits = []
    for room, name in enumerate(ROOMS):
        times, azimuths = directions(rendered / folder / f"{name}.wav", beam).T
        truth = turns(rendered, folder, room)
        talkers = sum((times >= start) & (times < end) for start, end, _ in truth)
        for number, (start, end, azimuth) in enumerate(truth):
            inside = (times >= start) & (times < end)
            error = np.abs((azimuths - azimuth + 180) % 360 - 180)
            errors.extend(error[inside & (talkers == 1)])
            if number > 0 and azimuth != truth[number - 1][2]:
                waits.append(min(times[inside & (error < ASTRAY_DEGREES)], default=end) - start)
    astray = np.mean(np.array(errors) > ASTRAY_DEGREES)
    return [f"{np.median(errors):.1f}°", f"{astray:.1%}", f"{np.median(waits):.2f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rendered", type=Path, help="the output of the corpus's render program")
    rendered = parser.parse_args().rendered
    Gst.init(None)
    heading("beam", "set", "median error", f"over {ASTRAY_DEGREES}°", "median wait after a change")
    for beam in ("auto", "delay-and-sum"):
        for folder in ("meetings", "meetings-moved"):
            row(f"`{beam}`", f"`{folder}`", *measure(rendered, folder, beam))


if __name__ == "__main__":
    main()
