"""Reads a list of clips from a CSV or TSV file, as a spreadsheet saves it."""

from __future__ import annotations

import csv
import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from jebena.audio_folder import AUDIO_SUFFIXES
from jebena.command import Failure, warn
from jebena.data.clips import Clip
from jebena.text import quote, read_text

# Headers are compared by their letters alone.
HEADERS = {
    "audio": "audio audiofile audiofilepath audiopath file filename filepath path wav wavfilename",
    "text": "text sentence transcript transcription words",
    "speaker": "speaker clientid speakerid spk spkid",
    "id": "id utt utterance utteranceid uttid",
    "label": "label class",
    "start": "start begin starttime",
    "end": "end endtime stop",
}
ROLES = {header: role for role, headers in HEADERS.items() for header in headers.split()}
AUDIO_NAME = re.compile("|".join(map(re.escape, AUDIO_SUFFIXES)), re.IGNORECASE)
TITLE_LINES = 20  # The most that may stand above the header.
TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d\d?)?)", re.ASCII)


def role_of(header: str) -> str | None:
    return ROLES.get(re.sub(r"\(.*\)|[\W_]", "", header.lower()))


@dataclass
class Layout:
    delimiter: str
    headers: list[str]
    lines_above: int  # The first clip.


class Manifest:
    def __init__(self, path: Path, audio_root: Path, *, has_quotes: bool) -> None:
        self.path = path
        self.root = os.path.abspath(audio_root)
        self.has_quotes = has_quotes
        self.lines = io.StringIO(read_text(path).replace("\ufeff", ""), newline="").readlines()

    def clips(self, headers: list[str] | None) -> list[Clip]:
        """`headers` is for a file that has none."""
        layout = self.given_layout(headers) if headers else self.find_header()
        columns = self.columns(layout)
        width = max(column for column, header in enumerate(layout.headers, 1) if header)
        clips = []
        for place, row in self.rows(layout):
            if any(row[width:]):
                raise Failure(
                    f"{place}: a field has no header; if a text has {quote(layout.delimiter)} in"
                    " it, put the text in double quotes"
                )
            row += [""] * (len(layout.headers) - len(row))
            cells = {role: row[column] for role, column in columns.items()}
            clips.append(self.clip(place, cells, layout.delimiter))
        if not clips:
            raise Failure(f"{self.path}: it lists no audio")
        return clips

    def find_header(self) -> Layout:
        """The first line that names the most columns, among them the audio's."""
        candidates = [
            Layout(delimiter, headers, number)
            for number, line in enumerate(self.lines[:TITLE_LINES], 1)
            for delimiter in ",;\t"
            if "audio" in map(role_of, headers := self.cells_of(line, delimiter))
        ]
        if not candidates:
            raise Failure(
                f'{self.path}:1: expected a header with a column "audio", "path" or "file"; for a'
                " file without a header, give --columns=audio,text,speaker or the like"
            )
        return max(candidates, key=lambda layout: len(set(map(role_of, layout.headers)) - {None}))

    def given_layout(self, headers: list[str]) -> Layout:
        first = next((line for line in self.lines if line.strip()), "")
        fitting = (d for d in "\t;," if len(self.cells_of(first, d)) >= len(headers))
        return Layout(next(fitting, "\t"), headers, 0)

    @staticmethod
    def cells_of(line: str, delimiter: str) -> list[str]:
        [row] = csv.reader(
            [line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True
        )
        return [cell.strip() for cell in row]

    def columns(self, layout: Layout) -> dict[str, int]:
        place = f"{self.path}:{layout.lines_above}" if layout.lines_above else "--columns"
        columns: dict[str, int] = {}
        for column, header in enumerate(layout.headers):
            role = role_of(header)
            if role and columns.setdefault(role, column) != column:
                other = quote(layout.headers[columns[role]])
                raise Failure(f"{place}: {other} and {quote(header)} both mean {role}; rename one")
        if "audio" not in columns or ("start" in columns) != ("end" in columns):
            raise Failure(
                f"{place}: expected the column audio, and both or neither of start and end"
            )
        if unused := [quote(header) for header in layout.headers if header and not role_of(header)]:
            warn(f"{place}: leaving out the columns {', '.join(unused)}")
        return columns

    def rows(self, layout: Layout) -> Iterator[tuple[str, list[str]]]:
        """Those that are not empty, each with the place where it starts."""
        reader = csv.reader(
            (line.rstrip(" \r\n") + "\n" for line in self.lines[layout.lines_above :]),
            delimiter=layout.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        name, line = str(self.path), layout.lines_above + 1
        try:
            for row in reader:
                # Two stray quotation marks would make one field of the rows between them.
                spans_lines = layout.lines_above + reader.line_num > line
                if spans_lines and any("\n" in cell and AUDIO_NAME.search(cell) for cell in row):
                    raise csv.Error
                if any(cells := [cell.strip() for cell in row]):
                    yield f"{name}:{line}", cells
                line = layout.lines_above + reader.line_num + 1
        except csv.Error as error:
            raise Failure(
                f"{name}:{line}: a quoted field does not end where it should; if quotation marks"
                " are plain text in this file, give --quotes=false"
            ) from error

    def clip(self, place: str, cells: dict[str, str], delimiter: str) -> Clip:
        for role, cell in cells.items():
            if not cell and role != "text":
                raise Failure(f"{place}: the column {role} is empty")
        path = os.path.join(self.root, cells["audio"])
        if "\\" in path and not os.path.exists(path):
            path = path.replace("\\", "/")
        speaker = cells.get("speaker", "")
        clip = Clip(place, path, cells.get("id"), speaker, cells.get("text"), cells.get("label"))
        if "start" in cells:
            start, end = (seconds(cells[role], place, delimiter) for role in ("start", "end"))
            if end <= start:
                raise Failure(f"{place}: the end, {cells['end']}, is not after {cells['start']}")
            clip.span = start, end
        return clip


def seconds(cell: str, place: str, delimiter: str) -> float:
    match = TIME.fullmatch(cell)
    if not match:
        raise Failure(f"{place}: expected seconds, such as 83.5 or 1:23.5, found {quote(cell)}")
    if delimiter != ";" and re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", cell):
        raise Failure(f"{place}: the comma in {cell} may mark decimals or thousands; use none")
    hours, minutes, rest = match.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + float(rest.replace(",", "."))
