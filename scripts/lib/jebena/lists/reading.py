"""Reads a list: on each line an audio file, perhaps with its label, or transcript and speaker."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from jebena.audio_files import AUDIO_NAME, AUDIO_SUFFIXES, FileFinder, finder_for, suffix_of
from jebena.command import Failure, warn
from jebena.lists.entries import Entry
from jebena.tabular.header import TIME_ROLES, Layout, find_delimiter, find_header, role_of
from jebena.tabular.records import records
from jebena.tabular.sheet import RARE_IN_TEXT, Row, Sheet, unquote
from jebena.text import CONTROL, decode, quote, read_text, tidy, tidy_name, visible

AFTER_AUDIO_NAME = re.compile(rf'(.*?{AUDIO_NAME.pattern}"?)\s+(.*)', re.IGNORECASE)


class Kind(Enum):
    """What follows the file, in the words of a message."""

    FILES = "an audio file"
    LABELS = "an audio file, a tab and a label"
    TRANSCRIPTS = "an audio file, a transcript and a speaker, with tabs between"
    SPEAKERS = "an audio file, a tab and its speaker"


class Line(NamedTuple):
    number: int
    name: str
    label: str = ""
    speaker: str = ""


def read_list(name: str, kind: Kind) -> list[Entry]:
    """An entry has a fault if its file is missing. The name - is standard input."""
    sheet = open_sheet(name)
    finder = FileFinder(os.getcwd())
    layout = None if starts_with_a_file(sheet) else find_header(sheet)
    lines = list(below_header(sheet, layout, kind) if layout else PlainList(sheet, kind, finder))
    if not lines:
        raise Failure(f"{sheet.name}: the list is empty")
    roots = [finder.root, os.path.dirname(os.path.join(finder.root, name))]
    finder = finder_for((line.name for line in lines), roots)
    entries = [entry_of(line, sheet.place(line.number), kind, finder) for line in lines]
    if all(entry.fault for entry in entries):
        raise Failure(
            f"{entries[0].place}: {entries[0].fault}, and no other line names one either; a"
            " relative path starts at the current folder, or else at that of the list"
        )
    return entries


def open_sheet(name: str) -> Sheet:
    if name == "-":
        return Sheet("standard input", decode(sys.stdin.buffer.read(), "standard input"))
    path = Path(name)
    if (path / "wav.scp").is_file():
        raise Failure(f"{name}: expected a list, found a data directory; see jebena data-dir list")
    if path.is_dir():
        raise Failure(f"{name}: expected a list, found a folder; see jebena data-dir make")
    if not path.exists():
        raise Failure(f"{name}: no such file")
    return Sheet(name, read_text(path))


def starts_with_a_file(sheet: Sheet) -> bool:
    """Even if it has the name of a column."""
    first = (unquote(line.split("\t")[0]) for _, line in sheet.first_lines(1))
    return any(os.path.isfile(name) and not AUDIO_NAME.search(name) for name in first)


def fault_of(path: str) -> str:
    if os.path.isfile(path) and os.access(path, os.R_OK):
        return ""
    return "not a readable file" if os.path.exists(path) else "no such file"


def entry_of(line: Line, place: str, kind: Kind, finder: FileFinder) -> Entry:
    path = finder.find(line.name) or os.path.join(finder.root, line.name)
    what = {Kind.LABELS: "label", Kind.SPEAKERS: "speaker"}.get(kind)
    label = tidy_name(line.label) if what else tidy(line.label)
    if what and not label:
        raise Failure(f"{place}: {visible(line.name)} has no {what}")
    if CONTROL.search(label):
        raise Failure(f"{place}: there is a control character in {quote(label)}")
    place = f"{place}: {visible(line.name)}"
    return Entry(place, line.name, path, label, tidy_name(line.speaker), fault_of(path))


def below_header(sheet: Sheet, layout: Layout, kind: Kind) -> Iterator[Line]:
    columns = layout.columns()
    if columns.keys() & {"start", "end"} or len(columns.keys() & TIME_ROLES) > 1:
        raise Failure(f"{layout.place}: a list takes whole files; for times, see jebena data-dir")
    chosen = [columns["audio"], None, None]
    if kind is Kind.LABELS:
        chosen[1] = column_for("label", layout)
    elif kind is Kind.SPEAKERS:
        chosen[1] = column_for("speaker", layout)
    elif kind is Kind.TRANSCRIPTS:
        chosen[1:] = column_for("text", layout), columns.get("speaker")
    if kind in (Kind.LABELS, Kind.TRANSCRIPTS):
        layout.warn_of_unused({*chosen, columns.get("speaker"), columns.get("id")})
    for number, cells in records(sheet, layout):
        yield Line(number, *("" if column is None else cells[column] for column in chosen))


def column_for(role: str, layout: Layout) -> int:
    """If no header names it, the only one that may."""
    if (column := layout.columns().get(role)) is not None:
        return column
    headers = layout.headers
    others = [n for n, h in enumerate(headers) if h and role_of(h) in (None, "label", "text")]
    if len(others) != 1:
        raise Failure(f'{layout.place}: expected a column "{role}" in the header')
    warn(f"{layout.place}: taking the column {quote(headers[others[0]])} for the {role}")
    return others[0]


class PlainList:
    """The lines of a list without a header."""

    def __init__(self, sheet: Sheet, kind: Kind, finder: FileFinder) -> None:
        self.sheet, self.kind, self.finder = sheet, kind, finder
        self.delimiter = self.choose_delimiter()

    def __iter__(self) -> Iterator[Line]:
        written = list(self.sheet.rows(self.delimiter))
        has_speakers = any(sum(map(bool, cells)) == 3 for _, cells in written)
        rows = [Row(row.line, self.fields_of(row, has_speakers=has_speakers)) for row in written]
        if rows and not re.search(r"[./\\]", name := rows[0].cells[0]) and not self.is_file(name):
            raise self.refusal(rows[0], '; a header needs a column "file" or "path"')
        if self.kind in (Kind.TRANSCRIPTS, Kind.SPEAKERS):
            rows = self.with_speakers_last(rows)
        if self.kind is Kind.TRANSCRIPTS:
            self.check_speakers(rows)
        return map(self.line_of, rows)

    def is_file(self, name: str) -> bool:
        return self.finder.find(name) is not None

    def choose_delimiter(self) -> str:
        if any("\t" in line.strip() for line in self.sheet.lines):
            return "\t"
        delimiter = find_delimiter(self.sheet, width=2, audio_column=0)
        for _, line in self.sheet.first_lines(1):
            name = self.sheet.cells_of(line, delimiter)[0]
            looks_like_audio = suffix_of(name) in AUDIO_SUFFIXES or self.is_file(name)
            if looks_like_audio and not self.is_file(line.strip()):
                return delimiter
        return "\t"

    def fields_of(self, row: Row, *, has_speakers: bool) -> list[str]:
        """Without the empty cells that line columns up. Before a speaker, one is a transcript."""
        fields = [cell for cell in row.cells if cell]
        if self.kind is Kind.TRANSCRIPTS:
            has_gap = has_speakers and len(fields) == 2 and row.cells[0] and not row.cells[1]
            return [fields[0], "", fields[1]] if has_gap else fields
        if len(fields) > 1 or self.is_file(fields[0]):
            return fields
        return self.split_at_space(self.sheet.lines[row.line - 1].strip()) or fields

    def split_at_space(self, line: str) -> list[str] | None:
        """The label is the last word, or else all that follows a file's name."""
        match = AFTER_AUDIO_NAME.fullmatch(line)
        splits = [line.rsplit(None, 1), *([match.groups()] if match else [])]
        options = [list(map(unquote, split)) for split in splits if len(split) == 2]
        guess = options[-1] if options and (match or self.kind is not Kind.FILES) else None
        return next((fields for fields in options if self.is_file(fields[0])), guess)

    def with_speakers_last(self, rows: list[Row]) -> list[Row]:
        """Lists for speech synthesis have path|number|text."""
        if self.delimiter != "|" or not all(len(c) == 3 and c[1].isdigit() for _, c in rows):
            return rows
        return [Row(line, [path, text, speaker]) for line, (path, speaker, text) in rows]

    def check_speakers(self, rows: list[Row]) -> None:
        """A delimiter within a transcript would cut it short, and make a speaker of the rest."""
        named = [row for row in rows if len(row.cells) == 3]
        counts = Counter(row.cells[2] for row in named)
        lone = [row for row in named if counts[row.cells[2]] == 1]
        doubtful = lone if 2 * len(lone) > len(named) and len(named) < len(rows) else []
        if self.delimiter not in RARE_IN_TEXT:
            doubtful = [
                r for r in named if self.sheet.reads_as_prose(r, self.delimiter)
            ] or doubtful
        if doubtful:
            line, cells = doubtful[0]
            raise Failure(
                f"{self.sheet.place(line)}: {quote(cells[2])} may be a speaker or the end of the"
                f" transcript; put a text with {quote(self.delimiter)} in double quotes, or name"
                " the columns in a header"
            )

    def line_of(self, row: Row) -> Line:
        count = len(row.cells)
        if self.kind is Kind.FILES:  # What follows is ignored, so that any list will do.
            return Line(row.line, row.cells[0])
        if self.kind is Kind.LABELS and count == 3:
            advice = "; transcripts and speakers are for a recognizer: jebena train recognizer"
            raise self.refusal(row, advice)
        if self.kind is Kind.SPEAKERS and count == 3:  # A recognizer's list will do.
            return Line(row.line, row.cells[0], row.cells[2])
        if self.kind in (Kind.LABELS, Kind.SPEAKERS):
            is_whole = count == 2
        else:
            is_whole = count in (2, 3) or (count == 1 and self.is_file(row.cells[0]))
        if not is_whole:
            raise self.refusal(row)
        return Line(row.line, *row.cells)

    def refusal(self, row: Row, advice: str = "") -> Failure:
        found = quote(self.sheet.lines[row.line - 1].strip())
        return Failure(
            f"{self.sheet.place(row.line)}: expected {self.kind.value}, found {found}{advice}"
        )
