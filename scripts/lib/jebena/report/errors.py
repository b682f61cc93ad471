"""A model's errors on a test list, and how sure its error rate is."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jebena.lists.entries import Entry

RESAMPLINGS = 1000
FEWEST_SPEAKERS = 8  # Resampling fewer gives too narrow an interval.
MOST_BLOCKS = 1000


class Result(NamedTuple):
    entry: Entry
    reference: Sequence[str]
    hypothesis: Sequence[str]
    errors: int
    edits: str  # A letter for each step: C, S, I or D. Empty if the texts are too long.

    def pairs(self) -> Iterator[tuple[str, str]]:
        """What was said and what was heard; one of them may be empty."""
        said, heard = iter(self.reference), iter(self.hypothesis)
        for edit in self.edits:
            yield "" if edit == "I" else next(said), "" if edit == "D" else next(heard)


class Count(NamedTuple):
    errors: int
    total: int

    @classmethod
    def of(cls, results: Sequence[Result]) -> Count:
        return cls(sum(r.errors for r in results), sum(len(r.reference) for r in results))

    @property
    def rate(self) -> float:
        return self.errors / max(self.total, 1)


class Interval(NamedTuple):
    low: float
    high: float
    units: str  # What was resampled, as "10 speakers".


def by_speaker(results: Sequence[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.entry.speaker, []).append(result)
    return groups


def confusions(results: Sequence[Result]) -> Counter[tuple[str, str]]:
    return Counter(pair for result in results for pair in result.pairs() if pair[0] != pair[1])


def interval_of(results: Sequence[Result]) -> Interval | None:
    """95%, by the bootstrap (Bisani and Ney, ICASSP 2004). A speaker's errors go together."""
    speakers = by_speaker(results)
    groups, units = [[result] for result in results], f"{len(results)} files"
    if "" not in speakers and len(speakers) >= FEWEST_SPEAKERS:
        groups, units = list(speakers.values()), f"{len(speakers)} speakers"
    if len(groups) < 2:
        return None
    chance = random.Random(0)
    chance.shuffle(groups)  # Sums of random groups have the same spread, and are quicker.
    size = min(len(groups), MOST_BLOCKS)
    blocks = [Count.of([r for group in groups[i::size] for r in group]) for i in range(size)]
    samples = (zip(*chance.choices(blocks, k=size)) for _ in range(RESAMPLINGS))
    rates = sorted(Count(sum(errors), sum(totals)).rate for errors, totals in samples)
    return Interval(rates[RESAMPLINGS // 40], rates[-1 - RESAMPLINGS // 40], units)
