# SPDX-License-Identifier: LGPL-2.1-or-later
"""Our elements beside Kaldi, scikit-learn and BeamformIt, on the same work and one core."""

import importlib.util
import os
import struct
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bench import ONE_CORE, PLP, RATE, Bench, meeting, run, speed
from project import BUILD, heading, row

SINK = "fakesink async=false"
# A peer gets the best of OpenBLAS's own choice and its two x86 families.
BLAS_KERNELS = ["", "SkylakeX", "Haswell"]
BEAMFORMIT_PATIENCE_S = 30


def on_best_blas(measure: Callable[[list[str]], float]) -> float:
    """`measure` gets the words to put before its command."""
    prefix = [*ONE_CORE, "env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE"]
    prefix += ["OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1"]
    usable = [k for k in BLAS_KERNELS if k != "SkylakeX" or "avx512" in instruction_sets()]
    return min(measure(prefix + [f"OPENBLAS_CORETYPE={k}"] * bool(k)) for k in usable)


def instruction_sets() -> list[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    sets = [name for name, flag in (("avx512", "avx512vl"), ("avx2", "avx2")) if flag in flags]
    return sets or ["baseline"]


def kaldi(bench: Bench, script: str, preparation: str = "true") -> float | None:
    if "KALDI_BIN" not in os.environ:
        return None
    start = f"set -e; cd {bench.folder}; PATH={os.environ['KALDI_BIN']}:$PATH; "
    run(["bash", "-c", start + preparation])

    def measure(prefix: list[str]) -> float:
        began = time.perf_counter()
        run([*prefix, "bash", "-o", "pipefail", "-c", start + script])
        return time.perf_counter() - began

    return on_best_blas(measure)


def sklearn(bench: Bench, work: str, frames: np.ndarray) -> float | None:
    if not importlib.util.find_spec("sklearn"):
        return None
    np.save(bench.folder / "frames.npy", np.ascontiguousarray(frames[:, :-1]))
    script = Path(__file__).with_name("sklearn_peer.py")
    words = [sys.executable, script, work, bench.folder / "frames.npy", bench.people]
    return on_best_blas(lambda prefix: float(run([*prefix, *words])))


def beamformit(bench: Bench, audio: np.ndarray, rate: int) -> float | None:
    if "BEAMFORMIT" not in os.environ:
        return None
    names = [bench.wav(f"mic-{i}", audio[:, i], rate).name for i in range(audio.shape[1])]
    (bench.folder / "channels").write_text(f"show {' '.join(names)}\n")
    words = [*ONE_CORE, os.environ["BEAMFORMIT"], "--scroll_size", 250, "--window_size", 500]
    words += ["--nbest_amount", 4, "--do_compute_reference", 0, "--reference_channel", 0]
    words += ["--channels_file", bench.folder / "channels", "--show_id", "show"]
    words += ["--source_dir", bench.folder, "--result_dir", bench.folder]
    start = time.perf_counter()
    try:
        run(words, BEAMFORMIT_PATIENCE_S)
    except subprocess.TimeoutExpired:
        return float("inf")
    return time.perf_counter() - start


def compare(work: str, seconds: float, ours: float, peer: str, theirs: float | None) -> None:
    if theirs is None:
        row(work, speed(seconds, ours), f"{peer}: absent", "")
    elif theirs == float("inf"):
        row(work, speed(seconds, ours), f"{peer}: not done in {BEAMFORMIT_PATIENCE_S} s", "")
    else:
        row(work, speed(seconds, ours), f"{peer}: {speed(seconds, theirs)}", f"{theirs / ours:.1f}")


def compare_features(bench: Bench, seconds: float) -> None:
    audio = meeting(seconds)
    (bench.folder / "wav.scp").write_text(f"talk {bench.wav('talk', audio)}\n")
    common = "--dither=0 --frame-length=30 --window-type=hamming --preemphasis-coefficient=0"
    for work, properties, tool in (
        ("30 bands + Δ + ΔΔ", "", "compute-fbank-feats --num-mel-bins=30 --use-power=false"),
        ("PLP + Δ + ΔΔ", PLP, "compute-plp-feats --num-mel-bins=24 --lpc-order=15 --num-ceps=16"),
    ):
        script = f"{tool} {common} scp:wav.scp ark:static; add-deltas ark:static ark:/dev/null"
        ours = bench.feed(f"ffbank {properties} ! {SINK}", audio)["seconds"]
        compare(work, seconds, ours, "Kaldi", kaldi(bench, script))


def kaldi_top_ten(bench: Bench, frames: np.ndarray) -> float | None:
    matrix = np.ascontiguousarray(frames[:, :-1])
    header = b"talk \0BFM " + struct.pack("<bibi", 4, matrix.shape[0], 4, matrix.shape[1])
    (bench.folder / "frames.ark").write_bytes(header + matrix.tobytes())
    train = "gmm-global-init-from-feats --num-gauss=256 --num-iters=2 --num-frames=20000"
    likes = (
        "gmm-global-get-frame-likes --average --gselect=ark:top ubm ark:frames.ark ark:/dev/null"
    )
    script = "gmm-gselect --n=10 ubm ark:frames.ark ark:top" + f"; {likes}" * bench.people
    return kaldi(bench, script, f"{train} ark:frames.ark ubm")


def compare_recipes(bench: Bench, seconds: float, scoring: dict[str, float | None]) -> None:
    """Whole chains, against the peer's scoring alone."""
    clip = bench.wav("talk", meeting(seconds))
    for recipe in ("upc-sdm", "limsi-sdm"):
        ours = bench.time([*ONE_CORE, "speakerid", "identify", "-r", bench.roster(recipe), clip])
        for peer, theirs in scoring.items():
            compare(f"all of `{recipe}`, against that scoring alone", seconds, ours, peer, theirs)


def compare_mixtures(bench: Bench, seconds: float) -> list[tuple[str, float, dict[str, float]]]:
    """Returns each dense piece of work, its GFLOP, and its seconds on each instruction set."""

    def on_each_set(fragment: str, frames: np.ndarray, caps: str) -> dict[str, float]:
        return {
            isa: bench.feed(fragment, frames, caps, 100, SPEAKERID_ISA=isa)["seconds"]
            for isa in instruction_sets()
        }

    best = instruction_sets()[0]
    frames, caps = bench.features("", seconds)
    exact = on_each_set(f"gmmscore roster={bench.roster('upc-sdm')} ! {SINK}", frames, caps)
    work = f"exact scoring, {bench.people} × 64 Gaussians × 90 dimensions"
    scoring = {
        "scikit-learn, all frames at once": sklearn(bench, "score-whole", frames),
        "scikit-learn, in blocks": sklearn(bench, "score", frames),
    }
    for peer, theirs in scoring.items():
        compare(work, seconds, exact[best], peer, theirs)
    compare_recipes(bench, seconds, scoring)
    dense = [(work, len(frames) * bench.people * 64 * 180 * 2e-9, exact)]

    frames, caps = bench.features(PLP, seconds)
    top = bench.feed(f"gmmscore roster={bench.roster('limsi-sdm')} ! {SINK}", frames, caps, 100)
    work = f"top 10 of 256 Gaussians, {bench.people} speakers"
    compare(work, seconds, top["seconds"], "Kaldi", kaldi_top_ten(bench, frames))

    frames, caps = bench.features("features=mfcc cepstra=16", seconds)
    repeats, bench.repeats = bench.repeats, 1
    training: dict[str, float] = {}
    for attempt in range(repeats):
        for isa in instruction_sets():
            roster = bench.folder / f"trained-{attempt}-{isa}"
            fragment = f"identity ! gmmenroll async=false roster={roster} speaker=a gaussians=256"
            taken = bench.feed(fragment, frames, caps, 100, SPEAKERID_ISA=isa)["seconds"]
            training[isa] = min(taken, training.get(isa, taken))
    bench.repeats = repeats
    work = f"10 EM iterations, 256 Gaussians, {len(frames):,} frames × 48"
    compare(work, seconds, training[best], "scikit-learn", sklearn(bench, "train", frames))
    return [*dense, (work, 10 * len(frames) * 256 * (96 + 97) * 2e-9, training)]


def compare_beams(bench: Bench) -> None:
    """BeamformIt finds no direction, so the same work is `direction=false`."""
    beam = "gccphatbeam beam=delay-and-sum estimate=sliding reference=0"
    for channels, rate, seconds in ((8, RATE, bench.count(120)), (64, 44100, bench.count(15))):
        audio = meeting(seconds, channels, rate)
        theirs = beamformit(bench, audio, rate)
        for work, direction in (
            (f"sliding delay-and-sum, {channels} channels, {rate / 1000:g} kHz", "false"),
            ("the same, and the direction too", "true"),
        ):
            ours = bench.feed(f"{beam} direction={direction} ! {SINK}", audio, rate=rate)
            compare(work, seconds, ours["seconds"], "BeamformIt", theirs)


def main(bench: Bench) -> None:
    seconds = bench.count(840)
    heading("work, on one core", "ours, times real time", "peer", "ratio")
    compare_features(bench, seconds)
    dense = compare_mixtures(bench, seconds)
    compare_beams(bench)

    heading("dense work, through its element", "instruction set", "GFLOP/s", "of its peak")
    for isa in instruction_sets():
        peak = float(run([*ONE_CORE, BUILD / f"tests/benchmarks/peak-{isa}"]))
        for work, gflop, times in dense:
            row(
                work,
                isa,
                f"{gflop / times[isa]:.0f}",
                f"{gflop / times[isa] / peak:.0%} of {peak:.0f}",
            )
