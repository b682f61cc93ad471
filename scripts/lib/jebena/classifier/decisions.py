"""The labels that choose-class has chosen."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from jebena.command import Failure
from jebena.text import lines_of


class Decision(NamedTuple):
    label: str
    score: float


def read_labels(path: Path) -> list[str]:
    return lines_of(os.fsdecode(path.read_bytes()))


def read_decisions(parts: Iterable[str], labels: Sequence[str], model: str) -> dict[int, Decision]:
    decisions = {}
    for part in parts:
        with open(f"{part}.classes") as lines:
            for key, chosen, classes, score in map(str.split, lines):
                if int(classes) != len(labels):
                    raise Failure(
                        f"{model}/labels.txt: it needs one line for each output of final.raw"
                    )
                decisions[int(key)] = Decision(labels[int(chosen)], float(score))
    return decisions
