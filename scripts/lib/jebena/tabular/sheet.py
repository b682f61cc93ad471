"""Splits delimited text into rows of cells, and writes such rows."""

from __future__ import annotations

import csv
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jebena.audio_files import AUDIO_NAME
from jebena.command import Failure
from jebena.text import lines_of

DELIMITERS = "\t|;,"
# Sentences do not have these, so their writers often quote nothing and a quotation mark is text.
RARE_IN_TEXT = "\t|"
MAX_LINES_IN_ROW = 100
COMMENT = re.compile(r"#+( |$)|sep=.$")  # The second is for Excel.
IN_QUOTES = re.compile(r'"((?:[^"]|"")*)"')
NEEDS_QUOTES = re.compile(r'^ *"|[\t\n\r]')


class Row(NamedTuple):
    line: int  # Where it starts.
    cells: list[str]  # Without the spaces around them.


def unquote(cell: str) -> str:
    match = IN_QUOTES.fullmatch(cell := cell.strip())
    return match[1].replace('""', '"').strip() if match else cell


def format_row(cells: Iterable[str]) -> str:
    """A line with tabs. A cell is quoted only if a Sheet would otherwise misread it."""
    quoted = ('"' + c.replace('"', '""') + '"' if NEEDS_QUOTES.search(c) else c for c in cells)
    return "\t".join(quoted) + "\n"


def is_comment(line: str) -> bool:
    return COMMENT.match(line) is not None and not os.path.isfile(line.partition("\t")[0])


class Sheet:
    def __init__(self, name: str, text: str, *, has_quotes: bool = True) -> None:
        self.name = name
        self.lines = lines_of(text)
        self.has_quotes = has_quotes
        csv.field_size_limit(max(len(text), csv.field_size_limit()))

    def place(self, line: int) -> str:
        return f"{self.name}:{line}"

    def first_lines(self, count: int) -> list[tuple[int, str]]:
        """Of those that are neither blank nor comments, with their numbers."""
        lines = ((n, text) for n, text in enumerate(self.lines, 1) if text.strip())
        lines = (pair for pair in lines if not is_comment(pair[1]))
        return list(itertools.islice(lines, count))

    @staticmethod
    def cells_of(line: str, delimiter: str) -> list[str]:
        """Of a line by itself, for trying a delimiter."""
        [cells] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        return [cell.strip() for cell in cells]

    def rows(self, delimiter: str, lines_above: int = 0) -> Iterator[Row]:
        """Those that are not empty."""
        index = lines_above
        while index < len(self.lines):
            cells, count = self.row_at(index, delimiter)
            if any(cells):
                yield Row(index + 1, cells)
            index += count

    def reads_as_prose(self, row: Row, delimiter: str) -> bool:
        """A space follows some later delimiter between its cells, but not the first."""
        _, *pieces = self.lines[row.line - 1].split(delimiter)
        if not pieces or pieces[0].startswith(" "):
            return False
        return any(
            piece.startswith(" ") and piece[1:] in row.cells for piece in pieces if piece.strip()
        )

    def row_at(self, index: int, delimiter: str) -> tuple[list[str], int]:
        """Its cells, and the number of its lines."""
        line = self.lines[index]
        if is_comment(line):
            return [], 1
        if not self.has_quotes or '"' not in line:
            return [cell.strip() for cell in line.split(delimiter)], 1
        lines = (f"{each.rstrip(' ')}\n" for each in self.lines[index : index + MAX_LINES_IN_ROW])
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            cells = []
        if cells and not any(swallows_rows(cell, delimiter) for cell in cells):
            return [cell.strip() for cell in cells], reader.line_num
        if delimiter in RARE_IN_TEXT:
            return list(map(unquote, line.split(delimiter))), 1
        raise Failure(
            f"{self.place(index + 1)}: a quoted field does not end where it should; if quotation"
            " marks are plain text in this file, give --quotes=false to jebena data-dir make"
        )


def swallows_rows(cell: str, delimiter: str) -> bool:
    """Two stray quotation marks would make one cell of the rows between them."""
    return "\n" in cell and (
        (delimiter in RARE_IN_TEXT and delimiter in cell) or AUDIO_NAME.search(cell) is not None
    )
