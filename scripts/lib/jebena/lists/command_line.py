"""The steps of audio-list.sh. The first three write WORK/list, and the others run in WORK."""

from __future__ import annotations

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from jebena.audio_files import audio_in
from jebena.command import Failure, Parser, warn
from jebena.labels import merge_spellings
from jebena.lists import entries, messages
from jebena.lists.entries import Entry
from jebena.lists.reading import Kind, fault_of, read_list
from jebena.text import quote, tidy, visible

MANY_LABELS = 10


def require_files(listed: list[Entry]) -> list[Entry]:
    for entry in listed:
        if entry.fault:
            raise Failure(f"{entry.place}: {entry.fault}")
    return listed


def entry_of_file(name: str, label: str = "") -> Entry:
    return Entry(visible(name), name, os.path.join(os.getcwd(), name), label, "", fault_of(name))


def gather(arguments: Namespace) -> None:
    """The files, folders and lists that a model is run on."""
    listed: list[Entry] = []
    for name in arguments.audio:
        listed += map(entry_of_file, audio_in(name) if os.path.isdir(name) else [name])
    for name in arguments.list:
        if not name:
            raise Failure("--list: the name of the file is empty")
        listed += read_list(name, Kind.FILES)
    entries.save(require_files(listed), arguments.work)


def take_one(arguments: Namespace) -> None:
    entry = entry_of_file(arguments.audio, tidy(arguments.transcript))
    entries.save(require_files([entry]), arguments.work)


def read(arguments: Namespace) -> None:
    """A training goes on without the files that are missing."""
    kind = Kind[arguments.kind.upper()]
    listed = read_list(arguments.list, kind)
    if arguments.training_of is None:
        require_files(listed)
    else:
        check_outside(arguments.training_of, arguments.list, listed)
        if kind is Kind.LABELS:
            listed = with_merged_labels(listed) if arguments.normalize == "true" else listed
            check_labels(arguments.list, listed)
    entries.save(listed, arguments.work)


def check_outside(model: str, name: str, listed: list[Entry]) -> None:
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


def name_files(_arguments: Namespace) -> None:
    """Copies a table, with each file's name and a tab in place of its key."""
    listed = entries.load()
    for line in sys.stdin.buffer:
        key, rest = [*re.split(rb"[ \t]", line.rstrip(b" \n"), maxsplit=1), b""][:2]
        sys.stdout.buffer.write(b"%s\t%s\n" % (os.fsencode(listed[int(key)].name), rest))


def explain(arguments: Namespace) -> None:
    listed = entries.load(arguments.work) if (arguments.work / entries.FOLDER).exists() else []
    imported = dict(pair.split("=", 1) for pair in arguments.imported)
    for line in map(os.fsdecode, sys.stdin.buffer):
        message = messages.explain(line.rstrip("\n"), listed, imported, arguments.model)
        sys.stdout.buffer.write(os.fsencode(f"{message}\n"))


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--work", type=Path, default=Path())
    actions = parser.add_subparsers(required=True, parser_class=ArgumentParser)

    action = actions.add_parser("read")
    action.add_argument("--training-of", metavar="MODEL")
    action.add_argument("--normalize", choices=("true", "false"), default="true")
    action.add_argument("kind", choices=("labels", "transcripts"))
    action.add_argument("list")
    action.set_defaults(action=read)

    action = actions.add_parser("gather")
    action.add_argument("--list", action="append", default=[])
    action.add_argument("audio", nargs="*")
    action.set_defaults(action=gather)

    action = actions.add_parser("take-one")
    action.add_argument("audio")
    action.add_argument("transcript")
    action.set_defaults(action=take_one)

    actions.add_parser("name-files").set_defaults(action=name_files)

    action = actions.add_parser("explain")
    action.add_argument("--model", required=True)
    action.add_argument("imported", nargs="*", metavar="NAME=ORIGINAL")
    action.set_defaults(action=explain)

    arguments = parser.parse_args()
    arguments.action(arguments)
