#!/usr/bin/python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fit the constants of a voice model's description on the corpus's background speakers.

`calibration` prints the group [calibration], and the built-in network's corrections by bandwidth.
`similarity` prints the group [similarity], which steers the tracker.
`confidences` prints that group too, after fitting how far to doubt a short turn.
`stretches` prints the group [stretches], and the segmenter's threshold for speech.
"""

import argparse
from pathlib import Path

from fit_calibration import fit_calibration
from fit_tracker import fit_confidences, fit_similarity, fit_stretches
from fitting import Gst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    fits = {
        "calibration": fit_calibration,
        "similarity": fit_similarity,
        "confidences": fit_confidences,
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
