# SPDX-License-Identifier: LGPL-2.1-or-later
"""The default recipe with the pretrained networks: beside sherpa-onnx, and at scale."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from bench import ONE_CORE, RATE, Bench, meeting, run, speed
from project import ENVIRONMENT, heading, model_description, pretrained, row
from wide import ARRAY, INTERFACES, SINK, interfaces

PEER = Path(__file__).with_name("sherpa_peer.py")


def models() -> Path:
    return pretrained("segment", "embed")


def model_file(job: str) -> Path:
    return models() / model_description(job)["model"]["file"]


def ours(verb: str, *words: Any) -> list[Any]:
    return ["speakerid", verb, "--models", models(), *words]


def theirs(verb: str, first: Path, *files: Path) -> list[Any]:
    return [os.environ["SHERPA_PYTHON"], PEER, verb, first, model_file("embed"), *files]


def compare(
    work: str, files: Sequence[Path], commands: Sequence[list[Any]], error: Callable[[str], str]
) -> None:
    """Runs each whole process once, since the peer takes long."""
    audio, times, cells = sum(soundfile.info(file).duration for file in files), [], []
    for words in commands:
        start = time.perf_counter()
        output = run([*ONE_CORE, *words], OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        times.append(time.perf_counter() - start)
        cells += [speed(audio, times[-1]), error(output)]
    row(work, *cells, f"{times[1] / times[0]:.1f}")


def read(path: Path, start: float = 0, seconds: float | None = None) -> np.ndarray:
    frames = -1 if seconds is None else round(seconds * RATE)
    return soundfile.read(path, frames, round(start * RATE), dtype="int16")[0]


def segmenter_for_sherpa(bench: Bench) -> Path:
    """The same network, with the metadata that sherpa-onnx asks for."""
    import onnx

    model, path = onnx.load(model_file("segment")), bench.folder / "segmenter.onnx"
    facts = {
        "sample_rate": RATE,
        "window_size": 10 * RATE,
        "receptive_field_size": 991,
        "receptive_field_shift": 270,
        "num_speakers": 3,
        "powerset_max_classes": 2,
        "num_classes": 7,
    }
    onnx.helper.set_model_props(model, {key: str(value) for key, value in facts.items()})
    onnx.save(model, path)
    return path


def compare_tracking(bench: Bench, corpus: Path, people: Sequence[Path]) -> None:
    segmenter = segmenter_for_sherpa(bench)

    def diarize(work: str, files: Sequence[Path], key: str) -> None:
        def error(answer: str) -> str:
            paths = bench.folder / "key.rttm", bench.folder / "answer.rttm"
            for path, text in zip(paths, (key, answer), strict=True):
                path.write_text(text, encoding="utf-8")
            figures = run([sys.executable, corpus / "score", "voices", *paths])
            return figures.split("error=")[1].split()[0]

        commands = (
            ours("track", "-f", "rttm", *files),
            theirs("track", segmenter, *files),
        )
        compare(work, files, commands, error)

    excerpts = sorted((corpus / "ami").glob("*.flac"))
    key = (corpus / "ami/turns.rttm").read_text("utf-8")
    # The first use of a model makes its quantised copy.
    run(ours("track", excerpts[-1]))
    diarize("`track`, the AMI excerpts, mostly of 30 s", excerpts, key)
    rows = "".join(line for line in key.splitlines(keepends=True) if " es2004a " in line)
    diarize("`track`, the longest of them, of 94 s", [corpus / "ami/es2004a.flac"], rows)

    for count, least, most in ((3, 10, 20), (6, 3, 12)):
        rng, key, now = np.random.default_rng(0), "", 0
        parts: list[np.ndarray] = []
        said = dict.fromkeys(people[: min(count, bench.count(count))], 0)
        while left := [person for person, seconds in said.items() if seconds + most <= 80]:
            person, seconds = left[len(parts) % len(left)], int(rng.integers(least, most + 1))
            parts.append(read(person / "test.flac", said[person], seconds))
            key += f"SPEAKER readers 1 {now} {seconds} <NA> <NA> {person.name} <NA> <NA>\n"
            said[person] += seconds
            now += seconds
        work = f"`track`, {len(said)} readers in turns of {least} to {most} s, for {now} s"
        diarize(work, [bench.wav("readers", np.concatenate(parts))], key)


def compare_clips(bench: Bench, people: Sequence[Path]) -> None:
    def error(answer: str) -> str:
        rows = [line.split("\t") for line in answer.splitlines()[1:]]
        return f"{100 * np.mean([Path(r[0]).stem.split('_')[0] != r[1] for r in rows]):.1f}"

    roster, vectors = bench.folder / "readers.roster", bench.folder / "readers.json"
    files = [bench.wav(person.name, read(person / "enroll.flac")) for person in people]
    run(ours("enroll", "-r", roster, *files))
    run(theirs("enroll", vectors, *files))
    for seconds, source, starts in ((5, "other-day", range(0, 40, 5)), (60, "test", [0])):
        files = [
            bench.wav(f"{p.name}_{seconds}_{start}", read(p / f"{source}.flac", start, seconds))
            for p in people
            for start in starts
        ]
        commands = (
            ours("identify", "-r", roster, "--closed-set", *files),
            theirs("identify", vectors, *files),
        )
        compare(f"`identify`, {len(files)} clips of {seconds} s", files, commands, error)


def beside_sherpa(bench: Bench) -> None:
    if not {"SHERPA_PYTHON", "SPEAKERID_CORPUS"} <= set(os.environ):
        print("\nsherpa-onnx or the corpus: absent")
        return
    corpus = Path(os.environ["SPEAKERID_CORPUS"])
    people = sorted((corpus / "speech/speakers").iterdir())[: bench.people]
    heading("work, on one core", "ours", "error, %", "sherpa-onnx", "error, %", "ratio")
    compare_tracking(bench, corpus, people)
    compare_clips(bench, people)


def usage(words: Sequence[Any]) -> tuple[float, float]:
    """The wall-clock seconds and the most resident megabytes of a command."""
    start, environment = time.perf_counter(), {**os.environ, **ENVIRONMENT}
    timed = ["/usr/bin/time", "-f", "%M", *map(str, words)]
    result = subprocess.run(timed, env=environment, capture_output=True, text=True, check=True)
    return time.perf_counter() - start, int(result.stderr.split()[-1]) / 1000


def at_scale(bench: Bench) -> None:
    roster, folder = bench.folder / "pretrained.roster", str(models())
    run(ours("enroll", "-r", roster, *bench.enrolments(0, bench.people, max(30 * bench.scale, 6))))
    seconds = bench.count(120)
    heading(f"`default`, {bench.people} people, one core", *INTERFACES)
    for what, channels, array in (("1 channel", 1, None), ("8 channels", 8, ARRAY)):
        commands = interfaces(roster, bench.wav("talk", meeting(seconds, channels)), array)
        times = [bench.time(words, SPEAKERID_MODELS=folder) for words in commands]
        row(what, *(speed(seconds, taken) for taken in times))

    heading("`default`", "")
    clip = bench.wav("clip", meeting(3))
    taken = bench.time([*ONE_CORE, *ours("identify", "-r", roster, clip)])
    row("a 3 s clip from a cold process", f"{taken:.2f} s")

    times = []
    for seconds, cores in (
        (bench.count(1800), "0"),
        (bench.count(1800), "0,1"),
        (bench.count(36000), "0,1"),
    ):
        track = ours("track", "-r", roster, bench.wav("talk", meeting(seconds)))
        taken, megabytes = usage(["taskset", "-c", cores, *track])
        times.append(taken)
        row(
            f"`track`, {seconds:,} s, cores {cores}", f"{speed(seconds, taken)}, {megabytes:.0f} MB"
        )
    row("gain from the second core", f"{times[0] / times[1]:.2f}")

    for streams, seconds in ((1, bench.count(60)), (bench.count(20), bench.count(15))):
        result = bench.feed(
            f"speakerid roster={roster} array={ARRAY} ! {SINK}",
            meeting(seconds, 8),
            buffer_seconds=0.01,
            streams=streams,
            SPEAKERID_MODELS=folder,
        )
        row(
            f"live bins on 8 channels in one process: {streams}",
            f"{result['seconds'] / seconds:.1%} of a core, {result['megabytes']:.0f} MB",
        )
