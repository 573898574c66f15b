# SPDX-License-Identifier: LGPL-2.1-or-later
"""The default recipe keeps its accuracy on a small fixed part of the corpus."""

import re
import runpy
import sys

import numpy as np
import pytest
from meeting import track
from project import pretrained
from support import RATE, identify, run, speakerid

PEOPLE = 8
CLIP = 5 * RATE


@pytest.fixture(scope="module")
def models():
    return pretrained("segment", "embed")


@pytest.mark.parametrize(
    ("is_pretrained", "latency", "most"), [(True, 3600, 22), (True, 1, 28), (False, 3600, 44)]
)
def test_diarization_error_in_real_meetings(
    is_pretrained, latency, most, corpus, request, tmp_path
):
    meetings = sorted((corpus / "ami").glob("*.flac"))
    words = ["--models", request.getfixturevalue("models") if is_pretrained else tmp_path]
    answer = tmp_path / "answer.rttm"
    answer.write_text(
        speakerid("track", *words, "--latency", latency, "-f", "rttm", *meetings).stdout
    )
    score = run(
        sys.executable, corpus / "score", "voices", corpus / "ami/turns.rttm", answer
    ).stdout
    assert float(re.search(r"error\D+([\d.]+)", score)[1]) <= most, score


def test_an_array_corrects_the_edges_of_turns(corpus, models, tmp_path):
    render, meeting = runpy.run_path(str(corpus / "render")), tmp_path / "meeting.wav"
    random, array = np.random.default_rng(0), ["--models", models, "--array", "circle:8:0.1"]
    render["write_meeting"](meeting, corpus / "speech", 2, random)
    for seat, person in enumerate(sorted((corpus / "speech/speakers").iterdir())[2::6][:3]):
        heard = render["place"](render["read"](person / "enroll.flac"), 2, seat)
        render["write"](tmp_path / f"{person.name}.wav", render["record"](heard, random))
        speakerid("enroll", *array, "-r", tmp_path / "roster", tmp_path / f"{person.name}.wav")
    answer = tmp_path / "answer.rttm"
    answer.write_text(
        speakerid("track", *array, "-r", tmp_path / "roster", "-f", "rttm", meeting).stdout
    )
    score = run(sys.executable, corpus / "score", "turns", meeting.with_suffix(".rttm"), answer)
    assert float(re.search(r"error\D+([\d.]+)", score.stdout)[1]) <= 3, score.stdout


def test_other_days_are_named_and_strangers_are_not(corpus, models, tmp_path):
    render, random = runpy.run_path(str(corpus / "render")), np.random.default_rng(0)

    def record(source, start, length, room, seat, name):
        dry = render["read"](source)[start : start + length]
        render["write"](tmp_path / name, render["record"](render["place"](dry, room, seat), random))
        return tmp_path / name

    people = sorted((corpus / "speech/speakers").iterdir())[:PEOPLE]
    enrolments = [
        record(person / "enroll.flac", 0, 30 * RATE, i, i // 2, f"{person.name}.wav")
        for i, person in enumerate(people)
    ]
    speakerid("enroll", "--models", models, "-r", tmp_path / "roster", *enrolments)

    other_days = {
        record(p / "other-day.flac", n * CLIP, CLIP, i + 1 + n, n, f"{p.name}-{n}.wav"): p.name
        for i, p in enumerate(people)
        for n in range(3)
    }
    strangers = [
        record(stranger, n * CLIP, CLIP, i % PEOPLE, i % PEOPLE // 2, f"{stranger.stem}-{n}.wav")
        for i, stranger in enumerate(sorted((corpus / "speech/strangers").glob("*.flac")))
        for n in range(2)
    ]
    answers = identify(tmp_path / "roster", "--models", models, *other_days, *strangers)
    misses = [a for a, truth in zip(answers, other_days.values(), strict=False) if a != truth]
    # Of 24 each. A wrong name is worse than none.
    assert set(misses) <= {"unknown"}
    assert len(misses) <= 3
    assert answers[len(other_days) :].count("unknown") >= len(strangers) - 1


def test_a_distant_voice_that_the_segmenter_misses_has_its_turn(corpus, models, tmp_path):
    render = runpy.run_path(str(corpus / "render"))
    heard = next(
        x for who, x in render["recordings"](corpus / "speech", "enroll", 1) if who == "1673"
    )
    render["write"](tmp_path / "distant.wav", heard[:1, : 15 * RATE])
    turns = track("--models", models, tmp_path / "distant.wav")
    assert sum(turn["end"] - turn["start"] for turn in turns) > 13
