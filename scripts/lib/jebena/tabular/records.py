"""The rows below a header, each with as many cells as the header has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from jebena.command import Failure, warn
from jebena.tabular.header import Layout
from jebena.tabular.sheet import Row, Sheet
from jebena.text import quote

NUMBER = re.compile(r"[-+]?[\d.,:]+")


def records(sheet: Sheet, layout: Layout) -> Iterator[Row]:
    rows = list(sheet.rows(layout.delimiter, layout.lines_above))
    # Some programs end every row with the delimiter, but not the header.
    width = max(len(layout.headers), min((len(row.cells) for row in rows), default=0))
    named = max(column for column, header in enumerate(layout.headers, 1) if header)
    regular = None
    mended = []
    for row in rows:
        cells = row.cells
        if len(cells) > width:
            regular = regular or RegularRows(
                [r.cells for r in rows if len(r.cells) <= width], width
            )
            cells = regular.narrow(cells, layout)
            if cells and cells != row.cells[:width]:
                mended.append(row.line)
            elif sheet.reads_as_prose(row, layout.delimiter):
                cells = []
        if not cells or any(cells[named:]):
            raise Failure(
                f"{sheet.place(row.line)}: the row has a field too many; if a text has"
                f" {quote(layout.delimiter)} in it, put the text in double quotes"
            )
        yield Row(row.line, cells + [""] * (width - len(cells)))
    if mended:
        warn(
            f"{sheet.place(mended[0])}: taking a field too many for part of the text"
            f" ({len(mended)} in all)"
        )


def kind_of(cell: str) -> str:
    return "empty" if not cell else "number" if NUMBER.fullmatch(cell) else "text"


class RegularRows:
    """The kinds of cell that each column has. They tell how to read a row that is too wide."""

    def __init__(self, rows: Sequence[list[str]], width: int) -> None:
        self.width = width
        self.kinds = [
            {kind_of(cells[column] if column < len(cells) else "") for cells in rows}
            for column in range(width)
        ]

    def fits(self, cells: list[str], start: int) -> bool:
        return all(kind_of(cell) in kinds for cell, kinds in zip(cells[start:], self.kinds[start:]))

    def narrow(self, cells: list[str], layout: Layout) -> list[str]:
        """Drops stray delimiters at its end, or joins a text that has some. Empty if unclear."""
        cut, surplus = cells[: self.width], cells[self.width :]
        column = layout.columns().get("text")
        if column is None or not any(cells[column + 1 :]):
            return [] if any(surplus) else cut
        end = column + len(surplus) + 1
        glue = " " if layout.delimiter == "\t" else f"{layout.delimiter} "
        joined = [*cells[:column], glue.join(cells[column:end]), *cells[end:]]
        if not self.fits(joined, column + 1):
            return [] if any(surplus) else cut
        return [] if self.fits(cut, column + 1) else joined
