# SPDX-License-Identifier: LGPL-2.1-or-later
"""Rosters that earlier releases wrote go on giving their answers. Never regenerate them."""

import shutil

import pytest
from project import TOP
from support import speakerid, table

FOLDER = TOP / "tests/rosters"


@pytest.mark.parametrize("stored", sorted(FOLDER.glob("*.roster")), ids=lambda path: path.stem)
def test_a_stored_roster_opens_answers_and_takes_more(stored, voices, tmp_path):
    expected = table(stored.with_suffix(".tsv").read_text())
    clips = [row["file"] for row in expected]
    answers = table(speakerid("identify", "-r", stored, *clips, cwd=FOLDER).stdout)
    for answer, row in zip(answers, expected, strict=True):
        assert (answer["speaker"], answer["best-match"]) == (row["speaker"], row["best-match"])
        assert float(answer["confidence"]) == pytest.approx(float(row["confidence"]), abs=0.01)

    roster = shutil.copy(stored, tmp_path)
    speakerid("enroll", "-r", roster, "--name", "Rob", voices.enrolment("rms"))
    people = table(speakerid("list", "-r", roster).stdout)
    assert [person["speaker"] for person in people] == ["Alan", "Rob", "Sally"]
    (again,) = table(speakerid("identify", "-r", roster, "rms.flac", cwd=FOLDER).stdout)
    assert again["speaker"] == "Rob"
