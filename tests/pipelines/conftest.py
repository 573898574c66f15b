# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fixtures of the tests that run the command and gst-launch lines as users do."""

import os
from pathlib import Path

import pytest
from support import BUILD, ENROLLED, SENTENCES, TOP, Voices, say, speakerid

os.environ.update(
    PATH=f"{BUILD / 'pipelines/command'}:{os.environ['PATH']}",
    GST_PLUGIN_PATH=str(BUILD / "plugins"),
    GST_REGISTRY=str(BUILD / "tests/registry.bin"),
    G_DEBUG="fatal-warnings",
)


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """Mono recordings of flite's voices, for enrolment and as clips."""
    made = Voices(tmp_path_factory.mktemp("voices"))
    text = (TOP / "pipelines/demo/enrolment.txt").read_text()
    for voice in made.all:
        say(voice, text, made.enrolment(voice))
        for number in range(3):
            say(voice, SENTENCES[number], made.clip(voice, number))
    return made


@pytest.fixture(scope="session")
def roster_of(voices, tmp_path_factory):
    """Gives the roster of the ENROLLED voices for a recipe. Copy it to change it."""
    folder = tmp_path_factory.mktemp("rosters")

    def roster_of(recipe):
        path = folder / f"{recipe}.roster"
        if not path.exists():
            speakerid("enroll", "-r", path, "--recipe", recipe, *map(voices.enrolment, ENROLLED))
        return path

    return roster_of


@pytest.fixture(scope="session")
def roster(roster_of):
    return roster_of("default")


@pytest.fixture(scope="session")
def corpus():
    if "SPEAKERID_CORPUS" not in os.environ:
        pytest.skip("SPEAKERID_CORPUS does not name the benchmark corpus")
    return Path(os.environ["SPEAKERID_CORPUS"])
