# SPDX-License-Identifier: LGPL-2.1-or-later
"""Rooms, lines and conversations made from the corpus's background speakers, for fitting.

The built-in network has heard all of these people. So the fits use a stand-in for it, trained
without the people whom `held_out()` names.
"""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from scipy import signal

RATE = 16000
LEVEL = 0.03
MICROPHONES, RADIUS = 4, 0.08
ARRAY = f"circle:{MICROPHONES}:{RADIUS}"


class Turn(NamedTuple):
    speaker: str
    start: float
    end: float


def held_out(corpus: Path) -> list[Path]:
    """Every second person with several recordings, and every third of the rest."""
    people = sorted((corpus / "background").iterdir())
    several = [person for person in people if len(list(person.iterdir())) > 1]
    return several[::2] + [person for person in people if person not in several][::3]


@cache
def recordings(person: Path) -> list[np.ndarray]:
    return [soundfile.read(path, dtype="float32")[0] for path in sorted(person.iterdir())]


def coloured_noise(rng: np.random.Generator, length: int) -> np.ndarray:
    noise = signal.lfilter([1], [1, -rng.uniform(0, 0.98)], rng.standard_normal(length))
    return noise / noise.std()


class Room:
    """A reverberation time and a microphone, with any number of seats."""

    def __init__(self, rng: np.random.Generator, reverberant: bool) -> None:
        self.decay = rng.uniform(0.2, 0.8)
        self.direct_db = rng.uniform(-3, 10) if reverberant else rng.uniform(15, 30)
        self.snr_db = rng.uniform(8, 25) if reverberant else rng.uniform(18, 40)
        hertz = np.r_[0, np.geomspace(80, RATE / 2, 12)]
        gains = 10 ** (rng.normal(0, rng.uniform(1, 5), len(hertz)) / 20)
        self.microphone = signal.firwin2(257, hertz, gains, fs=RATE)
        self.seed = int(rng.integers(1 << 30))

    def place(self, dry: np.ndarray, seat: int, microphone: int = 0) -> np.ndarray:
        """Microphone 0 is at the centre of ARRAY, whose own are counted from 1."""
        rng = np.random.default_rng([self.seed, seat, microphone][: 3 if microphone else 2])
        time = np.arange(int(self.decay * RATE)) / RATE
        tail = signal.lfilter([1], [1, -0.4], rng.standard_normal(len(time)))
        tail *= 10 ** (-3 * time / self.decay) * (time > 0.008)
        tail[rng.integers(40, 500, 8)] += rng.normal(0, 5, 8)
        response = tail / np.linalg.norm(tail) * 10 ** (-(self.direct_db + rng.normal(0, 2)) / 20)
        response[0] = 1
        if microphone:
            azimuth = np.random.default_rng([self.seed, seat]).uniform(0, 2 * np.pi)
            nearness = np.cos(azimuth - 2 * np.pi * (microphone - 1) / MICROPHONES)
            delay = 16 - nearness * RADIUS / 343 * RATE
            response = np.convolve(response, np.sinc(np.arange(33) - delay) * np.hanning(33))
        return signal.oaconvolve(dry, response / np.linalg.norm(response))[: len(dry)]

    def record(self, wet: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """`wet` has speech at unit power."""
        noise = coloured_noise(rng, len(wet)) * 10 ** (-(self.snr_db + rng.normal(0, 3)) / 20)
        return LEVEL * signal.oaconvolve(wet + noise, self.microphone, "same")


def through(samples: np.ndarray, rate: int, container: str, codec: str) -> np.ndarray:
    file = io.BytesIO()
    soundfile.write(file, np.clip(samples, -1, 1), rate, format=container, subtype=codec)
    file.seek(0)
    return soundfile.read(file)[0][: len(samples)]


def transmit(samples: np.ndarray, line: str) -> np.ndarray:
    """`line` is none, mp3, adpcm, or one of the telephone's: ulaw and gsm."""
    if line == "none":
        return samples
    if line == "mp3":
        return through(samples, RATE, "MP3", "MPEG_LAYER_III")
    if line == "adpcm":
        return through(samples, RATE, "WAV", "IMA_ADPCM")
    band = signal.butter(4, [300, 3400], "bandpass", fs=RATE, output="sos")
    narrow = signal.resample_poly(signal.sosfilt(band, samples), 1, 2)
    coded = through(narrow, RATE // 2, "WAV", {"ulaw": "ULAW", "gsm": "GSM610"}[line])
    return signal.resample_poly(coded, 2, 1)[: len(samples)]


def draw_line(rng: np.random.Generator, telephone_share: float) -> str:
    if rng.random() < telephone_share:
        return rng.choice(["ulaw", "gsm"], p=[0.7, 0.3])
    return rng.choice(["none", "mp3", "adpcm"], p=[0.7, 0.2, 0.1])


def turn_seconds(rng: np.random.Generator, usual: float) -> float:
    """A quarter of the turns of a meeting are a word or two, and the rest are log-normal."""
    if rng.random() < 0.25:
        return rng.uniform(0.3, 0.9)
    return float(np.clip(usual * rng.lognormal(0, 0.8), 0.9, 25))


def vary(rng: np.random.Generator, said: np.ndarray) -> np.ndarray:
    """A voice changes more in conversation than in reading, most in a laugh or an aside."""
    deviation = 0.08 if len(said) < 2 * RATE and rng.random() < 0.3 else 0.025
    return signal.resample_poly(said, round(100 * rng.lognormal(0, deviation)), 100)


def converse(
    rng: np.random.Generator,
    people: Sequence[Path],
    seconds: float,
    array: bool = False,
    lively: bool = False,
) -> tuple[np.ndarray, list[Turn]]:
    """People talk from their first recordings, some far more than others, in one room.

    If they are `lively`, most turns begin well before the last has ended.
    """
    room = Room(rng, reverberant=rng.random() < 0.6 or array)
    speech = [recordings(person)[0] / recordings(person)[0].std() for person in people]
    shares, usual = rng.dirichlet(np.full(len(people), 2.0)), rng.uniform(1.5, 5)
    overlap_share = rng.uniform(0.05, 0.4) + 0.35 * lively
    tracks = np.zeros((len(people), int((seconds + 30) * RATE)), np.float32)
    turns: list[Turn] = []
    free_from, floor, last = np.zeros(len(people)), rng.uniform(0.2, 2), -1
    while floor < seconds:
        odds = shares * [len(left) > RATE for left in speech] * (np.arange(len(people)) != last)
        if not odds.any():
            break
        who = rng.choice(len(people), p=odds / odds.sum())
        length = turn_seconds(rng, usual)
        gap = rng.lognormal(-1, 0.9)
        if rng.random() < overlap_share * (2 if length < 0.9 else 1):
            gap = -rng.exponential(1.5 if length < 0.9 else 0.7) * (1 + 2 * lively)
        start = max(floor + gap, free_from[who], turns[-1].start + 0.3 if turns else 0)
        said, speech[who] = np.split(speech[who], [int(length * RATE)])
        said = vary(rng, said)
        first, end = int(start * RATE), start + len(said) / RATE
        if first + len(said) > tracks.shape[1]:
            break
        fade = signal.windows.tukey(len(said), 640 / len(said))
        tracks[who, first : first + len(said)] = said * fade * 10 ** (rng.normal(0, 2) / 20)
        turns.append(Turn(people[who].name, start, end))
        free_from[who] = end + 0.3
        if end > floor:
            floor, last = end, who
    tracks = tracks[:, : int((floor + 1) * RATE)]
    tracks *= 10 ** (rng.normal(0, 3, (len(people), 1)) / 20)

    def hear(microphone: int) -> np.ndarray:
        wet = [room.place(track, seat, microphone) for seat, track in enumerate(tracks)]
        return room.record(np.sum(wet, 0), rng)

    if array:
        return np.stack([hear(1 + i) for i in range(MICROPHONES)], 1), turns
    return transmit(hear(0), draw_line(rng, 0.2)), turns
