# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the benchmarks share: their input, and ways of timing."""

import os
import subprocess
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from project import BUILD, ENVIRONMENT, TOP
from scipy import signal

RATE = 16000
PLP = "features=plp bands=24 spectrum=power energy-deltas=true"
ONE_CORE = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]


def run(words: Sequence[Any], timeout: float | None = None, **variables: str) -> str:
    environment = {**os.environ, **ENVIRONMENT, **variables}
    result = subprocess.run(
        list(map(str, words)), capture_output=True, text=True, env=environment, timeout=timeout
    )
    if result.returncode:
        raise RuntimeError(f"{words[:8]}: {result.stderr[-2000:]}")
    return result.stdout


def speed(audio_seconds: float, seconds: float) -> str:
    return f"{audio_seconds / seconds:,.0f} ×"


@cache
def spoken(voice: str) -> np.ndarray:
    texts = [
        (TOP / "pipelines/demo" / name).read_text() for name in ("enrolment.txt", "meeting.txt")
    ]
    words = ["flite", "-voice", voice, "-t", " ".join(texts), "-o", "/dev/stdout"]
    samples = subprocess.run(words, capture_output=True, check=True).stdout[44:]
    return np.frombuffer(samples, np.int16).astype(np.float32)


def speech(person: int, seconds: float) -> np.ndarray:
    """One of flite's voices, at a pitch and from a place in the text that are that person's."""
    rng = np.random.default_rng(person)
    voice = spoken(["awb", "rms", "slt", "kal16"][person % 4])
    length = round(seconds * RATE)
    source = np.resize(np.roll(voice, rng.integers(len(voice))), length * 5 // 4 + 100)
    pitched = signal.resample_poly(source, 100, int(rng.integers(80, 121)))[:length]
    return pitched * 0.3 + 60 * rng.standard_normal(length, np.float32)


@cache
def meeting(seconds: float, channels: int = 1, rate: int = RATE) -> np.ndarray:
    """Four people in turns of 5 s, around circle:CHANNELS:0.1. It repeats after a minute."""
    rng = np.random.default_rng(0)
    turns = []
    for turn in range(min(int(np.ceil(seconds / 5)), 12)):
        mono = np.roll(signal.resample_poly(speech(turn % 4, 15), rate, RATE), turn * rate * 5)
        angles = 2 * np.pi * (np.arange(channels) / channels - turn % 4 / 4)
        delays = np.rint(-0.1 / 343 * rate * np.cos(angles)).astype(int)
        turns.append(np.stack([np.roll(mono[: 5 * rate], delay) for delay in delays], 1))
    heard = np.concatenate(turns)
    heard += 60 * rng.standard_normal(heard.shape, np.float32)
    return np.resize(heard.astype(np.int16), (round(seconds * rate), channels))


class Bench:
    """A scratch folder in memory. `scale` shrinks the work, for a quick check that it runs."""

    def __init__(self, folder: Path, scale: float, repeats: int) -> None:
        self.folder, self.scale, self.repeats = folder, scale, repeats
        self.people = self.count(28)

    def count(self, usual: int) -> int:
        return max(round(usual * self.scale), 4)

    def wav(self, name: str, samples: np.ndarray, rate: int = RATE) -> Path:
        path = self.folder / f"{name}.wav"
        soundfile.write(path, samples.astype(np.int16), rate)
        return path

    def enrolments(self, first: int, count: int, seconds: float) -> list[Path]:
        paths = [self.folder / f"person-{i}-{seconds}.wav" for i in range(first, first + count)]
        for person, path in enumerate(paths, first):
            if not path.exists():
                self.wav(path.stem, speech(person, seconds))
        return paths

    def roster(self, recipe: str) -> Path:
        path = self.folder / f"{recipe}.roster"
        if not path.exists():
            people = self.enrolments(0, self.people, max(30 * self.scale, 6))
            run(["speakerid", "enroll", "-r", path, "--recipe", recipe, *people])
        return path

    def time(self, words: Sequence[Any], fresh: Path | None = None, **variables: str) -> float:
        """The best wall-clock time of a command. `fresh` is removed before each run."""
        times = []
        for _ in range(self.repeats):
            if fresh:
                fresh.unlink(missing_ok=True)
            start = time.perf_counter()
            run(words, None, **variables)
            times.append(time.perf_counter() - start)
        return min(times)

    def feed(
        self,
        fragment: str,
        data: np.ndarray,
        caps: str | None = None,
        rate: int = RATE,
        buffer_seconds: float = 1,
        streams: int = 1,
        **variables: str,
    ) -> dict[str, float]:
        """The best run of feed.c on one core. Without caps, the rows are 16-bit audio."""
        audio = f"audio/x-raw,format=S16LE,layout=interleaved,rate={rate},channels={data.shape[1]}"
        path, per_second = self.folder / "feed.raw", rate * data[0].nbytes
        data.tofile(path)
        words = [*ONE_CORE, BUILD / "tests/benchmarks/feed", path, caps or audio, per_second]
        words += [round(per_second * buffer_seconds), streams, fragment]
        results = []
        for _ in range(self.repeats):
            output = run(words, None, G_SLICE="always-malloc", **variables)
            results.append({k: float(v) for k, v in (word.split("=") for word in output.split())})
        return min(results, key=lambda result: result["seconds"])

    def features(self, properties: str, seconds: float) -> tuple[np.ndarray, str]:
        """The frames of a meeting, with their speech flags, and their caps."""
        source, out = self.wav("features", meeting(seconds)), self.folder / "features.raw"
        line = (
            f"filesrc location={source} ! wavparse ! ffbank {properties} ! filesink location={out}"
        )
        output = run(["gst-launch-1.0", "-v", *line.split()])
        caps = "application/x-speaker" + output.split("application/x-speaker")[1].splitlines()[0]
        dimensions = int(caps.split("dimensions=(int)")[1].split(",")[0])
        return np.fromfile(out, np.float32).reshape(-1, dimensions + 1), caps
