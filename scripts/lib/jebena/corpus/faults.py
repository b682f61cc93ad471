"""The files that a training cannot use, and how many of them it may leave out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jebena.corpus.tables import Audio, read_rows
from jebena.lists.entries import Entry

ALWAYS_TOLERATED = 2
MAX_PERCENT = 20
# A sound corpus can have digits or symbols in a quarter of its transcripts.
MAX_PERCENT_WITH_TEXT = 50
MAX_KINDS_NAMED = 4


@dataclass(frozen=True)
class Fault:
    place: str
    cause: str
    is_of_text: bool

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"

    @property
    def kind(self) -> str:
        """The cause without what differs from file to file."""
        general = re.sub(r'"(?:[^"\\]|\\.)*"', '"..."', self.cause).partition(": ")[0]
        return re.sub(r"\d+(\.\d+)?", "N", general.removesuffix(' that starts with "..."'))


def read_faults(folder: Path, entries: Sequence[Entry]) -> dict[int, Fault]:
    """In the order of the list. A file with several faults keeps that of the first table."""
    faults = {key: Fault(e.place, e.fault, False) for key, e in enumerate(entries) if e.fault}
    for table in sorted(folder.glob("*.tsv"), key=lambda path: (path.stem == "length", path)):
        for key, cause in read_rows(table):
            faults.setdefault(key, Fault(entries[key].place, cause, table.stem == "text"))
    return dict(sorted(faults.items()))


def silent_files(
    audio: Mapping[int, Audio], entries: Sequence[Entry], *, labelled: bool
) -> list[int]:
    """A label that is silent in most of its files stands for silence, and keeps them."""
    silent = [key for key, each in audio.items() if each.peak == 0]
    if not labelled:
        return silent
    files, mute = (Counter(entries[key].label for key in keys) for keys in (audio, silent))
    return [key for key in silent if 2 * mute[label := entries[key].label] <= files[label]]


def exceeded_limit(faults: Sequence[Fault], files: int) -> str | None:
    if len(faults) == files:
        return "so nothing is left to train on"
    for count, percent in (
        (sum(not fault.is_of_text for fault in faults), MAX_PERCENT),
        (len(faults), MAX_PERCENT_WITH_TEXT),
    ):
        if count > ALWAYS_TOLERATED and 100 * count > percent * files:
            return f"and the limit is {percent}%"
    return None


def summarize(faults: Sequence[Fault], listing: str) -> str:
    """The counts by kind, the first fault, and the name of the file that lists all."""
    if len(faults) == 1:
        return str(faults[0])
    kinds = Counter(fault.kind for fault in faults).most_common()
    counts = [f"{kind} ({count})" for kind, count in kinds[:MAX_KINDS_NAMED]]
    if others := sum(count for _, count in kinds[MAX_KINDS_NAMED:]):
        counts.append(f"other causes ({others})")
    return f"{', '.join(counts)}; the first is {faults[0]}; see {listing}"
