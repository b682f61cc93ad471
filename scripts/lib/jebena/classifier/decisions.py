"""From the sums of a file's log-posteriors to its label."""

from __future__ import annotations

import math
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


def decide(sums: Sequence[float], frames: int, labels: Sequence[str]) -> Decision:
    """The score is the label's share of the frames' geometric mean. The sums themselves would
    claim certainty, since neighbouring frames are far from independent."""
    best = max(sums)
    total = sum(math.exp((each - best) / frames) for each in sums)
    return Decision(labels[sums.index(best)], 1 / total)


def read_decisions(parts: Iterable[str], labels: Sequence[str], model: str) -> dict[int, Decision]:
    """Each part has the tables PART.rows and PART.sums."""
    decisions = {}
    for part in parts:
        with open(f"{part}.rows") as counts, open(f"{part}.sums") as vectors:
            frames = dict(map(str.split, counts))
            for key, _, *sums, _ in map(str.split, vectors):
                if len(sums) != len(labels):
                    raise Failure(
                        f"{model}/labels.txt: it needs one line for each output of final.raw"
                    )
                decisions[int(key)] = decide(list(map(float, sums)), int(frames[key]), labels)
    return decisions
