# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tables of meetings.py share: the sets, the settings, and turns found only once."""

import argparse
import json
import runpy
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from accuracy import ARRAY, run

ROOMS = ["SmallRoom1", "MediumRoom1", "LargeRoom1", "SmallRoom2", "MediumRoom2", "LargeRoom2"]
SETS = ["meetings", "meetings-moved", "swapped"]
CHANNEL_0 = ("--channels", "0")
SETTINGS = {
    "from a file": (ARRAY, ()),
    "`latency` 1 s": (ARRAY, ("--latency", "1")),
    "`latency` 0.3 s": (ARRAY, ("--latency", "0.3")),
    "from a file, shape not given": ((), ()),
    "from a file, channel 0": (CHANNEL_0, ()),
    "`latency` 1 s, channel 0": (CHANNEL_0, ("--latency", "1")),
}
PARTS = ["error", "missed", "false-alarm", "confused"]


class Turn(NamedTuple):
    recording: str
    start: float
    end: float
    speaker: str
    azimuth: float = np.nan
    confidence: float = np.nan


def parse(json_lines: str) -> list[Turn]:
    rows = map(json.loads, json_lines.splitlines())
    return [Turn(**{key: row[key] for key in Turn._fields if key in row}) for row in rows]


def read_key(path: Path) -> list[Turn]:
    rows = map(str.split, path.read_text(encoding="utf-8").splitlines())
    return [Turn(f[1], float(f[3]), float(f[3]) + float(f[4]), f[7]) for f in rows]


def overlap(a: Turn, b: Turn) -> float:
    return max(min(a.end, b.end) - max(a.start, b.start), 0) * (a.recording == b.recording)


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.settings = list(SETTINGS)[: 1 if options.brief else None]
        self.roster, self.folder, self.turns = (
            cache(self.enroll),
            cache(self.find),
            cache(self.track),
        )

    def speakerid(self, verb: str, *words: Any) -> str:
        return run("speakerid", verb, "--jobs", self.options.jobs, *words)

    def enroll(self, capture: tuple[str, ...]) -> Path:
        roster = self.scratch / f"team{''.join(capture)}.roster"
        people = sorted((self.options.rendered / "enroll-30").glob("*.wav"))
        self.speakerid("enroll", "-r", roster, *capture, *people)
        return roster

    def find(self, name: str) -> Path:
        if name != "swapped":
            return self.options.rendered / name
        render_swapped(self.options.corpus, self.scratch / name)
        return self.scratch / name

    def recordings(self, name: str) -> list[Path]:
        return [self.folder(name) / f"{room}.wav" for room in ROOMS]

    def key(self, name: str) -> list[Turn]:
        return [t for path in self.recordings(name) for t in read_key(path.with_suffix(".rttm"))]

    def track(self, name: str, capture: tuple[str, ...], words: tuple[str, ...]) -> list[Turn]:
        words = ("-r", str(self.roster(capture)), "-f", "jsonl", *capture, *words)
        return parse(self.speakerid("track", *words, *self.recordings(name)))

    def score(self, key: list[Turn], answer: list[Turn], kind: str = "turns") -> dict[str, str]:
        """The figures of the corpus's own scoring program. "voices" ignores the names."""
        paths = self.scratch / "key.rttm", self.scratch / "answer.rttm"
        row = "SPEAKER {} 1 {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n"
        for path, turns in zip(paths, (key, answer), strict=True):
            rows = (row.format(t.recording, t.start, t.end - t.start, t.speaker) for t in turns)
            path.write_text("".join(rows), encoding="utf-8")
        line = run(sys.executable, self.options.corpus / "score", kind, *paths)
        return dict(field.split("=") for field in line.split())


def render_swapped(corpus: Path, folder: Path) -> None:
    """The corpus's meetings, in which everyone swaps seats with a neighbour after a third."""
    write_meeting = runpy.run_path(str(corpus / "render"))["write_meeting"]
    place = write_meeting.__globals__["place"]

    def place_and_swap(dry: np.ndarray, room: int, seat: int) -> np.ndarray:
        first = dry * (np.arange(len(dry)) < len(dry) // 3)
        parts = [(first, seat), (dry - first, seat ^ 1)]
        return sum(place(x, room, at) * (x.std() / dry.std()) for x, at in parts if x.any())

    write_meeting.__globals__["place"] = place_and_swap
    for room, name in enumerate(ROOMS):
        write_meeting(folder / f"{name}.wav", corpus / "speech", room, np.random.default_rng(room))
