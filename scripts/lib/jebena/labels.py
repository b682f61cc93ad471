"""Labels that are one and the same, though they are typed in several ways."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from jebena.command import warn
from jebena.text import nfc, quote, some_of, tidy_name

SPACE_BESIDE_A_LETTER = re.compile(r"(?<!\d) | (?!\d)")


def fold(label: str) -> str:
    """Without case and spacing. A lone letter keeps its case, which tells phones apart."""
    label = SPACE_BESIDE_A_LETTER.sub("", tidy_name(label))
    return label if sum(map(str.isalpha, label)) == 1 else nfc(label.casefold())


def merge_spellings(labels: Sequence[str], places: Sequence[str]) -> list[str]:
    """Gives each label its commonest spelling, with one warning for all."""
    commonest: dict[str, str] = {}
    counts = Counter(labels).most_common()
    merged = {label: commonest.setdefault(fold(label), label) for label, _ in counts}
    if rare := [label for label in dict.fromkeys(labels) if merged[label] != label]:
        pairs = some_of([f"{quote(label)} for {quote(merged[label])}" for label in rare])
        warn(
            f"{places[labels.index(rare[0])]}: taking the label {pairs}; with --normalize=false,"
            " case and spacing tell labels apart"
        )
    return [merged[label] for label in labels]


def match_labels(labels: Sequence[str], known: Sequence[str]) -> list[str]:
    """Spells each label as the known one that it means, if exactly one fits."""
    exact = {tidy_name(label): label for label in known} | {label: label for label in known}
    alike: dict[str, list[str]] = {}
    for label in known:
        alike.setdefault(fold(label), []).append(label)
    for label in set(labels) - exact.keys():
        fitting = alike.get(fold(label), [])
        exact[label] = fitting[0] if len(fitting) == 1 else label
    return [exact[label] for label in labels]
