# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fits the group [calibration] on trials of clips against enrolments."""

import argparse

import numpy as np
import soundfile
import synthesis
from fitting import AUDIO, Gst, as_buffer, models_with, play, speakerid, unbiased_recipe
from scipy import optimize, special
from synthesis import RATE, Room

ROOMS = 4
MOST_BUILT_IN = 4
# Nats that are taken off each ratio. Without them, over 3% of these strangers would get a name.
CAUTION = 0.7
# With these weights, the score of an embedding is its cosine.
COSINE = "[calibration]\n" + "".join(f"{key}=1{';0' * 15}\n" for key in ("wide", "mixed", "narrow"))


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
