"""The sizes of a network and of its training, from the amount of speech.

They were measured on held-out speech with up to 1.5 hours of training. Beyond that they grow
towards what is usual for a TDNN-F on corpora of 100 and 1,000 hours.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from jebena.recognizer.utterances import Utterance, for_flat_start, total_seconds

FLAT_START_STEPS = 1000
MAX_FLAT_START_EPOCHS = 10
STEPS_TO_JUDGE = 500  # A shorter flat start may not have begun to learn.


@dataclass(frozen=True)
class Sizes:
    """Named as the options of train-recognizer.sh."""

    dim: int
    strides: list[int]
    layers: int
    pdfs: int
    phone_order: int
    minibatch_size: int
    flat_start_epochs: int
    epochs: int  # With those of the flat start.
    main_epochs: int
    l2_regularize: float
    may_stop_early: bool


@dataclass(frozen=True)
class Given:
    """The options on which other sizes depend. None leaves one to be chosen."""

    speeds: int
    epochs: int | None = None
    flat_start_epochs: int | None = None
    minibatch_size: int | None = None
    is_conformer: bool = False


def clamp(value: float, low: int, high: int, multiple: int = 1) -> int:
    return min(max(multiple * round(value / multiple), low), high)


def phone_order(tokens: int, units: int) -> int:
    """An unsmoothed n-gram of too little text forbids much that people say."""
    tokens_per_pair = tokens / units**2
    return 2 if tokens_per_pair < 20 else 3 if tokens_per_pair < 300 else 4


def choose(utterances: Sequence[Utterance], units: int, given: Given) -> Sizes:
    """`units` is the number of different phones or letters."""
    hours = total_seconds(utterances) / 3600
    minibatch_size = given.minibatch_size or clamp(7 * math.sqrt(hours), 8, 64, multiple=8)
    main_epochs = math.ceil(clamp(40 / hours**0.7, 12, 150) / given.speeds)
    flat_start = for_flat_start(utterances)
    steps_per_epoch = len(flat_start) * given.speeds / minibatch_size
    most = given.epochs // 4 if given.epochs else main_epochs
    flat_start_epochs = given.flat_start_epochs or clamp(
        math.ceil(FLAT_START_STEPS / steps_per_epoch), 1, max(1, min(MAX_FLAT_START_EPOCHS, most))
    )
    # The flat start of a large corpus passes over only a part of it.
    spent = round(flat_start_epochs * total_seconds(flat_start) / total_seconds(utterances))
    epochs = given.epochs or spent + main_epochs
    return Sizes(
        dim=(
            clamp(110 * hours**0.2, 96, 512, multiple=32)
            if given.is_conformer
            else clamp(240 * hours**0.2, 192, 1024, multiple=64)
        ),
        layers=clamp(4.5 + math.log2(hours), 2, 12),
        strides=[3] * clamp(5.6 + math.log2(hours), 4, 12),
        # On a few hours, phones in context do worse than monophones, which have two pdfs each.
        pdfs=max(2 * (units + 1), clamp(40 * hours, 0, 3000)),
        phone_order=phone_order(sum(each.units for each in utterances), units),
        minibatch_size=minibatch_size,
        flat_start_epochs=flat_start_epochs,
        epochs=epochs,
        main_epochs=max(1, epochs - spent),
        l2_regularize=round(0.03 * min(1, (5 / hours) ** 0.25), 3),
        may_stop_early=flat_start_epochs * steps_per_epoch >= STEPS_TO_JUDGE,
    )
