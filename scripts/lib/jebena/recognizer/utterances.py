"""The utterances that each stage trains on.

The time of LF-MMI on a transcript grows with the square of its length. So the flat start prefers
short files, and its alignments cut the long ones into segments for the main training.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

SECONDS_PER_UNIT = 0.03  # One output frame.
MAX_SECONDS = 12
FLAT_START_HOURS = 5  # More would give much the same alignments.


@dataclass(frozen=True)
class Utterance:
    key: int
    seconds: float
    units: int  # Phones or letters.
    words: tuple[str, ...]

    def fits(self) -> bool:
        return self.units * SECONDS_PER_UNIT <= self.seconds


class AlignedWord(NamedTuple):
    start: float
    end: float
    word: str


@dataclass(frozen=True)
class Segment:
    name: str
    utterance: Utterance
    start: float
    end: float
    words: tuple[str, ...]

    def is_whole(self) -> bool:
        return self.words == self.utterance.words


def whole(utterance: Utterance) -> Segment:
    return Segment(str(utterance.key), utterance, 0, utterance.seconds, utterance.words)


def short_ones(utterances: Sequence[Utterance], seconds: float = MAX_SECONDS) -> list[Segment]:
    """Those that need no alignment to cut them."""
    return [whole(utterance) for utterance in utterances if utterance.seconds <= seconds]


def total_seconds(utterances: Sequence[Utterance]) -> float:
    return sum(utterance.seconds for utterance in utterances)


def thin_out(utterances: Sequence[Utterance], seconds: float) -> list[Utterance]:
    """About that much of them, from all over the list."""
    fraction = min(1.0, seconds / max(total_seconds(utterances), seconds))
    return [
        u
        for i, u in enumerate(utterances)
        if math.ceil((i + 1) * fraction) > math.ceil(i * fraction)
    ]


def for_flat_start(utterances: Sequence[Utterance]) -> list[Utterance]:
    """The short ones, and if they are under a third of the speech, the next shortest too."""
    wanted = min(total_seconds(utterances) / 3, 3600 * FLAT_START_HOURS)
    lengths = sorted(utterance.seconds for utterance in utterances)
    sums = itertools.accumulate(lengths)
    longest = max(MAX_SECONDS, next(one for one, sum_ in zip(lengths, sums) if sum_ >= wanted))
    return thin_out([u for u in utterances if u.seconds <= longest], 3600 * FLAT_START_HOURS)


def cut(
    words: Sequence[AlignedWord], start: float, end: float
) -> Iterator[tuple[float, float, Sequence[AlignedWord]]]:
    """Each cut is in the longest pause of the last two thirds of what a segment may hold."""
    first = 0
    while end - start > MAX_SECONDS and first + 1 < len(words):
        last = first + 1
        while last + 1 < len(words) and words[last].end - start <= MAX_SECONDS:
            last += 1
        places = [i for i in range(first + 1, last) if words[i].start - start >= MAX_SECONDS / 3]
        place = max([last, *places], key=lambda i: words[i].start - words[i - 1].end)
        middle = (words[place - 1].end + words[place].start) / 2
        yield start, middle, words[first:place]
        start, first = middle, place
    yield start, end, words[first:]


def segments_of(utterance: Utterance, alignment: Sequence[AlignedWord]) -> list[Segment]:
    """A long one that could not be aligned has none."""
    if utterance.seconds <= MAX_SECONDS:
        return [whole(utterance)]
    return [
        Segment(f"{utterance.key}.{number}", utterance, start, end, tuple(w.word for w in words))
        for number, (start, end, words) in enumerate(cut(alignment, 0, utterance.seconds), 1)
        if words
    ]
