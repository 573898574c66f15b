# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calls with a channel for each side: --split-channels and the bin's property."""

import time

import numpy as np
import pytest
from listening import Gst, listen, make_pipeline
from meeting import order, track
from project import pretrained
from scipy import signal
from support import (
    PAPER_RECIPES,
    RATE,
    launch,
    launch_failing,
    messages,
    read,
    speakerid,
    write,
)

SIDES = ["awb", "slt"]
# How far the end of a turn may lie from that of the speech, in seconds.
TOLERANCE = 0.6
BOTH_KNOWN = "closed-set=true candidates=awb,slt"


def heard_from_afar(speech, decibels, delay, reverberation, seed):
    """The speech as it leaks: later, and with as much reverberation as direct sound."""
    times = np.arange(1, int(reverberation * RATE)) / RATE
    tail = np.random.default_rng(seed).standard_normal(len(times))
    tail *= 10 ** (-3 * times / (reverberation or 1))
    response = np.concatenate(
        [np.zeros(int(delay * RATE)), [1], tail / (np.linalg.norm(tail) or 1)]
    )
    leak = signal.fftconvolve(speech, response / np.linalg.norm(response))[: len(speech)]
    return leak * 10 ** (decibels / 20)


class Call:
    """Sentences on channels. Each starts after the given pause; a negative one is an overlap."""

    def __init__(self, voices, lines):
        self.spans, parts, now = [], [], 0.0
        for number, (channel, voice, pause) in enumerate(lines):
            speech = read(voices.clip(voice, number % 4))
            loud = np.flatnonzero(np.abs(speech) > 0.02)
            parts.append(0.05 * speech[loud[0] : loud[-1]] / speech.std())
            self.spans.append((channel, voice, now + pause, now + pause + len(parts[-1]) / RATE))
            now = self.spans[-1][3]
        length = int((max(span[3] for span in self.spans) + 1) * RATE)
        self.dry = np.zeros((length, max(line[0] for line in lines) + 1))
        for (channel, _, start, _), part in zip(self.spans, parts, strict=True):
            self.dry[int(start * RATE) :][: len(part), channel] += part

    def mix(self, leak=None, delay=0.005, reverberation=0.4, gains=0):
        mixed = self.dry.copy()
        for source, target in np.ndindex(2 * self.dry.shape[1:]):
            if leak is not None and source != target:
                way = leak, delay * (1 + source / 3), reverberation, (source, target)
                mixed[:, target] += heard_from_afar(self.dry[:, source], *way)
        mixed += 1e-4 * np.random.default_rng(1).standard_normal(mixed.shape)
        return mixed * 10 ** (np.asarray(gains) / 20)

    def check(self, turns, names=None):
        expected = [(names or {}).get(voice, voice) for _, voice, _, _ in self.spans]
        assert [turn["speaker"] for turn in turns] == expected, turns
        found = [(turn["start"], turn["end"]) for turn in turns]
        np.testing.assert_allclose(found, [span[2:] for span in self.spans], atol=TOLERANCE)


@pytest.fixture(scope="module")
def call(voices):
    """Two turns in peace, and then two that overlap."""
    return Call(voices, [(0, "awb", 0.5), (1, "slt", 0.4), (0, "awb", 0.4), (1, "slt", -2)])


@pytest.fixture(scope="module")
def recording(call, tmp_path_factory):
    return write(tmp_path_factory.mktemp("calls") / "call.wav", call.mix(-20))


def split(*words):
    return track("--split-channels", *words)


def split_line(recording, roster, properties=""):
    return (
        f"filesrc location={recording} ! wavparse ! "
        f"speakerid name=id split-channels=true roster={roster} {properties} ! fakesink"
    )


def turns_in(heard):
    fields = [message.get_structure().get_value for message in heard.messages]
    return [
        {
            "speaker": get("speaker"),
            "channel": get("channel"),
            "start": get("stream-time") / 1e9,
            "end": (get("stream-time") + get("duration")) / 1e9,
        }
        for get in fields
        if get("final")
    ]


@pytest.mark.parametrize("latency", [1, 3600])
@pytest.mark.parametrize(
    "way",
    [
        {},
        {"gains": [0, -30]},
        {"leak": -6},
        {"leak": -12, "reverberation": 0.7},
        {"leak": -30},
        {"leak": -10, "gains": [-15, 0]},
        {"leak": -10, "gains": [0, -15]},
        {"leak": -15, "delay": 0.25, "reverberation": 0.2},
        {"leak": -20, "delay": 0, "reverberation": 0},
    ],
    ids=str,
)
def test_each_side_keeps_its_turns_and_a_leak_gets_none(call, roster, way, latency, tmp_path):
    path = write(tmp_path / "call.wav", call.mix(**way), subtype="FLOAT")
    # Where a loud leak lies over a voice, the mixture may be unknown.
    call.check(
        split("-r", roster, "--latency", latency, "--candidates", "awb,slt", "--closed-set", path)
    )


@pytest.mark.parametrize("recipe", ["built-in", *PAPER_RECIPES])
def test_every_recipe_splits(call, recording, roster_of, recipe):
    # The papers' recipes take the noise before the first word for speech.
    assert order(split("-r", roster_of(recipe), recording)) == 2 * SIDES


def test_the_pretrained_models_split(call, recording, voices, tmp_path):
    models = ["--models", pretrained("segment", "embed")]
    speakerid("enroll", "-r", tmp_path / "r", *models, *map(voices.enrolment, SIDES))
    call.check(split("-r", tmp_path / "r", *models, recording))
    call.check(split(*models, "--latency", 1, recording), {"awb": "guest-1", "slt": "guest-2"})


def test_guests_are_numbered_across_the_channels_as_they_first_speak(voices, tmp_path):
    call = Call(voices, [(1, "slt", 0.5), (0, "awb", 0.4), (1, "slt", 0.4)])
    turns = split("--speakers", 1, write(tmp_path / "call.wav", call.mix(-20)))
    call.check(turns, {"slt": "guest-1", "awb": "guest-2"})


def test_a_channel_may_be_a_room(voices, roster, tmp_path):
    call = Call(voices, [(0, "awb", 0.5), (1, "rms", 0.4), (0, "slt", -1), (0, "awb", 0.5)])
    call.check(split("-r", roster, write(tmp_path / "call.wav", call.mix(-20))))


@pytest.mark.parametrize("name", ["three.wav", "three.ogg"])
def test_chosen_channels_keep_their_numbers(voices, roster, name, tmp_path):
    call = Call(voices, [(2, "awb", 0.5), (0, "slt", 0.4), (1, "rms", 0.4)])
    line = split_line(write(tmp_path / name, call.mix()), roster, 'channels="2,0"')
    turns = turns_in(listen(line.replace("wavparse", "decodebin")))
    assert [(turn["speaker"], turn["channel"]) for turn in turns[:2]] == [("awb", 2), ("slt", 0)]
    # Vorbis leaves a trace of each channel in the others.
    assert all(turn["speaker"] == "unknown" for turn in turns[2:])


def test_three_microphones_that_all_hear_each_other(voices, roster, tmp_path):
    call = Call(voices, [(0, "awb", 0.5), (1, "rms", 0.4), (2, "slt", 0.4), (0, "awb", -1.5)])
    call.check(split("-r", roster, write(tmp_path / "call.wav", call.mix(-12))))


@pytest.mark.parametrize("copies", [1, 2])
def test_mono_gives_each_turn_once_even_if_stored_as_stereo(dialogue, roster, copies, tmp_path):
    path = write(tmp_path / "mono.wav", np.tile(read(dialogue)[:, None], copies))
    assert [turn["speaker"] for turn in split("-r", roster, path)] == SIDES


@pytest.mark.parametrize(
    "caps", ["format=S24BE,rate=44100", "format=F32LE,layout=non-interleaved", "rate=192000"]
)
def test_any_raw_audio_is_split(call, recording, roster, caps):
    converted = f"wavparse ! audioconvert ! audioresample ! audio/x-raw,{caps}"
    call.check(turns_in(listen(split_line(recording, roster).replace("wavparse", converted))))


def test_a_batch_may_mix_numbers_of_channels(recording, dialogue, roster):
    turns = split("-r", roster, "-j1", recording, dialogue)
    assert [turn["speaker"] for turn in turns] == 3 * SIDES


def test_a_live_call(call, recording, roster):
    source = f"filesrc location={recording} ! wavparse"
    call.check(split("-r", roster, "--live", "--source", source))


@pytest.mark.parametrize("properties", ["", "align=true", "threaded=true align=true"])
def test_messages_turns_and_events_tell_one_story(call, recording, roster, properties, tmp_path):
    rttm = tmp_path / "turns.rttm"
    text = f"id.turns ! speakertext name=text format=rttm ! filesink async=false location={rttm}"
    spans = []

    def note_span(_, probe):
        if probe.type & Gst.PadProbeType.BUFFER:
            spans.append((probe.get_buffer().pts, probe.get_buffer().duration))
        elif probe.get_event().type == Gst.EventType.GAP:
            spans.append(tuple(probe.get_event().parse_gap()))
        return Gst.PadProbeReturn.OK

    def watch_turns(pipeline):
        pad = pipeline.get_by_name("text").get_static_pad("sink")
        pad.add_probe(Gst.PadProbeType.DATA_DOWNSTREAM, note_span)

    line = split_line(recording, roster, f"{properties} {BOTH_KNOWN}")
    heard = listen(f"{line} {text}", begin=watch_turns)
    turns = turns_in(heard)
    call.check(turns)
    assert [turn["channel"] for turn in turns] == [0, 1, 0, 1]
    assert {message.src.name for message in heard.messages} == {"id"}

    rows = [row.split() for row in rttm.read_text().splitlines()]
    assert [row[7] for row in rows] == 2 * SIDES
    starts = [turn["start"] for turn in turns]
    np.testing.assert_allclose([float(row[3]) for row in rows], starts, atol=1e-3)

    covering = np.array([span for span in spans if span[1] > 0])
    assert list(covering[1:, 0]) == list(covering.sum(axis=1)[:-1])
    assert covering[-1].sum() / 1e9 == pytest.approx(len(call.dry) / RATE, abs=0.05)

    changes = [e for e in heard.events if e.has_name("rstranscribe/speaker-change")]
    assert [change.get_value("speaker") for change in changes] == 2 * SIDES
    times = [change.get_value("stream-time") / 1e9 for change in changes]
    np.testing.assert_allclose(times[:3], starts[:3], atol=TOLERANCE)


@pytest.mark.parametrize("align", ["false", "true"])
def test_the_speaker_changes_back_after_an_interruption(voices, roster, align, tmp_path):
    long, short = read(voices.enrolment("awb"))[: 12 * RATE], read(voices.clip("slt"))[: 2 * RATE]
    long[4 * RATE : 5 * RATE] = 0
    sides = np.stack([long, np.pad(short, (7 * RATE // 2, 13 * RATE // 2))], axis=1)
    properties = f"align={align} max-pause=2 {BOTH_KNOWN}"
    heard = listen(split_line(write(tmp_path / "call.wav", sides), roster, properties))
    assert [turn["speaker"] for turn in turns_in(heard)] == SIDES
    changes = [e for e in heard.events if e.has_name("rstranscribe/speaker-change")]
    assert [change.get_value("speaker") for change in changes] == ["awb", "slt", "awb"]


@pytest.mark.parametrize("recipe", ["default", "upc-df"])
def test_a_seek_starts_the_turns_afresh(call, recording, roster_of, recipe):
    def seek(pipeline):
        start = int((call.spans[1][2] - 0.2) * Gst.SECOND)
        assert pipeline.seek_simple(Gst.Format.TIME, Gst.SeekFlags.FLUSH, start)

    turns = turns_in(listen(split_line(recording, roster_of(recipe)), begin=seek))
    assert [turn["speaker"] for turn in turns] == ["slt", "awb", "slt"]


def test_each_channel_has_its_own_utterances(recording, roster):
    answers = messages(
        launch(split_line(recording, roster, "utterance-pause=0.8")).stdout, "speaker-id"
    )
    found = sorted((answer["channel"], answer["speaker"]) for answer in answers)
    assert found == 2 * [("0", "awb")] + 2 * [("1", "slt")]


def test_no_messages_are_posted_unless_wanted(recording, roster):
    assert not listen(split_line(recording, roster, "post-messages=false")).messages


def test_what_cannot_be_split_is_refused(recording, roster, tmp_path):
    def refusal(*words, status=1):
        return speakerid("track", "--split-channels", *words, status=status).stderr

    assert "either --array or" in refusal("--array", "line:2:0.1", recording, status=2)
    assert "hannel 2" in refusal("--channels", "0,2", recording)
    assert "at most 16" in refusal(write(tmp_path / "many.wav", np.zeros((RATE, 17))))
    assert "no audio" in refusal(write(tmp_path / "empty.wav", np.zeros((0, 2))))
    for setting in ["array=line:2:0.1", "track=false"]:
        result = launch_failing(split_line(recording, roster, setting))
        assert f"does not go with {setting.split('=')[0]}" in result.stderr


def test_identify_tells_of_a_second_voice(dialogue, voices, tmp_path):
    options = ["-r", tmp_path / "r", "--models", pretrained("segment", "embed")]
    speakerid("enroll", *options, *map(voices.enrolment, SIDES))
    warnings = speakerid("identify", *options, dialogue, voices.clip("awb")).stderr
    assert f"{dialogue}: 2 people speak in this clip" in warnings
    assert warnings.count("people speak") == 1


def test_the_state_may_change_while_the_channels_are_being_set_up(recording, roster_of):
    pipeline = make_pipeline(f"{split_line(recording, roster_of('upc-df'))} async=false")
    for seconds in np.random.default_rng(0).uniform(0, 0.01, 100):
        pipeline.set_state(Gst.State.PAUSED)
        time.sleep(seconds / 4)
        pipeline.set_state(Gst.State.PLAYING)
        time.sleep(seconds)
        pipeline.set_state(Gst.State.READY)
        while error := pipeline.bus.pop_filtered(Gst.MessageType.ERROR):
            # It complains when it is stopped within the header.
            assert error.src.name.startswith("wavparse"), error.parse_error()
    pipeline.set_state(Gst.State.NULL)
