"""Compares a classifier's decisions with guessing.

The measure is the mean of the labels' recalls. With K labels, any rule that ignores the audio can
expect at most 1/K, and so can one that always chooses the majority label.
"""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto

PERMUTATIONS = 999
BETTER_P, NOT_BETTER_P = 0.01, 0.05
ONE_SIDED_95 = 1.645
# Failing to beat chance is no evidence unless a useful classifier is ruled out: one that gets this
# far from chance to no errors.
USEFUL_SKILL = 1 / 3
MIN_FILES = 20  # For the normal approximation.


class Verdict(Enum):
    LEARNT = auto()
    UNSURE = auto()
    GUESSING = auto()


class Decisions:
    def __init__(self, truths: Sequence[str], choices: Sequence[str]) -> None:
        self.truths, self.choices = truths, choices
        self.files = Counter(truths)
        self.hits = Counter(truth for truth, choice in zip(truths, choices) if truth == choice)
        self.right = sum(self.hits.values())

    def chance(self) -> float:
        return 1 / len(self.files)

    def mean_recall(self, choices: Sequence[str]) -> float:
        hits = (truth for truth, choice in zip(self.truths, choices) if truth == choice)
        return math.fsum(1 / self.files[label] for label in hits) / len(self.files)

    def p_value(self) -> float:
        """Of a permutation test: how often the same choices do as well on other files."""
        observed = self.mean_recall(self.choices) - 1e-12
        generator, choices, as_good = random.Random(0), list(self.choices), 0
        for _ in range(PERMUTATIONS):
            generator.shuffle(choices)
            as_good += self.mean_recall(choices) >= observed
        return (as_good + 1) / (PERMUTATIONS + 1)

    def upper_bound(self) -> float:
        """On the mean recall, by the adjusted Wald interval: two hits and two misses are added."""
        added = 2 / len(self.files)
        total = variance = 0.0
        for label, count in self.files.items():
            recall = (self.hits[label] + added) / (count + 2 * added)
            total += recall
            variance += recall * (1 - recall) / (count + 2 * added)
        return (total + ONE_SIDED_95 * math.sqrt(variance)) / len(self.files)

    def verdict(self) -> Verdict:
        if self.right == len(self.truths) or (p_value := self.p_value()) <= BETTER_P:
            return Verdict.LEARNT
        useful = self.chance() + USEFUL_SKILL * (1 - self.chance())
        can_tell = len(self.truths) >= MIN_FILES and len(self.files) > 1
        if can_tell and p_value > NOT_BETTER_P and self.upper_bound() < useful:
            return Verdict.GUESSING
        return Verdict.UNSURE
