#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Rerun the experiments of the UPC and LIMSI papers, and print ours beside theirs as Markdown.

CORPUS is the benchmark corpus. WORK receives its rendering with --steady (9 GB), unless that is
there already, and the picture of UPC's figure 2.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from project import BUILD, show

COMMAND = BUILD / "pipelines/command/speakerid"
LENGTHS = (1, 5, 10, 20)
ENROLMENTS = (15, 30)
ROOMS = 6
# LIMSI's validation set had this many clips; its tables 2 to 5 use as many of ours.
VALIDATION = {1: 560, 5: 112}
OUTSIDE_MINUTES = 90

# Changes to a recipe, each "section.key=value".
SEGMENT = "gccphatbeam.estimate=segment"
DROP = "ffbank.drop-quietest=0.1"
OUTSIDE = "gmmenroll.subsample=4 gmmenroll.background=outside"
LIMSI_06 = f"{DROP} ffbank.normalise=warp {OUTSIDE}"


def speakerid(*words: object) -> str:
    jobs = ["--jobs", options.jobs] if words[0] != "recipes" else []
    line = [str(word) for word in (COMMAND, *words, *jobs)]
    return subprocess.run(line, stdout=subprocess.PIPE, text=True, check=True).stdout


def outside_speakers() -> list[Path]:
    """Whole speakers from all over the background set, about as much speech as LIMSI had."""
    folders = sorted((options.corpus / "background").iterdir())
    corpus_minutes = 335
    return [
        folders[i]
        for i in range(len(folders))
        if i * OUTSIDE_MINUTES % corpus_minutes < OUTSIDE_MINUTES
    ]


@cache
def recipe_file(system: str) -> Path:
    """`system` is a recipe's name, then changes. A later line of a recipe overrides an earlier."""
    name, *changes = system.split()
    path = Path(tempfile.mkdtemp(dir=scratch)) / "changed.recipe"
    lines = ["[{}]\n{}\n".format(*change.split(".", 1)) for change in changes]
    path.write_text(speakerid("recipes", name) + "".join(lines))
    if OUTSIDE in system:
        speakerid(
            "train-background", "--recipe", path, "-o", path.parent / "outside", *outside_speakers()
        )
    return path


@cache
def roster(system: str, enrolment: int) -> Path:
    path = recipe_file(system).with_name(f"{enrolment}.roster")
    people = sorted((options.work / f"enroll-{enrolment}").iterdir())
    speakerid("enroll", "-r", path, "--recipe", recipe_file(system), *people)
    return path


@cache
def key(length: int, validation: bool = False) -> Path:
    whole = options.work / f"seated-{length}/key.tsv"
    if not validation:
        return whole
    rows = whole.read_text().splitlines()[1:][: VALIDATION[length]]
    path = scratch / f"key-{length}.tsv"
    path.write_text("".join(f"{whole.parent}/{row}\n" for row in rows))
    return path


@cache
def correct(system: str, enrolment: int, length: int, validation: bool = False) -> float:
    output = speakerid("evaluate", "-r", roster(system, enrolment), key(length, validation))
    return next(float(row.split()[2]) for row in output.splitlines() if row.startswith("all"))


def beside(ours: Sequence[float], theirs: str) -> list[str]:
    return [f"{a:.1f} ({b})" for a, b in zip(ours, theirs.split(), strict=True)]


def by_length(title: str, systems: dict[str, tuple[str, str, str]], errors: bool = False) -> None:
    """Each system comes with the paper's figures for 15 and for 30 s of enrolment."""
    rows = []
    for label, (system, *theirs) in systems.items():
        for enrolment, figures in zip(ENROLMENTS, theirs, strict=True):
            ours = [abs(100 * errors - correct(system, enrolment, length)) for length in LENGTHS]
            rows.append([label, f"{enrolment} s", *beside(ours, figures)])
    show(title, ["system", "enrolment", *(f"{length} s" for length in LENGTHS)], rows)


def on_validation(
    title: str, columns: dict[str, str], rows: dict[str, tuple[str, str, str]]
) -> None:
    """Errors at 1 and 5 s, for each column's system with each row's changes."""
    lines = []
    for label, (changes, *theirs) in rows.items():
        for enrolment, figures in zip(ENROLMENTS, theirs, strict=True):
            systems = [" ".join(f"{system} {changes}".split()) for system in columns.values()]
            ours = [
                100 - correct(s, enrolment, length, True) for s in systems for length in VALIDATION
            ]
            lines.append([label, f"{enrolment} s", *beside(ours, figures)])
    show(title, ["", "enrolment", *(f"{c}, {n} s" for c in columns for n in VALIDATION)], lines)


def upc_table_2() -> None:
    by_length(
        "UPC table 2: % correct",
        {
            "`upc-sdm`": ("upc-sdm", "78.6 92.9 96.0 98.2", "83.3 95.3 98.7 99.1"),
            "`upc-df`": ("upc-df", "79.6 92.2 95.1 97.3", "85.6 96.2 97.8 99.1"),
            "`upc-ds`": ("upc-ds", "65.8 85.7 83.9 91.1", "72.2 89.5 87.5 92.9"),
        },
    )


def upc_figure_2() -> None:
    """Names that start with the room put each room's people together on the diagonal."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    people = sorted((options.work / "enroll-15").iterdir(), key=lambda path: path.stem)
    names = {path.stem: f"{'ABCDEF'[i % ROOMS]} {path.stem}" for i, path in enumerate(people)}
    for path in people:
        (folder / f"{names[path.stem]}.wav").symlink_to(path)
    speakerid("enroll", "-r", folder / "roster", "--recipe", "upc-sdm", *folder.glob("*.wav"))
    rows = [
        (key(n).parent, row.split()) for n in LENGTHS for row in key(n).read_text().splitlines()[1:]
    ]
    truth = {f"{parent}/{file}": names[speaker] for parent, (file, speaker) in rows}
    (folder / "key").write_text("".join(f"{file}\t{name}\n" for file, name in truth.items()))
    picture = options.work / "upc-figure-2.svg"
    speakerid("evaluate", "-r", folder / "roster", "--confusion-matrix", picture, folder / "key")

    answers = [
        row.split("\t")
        for row in speakerid("identify", "-r", folder / "roster", *truth).splitlines()[1:]
    ]
    wrong = [(truth[file], name) for file, name, *_ in answers if name != truth[file]]
    pairs = [(a, b) for a in names.values() for b in names.values() if a != b]
    shares = [f"{sum(a[0] == b[0] for a, b in some) / len(some):.0%}" for some in (wrong, pairs)]
    show(
        "UPC figure 2: errors of `upc-sdm` with 15 s of enrolment",
        ["errors", "within the speaker's room", "by chance"],
        [[f"{len(wrong)} of {len(truth)} (348 of 3024)", f"{shares[0]} (most)", shares[1]]],
    )


def upc_figures_3_and_4() -> None:
    sizes = (12, 18, 24, 30, 34, 40)
    kinds = {
        "FF": "upc-sdm ffbank.bands={0}",
        "MFCC": "upc-sdm ffbank.features=mfcc ffbank.cepstra={0} ffbank.bands={1}",
    }
    show(
        "UPC figure 3: % correct by static parameters, 1 s clips, 30 s of enrolment",
        ["", *map(str, sizes)],
        [
            [kind, *(correct(system.format(n, n + 1), 30, 1) for n in sizes)]
            for kind, system in kinds.items()
        ],
    )
    first_order = "upc-sdm ffbank.features=ff-first-order ffbank.alpha="
    filters = {"z − z⁻¹": "upc-sdm"} | {f"1 − {a}z⁻¹": f"{first_order}{a}" for a in (1, 0.75, 0.5)}
    show(
        "UPC figure 4: % correct by frequency filter, 1 s clips",
        ["enrolment", *filters],
        [[f"{e} s", *(correct(system, e, 1) for system in filters.values())] for e in ENROLMENTS],
    )


def limsi_table_1() -> None:
    by_length(
        "LIMSI table 1: % errors",
        {
            "A: the 2006 system": (
                f"limsi-sdm {LIMSI_06}",
                "51.7 10.9 6.6 3.4",
                "38.8 5.8 2.1 0.0",
            ),
            "B: A without warping": (
                f"limsi-sdm {DROP} {OUTSIDE}",
                "32.8 8.0 6.2 3.9",
                "20.1 3.4 2.4 1.1",
            ),
            "C: B with a pooled background": (
                f"limsi-sdm {DROP}",
                "25.0 4.9 4.8 2.2",
                "16.2 1.9 0.7 0.0",
            ),
        },
        errors=True,
    )


def limsi_tables_2_to_5() -> None:
    both = {"beam": "limsi-ds", "one microphone": "limsi-sdm"}
    on_validation(
        "LIMSI table 2: % errors by normalisation",
        both,
        {
            "mean": (f"{DROP} ffbank.normalise=mean", "38.8 6.2 46.4 11.6", "28.7 3.6 38.0 4.5"),
            "mean and variance": (
                f"{DROP} ffbank.normalise=mean-variance",
                "39.6 2.7 49.8 13.4",
                "30.2 2.7 37.7 3.6",
            ),
            "warping": (f"{DROP} ffbank.normalise=warp", "39.6 2.7 48.6 9.8", "28.6 0.9 39.6 4.5"),
            "raw": (DROP, "17.9 2.7 21.1 3.6", "14.1 1.8 15.5 1.8"),
        },
    )
    on_validation(
        "LIMSI table 3: % errors by the background's Gaussians and τ, after the beam",
        {f"τ = {tau}": f"limsi-ds {DROP} gmmenroll.tau={tau}" for tau in (8, 10, 12)},
        {
            "128": (
                "gmmenroll.gaussians=128",
                "17.7 6.2 18.2 6.2 19.1 6.2",
                "14.8 0.9 14.6 0.9 14.6 0.9",
            ),
            "256": ("", "17.9 2.7 17.9 2.7 17.7 2.7", "14.3 1.8 14.1 1.8 14.5 0.9"),
            "512": (
                "gmmenroll.gaussians=512",
                "20.7 4.5 20.7 3.6 20.7 3.6",
                "14.3 1.8 14.1 1.8 14.3 1.8",
            ),
        },
    )
    direct = f"{DROP} gmmscore.prune=0 gmmenroll.method=ml gmmenroll.gaussians="
    on_validation(
        "LIMSI table 4: % errors by the Gaussians of maximum-likelihood models",
        both,
        {
            "16": (f"{direct}16", "25.4 6.2 32.1 10.7", "19.8 3.6 24.3 3.6"),
            "32": (f"{direct}32", "24.6 6.2 28.2 9.8", "17.3 1.8 20.5 0.9"),
            "64": (f"{direct}64", "25.2 9.8 29.8 15.2", "16.1 0.9 19.1 0.9"),
            "128": (f"{direct}128", "35.4 25.0 36.1 21.4", "17.9 0.9 20.7 1.8"),
        },
    )
    on_validation(
        "LIMSI table 5: % errors by the share of quiet frames dropped",
        both,
        {
            "0%": ("", "19.5 0.9 21.8 2.7", "13.0 1.8 14.3 1.8"),
            "10%": (DROP, "17.9 2.7 21.1 3.6", "14.1 1.8 15.5 1.8"),
        },
    )


def limsi_table_6() -> None:
    primary = ("62.4 90.8 93.8 97.3", "69.4 92.2 95.1 95.5")
    by_length(
        "LIMSI table 6: % correct",
        {
            "the 2006 system": (
                f"limsi-sdm {LIMSI_06}",
                "48.3 89.1 93.4 96.6",
                "61.2 94.2 97.9 100.0",
            ),
            "`limsi-ds`": ("limsi-ds", *primary),
            "`limsi-ds`, one estimate per clip": (f"limsi-ds {SEGMENT}", *primary),
            "`limsi-sdm`": ("limsi-sdm", "75.0 94.9 96.9 98.2", "80.0 96.2 97.3 98.2"),
        },
    )


def processor_seconds(system: str, *words: str) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    path, times = roster(system, 30), []
    for _ in range(3):
        before = spent()
        speakerid("evaluate", "-r", path, *words, key(20))
        times.append(spent() - before)
    return min(times)


def limsi_speed_ups() -> None:
    """Scoring is what a system takes beyond scoring a single Gaussian of one person."""
    anyone = next((options.work / "enroll-30").iterdir()).stem
    least = "limsi-sdm gmmenroll.method=ml gmmenroll.gaussians=1"
    rest = processor_seconds(least, "--candidates", anyone)
    rows, before = [], 0.0
    for label, system, theirs in (
        ("exact", "limsi-sdm gmmscore.top-n=0 gmmscore.prune=0", ""),
        ("top 10", "limsi-sdm gmmscore.prune=0", "13 ×"),
        ("top 10 and pruning", "limsi-sdm", "2 ×"),
    ):
        seconds = processor_seconds(system) - rest
        gain = f"{before / seconds:.1f} × ({theirs})" if theirs else ""
        rows.append([label, correct(system, 30, 20), f"{seconds:.2f}", gain])
        before = seconds
    show(
        "LIMSI's speed-ups, on the 20 s clips",
        ["scoring", "% correct", "CPU seconds", "gain over the row above"],
        rows,
    )


EXPERIMENTS = {
    experiment.__name__.replace("_", "-"): experiment
    for experiment in (
        upc_table_2,
        upc_figure_2,
        upc_figures_3_and_4,
        limsi_table_1,
        limsi_tables_2_to_5,
        limsi_table_6,
        limsi_speed_ups,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("corpus", type=Path, metavar="CORPUS")
parser.add_argument("work", type=lambda path: Path(path).resolve(), metavar="WORK")
parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
parser.add_argument("--jobs", type=int, default=0)
options = parser.parse_args()
if not key(20).exists():
    render = [sys.executable, options.corpus / "render", options.work, "--steady"]
    subprocess.run(render, stdout=sys.stderr, check=True)
with tempfile.TemporaryDirectory() as temporary:
    scratch = Path(temporary)
    for chosen in options.only:
        EXPERIMENTS[chosen]()
