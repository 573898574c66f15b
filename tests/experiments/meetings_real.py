# SPDX-License-Identifier: LGPL-2.1-or-later
"""The tables of meetings.py on recordings as they were made: AMI, and clean read speech."""

import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from accuracy import AMI_ENROLMENT
from meetings_bench import PARTS, Bench, Turn, parse, read_key
from project import show

AMI_PAIRS = [("trn00", "trn03"), ("trn07", "trn08"), ("tst00", "tst01")]
LATENCIES = {3600: "from files", 1: "`latency` 1 s"}
SHIFT_SECONDS = [0.1, 0.2, 0.3, 0.4, 0.5]


def shift(key: list[Turn], files: list[Path], folder: Path) -> tuple[list[Turn], list[Path]]:
    """Copies that begin with a little silence, so that the windows fall elsewhere in the speech."""
    turns, copies = [], []
    for seconds in SHIFT_SECONDS:
        for path in files:
            samples, rate = soundfile.read(path, dtype="int16")
            copies.append(folder / f"{path.stem}-{seconds}.wav")
            soundfile.write(copies[-1], np.pad(samples, (round(seconds * rate), 0)), rate)
        turns += [
            Turn(f"{t.recording}-{seconds}", t.start + seconds, t.end + seconds, t.speaker)
            for t in key
        ]
    return turns, copies


def diarization(bench: Bench) -> None:
    folder, body = bench.options.corpus / "ami", []
    excerpts = read_key(folder / "turns.rttm"), sorted(folder.glob("*.flac"))
    versions = {"as they are": excerpts, "shifted": shift(*excerpts, bench.scratch)}
    for version, (key, files) in versions.items():
        for latency, setting in LATENCIES.items():
            answer = parse(bench.speakerid("track", "-f", "jsonl", "--latency", latency, *files))
            body.append([version, setting, *map(bench.score(key, answer, "voices").get, PARTS)])
    show("AMI with nobody enrolled, %", ["excerpts", "setting", *PARTS], body)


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
