# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the parts of fit.py share: models to try, and ways to run the product with them."""

import argparse
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gi
import numpy as np
import synthesis
from project import ENVIRONMENT
from synthesis import RATE

os.environ.update(ENVIRONMENT)
gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

AUDIO = f"audio/x-raw,format=F32LE,layout=interleaved,channels=1,rate={RATE}"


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
