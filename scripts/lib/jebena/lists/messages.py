"""Puts a program's message in the user's terms."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from jebena.lists.entries import Entry

# A key may go on with the number of a segment.
KEY = re.compile(r'(?:[Kk]ey|utterance|the minibatch of) "([0-9]+)[0-9.]*": (.*)')
MODEL_FILE = re.compile(r" (?:model|original)/")


def explain(message: str, entries: Sequence[Entry], imported: Mapping[str, str], model: str) -> str:
    """`imported` has the user's name for each file that was copied to the work folder."""
    for name, original in imported.items():
        _, found, rest = f" {message}".partition(f" {name}:")
        if found:
            return f"{original}:{rest}"
    if (match := KEY.search(message)) and int(match[1]) < len(entries):
        return f"{entries[int(match[1])].place}: {match[2]}"
    _, *after_folder = MODEL_FILE.split(f" {message}")
    return " ".join(f"{model}/{rest}" for rest in after_folder) or message
