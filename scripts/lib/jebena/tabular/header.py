"""What the columns of a sheet stand for."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass

from jebena.audio_files import AUDIO_NAME, AUDIO_SUFFIXES, suffix_of
from jebena.command import Failure, warn
from jebena.tabular.sheet import DELIMITERS, Sheet, is_comment
from jebena.text import quote

# Headers are compared by their letters alone.
HEADERS = {
    "audio": "audio audiofile audiofilepath audiopath file filename filepath path wav wavfilename",
    "text": "text sentence transcript transcription words",
    "speaker": "speaker clientid speakerid spk spkid",
    "id": "id utt utterance utteranceid uttid",
    "label": "label class",
    "start": "start begin starttime",
    "end": "end endtime stop",
    "duration": "duration",
    "onset": "onset",
    "offset": "offset",
}
ROLES = {header: role for role, headers in HEADERS.items() for header in headers.split()}
TIME_ROLES = ("start", "end", "duration", "onset", "offset")
UNITS = {
    "s": "s sec secs second seconds",
    "ms": "ms msec msecs millis millisecond milliseconds",
    "cs": "cs centiseconds",
    "us": "us µs μs usec microseconds",
    "min": "min mins minute minutes",
    "h": "h hour hours",
    "samples": "sample samples",
    "frames": "frame frames",
}
UNIT_NAMES = {name: unit for unit, names in UNITS.items() for name in names.split()}
BRACKETS = re.compile(r"[(\[](.*)[)\]]")
TITLE_LINES = 20  # The most that may stand above the header.


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def parse_header(header: str) -> tuple[str | None, str]:
    """Its role, and what it says in brackets or as a unit: ("end", "ms") for end_ms."""
    name = letters_of(BRACKETS.sub("", header))
    if name in ROLES:
        note = BRACKETS.search(header)
        return ROLES[name], note[1].strip() if note else ""
    for unit in UNIT_NAMES:
        if (role := ROLES.get(name.removesuffix(unit).removesuffix("in"))) in TIME_ROLES:
            return role, unit
    return ROLES.get(name.removesuffix("s")), ""


def role_of(header: str) -> str | None:
    return parse_header(header)[0]


@dataclass
class Layout:
    delimiter: str
    headers: list[str]
    lines_above: int  # The first row of data.
    place: str  # Of the headers.

    def columns(self) -> dict[str, int]:
        """By role. Of start and start_ms, or label and labels, the plain name counts."""
        columns: dict[str, int] = {}
        for column, header in enumerate(self.headers):
            role = ROLES.get(letters_of(BRACKETS.sub("", header)))
            if role and columns.setdefault(role, column) != column:
                both = f"{quote(self.headers[columns[role]])} and {quote(header)}"
                raise Failure(f"{self.place}: {both} both mean {role}; rename one")
        for column, role in enumerate(map(role_of, self.headers)):
            if role:
                columns.setdefault(role, column)
        return columns

    def warn_of_unused(self, used: Container[int | None]) -> None:
        if unused := [quote(h) for n, h in enumerate(self.headers) if h and n not in used]:
            warn(f"{self.place}: leaving out the columns {', '.join(unused)}")


def find_header(sheet: Sheet) -> Layout | None:
    """Of the lines above any audio file, the first to name the audio's column and most others."""
    candidates = []
    below = next((line for _, line in sheet.first_lines(1)), "")
    for number, line in enumerate(sheet.lines[:TITLE_LINES], 1):
        if AUDIO_NAME.search(line) and not is_comment(line):
            break
        for delimiter in DELIMITERS:
            headers = sheet.cells_of(line, delimiter)
            # NumPy writes its header as a comment.
            fits = not is_comment(line) or len(sheet.cells_of(below, delimiter)) == len(headers) > 1
            if fits and "audio" in map(role_of, headers):
                candidates.append(Layout(delimiter, headers, number, sheet.place(number)))

    def fit(layout: Layout) -> tuple[int, int]:
        return len(set(map(role_of, layout.headers)) - {None}), len(layout.headers)

    return max(candidates, key=fit, default=None)


def find_delimiter(sheet: Sheet, width: int, audio_column: int) -> str:
    """For a sheet without a header: the one that gives rows so wide, with a file's name in them."""

    def fit(delimiter: str) -> tuple[int, int]:
        rows = (sheet.cells_of(line, delimiter) for _, line in sheet.first_lines(TITLE_LINES))
        names = [cells[audio_column] for cells in rows if len(cells) >= width]
        return sum(suffix_of(name) in AUDIO_SUFFIXES for name in names), len(names)

    return max(DELIMITERS, key=fit)
