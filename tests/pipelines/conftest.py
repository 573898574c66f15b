# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fixtures of the tests that run the command and gst-launch lines as users do."""

import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from listening import listen
from meeting import TEAM, hold
from project import ENVIRONMENT, TOP
from support import (
    ENROLLED,
    RATE,
    SENTENCES,
    Voices,
    launch,
    on_array,
    read,
    say,
    speakerid,
    write,
)

os.environ.update(ENVIRONMENT)
# A shell's background jobs ignore it, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def voices(tmp_path_factory):
    """Mono recordings of flite's voices, for enrolment and as clips."""
    made = Voices(tmp_path_factory.mktemp("voices"))
    text = (TOP / "pipelines/demo/enrolment.txt").read_text()
    for voice in made.all:
        say(voice, text, made.enrolment(voice))
        for number in range(4):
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
def dialogue(voices):
    """A recording in which awb speaks, and then slt."""
    pause = np.zeros(RATE // 2)
    parts = [pause, read(voices.clip("awb", 1)), pause, read(voices.clip("slt", 2)), pause]
    return write(voices.folder / "dialogue.wav", np.concatenate(parts))


@pytest.fixture(scope="session")
def video(dialogue):
    """The dialogue with a black picture."""
    path = dialogue.with_suffix(".mkv")
    launch(
        f"videotestsrc pattern=black num-buffers={len(read(dialogue)) * 5 // RATE} ! "
        "video/x-raw,width=320,height=240,framerate=5/1 ! jpegenc ! queue ! mux. "
        f"filesrc location={dialogue} ! wavparse ! queue ! matroskamux name=mux ! "
        f"filesink location={path}"
    )
    return path


@pytest.fixture(scope="session")
def traffic(roster, dialogue, tmp_path_factory):
    """The messages and events of pipelines that between them use every field."""
    folder = tmp_path_factory.mktemp("traffic")
    array = on_array(read(dialogue), 4)
    write(folder / "array.wav", np.concatenate([array, np.zeros((4 * RATE, 4))]))
    source = f"filesrc location={folder}/array.wav ! wavparse"
    identifier = f"speakerid name=id roster={shutil.copy(roster, folder)}"

    heard = listen(f"{source} ! {identifier} array=circle:4:0.1 ! fakesink")
    listen(f"{source} ! gccphatbeam array=circle:4:0.1 post-messages=true ! fakesink", heard)
    listen(
        f"filesrc location={dialogue} ! wavparse ! ffbank ! "
        f"gmmenroll roster={folder}/new.roster speaker=Ann gaussians=4",
        heard,
    )
    # There is too little speech for this enrolment.
    return listen(
        f"audiotestsrc num-buffers=50 ! {identifier} ! fakesink sync=false",
        heard,
        lambda pipeline: pipeline.get_by_name("id").emit("enroll", "Ann", 0.0),
    )


@pytest.fixture(scope="session")
def team(voices, tmp_path_factory):
    """The roster of the meeting. Copy it to change it."""
    path = tmp_path_factory.mktemp("team") / "team.roster"
    speakerid("enroll", "-r", path, *map(voices.enrolment, TEAM))
    return path


@pytest.fixture(scope="session")
def meeting(tmp_path_factory):
    """Three enrolled people and a guest, who all change seats half way."""
    lines = [("awb", 20), ("rms", 110), ("kal16", 200), ("slt", 290)]
    lines += [("rms", 20), ("kal16", 110), ("awb", 290), ("slt", 200)]
    return hold(tmp_path_factory.mktemp("meeting") / "weekly meeting.wav", lines)


@pytest.fixture(scope="session")
def chat(tmp_path_factory):
    """Short enough to be played in real time, and mono."""
    lines = [("slt", 0), ("rms", 0), ("awb", 0)]
    return hold(tmp_path_factory.mktemp("chat") / "chat.wav", lines, channels=1)


@pytest.fixture(scope="session")
def corpus():
    if "SPEAKERID_CORPUS" not in os.environ:
        pytest.skip("SPEAKERID_CORPUS does not name the benchmark corpus")
    return Path(os.environ["SPEAKERID_CORPUS"])
