"""The terminal's last line, which shows that a long step is alive. A log gets none of it."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def tell(line: str) -> None:
    eraser = "\033[K" if has_terminal() else ""
    print(f"{eraser}{line}", file=sys.stderr, flush=True)


def has_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


class StatusLine:
    def __init__(self, name: str, parts: Sequence[Path]) -> None:
        """A program that reads one of the parts notes its progress beside it."""
        self.name, self.parts = name, parts
        self.began, self.shown = time.monotonic(), 1

    def update(self) -> None:
        seconds = int(time.monotonic() - self.began)
        if seconds <= self.shown or not has_terminal():
            return
        self.shown = seconds
        percents, within = self.latest(".progress"), self.latest(".seconds")
        percent = f" {sum(percents) // len(self.parts)}%" if percents else ""
        percent += f" at {clock(max(within))} of a recording," if within else ""
        # The cursor goes back, so that a message overwrites this.
        print(f"\033[K{self.name}{percent} {clock(seconds)}", end="\r", file=sys.stderr, flush=True)

    def latest(self, suffix: str) -> list[int]:
        notes = (Path(f"{part}{suffix}") for part in self.parts)
        return [int(x) for note in notes if note.exists() for x in note.read_text().split()[-1:]]

    def erase(self) -> None:
        if self.shown > 1:
            print("\033[K", end="", file=sys.stderr, flush=True)
