#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Measure the figures of docs/accuracy.md on conversations, and print them.

The speakerid command must be on the PATH, and the plugin where GStreamer finds it. Both
take their models from $SPEAKERID_MODELS; an empty folder leaves the built-in network alone.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from accuracy import ARRAY
from meetings_bench import CHANNEL_0, PARTS, ROOMS, SETS, SETTINGS, Bench, Turn, overlap, parse
from meetings_live import delays, eight_hours
from meetings_real import ami, diarization, small_rosters, strangers
from project import show

SEAT_AZIMUTHS = [45, 135, 135, 45]


def errors(bench: Bench) -> None:
    def error(name: str, setting: str) -> str:
        return bench.score(bench.key(name), bench.turns(name, *SETTINGS[setting]))["error"]

    body = ([setting, *(error(name, setting) for name in SETS)] for setting in bench.settings)
    show("Identification error, %", ["setting", *SETS], body)
    scores = {name: bench.score(bench.key(name), bench.turns(name, ARRAY, ())) for name in SETS}
    show(
        "Its parts from a file, %",
        ["part", *SETS],
        ([p, *(scores[n][p] for n in SETS)] for p in PARTS[1:]),
    )


def mistakes(bench: Bench) -> None:
    """Turns that lie mostly in someone else's speech, as a share of the time of all turns."""
    kinds = {
        (False, False): "a person gets another's name",
        (False, True): "a person is `unknown`",
        (True, False): "a guest gets a name",
    }
    shares: dict[tuple[bool, bool, str], float] = defaultdict(float)
    for name in SETS:
        key, turns = bench.key(name), bench.turns(name, ARRAY, ())
        total = sum(turn.end - turn.start for turn in turns)
        for turn in turns:
            truth = max(key, key=lambda t: overlap(t, turn))
            if truth.speaker != turn.speaker:
                kind = truth.speaker == "unknown", turn.speaker == "unknown", name
                shares[kind] += 100 * overlap(truth, turn) / total
    body = ([title, *(f"{shares[(*kind, n)]:.1f}" for n in SETS)] for kind, title in kinds.items())
    show("Wrong turns from a file, % of the time", ["mistake", *SETS], body)


def confidences(bench: Bench) -> None:
    """Pools the named turns of every set and setting."""
    rows = []
    for name in SETS:
        key = bench.key(name)
        for turn in (
            t for setting in bench.settings for t in bench.turns(name, *SETTINGS[setting])
        ):
            if turn.speaker != "unknown":
                shared = sum(overlap(turn, truth) for truth in key if truth.speaker == turn.speaker)
                rows.append((turn.confidence, shared > (turn.end - turn.start) / 2))
    said, right = np.array(rows).T
    bins = np.digitize(said, [0.7, 0.9])
    body = (
        [
            title,
            sum(bins == i),
            f"{100 * said[bins == i].mean():.0f}",
            f"{100 * right[bins == i].mean():.0f}",
        ]
        for i, title in enumerate(["under 0.7", "0.7 to 0.9", "over 0.9"])
        if (bins == i).any()
    )
    show("Confidence of named turns", ["confidence", "turns", "mean, %", "right, %"], body)


def match_guests(key: list[Turn], answer: list[Turn]) -> list[Turn]:
    """Gives each person's name to one guest, those who share most time first."""
    shared: dict[tuple[str, str, str], float] = defaultdict(float)
    for said in answer:
        for truth in key:
            shared[said.recording, said.speaker, truth.speaker] += overlap(said, truth)
    names: dict[tuple[str, str], str] = {}
    for recording, guest, person in sorted(shared, key=lambda pair: -shared[pair]):
        taken = [name for (where, _), name in names.items() if where == recording]
        if guest != "unknown" and person not in taken:
            names.setdefault((recording, guest), person)
    return [t._replace(speaker=names.get((t.recording, t.speaker), "nobody")) for t in answer]


def guests(bench: Bench) -> None:
    def error(name: str, capture: tuple[str, ...]) -> str:
        turns = parse(bench.speakerid("track", "-f", "jsonl", *capture, *bench.recordings(name)))
        return bench.score(bench.key(name), match_guests(bench.key(name), turns))["error"]

    captures = {"array": ARRAY, "channel 0": CHANNEL_0}
    body = ([title, *(error(name, c) for name in SETS)] for title, c in captures.items())
    show("Diarisation error with no roster, %", ["capture", *SETS], body)


def azimuths(bench: Bench) -> None:
    people = sorted(path.name for path in (bench.options.corpus / "speech/speakers").iterdir())
    body = []
    for moved, name in enumerate(SETS[:2]):
        key, misses = bench.key(name), []
        for turn in bench.turns(name, ARRAY, ()):
            room, truth = ROOMS.index(turn.recording), max(key, key=lambda t: overlap(t, turn))
            seat = (
                [*people[room::6][:3], "unknown"].index(truth.speaker)
                if overlap(truth, turn)
                else None
            )
            if seat is not None and not np.isnan(turn.azimuth):
                wanted = SEAT_AZIMUTHS[(seat + moved) % 4] + 45 * moved * (room + 1)
                misses.append(abs((turn.azimuth - wanted + 180) % 360 - 180))
        share = f"{len(misses)} of {len(bench.turns(name, ARRAY, ()))}"
        body.append([name, share, *(f"{np.percentile(misses, p):.1f}" for p in (50, 95))])
    show("Azimuth error, degrees", ["set", "turns", "median", "95th percentile"], body)


def main() -> None:
    tables = {
        t.__name__: t
        for t in (
            errors,
            mistakes,
            confidences,
            guests,
            delays,
            azimuths,
            diarization,
            strangers,
            small_rosters,
            ami,
            eight_hours,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rendered", type=Path, help="what the corpus's render wrote")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("SPEAKERID_CORPUS"))
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    parser.add_argument("--brief", action="store_true", help="only the first setting")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--jobs", type=int, default=0)
    options = parser.parse_args()
    if not options.corpus:
        parser.error("give --corpus, or set SPEAKERID_CORPUS")
    SETS[:] = options.sets
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.only:
            tables[name](bench)


if __name__ == "__main__":
    main()
