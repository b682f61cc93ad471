"""The sizes of a training on a pretrained encoder, from the amount of speech."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from jebena.recognizer.sizes import clamp

SPEEDS = 0.9, 1, 1.1
MOST_SECONDS_STORED = 60  # A larger minibatch computes its activations twice.


class Sizes(NamedTuple):
    speeds: Sequence[float]
    epochs: int  # Each has all speeds.
    minibatch_size: int  # Of each job.
    rematerializes: bool


def choose(
    seconds: Sequence[float], speeds: Sequence[float], epochs: int, minibatch_size: int, jobs: int
) -> Sizes:
    """`seconds` has the length of each example. Sizes of 0, and no speeds, are chosen."""
    minutes = sum(seconds) / 60
    passes = clamp(24 / math.sqrt(minutes), 2, 45)
    speeds = speeds or (SPEEDS if epochs or passes >= len(SPEEDS) else [1])
    step_seconds = min(max(2 * math.sqrt(minutes), 4), 64)
    size = minibatch_size or max(round(step_seconds / jobs * len(seconds) / sum(seconds)), 1)
    return Sizes(
        speeds,
        epochs or max(round(passes / len(speeds)), 1),
        size,
        size * max(seconds) > MOST_SECONDS_STORED,
    )
