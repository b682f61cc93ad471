"""A folder with a file of results for each recording, named after it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from jebena.command import Failure
from jebena.lists.entries import Entry
from jebena.script import files


def names_for(listed: Sequence[Entry], suffix: str) -> list[Path]:
    """The stem, if no other recording has it; else as much of the path as tells them apart."""
    paths = [Path(os.path.normpath(entry.path)) for entry in listed]
    first: dict[Path, Entry] = {}
    for path, entry in zip(paths, listed):
        if first.setdefault(path, entry) is not entry:
            raise Failure(f"{entry.place}: it comes twice, and there is one result for each file")
    if len({path.stem for path in paths}) == len(paths):
        return [Path(path.stem + suffix) for path in paths]
    root = os.path.commonpath([path.parent for path in paths])
    stems = Counter(path.with_suffix("") for path in paths)
    kept = (path if stems[path.with_suffix("")] > 1 else path.with_suffix("") for path in paths)
    return [Path(f"{path.relative_to(root)}{suffix}") for path in kept]


class ResultFolder:
    def __init__(self, name: str, listed: Sequence[Entry], suffix: str, *, overwrite: bool) -> None:
        """Refuses now what could not be written later."""
        if not name:
            raise Failure("the name of the folder for the results is empty")
        self.names = names_for(listed, suffix)
        self.folder = Path(name).absolute()
        there = next(path for path in (self.folder, *self.folder.parents) if path.exists())
        if not there.is_dir() or not os.access(there, os.W_OK):
            raise Failure(f"{name}: expected a folder that can be written to")
        for each in self.names:
            if (self.folder / each).exists() and not overwrite:
                raise Failure(f"{name}/{each} exists; choose another folder, or pass --overwrite")

    def write(self, key: int, lines: Iterable[str]) -> None:
        (path := self.folder / self.names[key]).parent.mkdir(parents=True, exist_ok=True)
        files.write_lines(path, lines)
