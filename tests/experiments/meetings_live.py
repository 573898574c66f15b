# SPDX-License-Identifier: LGPL-2.1-or-later
"""The tables of meetings.py on streams: how soon a name comes, and what eight hours change."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import gi
import numpy as np
import soundfile
from accuracy import ARRAY
from meetings_bench import SETS, SETTINGS, Bench, Turn, parse, read_key
from project import show

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

BUFFER_SECONDS = 0.01


def listen(roster: Path, path: Path) -> tuple[list[tuple[float, str]], list[Turn]]:
    """Feeds short buffers. Gives each early name with the audio heard by then, and the turns."""
    pipeline = Gst.parse_launch(
        f'filesrc location="{path}" ! wavparse ! audiobuffersplit output-buffer-duration=1/100 ! '
        f'speakerid roster="{roster}" array={ARRAY[1]} ! fakesink name=sink'
    )
    sink, early, final = pipeline.get_by_name("sink"), [], []

    def take(_: Gst.Bus, message: Gst.Message) -> None:
        fields = message.get_structure()
        if fields.get_name() != "speaker-turn":
            return
        speaker, start = fields.get_value("speaker"), fields.get_value("stream-time") / 1e9
        end = start + fields.get_value("duration") / 1e9
        if fields.get_value("final"):
            final.append(Turn(path.stem, round(start, 3), round(end, 3), speaker))
        else:
            # The buffer that caused the message has not reached the sink yet.
            passed = sink.get_property("last-sample").get_buffer().pts / 1e9
            early.append((passed + 2 * BUFFER_SECONDS, speaker))

    bus = pipeline.get_bus()
    bus.enable_sync_message_emission()
    bus.connect("sync-message::element", take)
    pipeline.set_state(Gst.State.PLAYING)
    last = bus.timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if last.type == Gst.MessageType.ERROR:
        sys.exit(last.parse_error()[0].message)
    return early, final


def delay(turn: Turn, early: list[tuple[float, str]]) -> float:
    """Infinite if the right name does not come until a second after the turn."""
    before = [speaker for time, speaker in early if time <= turn.start][-1:]
    times = [t for t, speaker in early if speaker == turn.speaker and turn.start < t < turn.end + 1]
    return times[0] - turn.start if times else 0 if before == [turn.speaker] else np.inf


def delays(bench: Bench) -> None:
    Gst.init(None)
    body = []
    for name in SETS:
        waits, finals, n_early = [], [], 0
        for path in bench.recordings(name):
            early, final = listen(bench.roster(ARRAY), path)
            waits += [delay(turn, early) for turn in read_key(path.with_suffix(".rttm"))]
            finals += final
            n_early += len(early)
        from_file = bench.turns(name, *SETTINGS["`latency` 1 s"])
        same = [turn[:4] for turn in finals] == [turn[:4] for turn in from_file]
        points = [f"{np.percentile(waits, p, method='higher'):.2f}" for p in (50, 95)]
        never = f"{100 * np.isinf(waits).mean():.1f}"
        body.append([name, len(waits), *points, never, n_early, "yes" if same else "no"])
    header = ["set", "changes", "median, s", "95th percentile, s", "never, %", "early messages"]
    show("Delay to the right name", [*header, "same turns as from a file"], body)


def resident_megabytes(process: int) -> str:
    pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return f"{pages * os.sysconf('SC_PAGESIZE') / 1e6:.1f}"


def eight_hours(bench: Bench) -> None:
    """Plays four minutes of one meeting over and over."""
    samples, rate = soundfile.read(bench.recordings(SETS[0])[0], dtype="int16", frames=240 * 16000)
    seconds, output = len(samples) // rate, bench.scratch / "long.jsonl"
    body: list[list[Any]] = []
    source = f"fdsrc blocksize=65536 ! rawaudioparse sample-rate={rate} num-channels=8"
    words = ["speakerid", "track", "-r", str(bench.roster(ARRAY)), *ARRAY, "-f", "jsonl"]
    with (
        output.open("w") as file,
        subprocess.Popen(
            [*words, "--source", source], stdin=subprocess.PIPE, stdout=file
        ) as process,
    ):
        assert process.stdin
        for played in range(seconds, 8 * 3600 + 1, seconds):
            process.stdin.write(samples.tobytes())
            if played in (3600, 4 * 3600, 8 * 3600):
                body.append([played // 3600, resident_megabytes(process.pid)])
    turns, key = (
        parse(output.read_text()),
        read_key(bench.recordings(SETS[0])[0].with_suffix(".rttm")),
    )
    key = [t._replace(end=min(t.end, seconds)) for t in key if t.start < seconds]
    for row in body:
        origin = int(row[0]) * 3600 - seconds
        last = [t for t in turns if origin <= t.start < origin + seconds]
        last = [Turn(key[0].recording, t.start - origin, t.end - origin, t.speaker) for t in last]
        lags = [min((t.start - truth.start for t in last), key=abs) for truth in key]
        row += [bench.score(key, last)["error"], f"{1000 * np.median(lags):.0f}"]
    show("Eight hours", ["hours", "resident MB", "error, %", "median lag of starts, ms"], body)
