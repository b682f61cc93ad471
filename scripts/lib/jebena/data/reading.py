"""Reads one file of a data directory, and notes what is wrong within it."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import compress, repeat
from pathlib import Path

from jebena.data.directory import Table
from jebena.text import CONTROL, lines_of, quote, read_text


@dataclass
class Fault:
    """The first of `count` alike."""

    place: str
    cause: str
    remedy: str | None  # What `fix` does about it.
    count: int = 1
    harmless: bool = False  # To our programs.

    def __str__(self) -> str:
        more = f" (and {self.count - 1} more like it)" if self.count > 1 else ""
        return f"{self.place}: {self.cause}{more}"


NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
SEGMENT = re.compile(rf"\S+\s+({NUMBER})\s+({NUMBER}|-1(?:\.0*)?)(?:\s+[0-9]+)?")
ODD_SPACE = re.compile(r"[^\S \t\n]")
ODD_BYTES = bytes([*range(9), 11, 12, *range(14, 32), 127])
WIDE_SPACES = [c for c in map(chr, range(128, 0x3001)) if c.isspace()]
IS_NUMBER = re.compile(NUMBER).fullmatch
RESERVED_WORD = re.compile(r"(?<!\S)(?:</?s>|#0)(?!\S)")


def has_odd_characters(text: str) -> bool:
    """CONTROL or ODD_SPACE, without the cost of a regular expression."""
    data = text.encode()
    return len(data.translate(None, ODD_BYTES)) < len(data) or any(c in text for c in WIDE_SPACES)


def is_segment(value: str) -> bool:
    match = SEGMENT.fullmatch(value)
    return match is not None and (
        match[2][0] == "-" or float(match[1]) < float(match[2]) < math.inf
    )


def is_positive(value: str) -> bool:
    return IS_NUMBER(value) is not None and 0 < float(value) < math.inf


VALUES: dict[str, tuple[str, Callable[[str], object]]] = {
    "utt2spk": ("one speaker", re.compile(r"\S+").fullmatch),
    "text": ("words", lambda _: True),
    "segments": ("a recording, a start, a later end and perhaps a channel", is_segment),
    "utt2dur": ("seconds above 0", is_positive),
    "reco2dur": ("seconds above 0", is_positive),
    "utt2num_frames": ("a number of frames above 0", re.compile(r"0*[1-9][0-9]*").fullmatch),
    "spk2gender": ("a gender", lambda _: True),
}
GENDERS = {"m": "m", "male": "m", "f": "f", "female": "f"}


class TableFile:
    """`table` has the first good line of each key."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.text = read_text(path)
        self.faults: dict[str, Fault] = {}
        self.expected, self.is_good = VALUES.get(path.name, ("a value", bool))
        lines = lines_of(self.text)
        self.table = self.read_at_once(lines) or self.read_line_by_line(lines)
        self.note_form()
        self.note_order()
        if path.name == "text":
            self.note_reserved_words()
        if path.name == "spk2gender":
            self.unify_genders()

    def place(self, key: str) -> str:
        for number, line in enumerate(lines_of(self.text), 1):
            if line.split(None, 1)[:1] == [key]:
                return f"{self.path}:{number}"
        return str(self.path)

    def read_at_once(self, lines: list[str]) -> Table | None:
        """The quick way, if no line is bad, blank or repeated."""
        if has_odd_characters(self.text):
            return None
        try:
            table = dict(map(str.split, map(str.rstrip, lines), repeat(None), repeat(1)))
        except ValueError:  # A key without a value.
            table = dict(entries(lines))
        if len(table) < len(lines) or "" in table or not all(map(self.is_good, table.values())):
            return None
        return table

    def read_line_by_line(self, lines: list[str]) -> Table:
        table: Table = {}
        for number, (line, (key, value)) in enumerate(zip(lines, entries(lines)), 1):
            if self.path.name == "text" and ODD_SPACE.search(line):
                value = " ".join(value.split())
                self.note(number, "Kaldi refuses unusual spaces", "", "replaced", harmless=True)
            if not key:
                self.note(number, "Kaldi refuses blank lines", "", "removed", harmless=True)
            elif not line.isprintable() and CONTROL.search(line):
                self.note(number, "there is a control character in {}", line, "removed")
            elif not self.is_good(value):
                self.note(
                    number, f"expected a key and {self.expected}, found {{}}", line, "removed"
                )
            elif key in table:
                how = "" if table[key] == value else ", with another value"
                self.note(number, f"the key {{}} is repeated{how}", key, "kept the first")
            else:
                table[key] = value
        return table

    def note_order(self) -> None:
        keys = list(self.table)
        if late := list(compress(keys[1:], map(operator.gt, keys, keys[1:]))):
            cause = f"the key {quote(late[0])} is out of byte order"
            self.faults[cause] = Fault(self.place(late[0]), cause, "sorted", len(late))

    def note_reserved_words(self) -> None:
        if ("s>" in self.text or "#0" in self.text) and (word := RESERVED_WORD.search(self.text)):
            line = len(lines_of(self.text[: word.end()]))
            self.note(line, "{} is reserved in Kaldi's graphs", word[0], None, harmless=True)

    def unify_genders(self) -> None:
        """We use none, so whatever Kaldi would not understand can stay."""
        odd = {key: value for key, value in self.table.items() if value not in ("m", "f")}
        known = {key: GENDERS[v.lower()] for key, v in odd.items() if v.lower() in GENDERS}
        for keys, remedy in (list(known), "abbreviated"), (sorted(odd.keys() - known), None):
            if keys:
                cause = f"Kaldi needs m or f, and not {quote(odd[keys[0]])}"
                self.faults[cause] = Fault(self.place(keys[0]), cause, remedy, len(keys), True)
        self.table.update(known)

    def note_form(self) -> None:
        for mark, name in ("\ufeff", "a byte-order mark"), ("\r", "line ends with CR"):
            if mark in self.text:
                line = self.text.count("\n", 0, self.text.index(mark)) + 1
                self.note(line, f"Kaldi refuses {name}", "", "removed", harmless=True)
        if self.text and self.text[-1] not in "\r\n":
            line = len(lines_of(self.text))
            self.note(
                line, "Kaldi needs a line end after the last line", "", "added", harmless=True
            )

    def note(
        self, line: int, cause: str, shown: str, remedy: str | None, *, harmless: bool = False
    ) -> None:
        if cause in self.faults:
            self.faults[cause].count += 1
        else:
            text = cause.format(quote(shown))
            self.faults[cause] = Fault(f"{self.path}:{line}", text, remedy, harmless=harmless)


def entries(lines: list[str]) -> Iterable[tuple[str, str]]:
    """The key and the value of each line. Either may be empty."""
    for line in lines:
        words = line.split(None, 1)
        yield (words[0], words[1].rstrip()) if len(words) == 2 else (line.strip(), "")
