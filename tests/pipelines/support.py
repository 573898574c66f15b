# SPDX-License-Identifier: LGPL-2.1-or-later
"""Running the product, and making audio for it."""

import contextlib
import csv
import io
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from project import TOP
from scipy import fft, signal

RATE = 16000
SENTENCES = (TOP / "pipelines/demo/meeting.txt").read_text().splitlines()
ENROLLED = ["awb", "rms", "slt"]
STRANGER = "kal16"
PAPER_RECIPES = ["upc-sdm", "upc-ds", "upc-df", "limsi-sdm", "limsi-ds"]


class Voices:
    all = [*ENROLLED, STRANGER]

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def enrolment(self, voice: str) -> Path:
        return self.folder / f"{voice}.wav"

    def clip(self, voice: str, number: int = 0) -> Path:
        return self.folder / f"clip-{number}-{voice}.wav"


def run(*words: Any, status: int | None = 0, **options: Any) -> subprocess.CompletedProcess:
    """Run a program, and check its exit status unless that is None. A hang fails."""
    options = {"timeout": 300, "encoding": "utf-8", "errors": "surrogateescape", **options}
    result = subprocess.run([str(word) for word in words], capture_output=True, **options)
    assert status in (None, result.returncode), f"{result.returncode}: {result.stderr}"
    return result


def speakerid(*words: Any, **options: Any) -> subprocess.CompletedProcess:
    return run("speakerid", *words, **options)


def launch(line: str, **options: Any) -> subprocess.CompletedProcess:
    return run("gst-launch-1.0", "-m", "-f", *line.split(), **options)


def launch_failing(line: str) -> subprocess.CompletedProcess:
    """gst-launch-1.0 1.22 waits for ever if an error beats its main loop, so it gets more tries."""
    for _ in range(5):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return launch(line, status=None, timeout=5)
    return launch(line, status=None)


def table(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def identify(roster: Path, *words: Any) -> list[str]:
    return [row["speaker"] for row in table(speakerid("identify", "-r", roster, *words).stdout)]


def messages(output: str, name: str) -> list[dict[str, str]]:
    """The scalar fields of each such message that gst-launch-1.0 -m printed."""
    field = r'([\w-]+)=\(\w+\)("(?:\\.|[^"])*"|[^,;<]+)'
    return [
        {key: re.sub(r"\\(.)", r"\1", value.strip('"')) for key, value in re.findall(field, line)}
        for line in output.splitlines()
        if f"(element): {name}," in line
    ]


def say(voice: str, text: str, path: Path) -> None:
    run("flite", "-voice", voice, "-t", text, "-o", path)


def read(path: Path) -> np.ndarray:
    return soundfile.read(path)[0]


def write(path: Path, samples: np.ndarray, rate: int = RATE, **options: Any) -> Path:
    soundfile.write(path, samples, rate, **options)
    return path


def on_array(mono: np.ndarray, channels: int, rate: int = RATE, azimuth: float = 40) -> np.ndarray:
    """A plane wave on circle:CHANNELS:0.1 at half the level, with a little noise on each."""
    mono = signal.resample_poly(mono, rate, RATE).astype(np.float32)
    size = fft.next_fast_len(len(mono), real=True)
    angles = 2 * np.pi * np.arange(channels) / channels - np.radians(azimuth)
    turns = np.outer(fft.rfftfreq(size, 1 / rate), 0.1 * np.cos(angles) / 343).astype(np.float32)
    heard = fft.irfft(fft.rfft(mono, size)[:, None] * np.exp(2j * np.pi * turns), size, axis=0)
    noise = np.random.default_rng(0).standard_normal((len(mono), channels), np.float32)
    return heard[: len(mono)] / 2 + 1e-4 * noise
