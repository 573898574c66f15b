#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Train the network of gst/features/speech-detector.c, and print its weights as C.

    meson devenv -C build -w . python3 tests/experiments/train_speech_detector.py VOICES \\
        > gst/features/speech-detector-weights.c

VOICES is a folder of clean 16 kHz recordings. Rooms, noise and tones are synthesised, and a
frame's label comes from the energy of the clean speech.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
from scipy import fft, ndimage, signal

RATE, STEP, FRAMES = 16000, 160, 298
SAMPLES = (FRAMES + 2) * STEP
CLIPS, BATCH, EPOCHS = 24000, 25, 26
# These mirror speech-detector.c: (taps, distance between taps, outputs) of each layer.
LAYERS = [(1, 1, 32), (4, 2, 32), (5, 4, 32), (4, 12, 16), (1, 1, 1)]
BANDS, FINE_BANDS, DELAY = 16, 32, 10

rng = np.random.default_rng(1)
TIME = np.arange(SAMPLES) / RATE
HERTZ = fft.rfftfreq(SAMPLES, 1 / RATE)


def unit(x: np.ndarray) -> np.ndarray:
    return (x / (x.std() + 1e-9)).astype(np.float32)


def between(low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def colour(x: np.ndarray, tilt: float = 0) -> np.ndarray:
    """A random response, falling by `tilt` dB an octave; now and then a telephone's band."""
    octaves = np.log2(np.maximum(HERTZ, 60) / 60)
    decibels = np.interp(octaves, np.arange(8), rng.normal(0, 4, 8)) - tilt * octaves
    if rng.random() < 0.1:
        decibels -= 40 * ((HERTZ < 300) | (HERTZ > 3400))
    return unit(fft.irfft(fft.rfft(x) * 10 ** (decibels / 20), SAMPLES))


def room(x: np.ndarray) -> np.ndarray:
    if rng.random() < 0.3:
        return unit(x)
    length = int(rng.uniform(0.1, 0.9) * RATE)
    response = rng.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    response *= 10 ** (rng.uniform(-12, 8) / 20) / np.linalg.norm(response)
    response[0] = 1
    return unit(signal.fftconvolve(unit(x), response.astype(np.float32))[:SAMPLES])


def gate(shortest: float, longest: float) -> np.ndarray:
    on = between(shortest, longest)
    period = on + between(shortest, 4)
    edge = int(between(1, 300))
    opened = (TIME - rng.uniform(0, min(period, 2.5))) % period < on
    return signal.fftconvolve(opened, np.ones(edge) / edge)[:SAMPLES]


def wave(hertz: np.ndarray | float, pure: bool) -> np.ndarray:
    phase = 2 * np.pi * np.cumsum(hertz * np.ones(SAMPLES)) / RATE
    if pure:
        return np.sin(phase)
    return signal.square(phase) if rng.random() < 0.5 else signal.sawtooth(phase)


def hiss() -> np.ndarray:
    return colour(rng.standard_normal(SAMPLES, np.float32), rng.uniform(-1, 7))


def bursts() -> np.ndarray:
    """Breath on a microphone, rustling and shuffling: noises that swell and fade at random."""
    total = np.zeros(SAMPLES)
    for _ in range(rng.integers(1, 4)):
        knots = np.arange(0, 4, between(0.04, 0.7))
        decibels = np.minimum(rng.normal(-12, 14, len(knots)), 3)
        noise = colour(rng.standard_normal(SAMPLES, np.float32), rng.uniform(-2, 16))
        total += noise * 10 ** (np.interp(TIME, knots, decibels) / 20) * between(0.03, 1)
    return room(total)


def disturbance() -> np.ndarray:
    kind, pure = rng.integers(15), rng.random() < 0.6
    if kind == 0:
        return hiss() * gate(0.8, 4)
    if kind == 1:
        return hiss() * (1 + rng.uniform(0, 0.7) * np.sin(2 * np.pi * between(0.2, 30) * TIME))
    if kind == 2:
        hum = colour(wave(rng.choice([50, 60, 100, 120]), pure), rng.uniform(-3, 6))
        return hum * (gate(0.8, 4) if rng.random() < 0.3 else 1)
    if kind == 3:
        clicks = (rng.random(SAMPLES) < between(0.5, 10) / RATE) * rng.standard_normal(SAMPLES)
        return colour(room(clicks), rng.uniform(0, 4))
    if kind == 4:
        ramp = np.abs(TIME / between(0.3, 4) % 2 - 1)
        return room(wave(between(300, 1500) * between(1.2, 4) ** ramp, True))
    if kind == 5:
        notes = between(300, 1500) * 2 ** (rng.integers(0, 12, 64) / 12)
        return room(wave(notes[(TIME / between(0.1, 0.6)).astype(int)], pure) * gate(0.3, 3))
    if kind in (6, 7):
        keypad = wave(between(350, 1000), True) + wave(between(440, 1700), True)
        return room(keypad * (TIME % between(0.15, 0.5) < between(0.05, 0.14)))
    if kind > 10:
        return bursts()
    tones = sum(wave(between(200, 4000), pure) for _ in range(rng.choice([1, 1, 2])))
    return room(tones * gate(0.04, 2))


def frame_power(x: np.ndarray) -> np.ndarray:
    return np.convolve((x**2).reshape(-1, STEP).mean(1), np.ones(3) / 3, "valid")


def make_clip(voices: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Audio, and for each frame 1 (speech), 0 (not) or NaN (either answer will do)."""
    has_speech = rng.random() < 0.6
    noise = hiss() * 10 ** (
        -rng.choice([rng.uniform(-5, 10), rng.uniform(10, 60), 200], p=[0.4, 0.45, 0.15]) / 20
    )
    if rng.random() < (0.25 if has_speech else 0.85):
        noise = noise + disturbance() * 10 ** (rng.uniform(-25, 3) * has_speech / 20)
    speech, labels = np.zeros(SAMPLES), np.zeros(FRAMES)
    if has_speech:
        voice = voices[rng.integers(len(voices))]
        # Played faster, adults stand in for children.
        length = 800 * int(SAMPLES / 800 * rng.choice([0.85, 1, 1, 1, 1.2, 1.4]))
        dry = signal.resample(voice[rng.integers(len(voice) - length) :][:length], SAMPLES)
        dry = unit(dry) * (gate(0.7, 3) if rng.random() < 0.4 else 1)
        speech = colour(room(dry)) * dry.std()
        spoken = frame_power(dry) > 10**-2.2
        labels[np.convolve(spoken, np.ones(18))[3 : FRAMES + 3] > 0] = np.nan
        audible = frame_power(speech) > frame_power(noise) / 20
        labels[(np.convolve(spoken, np.ones(5))[:FRAMES] > 0) & audible] = 1
    audio = (speech + noise) * between(0.003, 0.1)
    return (np.round(audio * 32768) / 32768).astype(np.float32), labels


def log_powers(audio: np.ndarray, bands: int, top_hertz: int) -> np.ndarray:
    """From the product's own filter bank."""
    line = "gst-launch-1.0 -q fdsrc blocksize=65536 ! audio/x-raw,format=F32LE,rate=16000,"
    line += "channels=1,layout=interleaved ! ffbank features=mel spectrum=power deltas=0 "
    line += f"bands={bands} low-frequency=80 high-frequency={top_hertz} ! fdsink sync=false"
    padded = audio.tobytes() + bytes(4 * 2 * STEP)
    frames = subprocess.run(line.split(), input=padded, capture_output=True, check=True).stdout
    return np.frombuffer(frames, np.float32).reshape(len(audio), -1, bands + 1)[:, :FRAMES, :bands]


def voicing(fine: np.ndarray) -> list[np.ndarray]:
    """How deep the ripple of harmonics is, and how much of it was there two frames ago."""
    ripple = np.clip(fine - ndimage.uniform_filter1d(fine, 5, mode="nearest"), -3, 3)
    earlier = np.pad(ripple, ((0, 0), (2, 0), (0, 0)))[:, :FRAMES]
    products = ripple * ripple, ripple * earlier
    return [(product[..., ::2] + product[..., 1::2]) / 4 for product in products]


def make_inputs(audio: np.ndarray) -> np.ndarray:
    logs = log_powers(audio, BANDS, 4000)
    smooth, floor, floors = logs[:, 0], logs[:, 0], np.empty_like(logs)
    for t in range(FRAMES):
        smooth = smooth + 0.3 * (logs[:, t] - smooth)
        floors[:, t] = floor = np.minimum(smooth, floor + 0.015)
    rise = np.clip(logs - floors, 0, 6) / 3
    shape = np.maximum(logs - logs.max(2, keepdims=True), -10) / 5 + 1
    change = np.clip(np.diff(logs, axis=1, prepend=logs[:, :1]), -2, 2) / 2
    return np.concatenate([rise, shape, change, *voicing(log_powers(audio, FINE_BANDS, 1400))], 2)


def forward(weights: list[np.ndarray], x: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """The log odds, and each layer's input: its taps, oldest first, then a 1."""
    stacks = []
    for index, ((taps, distance, _), matrix) in enumerate(zip(LAYERS, weights, strict=True)):
        past = np.pad(
            np.maximum(x, 0) if index else x, ((0, 0), ((taps - 1) * distance, 0), (0, 0))
        )
        parts = [past[:, k * distance :][:, : x.shape[1]] for k in range(taps)]
        stacks.append(np.concatenate([*parts, np.ones_like(x[..., :1])], 2))
        x = stacks[-1] @ matrix
    return x[..., 0], stacks


def backward(weights: list[np.ndarray], stacks: list[np.ndarray], slope: np.ndarray) -> list:
    gradients = []
    for (taps, distance, _), matrix, stack in zip(
        LAYERS[::-1], weights[::-1], stacks[::-1], strict=True
    ):
        gradients.append(np.tensordot(stack, slope, ((0, 1), (0, 1))))
        parts = np.split((slope @ matrix[:-1].T) * (stack[..., :-1] > 0), taps, 2)
        slope = parts.pop().copy()
        for k, part in enumerate(reversed(parts), 1):
            slope[:, : -k * distance] += part[:, k * distance :]
    return gradients[::-1]


def train(inputs: np.ndarray, labels: np.ndarray) -> list[np.ndarray]:
    """Adam on the cross-entropy. As at the end of a stream, zeros follow each clip."""
    inputs = np.pad(inputs, ((0, 0), (0, DELAY), (0, 0)))
    labels = np.pad(labels, ((0, 0), (DELAY, 0)), constant_values=np.nan).astype(np.float32)
    widths = [3 * BANDS + FINE_BANDS] + [outputs for _, _, outputs in LAYERS]
    shapes = [(taps * widths[i] + 1, outputs) for i, (taps, _, outputs) in enumerate(LAYERS)]
    weights = [rng.normal(0, (1.5 / s[0]) ** 0.5, s).astype(np.float32) for s in shapes]
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    batches = np.concatenate([rng.permutation(len(inputs)) for _ in range(EPOCHS)]).reshape(
        -1, BATCH
    )
    for step, batch in enumerate(batches):
        odds, stacks = forward(weights, inputs[batch])
        slope = np.nan_to_num((1 + np.tanh(odds / 2)) / 2 - labels[batch])
        rate = 0.006 * min(step / 100, 1 - step / len(batches))
        for i, gradient in enumerate(backward(weights, stacks, slope[..., None])):
            means[i] += 0.1 * (gradient - means[i])
            squares[i] += 0.01 * (gradient**2 - squares[i])
            weights[i] -= rate * (means[i] / (np.sqrt(squares[i]) + 1e-6) + 0.02 * weights[i])
    return weights


def print_weights(weights: list[np.ndarray]) -> None:
    weights[-1] = np.pad(weights[-1], ((0, 0), (0, 15)))
    numbers = np.concatenate([matrix.ravel() for matrix in weights])
    print("/* SPDX-License-Identifier: LGPL-2.1-or-later */")
    print("/* Made by tests/experiments/train_speech_detector.py from LibriSpeech")
    print(" * (V. Panayotov, G. Chen, D. Povey and S. Khudanpur, CC BY 4.0). */")
    print('#include "features/speech-detector.h"\n\n/* clang-format off */')
    print("_Alignas (64) const gfloat sid_speech_detector_weights[] = {")
    for row in numbers.reshape(-1, 8):
        print(" ", *(f"{number:.4f}," for number in row))
    print("};")


def main() -> None:
    paths = sorted(path for path in Path(sys.argv[1]).rglob("*") if path.is_file())
    voices = [soundfile.read(path, frames=12 * RATE, dtype="float32")[0] for path in paths]
    voices = [voice for voice in voices if len(voice) > 2 * SAMPLES]
    inputs, labels = [], []
    for _ in range(CLIPS // 500):
        audio, marks = zip(*(make_clip(voices) for _ in range(500)), strict=True)
        inputs.append(make_inputs(np.stack(audio)))
        labels.append(np.stack(marks))
    print_weights(train(np.concatenate(inputs), np.concatenate(labels)))


if __name__ == "__main__":
    main()
