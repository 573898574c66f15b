# SPDX-License-Identifier: LGPL-2.1-or-later
"""Following recorded meetings, with the command and with gst-launch lines."""

import base64
import os
import shutil
import subprocess

import numpy as np
import pytest
from meeting import ARRAY, GUEST, final_turns, order, parse, track
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait
from support import RATE, STRANGER, identify, launch, messages, read, run, speakerid, write

HOSTILE = {
    "slt": 'Zoë "Z"\tO\'Neil',
    "rms": "</script><img src=x onerror=alert(1)> &amp; --> {\\an8}",
    "awb": "=1+1",
}


def named(meeting, guest):
    return [guest if voice == GUEST else voice for voice in meeting.voices]


@pytest.fixture(scope="module")
def hostile(roster, tmp_path_factory):
    path = shutil.copy(roster, tmp_path_factory.mktemp("hostile"))
    for old, new in HOSTILE.items():
        speakerid("rename", "-r", path, old, new)
    return path


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in [
        "headless",
        "no-sandbox",
        "disable-dev-shm-usage",
        "mute-audio",
        "no-proxy-server",
    ]:
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    buses = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
    service = Service(shutil.which("chromedriver"), env={**os.environ, **buses, "G_DEBUG": ""})
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


def test_names_follow_voices_to_other_seats(team, meeting):
    turns = track("-r", team, "--array", ARRAY, meeting.path)
    assert [turn["speaker"] for turn in turns] == named(meeting, "unknown")
    assert [turn["start"] for turn in turns] == pytest.approx(meeting.starts, abs=0.4)
    assert [turn["azimuth"] for turn in turns] == pytest.approx(meeting.azimuths, abs=3)
    assert "azimuth" not in track("-r", team, meeting.path)[0]


@pytest.mark.parametrize("recipe", ["upc-ds", "upc-df", "limsi-ds"])
def test_the_papers_recipes_track_too(roster_of, chat, recipe):
    assert order(track("-r", roster_of(recipe), chat.path)) == chat.voices


@pytest.mark.parametrize("windows", ["window=1", "window=0.6 hop=0.2"])
def test_turns_in_the_windows_of_a_user(roster, chat, windows):
    line = (
        f"filesrc location={chat.path} ! wavparse ! speakerid roster={roster} {windows} ! fakesink"
    )
    output = launch(line).stdout
    assert order(final_turns(messages(output, "speaker-turn"))) == chat.voices
    assert len(messages(output, "speaker-id")) >= int(chat.seconds)


def test_with_no_roster_everyone_is_a_guest(meeting):
    numbers = {voice: n for n, voice in enumerate(dict.fromkeys(meeting.voices), 1)}
    assert order(track(meeting.path)) == [f"guest-{numbers[voice]}" for voice in meeting.voices]


def test_a_guest_becomes_a_person(team, meeting, voices, tmp_path):
    roster = shutil.copy(team, tmp_path)
    speakerid("track", "-r", roster, "--guests", "-f", "rttm", "-o", tmp_path, meeting.path)
    labels = ["--labels", tmp_path / "weekly meeting.rttm", "--label", "guest-1"]
    speakerid("enroll", "-r", roster, *labels, "--name", "Sal", meeting.path)
    assert order(track("-r", roster, meeting.path)) == named(meeting, "Sal")
    assert identify(roster, voices.enrolment(GUEST)) == ["Sal"]


def test_buffers_and_liveness_change_nothing(roster, meeting):
    def turns(before, way=""):
        bin_ = f"speakerid roster={roster} array={ARRAY} {way}"
        line = f"fdsrc ! wavparse ! {before} ! {bin_} ! fakesink"
        with meeting.path.open() as file:
            return messages(launch(line, stdin=file).stdout, "speaker-turn")

    whole = turns("identity")
    assert turns("audiobuffersplit output-buffer-duration=1/100") == whole
    assert turns("audiobuffersplit output-buffer-duration=7/3") == whole
    assert turns("identity", "batch=true threaded=true") == whole
    assert len(whole) < 4 * len(meeting.voices)
    by_command = track("-r", roster, "--array", ARRAY, "--latency", 1, meeting.path)
    assert [
        {key: t[key] for key in ("speaker", "start", "end")} for t in by_command
    ] == final_turns(whole)


def test_noise_has_no_turns(roster, tmp_path):
    time = np.arange(8 * RATE) / RATE
    hum = 0.05 * np.sin(2 * np.pi * 50 * time) + 0.01 * np.random.default_rng(0).normal(
        size=time.size
    )
    path = write(tmp_path / "hum.wav", np.pad(hum, 2 * RATE))
    assert speakerid("track", "-r", roster, "-f", "vtt", path).stdout == "WEBVTT\n\n"


def test_an_archive(roster, chat, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ["a.wav", "c.wav"]:
        shutil.copy(chat.path, tmp_path / "in" / name)
    (tmp_path / "in/b.wav").touch()
    words = ["track", "-r", roster, "-f", "srt", "in"]
    assert "--output-dir" in speakerid(*words, cwd=tmp_path, status=2).stderr
    assert "b.wav" in speakerid(*words, "-o", "out/new", cwd=tmp_path, status=1).stderr
    alone = speakerid("track", "-r", roster, "-f", "srt", chat.path).stdout
    written = {path.name: path.read_text() for path in (tmp_path / "out/new").iterdir()}
    assert written == {"a.srt": alone, "c.srt": alone}
    turns = track("-r", roster, "in/c.wav", "in/a.wav", cwd=tmp_path)
    assert [turn["recording"] for turn in turns] == [*"cccaaa"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-f", "pdf", "a.wav"], "pdf"),
        (["--latency", "-1", "a.wav"], "latency"),
        (["--live", "a.wav"], "either"),
        ([], "either"),
        (["one/a.wav", "two/a.flac"], "Two recordings"),
    ],
)
def test_wrong_arguments(words, cause):
    assert cause in speakerid("track", *words, status=2).stderr


def test_names_stay_text(hostile, chat):
    def output(form):
        return speakerid("track", "-r", hostile, "-f", form, chat.path).stdout

    names = [HOSTILE[voice] for voice in chat.voices]
    spaced = [name.replace("\t", " ") for name in names]
    assert [turn["speaker"] for turn in parse(output("jsonl"))] == names
    assert [line.split("  ")[1] for line in output("text").splitlines()] == spaced
    rows = [line.split() for line in output("rttm").splitlines()]
    assert [(len(row), row[7]) for row in rows] == [(10, n.replace(" ", "_")) for n in spaced]

    line = "-q fdsrc ! subparse ! fdsink sync=false"
    shown = run("gst-launch-1.0", *line.split(), input=output("srt")).stdout
    escapes = {"\u2060": "", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}
    assert "<" not in shown
    for escape, character in escapes.items():
        shown = shown.replace(escape, character)
    assert shown == "".join(spaced)


def test_a_browser_reads_the_voice_tags(hostile, chat, browser):
    vtt = speakerid("track", "-r", hostile, "-f", "vtt", chat.path).stdout
    browser.get("about:blank")
    script = """
        const [text, done] = arguments, video = document.createElement("video");
        const track = video.appendChild(document.createElement("track"));
        track.src = URL.createObjectURL(new Blob([text], { type: "text/vtt" }));
        track.track.mode = "hidden";
        track.onload = () => done([...track.track.cues].map((cue) => cue.getCueAsHTML())
          .map((html) => [html.firstChild.title, html.textContent]));"""
    spaced = [HOSTILE[voice].replace("\t", " ") for voice in chat.voices]
    assert browser.execute_async_script(script, vtt) == [[name, name] for name in spaced]


def test_the_page(hostile, meeting, voices, browser, tmp_path):
    hostile = shutil.copy(hostile, tmp_path)
    speakerid("enroll", "-r", hostile, voices.enrolment(STRANGER))
    recording = shutil.copy(meeting.path, tmp_path / "<b>&amp;.wav")
    speakerid("track", "-r", hostile, "--array", ARRAY, "-f", "html", "-o", tmp_path, recording)
    turns = track("-r", hostile, "--array", ARRAY, recording)
    browser.get((tmp_path / "<b>&amp;.html").as_uri())

    def texts(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return browser.execute_script(script, selector)

    def player(field):
        return browser.execute_script(f"return document.querySelector('audio').{field}")

    assert texts("h1") == ["<b>&amp;"]
    assert sorted(texts("#names .name")) == sorted([*HOSTILE.values(), STRANGER])
    assert texts("#turns .name") == [turn["speaker"] for turn in turns]
    assert texts("#people td:nth-child(4)") == ["2"] * 4
    assert sum(int(share[:-1]) for share in texts("#people .share")) == pytest.approx(100, abs=2)
    assert texts("img, b") == []

    WebDriverWait(browser, 20).until(lambda _: player("readyState") >= 2)
    assert player("duration") == pytest.approx(meeting.seconds, abs=0.3)
    block = browser.execute_script("return turns[4].elements[0]")
    browser.execute_script("player.playbackRate = 0.0625")
    block.click()
    WebDriverWait(browser, 20).until(lambda _: texts("#now") == [turns[4]["speaker"]])
    assert player("currentTime") == pytest.approx(turns[4]["start"], abs=0.5)
    assert not player("paused")
    assert browser.get_log("browser") == []

    mp3 = base64.b64decode(texts("#sound")[0])
    (tmp_path / "sound.mp3").write_bytes(mp3)
    assert order(track("-r", hostile, tmp_path / "sound.mp3")) == order(turns)


def test_the_page_counts_interruptions(roster, voices, browser, tmp_path):
    first, second = (read(voices.enrolment(voice))[RATE : 4 * RATE] for voice in ["slt", "rms"])
    path = write(tmp_path / "cut.wav", np.concatenate([first, second, np.zeros(RATE), first]))
    speakerid("track", "-r", roster, "-f", "html", "-o", tmp_path, path)
    browser.get((tmp_path / "cut.html").as_uri())
    rows = [row.split() for row in browser.find_element("id", "people").text.splitlines()]
    assert {row[0]: row[-2:] for row in rows} == {"slt": ["0", "1"], "rms": ["1", "0"]}


@pytest.fixture(scope="module")
def film(chat):
    path = chat.path.with_suffix(".mkv")
    launch(
        f"videotestsrc pattern=black num-buffers={int(chat.seconds * 5)} ! "
        "video/x-raw,width=640,height=240,framerate=5/1 ! jpegenc ! matroskamux name=mux ! "
        f"filesink location={path} filesrc location={chat.path} ! wavparse ! audioconvert ! "
        "audioresample ! opusenc ! mux."
    )
    return path


@pytest.mark.parametrize("align", ["false", "true"])
def test_playbin(roster, chat, film, align):
    filter_ = f"audio-filter=speakerid roster={roster} align={align}"
    # With its soft-volume flag, playbin leaks an element beside any filter.
    sinks = ["audio-sink=fakesink", "video-sink=fakesink", "flags=audio+video"]
    output = run("gst-launch-1.0", "-mf", "playbin", f"uri={film.as_uri()}", filter_, *sinks).stdout
    assert order(final_turns(messages(output, "speaker-turn"))) == chat.voices


def test_names_over_video(roster, chat, film, tmp_path):
    launch(
        f"filesrc location={film} ! decodebin name=media "
        "media. ! video/x-raw ! queue ! videoconvert ! textoverlay name=names ! videoconvert ! "
        f"video/x-raw,format=GRAY8 ! filesink location={tmp_path}/frames "
        f"media. ! audio/x-raw ! queue ! speakerid name=id roster={roster} align=true ! queue ! "
        "fakesink id.turns ! speakertext format=overlay ! queue ! names.text_sink"
    )
    frames = np.fromfile(tmp_path / "frames", np.uint8).reshape(-1, 640 * 240)
    assert len(frames) == int(chat.seconds * 5)
    captions = [frames[int(5 * (start + 2))] for start in chat.starts]
    assert all(caption.max() > 100 for caption in captions)
    assert len({caption.tobytes() for caption in captions}) == len(chat.voices)
    assert frames[0].max() < 50


def test_subtitles_from_the_turns_pad(roster, chat, tmp_path):
    launch(
        f"filesrc location={chat.path} ! decodebin ! speakerid name=id roster={roster} "
        f"id.turns ! speakertext format=vtt ! filesink location={tmp_path}/chat.vtt"
    )
    by_command = speakerid("track", "-r", roster, "--latency", 1, "-f", "vtt", chat.path).stdout
    assert (tmp_path / "chat.vtt").read_text() == by_command


def test_the_turns_pad_needs_turns(roster):
    line = f"audiotestsrc ! speakerid name=id roster={roster} track=false id.turns ! fakesink"
    assert "track=false" in launch(line, status=None).stderr


def test_enrolling_leaves_out_a_second_voice(voices, tmp_path):
    def enroll(parts, **options):
        path = write(tmp_path / "take.wav", np.concatenate(parts))
        words = [
            "--name",
            "Kal",
            "--seconds",
            12,
            "--source",
            f"filesrc location={path} ! wavparse",
        ]
        return speakerid("enroll", "-r", roster, *words, **options)

    roster = tmp_path / "new.roster"
    kal, slt = (read(voices.enrolment(voice)) for voice in [STRANGER, "slt"])
    result = enroll([kal[: 7 * RATE], slt[: 8 * RATE]], status=1)
    assert "Several people spoke" in result.stderr
    assert not roster.exists()

    assert (
        "Enrolled Kal from 12."
        in enroll([kal[: 5 * RATE], slt[: 6 * RATE], kal[5 * RATE :]]).stdout
    )
    assert identify(roster, voices.clip(STRANGER), voices.clip("slt")) == ["Kal", "unknown"]


def test_a_newcomer_is_named_without_a_gap(team, voices, tmp_path):
    roster = shutil.copy(team, tmp_path)
    samples = read(voices.enrolment(GUEST)).astype("<f4")
    source = "fdsrc ! rawaudioparse pcm-format=f32le sample-rate=16000 num-channels=1"
    words = ["speakerid", "track", "-r", roster, "-f", "jsonl", "--source", source]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        # A pipe holds about a second, so the rest has been heard when this returns.
        process.stdin.write(samples[: 8 * RATE].tobytes())
        speakerid("enroll", "-r", roster, "--name", "Sal", voices.enrolment(GUEST))
        turns = parse(process.communicate(samples[8 * RATE :].tobytes(), timeout=60)[0].decode())
    assert order(turns) == ["unknown", "Sal"]
    assert turns[-1]["start"] < 11
    assert turns[-1]["start"] - turns[-2]["end"] < 0.5
