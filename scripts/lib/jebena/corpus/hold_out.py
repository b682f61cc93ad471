"""Chooses the validation set by amount of speech.

Whole speakers foretell new speech best. Failing those it takes files, with all lines that name the
same one, and failing those single lines.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from jebena.lists.entries import Entry

MAX_SECONDS = 3600  # More would make the figures little surer.
# Of the target. One speaker of six is still near 10%.
NEAR_BELOW, NEAR_ABOVE = 0.6, 1.75
MAX_FRACTION = 0.55  # Of all speech.
WANTED_SPEAKERS = 3
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True)
class Utterance:
    key: int
    seconds: float
    entry: Entry

    @property
    def speaker(self) -> str:
        """A file without one is its own. Ann is ann, or one of them might be heard in training."""
        return self.entry.speaker.casefold() or self.entry.path


Group = list[Utterance]


def seconds_of(utterances: Iterable[Utterance]) -> float:
    return sum(utterance.seconds for utterance in utterances)


def group_by(utterances: Iterable[Utterance], name: Callable[[Utterance], Hashable]) -> list[Group]:
    groups: dict[Hashable, Group] = {}
    for utterance in utterances:
        groups.setdefault(name(utterance), []).append(utterance)
    return list(groups.values())


def spread(groups: Sequence[Group]) -> list[Group]:
    """In a low-discrepancy order: however many are taken from its start, they cover the list."""
    return [groups[i] for i in sorted(range(len(groups)), key=lambda i: (i + 1) * GOLDEN_RATIO % 1)]


class Selection:
    """A validation set, as it grows towards a fraction of `utterances`."""

    def __init__(self, utterances: Group, fraction: float) -> None:
        self.utterances = utterances
        total = seconds_of(utterances)
        self.target = fraction * total
        self.limit = min(NEAR_ABOVE * self.target, MAX_FRACTION * total)
        self.keys: set[int] = set()
        self.seconds = 0.0

    def is_near(self) -> bool:
        return self.seconds >= NEAR_BELOW * self.target

    def groups_left(self, name: Callable[[Utterance], Hashable]) -> list[Group]:
        return spread(group_by((u for u in self.utterances if u.key not in self.keys), name))

    def add(self, groups: Iterable[Group]) -> None:
        """Takes those that bring it nearer. To fill the last gap would favour the shortest."""
        for group in groups:
            seconds = seconds_of(group)
            if self.seconds + seconds / 2 <= self.target and self.seconds + seconds <= self.limit:
                self.keys.update(utterance.key for utterance in group)
                self.seconds += seconds
            elif self.is_near():
                return

    def complete_with_files(self) -> set[int]:
        """Of several utterances, at least one is held out."""
        if not self.is_near():
            self.add(self.groups_left(lambda utterance: utterance.entry.path))
        if not self.is_near():
            self.add(self.groups_left(lambda utterance: utterance.key))
        if not self.keys and len(self.utterances) > 1:
            return {min(self.utterances, key=lambda utterance: utterance.seconds).key}
        return self.keys


def capped_fraction(utterances: Group, percent: int) -> float:
    return min(percent / 100, MAX_SECONDS / seconds_of(utterances))


def hold_out_speakers(utterances: Group, percent: int) -> set[int]:
    if percent == 0:
        return set()
    fraction = capped_fraction(utterances, percent)
    several, fewer = Selection(utterances, fraction), Selection(utterances, fraction)
    speakers = several.groups_left(lambda utterance: utterance.speaker)
    # A file that is its own speaker is not preferred for being short.
    most = several.target / WANTED_SPEAKERS
    several.add(group for group in speakers if len(group) == 1 or seconds_of(group) <= most)
    if not several.is_near():
        several.add(several.groups_left(lambda utterance: utterance.speaker))
    # Small speakers may have taken the room of one that is near enough alone.
    fewer.add(sorted(speakers, key=lambda group: abs(seconds_of(group) - fewer.target)))
    return (fewer if fewer.is_near() and not several.is_near() else several).complete_with_files()


def hold_out_files(utterances: Group, percent: int) -> set[int]:
    """Of all speakers, for a model that is to learn those very speakers."""
    return Selection(utterances, capped_fraction(utterances, percent)).complete_with_files()


def hold_out_labels(utterances: Group, percent: int) -> set[int]:
    if percent == 0:
        return set()
    fraction = capped_fraction(utterances, percent)
    labels = group_by(utterances, lambda utterance: utterance.entry.label)
    return {key for group in labels for key in Selection(group, fraction).complete_with_files()}
