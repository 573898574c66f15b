#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Measure the figures of docs/accuracy.md on conversations, and print them.

The speakerid command must be on the PATH, and the plugin where GStreamer finds it. Both
take their models from $SPEAKERID_MODELS; an empty folder leaves the built-in network alone.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import gi
import numpy as np
import soundfile
from accuracy import AMI_ENROLMENT, ARRAY, run
from project import show

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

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
SEAT_AZIMUTHS = [45, 135, 135, 45]
AMI_PAIRS = [("trn00", "trn03"), ("trn07", "trn08"), ("tst00", "tst01")]
LATENCIES = {3600: "from files", 1: "`latency` 1 s"}
PARTS = ["error", "missed", "false-alarm", "confused"]
BUFFER_SECONDS = 0.01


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

    def score(self, key: list[Turn], answer: list[Turn]) -> dict[str, str]:
        """The figures of the corpus's own scoring program."""
        paths = self.scratch / "key.rttm", self.scratch / "answer.rttm"
        row = "SPEAKER {} 1 {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n"
        for path, turns in zip(paths, (key, answer), strict=True):
            rows = (row.format(t.recording, t.start, t.end - t.start, t.speaker) for t in turns)
            path.write_text("".join(rows), encoding="utf-8")
        line = run(sys.executable, self.options.corpus / "score", "turns", *paths)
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


def diarization(bench: Bench) -> None:
    folder, answer, body = bench.options.corpus / "ami", bench.scratch / "answer.rttm", []
    for title, words in (("from files", ()), ("`latency` 1 s", ("--latency", "1"))):
        answer.write_text(bench.speakerid("track", "-f", "rttm", *words, *folder.glob("*.flac")))
        line = run(
            sys.executable, bench.options.corpus / "score", "voices", folder / "turns.rttm", answer
        )
        body.append([title, *(field.split("=")[1] for field in line.split())])
    show("AMI with nobody enrolled, %", ["setting", *PARTS], body)


def named_seconds(
    bench: Bench, roster: Path, name: str, files: list[Path], latency: int
) -> tuple[float, float]:
    """Of the turns with that name, and of all."""
    turns = parse(
        bench.speakerid("track", "-r", roster, "--latency", latency, "-f", "jsonl", *files)
    )
    seconds = np.array([turn.end - turn.start for turn in turns])
    return seconds[[turn.speaker == name for turn in turns]].sum(), seconds.sum()


def strangers(bench: Bench) -> None:
    """Enrolls one person at a time, and tracks the excerpts in which they do not speak."""
    folder, body = bench.options.corpus / "ami", []
    key = read_key(folder / "turns.rttm")
    for name, source in AMI_ENROLMENT.items():
        roster, labels = bench.scratch / f"{name}.roster", bench.scratch / "one.tsv"
        own = [t for t in key if t.recording == source and t.speaker == name]
        labels.write_text("".join(f"{t.start}\t{t.end}\t{name}\n" for t in own), encoding="utf-8")
        bench.speakerid("enroll", "-r", roster, "--labels", labels, folder / f"{source}.flac")
        others = {t.recording for t in key} - {t.recording for t in key if t.speaker == name}
        files = [folder / f"{stem}.flac" for stem in sorted(others)]
        shares = (named_seconds(bench, roster, name, files, latency) for latency in LATENCIES)
        body.append([name, *(f"{100 * named / total:.1f}" for named, total in shares)])
    show("Strangers in AMI with the one name, %", ["enrolled", *LATENCIES.values()], body)


def small_rosters(bench: Bench) -> None:
    """Every second reader is enrolled alone and in a three, and tracked for 20 s."""
    people, body = sorted((bench.options.corpus / "speech/speakers").iterdir())[::2], []
    for size in (1, 3):
        rosters = [bench.scratch / f"{size}-{i // size}.roster" for i in range(len(people))]
        for person, roster in zip(people, rosters, strict=True):
            bench.speakerid("enroll", "-r", roster, "--name", person.name, person / "enroll.flac")
        for kind in ("test", "other-day"):
            clip, sums = bench.scratch / "own.wav", np.zeros((len(LATENCIES), 2))
            for person, roster in zip(people, rosters, strict=True):
                soundfile.write(clip, *soundfile.read(person / f"{kind}.flac", frames=20 * 16000))
                sums += [named_seconds(bench, roster, person.name, [clip], t) for t in LATENCIES]
            body.append([size, kind, *(f"{100 * named / total:.0f}" for named, total in sums)])
    show("Own speech with the name, %", ["people", "recording", *LATENCIES.values()], body)


def ami(bench: Bench) -> None:
    folder, keys, answers = bench.options.corpus / "ami", [], []
    body: list[list[Any]] = []
    labels = folder / "turns.rttm"
    for source, target in [*AMI_PAIRS, *(pair[::-1] for pair in AMI_PAIRS)]:
        roster = bench.scratch / f"{source}.roster"
        words = ["speakerid", "enroll", "-r", roster, "--labels", labels, folder / f"{source}.flac"]
        said = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8")
        enrolled = [line.split()[1] for line in said.stdout.splitlines()]
        if not enrolled:
            body.append([source, target, "nobody has enough speech", *["-"] * len(PARTS)])
            continue
        key = [t for t in read_key(labels) if t.recording == target]
        key = [t if t.speaker in enrolled else t._replace(speaker="unknown") for t in key]
        answer = parse(
            bench.speakerid("track", "-r", roster, "-f", "jsonl", folder / f"{target}.flac")
        )
        body.append(
            [source, target, ", ".join(enrolled), *map(bench.score(key, answer).get, PARTS)]
        )
        keys += key
        answers += answer
    body.append(["all", "", "", *map(bench.score(keys, answers).get, PARTS)])
    show("AMI, %", ["enrolled from", "tracked", "enrolled", *PARTS], body)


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
