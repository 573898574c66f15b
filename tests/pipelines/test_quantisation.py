# SPDX-License-Identifier: LGPL-2.1-or-later
"""The pretrained networks in 8-bit integers, against the files that they are made from."""

import re
import shutil

import numpy as np
import pytest
from meeting import track
from project import model_description, pretrained
from support import ENROLLED, identify, launch, speakerid

FILES = {job: model_description(job)["model"]["file"] for job in ("segment", "embed")}


@pytest.fixture(scope="module")
def models():
    return pretrained(*FILES)


def linked(models, folder):
    folder.mkdir(exist_ok=True)
    for file in FILES.values():
        (folder / file).symlink_to((models / file).resolve())
    return folder


def unquantised(folder):
    for file in FILES.values():
        (folder / file).with_suffix(".model").write_text("[quantisation]\narchitecture=none\n")
    return folder


@pytest.fixture(scope="module")
def exact(models, tmp_path_factory):
    return unquantised(linked(models, tmp_path_factory.mktemp("exact")))


def embeddings(clip, settings):
    """A row for each window of 2 s."""
    output = launch(
        f"filesrc location={clip} ! decodebin ! audioconvert ! speakerembed track=false window=2 "
        f"{settings} post-messages=true ! fakesink"
    ).stdout
    rows = re.findall(r"kind=\(\w+\)window,.* embedding=\(double\)<([^>]*)>", output)
    return np.array([row.replace("(double)", "").split(",") for row in rows], float)


def test_embeddings_of_real_speech_change_little(models, exact, corpus):
    clip = corpus / "ami/trn03.flac"
    cosines = np.sum(embeddings(clip, f"models={models}") * embeddings(clip, f"models={exact}"), 1)
    assert len(cosines) >= 10
    assert cosines.min() > 0.9 and 0.97 < np.median(cosines) < 0.999


def test_the_segmenter_finds_the_same_speakers(models, exact, corpus):
    def count_speakers(folder):
        turns = track("--models", folder, "--voice-model", "none", corpus / "ami/es2004a.flac")
        times = np.arange(0, 94, 0.01)
        return sum((turn["start"] <= times) & (times < turn["end"]) for turn in turns)

    assert 0.95 < np.mean(count_speakers(models) == count_speakers(exact)) < 1


def test_a_roster_serves_both_forms(models, exact, voices, tmp_path):
    for first, second in ((models, exact), (exact, models)):
        roster = tmp_path / f"{first.name}.roster"
        speakerid("enroll", "--models", first, "-r", roster, *map(voices.enrolment, ENROLLED))
        assert identify(roster, "--models", second, *map(voices.clip, ENROLLED)) == ENROLLED


def test_a_model_of_another_name_is_left_alone(models, exact, voices, tmp_path):
    (tmp_path / "mine.onnx").symlink_to((models / FILES["embed"]).resolve())
    clip = voices.enrolment("slt")
    mine = embeddings(clip, f"voice-model={tmp_path}/mine.onnx")
    assert len(mine) > 0
    np.testing.assert_array_equal(mine, embeddings(clip, f"models={exact}"))


def change_an_operator(graph):
    next(node for node in graph.node if node.op_type == "Sigmoid").op_type = "Tanh"


def store_a_weight_as_numbers(graph):
    weights = next(tensor for tensor in graph.initializer if len(tensor.dims) == 4)
    weights.float_data.extend(np.frombuffer(weights.raw_data, np.float32))
    weights.ClearField("raw_data")


@pytest.mark.parametrize("change", [change_an_operator, store_a_weight_as_numbers])
def test_a_model_that_is_not_as_expected_is_left_alone(
    change, models, voices, tmp_path, monkeypatch
):
    import onnx

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model, clip = onnx.load(models / FILES["embed"]), voices.enrolment("slt")
    change(model.graph)
    onnx.save(model, tmp_path / FILES["embed"])
    by_default = embeddings(clip, f"models={tmp_path}")
    assert len(by_default) > 0
    np.testing.assert_array_equal(by_default, embeddings(clip, f"models={unquantised(tmp_path)}"))


def test_the_optimised_copies_change_nothing(models, voices, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = tmp_path / "gst-speakerid"

    def answer():
        clip = voices.clip("slt")
        return embeddings(clip, f"models={models}").tolist(), track("--models", models, clip)

    first = answer()
    written = {copy: copy.stat() for copy in (folder / "optimised").iterdir()}
    assert all(first) and len(written) == len(FILES)
    assert answer() == first
    for copy, stat in written.items():
        assert copy.stat().st_ino == stat.st_ino
        copy.write_bytes(copy.read_bytes()[:1000])
    assert answer() == first
    assert all(copy.stat().st_size > 1000 for copy in written)
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert answer() == first
