"""Scores pairs of recordings, and finds the threshold at which both errors are equally likely."""

from __future__ import annotations

import bisect
import functools
import itertools
import operator
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from jebena.speaker.embeddings import Embedding, similarity

MOST_PAIRS = 100_000  # Of each kind; of more, a sample is taken.
Pair = tuple[int, int]


def pairs_within(groups: Sequence[Sequence[int]]) -> Iterator[Pair]:
    counts = [len(keys) * (len(keys) - 1) // 2 for keys in groups]
    if sum(counts) <= MOST_PAIRS:
        for keys in groups:
            yield from itertools.combinations(keys, 2)
        return
    chance = random.Random(0)
    for keys in chance.choices(groups, counts, k=MOST_PAIRS):
        first, second = chance.sample(keys, 2)
        yield first, second


@dataclass(frozen=True)
class Trials:
    """The scores, sorted, of pairs of one speaker and of two."""

    same: Sequence[float]
    different: Sequence[float]

    @classmethod
    def of(cls, embeddings: Mapping[int, Embedding], speakers: Mapping[int, str]) -> Trials:
        groups: dict[str, list[int]] = {}
        for key in embeddings:
            groups.setdefault(speakers[key], []).append(key)
        others = (p for p in pairs_within([list(embeddings)]) if speakers[p[0]] != speakers[p[1]])
        return cls(
            *(
                sorted(similarity(embeddings[a], embeddings[b]) for a, b in pairs)
                for pairs in (pairs_within(list(groups.values())), others)
            )
        )

    def errors(self, threshold: float) -> tuple[float, float]:
        """The rates of false rejections and of false acceptances."""
        rejected = bisect.bisect_left(self.same, threshold) / len(self.same)
        return rejected, 1 - bisect.bisect_left(self.different, threshold) / len(self.different)

    @functools.cached_property
    def equal_error_threshold(self) -> float:
        """Half way between two scores; so if no pair is wrong, in the middle of the gap."""
        scores = sorted({*self.same, *self.different})
        between = [(a + b) / 2 for a, b in zip(scores, scores[1:])] or scores
        return min(between, key=lambda threshold: abs(operator.sub(*self.errors(threshold))))

    def equal_error_rate(self) -> float:
        return sum(self.errors(self.equal_error_threshold)) / 2
