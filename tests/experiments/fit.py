#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fit the constants of a voice model's description on the corpus's background speakers.

`calibration` prints the group [calibration], and the built-in network's corrections by bandwidth.
`similarity` prints the group [similarity], which steers the tracker.
`stretches` prints the group [stretches], and the segmenter's threshold for speech.
"""

import argparse
import itertools
import os
import pickle
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gi
import numpy as np
import soundfile
import synthesis
from project import ENVIRONMENT, model_description
from scipy import optimize, special
from synthesis import RATE, Room, Turn

os.environ.update(ENVIRONMENT)
gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

AUDIO = f"audio/x-raw,format=F32LE,layout=interleaved,channels=1,rate={RATE}"
ROOMS = 4
MOST_BUILT_IN = 4
# Nats that are taken off each ratio. Without them, over 3% of these strangers would get a name.
CAUTION = 0.7
# With these weights, the score of an embedding is its cosine.
COSINE = "[calibration]\n" + "".join(f"{key}=1{';0' * 15}\n" for key in ("wide", "mixed", "narrow"))
# `assignment` is left out: it sets the confidences, which the diarization error does not see.
STEPS = {
    "noise": 0.15,
    "threshold": 0.03,
    "narrow-threshold": 0.03,
    "newcomer": 1.0,
    "least-speech": 0.5,
    "stray": 0.15,
    "profile-weight": 0.5,
}
# Overlap is left out: the segmenter finds synthetic overlap far more readily than real overlap.
STRETCH_STEPS = {"speech": 0.1, "least": 0.2, "longest": 1.0, "most": 0.5}
# Shorter stretches gain little, and the voice model would have to hear nearly all speech.
LOWEST = {"newcomer": -50, "longest": 3, "most": 0.5}


def speakerid(*words: Any) -> str:
    line = ["speakerid", *map(str, words)]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def unbiased_recipe(options: argparse.Namespace) -> Path:
    """The default recipe, with a built-in network that has not heard the held-out people."""
    background, recipe = options.work / "proxy.background", options.work / "proxy.recipe"
    if not background.exists():
        held_out = synthesis.held_out(options.corpus)
        others = [p for p in sorted((options.corpus / "background").iterdir()) if p not in held_out]
        speakerid("train-background", "--steps", 2500, "--output", background, *others)
    text = speakerid("recipes", "default")
    recipe.write_text(text.replace("background=default", f"background={background.name}"))
    return recipe


def models_with(options: argparse.Namespace, description: str, segmenter: str = "") -> Path:
    folder = options.work / "models"
    folder.mkdir(exist_ok=True)
    for model in options.models.glob("*.onnx"):
        (folder / model.name).unlink(missing_ok=True)
        (folder / model.name).symlink_to(model.resolve())
        text = segmenter if "segmentation" in model.name else description
        (folder / model.name).with_suffix(".model").write_text(text)
    return folder


def play(line: str, caps: str, items: Sequence[Any]) -> list[Gst.Structure]:
    """Sends buffers and events into the element `in`, and returns the element messages."""
    pipeline = Gst.parse_launch(line)
    pad = pipeline.get_by_name("in").get_static_pad("sink")
    segment = Gst.Segment()
    segment.init(Gst.Format.TIME)
    pipeline.set_state(Gst.State.PLAYING)
    opening = Gst.Event.new_stream_start("fit"), Gst.Event.new_caps(Gst.Caps.from_string(caps))
    for item in [*opening, Gst.Event.new_segment(segment), *items, Gst.Event.new_eos()]:
        if isinstance(item, Gst.Event):
            pad.send_event(item)
        elif pad.chain(item) != Gst.FlowReturn.OK:
            raise RuntimeError(pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR).parse_error())
    messages = []
    while message := pipeline.get_bus().pop_filtered(Gst.MessageType.ELEMENT):
        messages.append(message.get_structure().copy())
    pipeline.set_state(Gst.State.NULL)
    return messages


def as_buffer(samples: np.ndarray) -> Gst.Buffer:
    return Gst.Buffer.new_wrapped(samples.astype(np.float32).tobytes())


def excerpt(rng: np.random.Generator, dry: np.ndarray, least: float, most: float) -> np.ndarray:
    """Some seconds between the two, with a second before them for the room to ring with."""
    length = min(int((1 + np.exp(rng.uniform(np.log(least), np.log(most)))) * RATE), len(dry))
    start = rng.integers(len(dry) - length + 1)
    return dry[start : start + length] / dry.std()


def trial_round(options: argparse.Namespace, number: int) -> np.ndarray:
    """A row for each trial: same, cosine, built-in ratio, the two lengths, and narrow sides.

    People share rooms and lines, so that a channel in common is no evidence.
    """
    rng, people = np.random.default_rng([1, number]), synthesis.held_out(options.corpus)
    rooms = [(Room(rng, rng.random() < 0.7), synthesis.draw_line(rng, 0)) for _ in range(ROOMS)]
    rooms[0] = Room(rng, rng.random() < 0.3), synthesis.draw_line(rng, 1)
    homes, folder = rng.integers(ROOMS, size=len(people)), options.work / "enrolments"
    enrolled, clips, talkers = {}, [], []
    folder.mkdir(exist_ok=True)

    def hear(dry: np.ndarray, room: int, seat: int) -> np.ndarray:
        place, line = rooms[room]
        return synthesis.transmit(place.record(place.place(dry, seat), rng), line)[RATE:]

    for person, home in zip(people, homes, strict=True):
        first, *others = synthesis.recordings(person)
        seat, half = rng.integers(4), len(first) // 2
        if others:
            dry = excerpt(rng, first[:half], rng.choice([5, 15]), 32)
            soundfile.write(folder / f"{person.name}.wav", hear(dry, home, seat), RATE)
            enrolled[person.name] = int(home == 0)
        for _ in range(10 if others else 2):
            same_day = not others or rng.random() < 0.5
            dry = first[half:] if same_day else others[rng.integers(len(others))]
            room = home if rng.random() < (0.9 if same_day else 0.3) else rng.integers(ROOMS)
            place = seat if rng.random() < 0.4 else rng.integers(4, 8)
            clips.append(hear(excerpt(rng, dry, 0.4, rng.choice([3, 12])), room, place))
            talkers.append(person.name)

    recipe, models = unbiased_recipe(options), models_with(options, COSINE)
    rosters = [options.work / f"{name}.roster" for name in ("default", "none")]
    for roster in rosters:
        roster.unlink(missing_ok=True)
        choice = "--models", models, "--voice-model", roster.stem
        speakerid("enroll", "-r", roster, "--recipe", recipe, *choice, *folder.iterdir())
    rows = [line.split("\t") for line in speakerid("list", "-r", rosters[0]).splitlines()[1:]]

    end = Gst.Structure.new_empty("speaker-end-utterance")
    events = (Gst.Event.new_custom(Gst.EventType.CUSTOM_DOWNSTREAM, end.copy()) for _ in clips)
    messages = play(
        f"speakerembed name=in roster={rosters[0]} models={models} track=false post-messages=true "
        + " tee. ".join(
            [
                "! tee name=tee",
                *(f"! speakerscore roster={r} ! fakesink async=false" for r in rosters),
            ]
        ),
        AUDIO,
        [item for pair in zip(map(as_buffer, clips), events, strict=True) for item in pair],
    )
    trials, voice, answers, talker = [], None, [], iter(talkers)
    for message in messages:
        if message.get_name() == "speaker-voice":
            voice = message
            continue
        answers.append(message)
        if len(answers) < 2:
            continue
        name = next(talker)
        if voice and message.get_value("status") != "no-speech":
            scores = [answer.get_array("scores")[1] for answer in answers]
            trials += [
                [
                    name == person,
                    *(score.get_nth(i) for score in scores),
                    voice.get_value("embedded"),
                ]
                + [float(seconds), voice.get_value("narrow-band") + enrolled[person]]
                for i, (person, seconds) in enumerate(rows)
            ]
        voice, answers = None, []
    return np.array(trials, float)


def logistic_regression(terms: np.ndarray, same: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """The weights that give log-likelihood ratios, under a normal prior around zero."""
    prior, sign = special.logit(same.mean()), 2 * same - 1

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        odds = sign * (terms @ (scaled * deviations) + prior)
        slope = -(sign * special.expit(-odds)) @ terms * deviations
        return np.logaddexp(0, -odds).sum() + scaled @ scaled / 2, slope + scaled

    return optimize.minimize(loss, np.zeros(len(deviations)), jac=True).x * deviations


def fit_calibration(options: argparse.Namespace) -> None:
    parts = []
    for number in range(options.rounds):
        kept = options.work / f"trials-{number}.npy"
        if not kept.exists():
            np.save(kept, trial_round(options, number))
        parts.append(np.load(kept))
    trials = np.concatenate(parts)
    print("[calibration]")
    for sides, key in enumerate(["wide", "mixed", "narrow"]):
        same, cosine, ratio, test, person, _ = trials[trials[:, -1] == sides].T
        scale, offset = logistic_regression(np.c_[ratio, ratio * 0 + 1], same, np.array([5, 20]))
        print(
            f"# {same.sum():.0f} of {len(same)} trials; built-in ratio x {scale:.2f} {offset:+.2f}"
        )
        ratio = MOST_BUILT_IN * np.tanh(ratio / MOST_BUILT_IN)
        test, person = (1 + np.minimum(test, 12)) ** -0.5, (1 + np.minimum(person, 30)) ** -0.5
        evidence = np.c_[cosine, np.minimum(ratio, 0), np.maximum(ratio, 0), test * 0 + 1]
        lengths = np.c_[test * 0 + 1, test, test**2, person]
        terms = (evidence[:, :, None] * lengths[:, None]).reshape(len(same), -1)
        # The built-in network hears the room and the line too, more so in real rooms than in these.
        # So it only helps where speech is short, and never where a telephone is involved.
        built_in = [0, 0, sides == 0, 0]
        deviations = np.array([[30, 9, 9, 6], built_in, built_in, [20, 6, 6, 4]], float)
        weights = logistic_regression(terms, same, deviations.ravel())
        weights[-4] -= CAUTION
        print(f"{key}=" + ";".join(f"{round(weight, 2) + 0:g}" for weight in weights))


class Conversation(NamedTuple):
    turns: list[Turn]
    caps: str
    records: list[tuple[int, int, bytes]]
    nanoseconds: int


def conversations(options: argparse.Namespace) -> Iterator[tuple[np.ndarray, list[Turn]]]:
    people = synthesis.held_out(options.corpus)
    talkative = np.array([min(len(synthesis.recordings(p)[0]) / RATE, 60) for p in people])
    for number in range(options.conversations):
        rng = np.random.default_rng([2, number])
        count, odds = rng.integers(2, 6), talkative / talkative.sum()
        chosen = rng.choice(len(people), count, replace=False, p=odds)
        seconds, array = rng.choice([30, 30, 60, 120]), number >= 0.7 * options.conversations
        talkers, lively = [people[i] for i in chosen], number % 5 in (1, 4)
        yield synthesis.converse(rng, talkers, seconds * (1 + array), array, lively)


def embed(samples: np.ndarray, turns: list[Turn], settings: str) -> Conversation:
    """Keeps the time, the length and the bytes of each record of the stream of scores."""
    audio, beam = AUDIO, ""
    if samples.ndim > 1:
        audio = AUDIO.replace("channels=1", f"channels={samples.shape[1]},channel-mask=(bitmask)0")
        beam = f"gccphatbeam beam=auto array={synthesis.ARRAY} !"
    pipeline = Gst.parse_launch(
        f'appsrc name=source format=time caps="{audio}" ! {beam} speakerembed {settings} ! '
        "speakerscore ! appsink name=sink sync=false"
    )
    pipeline.set_state(Gst.State.PLAYING)
    pipeline.get_by_name("source").emit("push-buffer", as_buffer(samples))
    pipeline.get_by_name("source").emit("end-of-stream")
    records = []
    while sample := pipeline.get_by_name("sink").emit("pull-sample"):
        buffer, caps = sample.get_buffer(), sample.get_caps().to_string()
        records.append((buffer.pts, buffer.duration, buffer.extract_dup(0, buffer.get_size())))
    pipeline.set_state(Gst.State.NULL)
    return Conversation(turns, caps, records[:-1], len(samples) * Gst.SECOND // RATE)


def activity(turns: Sequence[Turn], length: int) -> np.ndarray:
    names = sorted({turn.speaker for turn in turns})
    speaking = np.zeros((len(names), length), bool)
    for turn in turns:
        speaking[names.index(turn.speaker), round(turn.start * 100) : round(turn.end * 100)] = True
    return speaking


def errors(truth: Sequence[Turn], found: Sequence[Turn], seconds: float) -> np.ndarray:
    """Hundredths of a second that are missed, falsely found, confused, and speech."""
    length = int(seconds * 100)
    scored = np.ones(length, bool)
    for edge in [round(time * 100) for turn in truth for time in turn[1:]]:
        scored[max(edge - 25, 0) : edge + 25] = False
    key, answer = (activity(turns, length)[:, scored] for turns in (truth, found))
    shared = key.astype(float) @ answer.T
    right = shared[optimize.linear_sum_assignment(shared, maximize=True)].sum()
    extra, paired = answer.sum(0) - key.sum(0), np.minimum(answer.sum(0), key.sum(0)).sum()
    return np.array([-extra[extra < 0].sum(), extra[extra > 0].sum(), paired - right, key.sum()])


def track(conversation: Conversation, constants: dict[str, float], latency: float) -> list[Turn]:
    caps = Gst.Caps.from_string(conversation.caps)
    caps.set_value("similarity", " ".join(f"{name}={value}" for name, value in constants.items()))
    items, now, step = [], 0, Gst.SECOND // 10
    for time, length, data in [*conversation.records, (conversation.nanoseconds, 0, b"end")]:
        items += [Gst.Event.new_gap(at, min(step, time - at)) for at in range(now, time, step)]
        now = max(now, time + length)
        items.append(Gst.Buffer.new_wrapped(data))
        items[-1].pts, items[-1].duration = time, length
    line = f"speakertrack name=in guests=true latency={latency} ! fakesink async=false"
    return [
        Turn(
            turn.get_value("speaker"),
            turn.get_value("timestamp") / 1e9,
            (turn.get_value("timestamp") + turn.get_value("duration")) / 1e9,
        )
        for turn in play(line, caps.to_string(), items[:-1])
        if turn.get_value("final")
    ]


def descend(
    measure: Callable[[dict[str, float]], np.ndarray],
    best: dict[str, float],
    steps: dict[str, float],
    sweeps: int,
) -> dict[str, float]:
    """One constant at a time moves for as long as the diarization error falls."""
    least = measure(best)
    for _ in range(sweeps):
        for name, step in [(name, sign * step) for name, step in steps.items() for sign in (1, -1)]:
            while round(best[name] + step, 3) >= LOWEST.get(name, 0.001):
                tried = {**best, name: round(best[name] + step, 3)}
                error = measure(tried)
                print("#", name, tried[name], error.round(2).tolist(), flush=True)
                if error.sum() >= least.sum() - 0.1:
                    break
                best, least = tried, error
    print("# Missed, falsely found and confused, in %, at each latency:", least.round(2).tolist())
    return best


def group(name: str, constants: dict[str, float]) -> str:
    return f"[{name}]\n" + "".join(f"{key}={value:g}\n" for key, value in constants.items())


def fit_similarity(options: argparse.Namespace) -> None:
    settings = f"recipe={unbiased_recipe(options)} models={options.models}"
    heard = {}
    for latency, stride in ((3600, 1), (1, 3))[: 1 + options.live]:
        kept = options.work / f"conversations-{latency}.pickle"
        if not kept.exists():
            talks = itertools.islice(conversations(options), 0, None, stride)
            records = [tuple(embed(*talk, f"{settings} latency={latency}")) for talk in talks]
            kept.write_bytes(pickle.dumps(records))
        heard[latency] = [Conversation(*record) for record in pickle.loads(kept.read_bytes())]

    def measure(constants: dict[str, float]) -> np.ndarray:
        sums = [
            np.sum(
                [errors(c.turns, track(c, constants, latency), c.nanoseconds / 1e9) for c in talks],
                0,
            )
            for latency, talks in heard.items()
        ]
        return np.array([100 * total[:3] / total[3] for total in sums])

    text = Gst.Caps.from_string(heard[3600][0].caps).get_structure(0).get_string("similarity")
    best = {name: float(value) for name, value in (word.split("=") for word in text.split())}
    print(group("similarity", descend(measure, best, STEPS, options.sweeps)))


def fit_stretches(options: argparse.Namespace) -> None:
    """The networks run again for each try, on the conversations that have one microphone."""
    truth = {}
    for number, (samples, turns) in enumerate(conversations(options)):
        if samples.ndim == 1:
            soundfile.write(options.work / f"{number}.wav", samples, RATE)
            truth[str(number)] = turns, len(samples) / RATE

    def describe(constants: dict[str, float]) -> tuple[str, str]:
        others = {name: value for name, value in constants.items() if name != "speech"}
        return group("stretches", others), group("activity", {"speech": constants["speech"]})

    def measure(constants: dict[str, float]) -> np.ndarray:
        words = "track", "-f", "rttm", "--models", models_with(options, *describe(constants))
        found: dict[str, list[Turn]] = {name: [] for name in truth}
        answer = speakerid(*words, *(options.work / f"{name}.wav" for name in truth))
        for row in map(str.split, answer.splitlines()):
            found[row[1]].append(Turn(row[7], float(row[3]), float(row[3]) + float(row[4])))
        total = np.sum([errors(key, found[name], end) for name, (key, end) in truth.items()], 0)
        return 100 * total[:3] / total[3]

    shipped = {
        **model_description("embed")["stretches"],
        **model_description("segment")["activity"],
    }
    start = {name: float(shipped[name]) for name in STRETCH_STEPS}
    print(*describe(descend(measure, start, STRETCH_STEPS, options.sweeps)), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    fits = {
        "calibration": fit_calibration,
        "similarity": fit_similarity,
        "stretches": fit_stretches,
    }
    parser.add_argument("group", choices=fits)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path, help="keeps what takes long to make")
    parser.add_argument("--models", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--conversations", type=int, default=60)
    parser.add_argument("--sweeps", type=int, default=2)
    parser.add_argument("--live", action="store_true", help="count the error at latency 1 too")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    Gst.init(None)
    fits[options.group](options)


if __name__ == "__main__":
    main()
