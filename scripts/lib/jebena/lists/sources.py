"""The audio that a script is given: a list with labels or transcripts, or files and folders."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from jebena.audio_files import audio_in
from jebena.command import Failure, warn
from jebena.labels import merge_spellings
from jebena.lists.entries import Entry
from jebena.lists.reading import Kind, fault_of, read_list
from jebena.text import quote, visible

MANY_LABELS = 10


def require_files(listed: list[Entry]) -> list[Entry]:
    for entry in listed:
        if entry.fault:
            raise Failure(f"{entry.place}: {entry.fault}")
    return listed


def entry_of_file(name: str, label: str = "") -> Entry:
    return Entry(visible(name), name, os.path.join(os.getcwd(), name), label, "", fault_of(name))


def gather(audio: Sequence[str], lists: Sequence[str] = ()) -> list[Entry]:
    """The files, folders and lists that a model is run on."""
    listed: list[Entry] = []
    for name in audio:
        listed += map(entry_of_file, audio_in(name) if os.path.isdir(name) else [name])
    for name in lists:
        if not name:
            raise Failure("--list: the name of the file is empty")
        listed += read_list(name, Kind.FILES)
    return require_files(listed)


def read_test_list(name: str, kind: Kind) -> list[Entry]:
    return require_files(read_list(name, kind))


def read_training_list(name: str, kind: Kind, model: Path, *, normalize: bool) -> list[Entry]:
    """A training goes on without the files that are missing."""
    listed = read_list(name, kind)
    check_outside(model, name, listed)
    if kind in (Kind.LABELS, Kind.SPEAKERS) and normalize:
        listed = with_merged_labels(listed)
    if kind is Kind.LABELS:
        check_labels(name, listed)
    return listed


def check_outside(model: Path, name: str, listed: list[Entry]) -> None:
    """A model folder is replaced as a whole."""
    if os.path.isdir(model):
        for place, path in (name, name), *((entry.place, entry.path) for entry in listed):
            if Path(os.path.realpath(path)).is_relative_to(model):
                raise Failure(
                    f"{place}: it lies in the model folder, and would go with it; move it"
                )


def with_merged_labels(listed: list[Entry]) -> list[Entry]:
    labels = merge_spellings([each.label for each in listed], [each.place for each in listed])
    return [entry._replace(label=label) for entry, label in zip(listed, labels)]


def check_labels(name: str, listed: list[Entry]) -> None:
    count = len({entry.label for entry in listed})
    if count == 1:
        raise Failure(f"{name}: every file has the label {quote(listed[0].label)}; two are needed")
    if count >= MANY_LABELS and 2 * count > len(listed):
        warn(
            f"{name}: {len(listed)} files have {count} different labels; if those are transcripts,"
            " use: jebena train recognizer"
        )
