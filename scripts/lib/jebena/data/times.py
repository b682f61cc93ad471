"""The times of a manifest, in whatever unit it names."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from jebena.command import Failure
from jebena.data import programs
from jebena.data.clips import Clip
from jebena.tabular.header import UNIT_NAMES, Layout, letters_of, parse_header
from jebena.text import quote

TIME = re.compile(
    r"(?:(?:([0-9]+):)?([0-9]+):)?((?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9][0-9]?)?)"
    r"\s*([^\W\d]*)"
)
CLOCK_FORMAT = re.compile(r"[hms]+(:[ms]+)+([.,]\w+)?", re.IGNORECASE)  # As in (hh:mm:ss).
THOUSANDS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
SECONDS_PER_UNIT = {"s": 1, "ms": 1e-3, "cs": 1e-2, "us": 1e-6, "min": 60, "h": 3600, "samples": 1}
MAX_OVERSHOOT = 0.5  # Seconds, as in extract-segments.


@dataclass
class Times:
    units: dict[str, str]  # By role: that of a clip's start, and that of its end or duration.
    delimiter: str

    @staticmethod
    def of(layout: Layout) -> Times | None:
        """None if the clips are whole files. A duration alone is that of such a file."""
        columns = layout.columns()
        first = next((role for role in ("start", "onset", "offset") if role in columns), None)
        ends = ("end", "duration", "offset") if first == "onset" else ("end", "duration")
        last = next((role for role in ends if role in columns), None)
        if not (first and last) and not columns.keys() & {"start", "end"}:
            return None
        if first is None or last is None:
            raise Failure(f"{layout.place}: expected a start with an end or a duration, or neither")
        units = {
            role: unit_of(layout.headers[columns[role]], layout.place) for role in (first, last)
        }
        if list(units.values()).count("samples") == 1:
            raise Failure(f"{layout.place}: expected both times in samples, or neither")
        return Times(units, layout.delimiter)

    def span(self, cells: Mapping[str, str], place: str) -> tuple[float, float]:
        """In seconds, or as yet in samples."""
        start, end = (self.parse(cells[role], unit, place) for role, unit in self.units.items())
        if "duration" in self.units:
            end += start
        if end <= start:
            raise Failure(f"{place}: the end, {end:.12g}, is not after {start:.12g}")
        return start, end

    def parse(self, cell: str, unit: str, place: str) -> float:
        """A unit in the cell overrides that of its column."""
        match = TIME.fullmatch(cell)
        if match and match[4]:
            unit = UNIT_NAMES.get(match[4].lower(), "") if unit != "samples" else ""
            match = None if unit in ("", "samples", "frames") else match
        if not match:
            raise Failure(f"{place}: expected seconds, such as 83.5 or 1:23.5, found {quote(cell)}")
        if unit != "s" and ":" in cell:
            raise Failure(f"{place}: expected a number of {unit}, found {quote(cell)}")
        hours, minutes, number, _ = match.groups("0")
        has_decimal_commas = self.delimiter == ";"
        if ":" not in cell and not has_decimal_commas and THOUSANDS.fullmatch(number):
            raise Failure(f"{place}: the comma in {cell} may mark decimals or thousands; use none")
        count = 3600 * int(hours) + 60 * int(minutes) + float(number.replace(",", "."))
        return count * SECONDS_PER_UNIT[unit]

    def fit_to_audio(self, clips: Sequence[Clip]) -> None:
        """Turns samples into seconds. Times beyond a recording's end are likely in another unit."""
        paths = list(dict.fromkeys(clip.path for clip in clips))
        rates = programs.sample_rates(paths) if "samples" in self.units.values() else None
        durations = programs.durations(paths)
        for clip in clips:
            if not clip.span or clip.path not in durations or clip.path not in (rates or durations):
                raise Failure(f"{clip.place}: {clip.path} cannot be read as audio")
            rate, duration = rates[clip.path] if rates else 1, durations[clip.path]
            start, end = clip.span = clip.span[0] / rate, clip.span[1] / rate
            if start >= duration or end > duration + MAX_OVERSHOOT:
                raise Failure(
                    f"{clip.place}: the clip is from {start:.12g} to {end:.12g} s, but the audio"
                    f" lasts {duration:.3f} s; if that is all of it, name the times' unit in the"
                    ' header, as in "start (ms)"'
                )


def unit_of(header: str, place: str) -> str:
    note = parse_header(header)[1]
    if not note or CLOCK_FORMAT.fullmatch(note):
        return "s"
    if (unit := UNIT_NAMES.get(letters_of(note).removeprefix("in"))) not in SECONDS_PER_UNIT:
        units = ", ".join(SECONDS_PER_UNIT)
        raise Failure(f"{place}: the unit of {quote(header)} is none of {units}")
    return str(unit)
