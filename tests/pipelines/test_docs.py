# SPDX-License-Identifier: LGPL-2.1-or-later
"""Runs the commands of the README and the manual.

The `sh` blocks of a page run in order, in a copy of the folder that `example_files` makes. A block
that needs more has one of these comments on the line before it:

    <!-- covered by tests/pipelines/test_live.py::test_rtp_with_lost_packets -->
    <!-- covered by tests/install/run::step_tarball -->
    <!-- not run: it needs the corpus -->

The test or step that is named reads the block from the page, and runs it. Only the commands of
tests/experiments may go without being run.
"""

import json
import re
import shutil

import pytest
from manual import PAGES, SHELL, blocks, documented, environment
from meeting import hold, order, track
from project import BUILD, TOP
from support import SENTENCES, on_array, read, run, speakerid, table, write
from toy_models import voice_model
from words import segments_of

PEOPLE = {"ann": "slt", "bob": "awb", "cleo": "rms"}


@pytest.fixture(scope="module")
def example_files(voices, dialogue, video, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    (folder / "clips").mkdir()
    key = ["file\tspeaker"]
    for name, voice in PEOPLE.items():
        shutil.copy(voices.enrolment(voice), folder / f"{name}.wav")
        for number in range(4):
            shutil.copy(voices.clip(voice, number), folder / f"clips/{name}-{number}.wav")
            key.append(f"clips/{name}-{number}.wav\t{name}")
    (folder / "key.tsv").write_text("\n".join(key) + "\n")
    shutil.copy(voices.clip("slt", 1), folder / "clip.wav")
    shutil.copy(dialogue, folder / "meeting.wav")
    shutil.copy(video, folder / "meeting.mkv")
    write(folder / "array.wav", on_array(read(dialogue), 8))
    speakerid("enroll", "-r", "team.roster", *[f"{name}.wav" for name in PEOPLE], cwd=folder)
    (folder / "archive").mkdir()
    for name, rounds in [("monday", 3), ("tuesday", 1)]:
        held = hold(folder / f"{name}.wav", [("slt", 0), ("awb", 0)] * rounds, channels=1)
        (folder / f"{name}.json").write_text(json.dumps(segments_of(held, SENTENCES[: 2 * rounds])))
        for suffix in [".wav", ".json"]:
            shutil.copy(folder / f"{name}{suffix}", folder / "archive")
    labels = speakerid("track", "-r", "team.roster", "-f", "jsonl", "monday.wav", cwd=folder).stdout
    (folder / "monday-labels.jsonl").write_text(labels)
    (folder / "meeting.srt").write_text(f"1\n00:00:00,500 --> 00:00:05,000\n{SENTENCES[1]}\n")
    (folder / "pipelines").symlink_to(TOP / "pipelines")
    return folder


@pytest.fixture
def folder(example_files, tmp_path):
    return shutil.copytree(example_files, tmp_path / "work", symlinks=True)


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_run(page, folder):
    without_sound = environment() | {"PULSE_SERVER": f"unix:{folder}/no-sound-server"}
    for comment, language, text in blocks(page):
        assert language not in ("bash", "shell", "console"), "Commands go into sh blocks"
        if language == "sh" and not comment:
            result = run(*SHELL, text, status=None, cwd=folder, env=without_sound, input="")
            assert result.returncode == 0, f"{text}\n{result.stderr}"


def check_cover(path, name):
    """The function must ask for its blocks. It then fails by itself if it leaves a line out."""
    source = (TOP / path).read_text()
    if path.endswith(".py"):
        function, call = (
            rf"(?ms)^def {name or 'test_[a-z_]*'}\(.*?(?=^[^\s)]|\Z)",
            "documented(request",
        )
    else:
        function, call = rf"(?ms)^{name}\(\) {{.*?^}}", "$(documented)"
    assert any(call in body for body in re.findall(function, source)), f"{path}::{name}"


def check_experiment(command):
    script, *words = command.split()
    assert script.startswith("tests/experiments/"), f"Nothing runs {command}"
    source = (TOP / script).read_text()
    if "argparse" in source:
        for option in (word for word in words if word.startswith("--")):
            assert f'"{option}"' in source, f"{script} has no {option}"
    assert (TOP / script).stat().st_mode & 0o100, f"{script} is not executable"


@pytest.mark.parametrize("page", PAGES)
def test_what_cannot_run_here_is_run_elsewhere(page):
    for block in blocks(page):
        if cover := re.fullmatch(r"covered by ([\w./-]+)(?:::(\w+))?", block.comment):
            check_cover(*cover.groups())
        elif block.language == "sh" and block.comment:
            for command in block.commands():
                check_experiment(command)


def test_using_another_voice_model(folder, request):
    voice_model(folder / "my-model.onnx", {"framework": "3d-speaker"})
    # The toy needs more of each stretch than a real model does.
    (folder / "my-model.model").write_text("[stretches]\nmost=3\n")
    with documented(request, folder) as commands:
        commands.run(count=2)
        speakers = [line.split()[3] for line in commands.run().stdout.splitlines()]
    assert speakers == ["bob", "ann"]


def test_adding_a_voice_model(folder, request):
    voice_model(folder / "my.onnx", {})
    (description,) = (b.text for b in blocks("docs/architecture.md") if b.language == "ini")
    (folder / "my.model").write_text(description)
    with documented(request, folder) as commands:
        assert "warning" not in commands.run().stderr
        (enrolment, _) = table(commands.run().stdout)
        (answer,) = table(commands.run().stdout)
    assert enrolment["voice-model"] == "yes"
    assert answer["best-match"] == "ann"
    assert order(track("-r", folder / "new.roster", folder / "meeting.wav")) == ["bob", "ann"]


def test_the_architecture_page_names_only_what_exists():
    names = set(re.findall(r"`([^`\n]+)`", (TOP / "docs/architecture.md").read_text()))
    files = [
        path for top in ("gst", "plugins", "pipelines", "tests") for path in (TOP / top).rglob("*")
    ]
    code = "".join(path.read_text() for path in files if path.suffix in (".c", ".h"))
    for name in names:
        if re.match(r"(gst|plugins|pipelines|tests)/", name):
            assert (TOP / name).exists(), name
        elif re.fullmatch(r"[\w-]+\.[ch]", name):
            assert name in [path.name for path in files], name
        elif re.fullmatch(r"(Sid|SID_)\w+|\w+\(\)", name):
            assert re.search(rf"\b{name.removesuffix('()')}\b", code), name


def test_the_engines_depend_only_on_folders_above_them():
    folders = re.findall(r"(?m)^\| `gst/(\w+)`", (TOP / "docs/architecture.md").read_text())
    assert sorted(folders) == sorted(p.name for p in (TOP / "gst").iterdir() if p.is_dir())
    for place, folder in enumerate(folders):
        for source in (TOP / "gst" / folder).glob("*.[ch]"):
            used = re.findall(r'#include "(\w+)/', source.read_text())
            assert set(used) <= set(folders[: place + 1]), source


def test_only_the_command_links_the_training():
    def functions(path):
        listing = run("nm", "--defined-only", BUILD / path).stdout
        return set(re.findall(r" [Tt] (sid_\w+)", listing))

    training = functions("gst/training/libspeakerid-training.a")
    assert training & functions("pipelines/command/speakerid")
    for path in ["plugins/libgstspeakerid.so", "gst/speakerid/libgstspeakerid-1.0.so"]:
        assert functions(path) and not training & functions(path), path
