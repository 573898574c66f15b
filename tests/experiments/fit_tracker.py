# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fits the groups [similarity] and [stretches] on synthetic conversations."""

import argparse
import itertools
import pickle
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import synthesis
from fitting import AUDIO, Gst, as_buffer, models_with, play, speakerid, unbiased_recipe
from project import model_description
from scipy import optimize
from synthesis import RATE, Turn

STEPS = {
    "noise": 0.15,
    "threshold": 0.03,
    "narrow-threshold": 0.03,
    "newcomer": 1.0,
    "least-speech": 0.5,
    "stray": 0.15,
    "profile-weight": 0.5,
}
# The diarization error does not see this. `assignment` is in neither fit: it steers both who gets
# a stretch and how surely, and the best value for one is worse for the other.
CONFIDENCE_STEPS = {"short-turn": 0.05}
# Overlap is left out: the segmenter finds synthetic overlap far more readily than real overlap.
STRETCH_STEPS = {"speech": 0.1, "least": 0.2, "longest": 1.0, "most": 0.5}
# Shorter stretches gain little, and the voice model would have to hear nearly all speech.
LOWEST = {"newcomer": -50, "longest": 3, "most": 0.5}
# The final turns, each with its confidence if it has one.
Found = dict[Turn, float | None]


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


def embed(samples: np.ndarray, turns: list[Turn], settings: str, scoring: str) -> Conversation:
    """Keeps the time, the length and the bytes of each record of the stream of scores."""
    audio, beam = AUDIO, ""
    if samples.ndim > 1:
        audio = AUDIO.replace("channels=1", f"channels={samples.shape[1]},channel-mask=(bitmask)0")
        beam = f"gccphatbeam beam=auto array={synthesis.ARRAY} !"
    pipeline = Gst.parse_launch(
        f'appsrc name=source format=time caps="{audio}" ! {beam} speakerembed {settings} ! '
        f"speakerscore {scoring} ! appsink name=sink sync=false"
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


def track(conversation: Conversation, constants: dict[str, float], latency: float) -> Found:
    caps = Gst.Caps.from_string(conversation.caps)
    caps.set_value("similarity", " ".join(f"{name}={value}" for name, value in constants.items()))
    items, now, step = [], 0, Gst.SECOND // 10
    for time, length, data in [*conversation.records, (conversation.nanoseconds, 0, b"end")]:
        items += [Gst.Event.new_gap(at, min(step, time - at)) for at in range(now, time, step)]
        now = max(now, time + length)
        items.append(Gst.Buffer.new_wrapped(data))
        items[-1].pts, items[-1].duration = time, length
    line = f"speakertrack name=in guests=true latency={latency} ! fakesink async=false"
    return {
        Turn(
            turn.get_value("speaker"),
            turn.get_value("timestamp") / 1e9,
            (turn.get_value("timestamp") + turn.get_value("duration")) / 1e9,
        ): turn.get_value("confidence")
        for turn in play(line, caps.to_string(), items[:-1])
        if turn.get_value("final")
    }


def descend(
    measure: Callable[[dict[str, float]], np.ndarray],
    best: dict[str, float],
    steps: dict[str, float],
    sweeps: int,
) -> dict[str, float]:
    """One constant at a time moves for as long as the sum of the measure falls."""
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
    print("# At the best:", least.round(2).tolist())
    return best


def group(name: str, constants: dict[str, float]) -> str:
    return f"[{name}]\n" + "".join(f"{key}={value:g}\n" for key, value in constants.items())


def enroll(options: argparse.Namespace) -> Path:
    """Those who have a second recording are enrolled from it, so the rest are guests."""
    roster, folder = options.work / "talkers.roster", options.work / "talkers"
    if not roster.exists():
        folder.mkdir(exist_ok=True)
        for person in synthesis.held_out(options.corpus):
            for other in synthesis.recordings(person)[1:2]:
                soundfile.write(folder / f"{person.name}.wav", other[: 30 * RATE], RATE)
        words = "--recipe", unbiased_recipe(options), "--models", options.models
        speakerid("enroll", "-r", roster, *words, *folder.iterdir())
    return roster


def hear(options: argparse.Namespace, roster: Path | None = None) -> dict[int, list[Conversation]]:
    """The conversations at each latency."""
    scoring = f"roster={roster}" if roster else ""
    settings = f"{scoring or f'recipe={unbiased_recipe(options)}'} models={options.models}"
    heard = {}
    for latency, stride in ((3600, 1), (1, 3))[: 1 + options.live]:
        kept = options.work / f"{roster.stem if roster else 'conversations'}-{latency}.pickle"
        if not kept.exists():
            talks = itertools.islice(conversations(options), 0, None, stride)
            records = [
                tuple(embed(*talk, f"{settings} latency={latency}", scoring)) for talk in talks
            ]
            kept.write_bytes(pickle.dumps(records))
        heard[latency] = [Conversation(*record) for record in pickle.loads(kept.read_bytes())]
    return heard


def similarity_of(conversation: Conversation) -> dict[str, float]:
    text = Gst.Caps.from_string(conversation.caps).get_structure(0).get_string("similarity")
    return {name: float(value) for name, value in (word.split("=") for word in text.split())}


def fit_tracking(
    heard: dict[int, list[Conversation]],
    judge: Callable[[list[tuple[Conversation, Found]]], np.ndarray | float],
    steps: dict[str, float],
    sweeps: int,
) -> None:
    """Prints the constants at which the sum of what `judge` gives at each latency is lowest."""

    def measure(constants: dict[str, float]) -> np.ndarray:
        return np.array(
            [
                judge([(talk, track(talk, constants, latency)) for talk in talks])
                for latency, talks in heard.items()
            ]
        )

    print(group("similarity", descend(measure, similarity_of(heard[3600][0]), steps, sweeps)))


def fit_similarity(options: argparse.Namespace) -> None:
    def shares(results: list[tuple[Conversation, Found]]) -> np.ndarray:
        total = np.sum([errors(c.turns, list(f), c.nanoseconds / 1e9) for c, f in results], 0)
        return 100 * total[:3] / total[3]

    print("# Missed, falsely found and confused, in %, at each latency")
    fit_tracking(hear(options), shares, STEPS, options.sweeps)


def log_loss(truth: Sequence[Turn], found: Found) -> float:
    """A turn is right if its person speaks for most of it. A guest is whoever is most of them."""

    def shared(turn: Turn, person: str) -> float:
        theirs = (t for t in truth if t.speaker == person)
        return sum(max(min(turn.end, t.end) - max(turn.start, t.start), 0) for t in theirs)

    loss = 0.0
    for label in {turn.speaker for turn in found} - {"unknown"}:
        turns = [turn for turn in found if turn.speaker == label]
        totals = {t.speaker: sum(shared(turn, t.speaker) for turn in turns) for t in truth}
        person = max(totals, key=totals.__getitem__) if label.startswith("guest-") else label
        for turn in turns:
            if (said := found[turn]) is not None:
                right = shared(turn, person) > (turn.end - turn.start) / 2
                loss -= np.log(max(said if right else 1 - said, 1e-3))
    return loss


def fit_confidences(options: argparse.Namespace) -> None:
    def loss(results: list[tuple[Conversation, Found]]) -> float:
        return sum(log_loss(talk.turns, found) for talk, found in results)

    print("# The log loss of the turns' confidences, in nats, at each latency")
    fit_tracking(hear(options, enroll(options)), loss, CONFIDENCE_STEPS, options.sweeps)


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
    print("# Missed, falsely found and confused, in %")
    start = {name: float(shipped[name]) for name in STRETCH_STEPS}
    print(*describe(descend(measure, start, STRETCH_STEPS, options.sweeps)), sep="\n")
