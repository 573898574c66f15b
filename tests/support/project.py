# SPDX-License-Identifier: LGPL-2.1-or-later
"""What the tests, benchmarks and experiments share. Each of their folders has a link to it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPEAKERID_BUILD", TOP / "build")).resolve()
# What makes programs use the build folder.
ENVIRONMENT = {
    "PATH": f"{BUILD / 'pipelines/command'}:{os.environ['PATH']}",
    "GST_PLUGIN_PATH": str(BUILD / "plugins"),
    "GST_REGISTRY": str(BUILD / "tests/registry.bin"),
    "GI_TYPELIB_PATH": str(BUILD / "gst/speakerid"),
    "LD_LIBRARY_PATH": str(BUILD / "gst/speakerid"),
    "G_DEBUG": "fatal-warnings",
}


def row(*cells: Any) -> None:
    """Prints a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: Any) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def show(title: str, header: Sequence[Any], body: Iterable[Sequence[Any]]) -> None:
    print(f"\n### {title}")
    heading(*header)
    for cells in body:
        row(*cells)
