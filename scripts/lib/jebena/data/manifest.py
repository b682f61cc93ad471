"""Reads a list of clips from a CSV or TSV file, as a spreadsheet saves it."""

from __future__ import annotations

import os
from pathlib import Path

from jebena.audio_files import finder_for
from jebena.command import Failure
from jebena.data.clips import Clip, check
from jebena.data.times import Times
from jebena.tabular.header import TIME_ROLES, Layout, find_delimiter, find_header, role_of
from jebena.tabular.records import records
from jebena.tabular.sheet import Sheet
from jebena.text import read_text

AUDIO_FOLDERS = ("clips", "wavs")  # As in Common Voice and LJ Speech.


def read_manifest(
    path: Path, audio_root: Path | None, headers: list[str] | None, *, has_quotes: bool
) -> list[Clip]:
    """`headers` is for a file that has none."""
    sheet = Sheet(str(path), read_text(path), has_quotes=has_quotes)
    layout = given_layout(sheet, headers) if headers else find_header(sheet)
    if layout is None:
        raise Failure(
            f'{path}:1: expected a header with a column "audio", "path" or "file"; for a file'
            " without a header, give --columns=audio,text,speaker or the like"
        )
    times = Times.of(layout)
    columns = used_columns(layout, times)
    rows = [
        (sheet.place(line), {role: cells[column] for role, column in columns.items()})
        for line, cells in records(sheet, layout)
    ]
    if not rows:
        raise Failure(f"{path}: it lists no audio")
    roots = [audio_root] if audio_root else [path.parent / name for name in ("", *AUDIO_FOLDERS)]
    finder = finder_for((cells["audio"] for _, cells in rows), list(map(os.path.abspath, roots)))

    clips = []
    for place, cells in rows:
        for role, cell in cells.items():
            if not cell and role != "text":
                raise Failure(f"{place}: the column {role} is empty")
        audio = finder.find(cells["audio"]) or os.path.join(finder.root, cells["audio"])
        speaker, span = cells.get("speaker", ""), times.span(cells, place) if times else None
        clips.append(
            Clip(
                place, audio, cells.get("id"), speaker, cells.get("text"), cells.get("label"), span
            )
        )
    for clip in clips:
        check(clip)
    if times:
        times.fit_to_audio(clips)
    return clips


def given_layout(sheet: Sheet, headers: list[str]) -> Layout:
    roles = list(map(role_of, headers))
    if "audio" not in roles:
        raise Failure("--columns: expected the column audio")
    delimiter = find_delimiter(sheet, len(headers), roles.index("audio"))
    return Layout(delimiter, headers, 0, "--columns")


def used_columns(layout: Layout, times: Times | None) -> dict[str, int]:
    columns = {
        role: column
        for role, column in layout.columns().items()
        if role not in TIME_ROLES or (times and role in times.units)
    }
    layout.warn_of_unused(columns.values())
    return columns
