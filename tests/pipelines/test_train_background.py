# SPDX-License-Identifier: LGPL-2.1-or-later
"""Training the default recipe's background model, on a corpus of a few synthetic voices."""

import numpy as np
import pytest
from project import TOP
from support import ENROLLED, RATE, identify, read, speakerid, write


@pytest.fixture(scope="module")
def people(voices, tmp_path_factory):
    """Eight folders: each voice at two speeds, in two recordings of different formats."""
    top = tmp_path_factory.mktemp("people")
    for voice in voices.all:
        samples = read(voices.enrolment(voice))
        for rate in (RATE, 20000):
            folder = top / f"{voice}-{rate}"
            folder.mkdir()
            write(folder / "one.wav", samples[: 3 * RATE], rate)
            write(folder / "two.flac", np.tile(samples[3 * RATE : 5 * RATE, None], 2), rate)
    return sorted(top.iterdir())


def test_a_trained_model_names_people(people, voices, tmp_path):
    model, recipe, roster = (tmp_path / name for name in ("my.background", "my.recipe", "roster"))
    silence = write(tmp_path / "nobody.wav", np.zeros(3 * RATE))
    result = speakerid("train-background", "--steps", 6, "-o", model, *people, silence, timeout=900)
    assert "from 8 people" in result.stdout
    assert "nobody is left out" in result.stderr

    text = (TOP / "pipelines/recipes/default.recipe").read_text()
    recipe.write_text(text.replace("background=default", f"background={model}"))
    speakerid("enroll", "-r", roster, "--recipe", recipe, *map(voices.enrolment, ENROLLED))
    model.unlink()
    assert identify(roster, "--closed-set", *map(voices.clip, ENROLLED)) == ENROLLED


@pytest.mark.parametrize(
    ("count", "words", "message"),
    [
        (7, ["-o", "model"], "at least 8 people"),
        (8, ["-o", "missing/model"], "Cannot write missing/model"),
        (8, ["-o", "model", "--steps", "0"], "--steps must be at least 1"),
        (8, ["-o", "model", "--channels", "0"], "neither --channels nor --array"),
        (8, ["-o", "model", "--recipe", "./few.recipe"], "bands=32 instead of 64"),
    ],
)
def test_refusals_come_before_the_training(people, tmp_path, count, words, message):
    text = (TOP / "pipelines/recipes/default.recipe").read_text()
    (tmp_path / "few.recipe").write_text(text.replace("bands=64", "bands=32"))
    result = speakerid("train-background", *words, *people[:count], status=None, cwd=tmp_path)
    assert result.returncode > 0
    assert message in result.stderr
    assert not (tmp_path / "model").exists()
