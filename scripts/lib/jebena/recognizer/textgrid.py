"""Praat's TextGrid, in its long text form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

Interval = tuple[float, float, str]


def without_holes(intervals: Iterable[Interval], duration: float) -> Iterator[Interval]:
    """A tier covers the recording, and no interval is of no length."""
    reached = 0.0
    for start, end, text in sorted(intervals):
        if end <= max(start, reached):
            continue
        if start > reached:
            yield reached, start, ""
        yield max(start, reached), end, text
        reached = end
    if reached < duration:
        yield reached, duration, ""


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def textgrid_lines(tiers: Mapping[str, Iterable[Interval]], duration: float) -> Iterator[str]:
    extent = "xmin = 0", f"xmax = {duration}"
    yield from ('File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent)
    yield from ("tiers? <exists>", f"size = {len(tiers)}", "item []:")
    for number, (name, marked) in enumerate(tiers.items(), 1):
        intervals = list(without_holes(marked, duration))
        yield f"    item [{number}]:"
        about = 'class = "IntervalTier"', f"name = {quoted(name)}", *extent
        yield from (f"        {line}" for line in (*about, f"intervals: size = {len(intervals)}"))
        for place, (start, end, text) in enumerate(intervals, 1):
            yield f"        intervals [{place}]:"
            fields = f"xmin = {start}", f"xmax = {end}", f"text = {quoted(text)}"
            yield from (f"            {field}" for field in fields)
