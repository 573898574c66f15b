# SPDX-License-Identifier: LGPL-2.1-or-later
"""The papers' recipes on the benchmark corpus, against an independent implementation."""

import runpy
import shutil

import numpy as np
import pytest
from support import RATE, speakerid, table

# Its % correct on seated 1 s and 5 s clips, from 15 s and from 30 s of enrolment.
REFERENCE = {
    "upc-sdm": {15: (93.7, 99.3), 30: (96.5, 99.6)},
    "upc-df": {15: (94.1, 99.6), 30: (97.0, 99.6)},
    "upc-ds": {15: (94.2, 98.9), 30: (98.0, 99.8)},
    "limsi-sdm": {15: (92.5, 99.6), 30: (96.5, 100)},
    "limsi-ds": {15: (95.1, 99.8), 30: (97.2, 100)},
}


@pytest.fixture(scope="module")
def steady(corpus, tmp_path_factory):
    """The enrolments and seated clips of `render --steady`, whose other sets take far longer."""
    folder, render = tmp_path_factory.mktemp("steady"), runpy.run_path(str(corpus / "render"))
    render["LEVELS"].update(snr_db=(15, 15), gain_db=(0, 0))
    for person, heard in render["recordings"](corpus / "speech", "enroll", seed=1):
        for seconds in (15, 30):
            render["write"](folder / f"enroll-{seconds}/{person}.wav", heard[:, : seconds * RATE])
    seated = list(render["recordings"](corpus / "speech", "seated", seed=1))
    for seconds in (1, 5):
        order = np.random.default_rng(seconds)
        render["write_trials"](folder / f"seated-{seconds}", seated, seconds, order)
    del seated
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize("enrolment", [15, 30])
@pytest.mark.parametrize("name", REFERENCE)
def test_within_two_points_of_the_reference(name, enrolment, steady, tmp_path):
    recipe, roster = tmp_path / "recipe", tmp_path / "roster"
    # The reference has one delay for each clip.
    recipe.write_text(speakerid("recipes", name).stdout.replace("=sliding", "=segment"))
    speakerid(
        "enroll", "-r", roster, "--recipe", recipe, *(steady / f"enroll-{enrolment}").iterdir()
    )
    keys = [steady / f"seated-{seconds}/key.tsv" for seconds in (1, 5)]
    rows = table(speakerid("evaluate", "-r", roster, *keys).stdout)
    roster.unlink()
    for row, reference in zip(rows[:2], REFERENCE[name][enrolment], strict=True):
        assert float(row["correct-%"]) >= reference - 2
