# SPDX-License-Identifier: LGPL-2.1-or-later
"""Real voices in conversation, cut from the corpus, with both pretrained models."""

import re

import numpy as np
import pytest
from meeting import final_turns, order, track
from project import TOP, pretrained
from support import RATE, identify, launch, messages, read, run, speakerid, table, write

PEOPLE = {"Ann": "1462", "Bob": "1272", "Cy": "84"}


@pytest.fixture(autouse=True)
def use_models(monkeypatch):
    monkeypatch.setenv("SPEAKERID_MODELS", str(pretrained("segment", "embed")))


@pytest.fixture(scope="module")
def source(corpus):
    """Gives the path of one of a person's recordings."""
    return lambda name, kind: corpus / "speech/speakers" / PEOPLE.get(name, name) / f"{kind}.flac"


@pytest.fixture(scope="module")
def speech(source):
    """Gives some seconds of a person, from another file than their enrolment."""

    def speech(name, start, seconds):
        return read(source(name, "test"))[round(start * RATE) :][: round(seconds * RATE)]

    return speech


@pytest.fixture(scope="module")
def trio(source, tmp_path_factory):
    folder, models = tmp_path_factory.mktemp("trio"), pretrained("segment", "embed")
    files = [write(folder / f"{name}.wav", read(source(name, "enroll"))) for name in PEOPLE]
    speakerid("enroll", "--models", models, "-r", folder / "roster", *files)
    return folder / "roster"


def seconds_of(turns, speaker, start=0, end=np.inf):
    return sum(
        max(min(turn["end"], end) - max(turn["start"], start), 0)
        for turn in turns
        if turn["speaker"] == speaker
    )


def speakers(turns):
    return {turn["speaker"] for turn in turns}


def main_speaker(turns, start, end):
    return max(sorted(speakers(turns)), key=lambda name: seconds_of(turns, name, start, end))


def guests(count):
    return [f"guest-{number + 1}" for number in range(count)]


def by_telephone(recording, seconds, path):
    band = ["trim", 0, seconds, "sinc", "300-3400"]
    run("sox", "-R", "-D", recording, "-r", 8000, "-e", "mu-law", path, *band)
    return path


@pytest.mark.parametrize("latency", [[], ["--latency", 1]], ids=["whole", "live"])
def test_quick_exchanges_keep_their_turns(latency, trio, speech, tmp_path):
    names, lengths = ["Ann", "Cy"] * 6, [1, 1.2, 1.5, 1.1, 1.3]
    parts = [
        np.pad(speech(name, 20 + 2 * i, lengths[i % 5]), (0, RATE // 5))
        for i, name in enumerate(names)
    ]
    turns = track("-r", trio, *latency, write(tmp_path / "quick.wav", np.concatenate(parts)))
    assert order(turns, 0.4) == names


def talk_over(first, second, path):
    """The second voice begins 5 s after the first, and is as loud."""
    first, second = first / abs(first).max(), second / abs(second).max()
    return write(path, (np.pad(first, (0, 5 * RATE)) + np.pad(second, (5 * RATE, 0))) / 2)


def test_someone_who_cuts_in_is_named_before_they_are_heard_alone(trio, speech, tmp_path):
    path = talk_over(speech("Ann", 0, 10), speech("Bob", 0, 10), tmp_path / "overlap.wav")
    turns = track("-r", trio, "--latency", 1, path)
    assert min(seconds_of(turns, name, 5, 10) for name in ("Ann", "Bob")) > 3.5


def known_fault(*values, reason):
    """A case that docs/accuracy.md lists as wrong. The test fails once it is mended."""
    return pytest.param(*values, marks=pytest.mark.xfail(reason=reason, strict=True))


@pytest.mark.parametrize(
    "number", [*range(5), known_fault(5, reason="a few words pass for Ann's"), *range(6, 12)]
)
def test_a_stranger_who_cuts_in_gets_no_name(number, trio, speech, corpus, tmp_path):
    stranger = read(sorted((corpus / "speech/strangers").glob("*.flac"))[number])
    path = talk_over(speech("Ann", 0, 10), stranger[: 10 * RATE], tmp_path / "overlap.wav")
    turns = track("-r", trio, "--latency", 1, path)
    assert speakers(turns) == {"Ann", "unknown"}
    assert seconds_of(turns, "Ann", 11) == 0


def test_two_at_once_are_both_named(trio, speech, tmp_path):
    path = talk_over(speech("Ann", 0, 10), speech("Bob", 0, 10), tmp_path / "overlap.wav")
    turns = track("-r", trio, path)
    assert speakers(turns) == {"Ann", "Bob"}
    assert min(seconds_of(turns, name, 5, 10) for name in ("Ann", "Bob")) > 3.5
    assert seconds_of(turns, "Bob", 0, 4.8) == seconds_of(turns, "Ann", 10.4) == 0
    assert "2 people speak" in speakerid("identify", "-r", trio, path).stderr


@pytest.mark.parametrize("name", PEOPLE)
def test_a_call_matches_a_wide_band_enrolment(name, trio, source, tmp_path):
    call = by_telephone(source(name, "test"), 10, tmp_path / "call.wav")
    assert identify(trio, call) == [name]
    assert seconds_of(track("-r", trio, call), name) > 9


def test_a_telephone_line_does_not_make_strangers_alike(corpus, source, tmp_path):
    roster, ann = (
        tmp_path / "roster",
        by_telephone(source("Ann", "enroll"), 30, tmp_path / "Ann.wav"),
    )
    speakerid("enroll", "-r", roster, ann)
    callers = [source("Ann", "test"), *sorted((corpus / "speech/strangers").glob("*.flac"))]
    calls = [by_telephone(caller, 10, tmp_path / f"{caller.stem}.wav") for caller in callers]
    assert identify(roster, *calls) == ["Ann"] + ["unknown"] * 12


@pytest.fixture
def dee(request, corpus, tmp_path):
    """A roster with one person, who is enrolled in a real meeting."""
    speech = write(tmp_path / "Dee.wav", read(corpus / "ami/trn03.flac")[round(1.2 * RATE) :])
    speakerid("enroll", "-r", tmp_path / "roster", "--recipe", request.param, speech)
    return tmp_path / "roster"


@pytest.mark.parametrize("dee", ["default", "built-in"], indirect=True)
def test_the_one_enrolled_person_is_not_heard_in_other_meetings(dee, corpus):
    for name in ("trn08", "tst01"):
        assert speakers(track("-r", dee, corpus / f"ami/{name}.flac")) == {"unknown"}


@pytest.mark.parametrize("dee", ["default", "built-in"], indirect=True)
def test_the_one_enrolled_person_is_not_heard_in_her_quiet_room(dee, corpus):
    # She speaks only in the last 1.5 s.
    assert seconds_of(track("-r", dee, corpus / "ami/trn01.flac"), "Dee", 0, 28) == 0


@pytest.mark.parametrize(
    "dee", ["default", known_fault("built-in", reason="its sounds pass for speech")], indirect=True
)
def test_a_quiet_room_gets_no_turn(dee, corpus):
    assert seconds_of(track("-r", dee, corpus / "ami/trn01.flac"), "unknown", 4, 18) < 1


@pytest.mark.parametrize(
    "name", [known_fault("Ann", reason="her voice varies too much"), "Bob", "Cy"]
)
def test_someone_alone_in_a_built_in_roster_is_named(name, source, speech, tmp_path):
    roster = tmp_path / "roster"
    speakerid(
        "enroll", "-r", roster, "--recipe", "built-in", "--name", name, source(name, "enroll")
    )
    turns = track("-r", roster, write(tmp_path / "own.wav", speech(name, 0, 20)))
    assert seconds_of(turns, name) > 17


@pytest.mark.parametrize("latency", [3600, 1])
@pytest.mark.parametrize(
    ("recipe", "models"),
    [("built-in", []), ("default", ["--voice-model", "none"]), ("default", [])],
    ids=["built-in", "segmenter", "both-models"],
)
def test_a_like_voice_is_not_named_without_the_voice_model(
    recipe, models, latency, corpus, tmp_path
):
    """In the other meetings, men wear the same kind of headset.

    Whichever models track them, only the built-in network knows the enrolled man.
    """
    roster, meetings = tmp_path / "roster", corpus / "ami"
    words = ["--recipe", recipe, "--voice-model", "none", "--labels", meetings / "turns.rttm"]
    speakerid("enroll", "-r", roster, *words, "--label", "MEE068", meetings / "trn00.flac")
    others = [meetings / f"{name}.flac" for name in ("es2004a", "trn03", "trn08", "tst00")]
    turns = track("-r", roster, "--latency", latency, *models, *others)
    assert seconds_of(turns, "MEE068") < 0.03 * seconds_of(turns, "unknown")
    assert all(turn["confidence"] < 0.85 for turn in turns if turn["speaker"] == "MEE068")


@pytest.mark.parametrize("name", PEOPLE)
def test_one_reader_is_one_guest_without_the_models(name, source, tmp_path):
    assert speakers(track("--models", tmp_path, source(name, "test"))) == {"guest-1"}


def test_a_clip_of_one_word_gets_no_confident_name(trio, speech, tmp_path):
    word, phrase = (write(tmp_path / f"{n}.wav", speech("Bob", 2, n)) for n in (0.4, 1))
    brief, longer = table(speakerid("identify", "-r", trio, word, phrase).stdout)
    assert brief["best-match"] == longer["speaker"] == "Bob"
    assert brief["speaker"] == "unknown" or float(brief["confidence"]) < 0.8


def test_one_reader_on_two_days_is_one_guest(source, tmp_path):
    days = np.concatenate([read(source("2277", kind)) for kind in ("test", "other-day")])
    assert speakers(track(write(tmp_path / "reader.wav", days))) == {"guest-1"}


def test_a_crowd_of_twenty(corpus, speech, tmp_path):
    people = sorted(folder.name for folder in (corpus / "speech/speakers").iterdir())[:20]
    turns = track(write(tmp_path / "crowd.wav", np.concatenate([speech(p, 0, 10) for p in people])))
    assert [main_speaker(turns, 10 * i, 10 * i + 10) for i in range(20)] == guests(20)
    assert speakers(turns) - {"unknown"} == set(guests(20))


@pytest.mark.parametrize("models", ["both", "none"])
@pytest.mark.parametrize(
    ("stated", "found"), [("2", 2), ("3", 3), ("4", 4), ("1-2", 2), ("2-6", 3)]
)
def test_the_number_of_speakers_is_honoured(stated, found, models, speech, tmp_path):
    parts = [speech(name, start, 6) for start in (0, 30) for name in PEOPLE]
    path = write(tmp_path / "three.wav", np.concatenate(parts))
    turns = track("--speakers", stated, *["--models", tmp_path] * (models == "none"), path)
    assert speakers(turns) - {"unknown"} == set(guests(found))
    if found == 3:
        assert [main_speaker(turns, 6 * i, 6 * i + 6) for i in range(6)] == guests(3) * 2


@pytest.mark.parametrize("models", ["both", "none"])
def test_a_click_or_a_syllable_makes_no_guest(models, speech, tmp_path):
    pause, click = np.zeros(RATE), np.hanning(80) * np.sin(np.arange(80))
    syllable = max(np.split(speech("Bob", 0, 3), 10), key=np.std)
    parts = [speech("Ann", 0, 6), click, speech("Ann", 6, 4), syllable, speech("Ann", 10, 4)]
    samples = np.concatenate([np.append(part, pause) for part in parts])
    path = write(tmp_path / "asides.wav", samples)
    turns = track(*["--models", tmp_path] * (models == "none"), path)
    assert speakers(turns) - {"unknown"} == {"guest-1"}
    assert sum(seconds_of(turns, name, 6.5, 7.8) for name in speakers(turns)) == 0


def test_a_real_meeting_has_its_four_people(corpus):
    meeting = corpus / "ami/es2004a.flac"
    turns = track(meeting)
    key = [
        {"speaker": row[7], "start": float(row[3]), "end": float(row[3]) + float(row[4])}
        for row in map(str.split, (corpus / "ami/turns.rttm").read_text().splitlines())
        if row[1] == meeting.stem
    ]

    def shared(person, guest):
        theirs = [turn for turn in key if turn["speaker"] == person]
        return sum(seconds_of(turns, guest, turn["start"], turn["end"]) for turn in theirs)

    assert speakers(turns) - {"unknown"} == set(guests(4))
    matches = {max(guests(4), key=lambda guest: shared(person, guest)) for person in speakers(key)}
    assert len(matches) == 4

    output = launch(
        f"filesrc location={meeting} ! decodebin ! speakerid guests=true latency=3600 ! fakesink"
    ).stdout
    by_bin = final_turns(messages(output, "speaker-turn"))
    for guest in guests(4):
        assert seconds_of(by_bin, guest) == pytest.approx(seconds_of(turns, guest), abs=0.05)


def test_the_demo_names_everyone(tmp_path):
    output = run(TOP / "pipelines/demo/demo.sh", tmp_path).stdout
    names = re.findall(r"(?m)^[\d:.]+ - [\d:.]+  (\S+)", output)
    assert names == re.search(r"were spoken by (.*)\.", output)[1].split()
    assert "clip.wav\tSally\t" in output


def test_a_clip_that_stops_early_still_hears_a_second_voice(trio, speech, tmp_path):
    alone = write(tmp_path / "alone.wav", speech("Bob", 0, 40))
    both = write(tmp_path / "both.wav", np.concatenate([speech("Bob", 0, 12), speech("Cy", 0, 28)]))
    assert identify(trio, alone, both) == ["Bob", "Cy"]
    warnings = speakerid("identify", "-r", trio, alone, both).stderr.splitlines()
    assert ["both.wav: 2 people speak" in line for line in warnings] == [True]


def test_a_newcomer_is_heard_after_the_others_are_well_known(trio, speech, tmp_path):
    parts = [speech(name, start, 15) for start in (0, 15, 30) for name in ("Ann", "Bob")]
    parts += [speech("2277", 0, 6), speech("Ann", 45, 6)]
    turns = track("-r", trio, write(tmp_path / "late.wav", np.concatenate(parts)))
    assert seconds_of(turns, "unknown", 90, 96) > 5
    assert seconds_of(turns, "Ann", 96) > 5


def test_the_turns_do_not_depend_on_the_threads(speech, tmp_path):
    parts = [speech(name, start, 7) for start in range(0, 28, 7) for name in PEOPLE]
    path = write(tmp_path / "three.wav", np.concatenate(parts))
    one, many = track("-j1", path), track("-j3", path)
    assert one == many and speakers(one) >= set(guests(3))
