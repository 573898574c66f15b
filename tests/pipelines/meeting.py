# SPDX-License-Identifier: LGPL-2.1-or-later
"""Meetings of flite's voices, and the turns that are found in them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from support import RATE, SENTENCES, on_array, read, say, speakerid, write

ARRAY = "circle:4:0.1"
PAUSE = 0.4
# The guest is the voice that is least like the others.
TEAM, GUEST = ["awb", "kal16", "rms"], "slt"


@dataclass
class Meeting:
    path: Path
    voices: list[str]
    azimuths: list[float]
    starts: list[float]
    seconds: float


def hold(path: Path, lines: list[tuple[str, float]], channels: int = 4) -> Meeting:
    """Each voice says one sentence from its azimuth."""
    parts, starts = [], [0.0]
    for number, (voice, azimuth) in enumerate(lines):
        say(voice, SENTENCES[number % len(SENTENCES)], path)
        speech = np.pad(read(path), (0, int(PAUSE * RATE)))
        parts.append(on_array(speech, channels, azimuth=azimuth))
        starts.append(starts[-1] + len(speech) / RATE)
    write(path, np.concatenate(parts))
    return Meeting(path, [v for v, _ in lines], [a for _, a in lines], starts[:-1], starts[-1])


def parse(json_lines: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in json_lines.splitlines()]


def track(*words: Any, **options: Any) -> list[dict[str, Any]]:
    return parse(speakerid("track", "--format", "jsonl", *words, **options).stdout)


def order(turns: list[dict[str, Any]], least_seconds: float = 1.2) -> list[str]:
    """Who spoke after whom, without the brief turns in which a new voice is being placed."""
    names = [turn["speaker"] for turn in turns if turn["end"] - turn["start"] >= least_seconds]
    return [name for name, last in zip(names, [None, *names], strict=False) if name != last]


def final_turns(messages: list[dict[str, str]]) -> list[dict[str, Any]]:
    return [
        {
            "speaker": message["speaker"],
            "start": round(int(message["stream-time"]) / 1e9, 3),
            "end": round((int(message["stream-time"]) + int(message["duration"])) / 1e9, 3),
        }
        for message in messages
        if message["final"] == "true"
    ]
