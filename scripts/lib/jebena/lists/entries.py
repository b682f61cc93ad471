"""The script's audio files, as it keeps them in the folder list/ of its work folder.

A file's key is its index. Programs get keys, and never see what the user calls a file.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from jebena.script.files import remove, write_lines

FOLDER = Path("list")
SCRIPT, TEXT = FOLDER / "wav.scp", FOLDER / "text"
# Programs would take such a name for a command, an offset or a range.
UNFIT_FOR_SCP = re.compile(r"[|\x00-\x1f\x7f\ud800-\udfff]|(?::[0-9]+|[\]\s])$")


class Entry(NamedTuple):
    place: str  # What a message starts with: "list.txt:12: clips/a.wav".
    name: str  # As the user wrote it.
    path: str  # Absolute.
    label: str = ""  # Or transcript.
    speaker: str = ""
    fault: str = ""  # Why the file cannot be opened.


def script_lines(entries: Sequence[Entry], links: Path, work: Path = Path()) -> Iterator[str]:
    """For those that can be opened. An unfit name gets a link in the work folder's `links`."""
    for key, entry in enumerate(entries):
        if entry.fault:
            continue
        path = entry.path
        if UNFIT_FOR_SCP.search(path):
            os.symlink(entry.path, work / (path := f"{links}/{key}.audio"))
        yield f"{key} {path}"


def save(entries: Sequence[Entry], work: Path) -> None:
    """Writes the tables SCRIPT and TEXT."""
    remove(work / FOLDER)
    (work / FOLDER).mkdir()
    write_lines(work / SCRIPT, script_lines(entries, FOLDER, work))
    write_lines(work / TEXT, (f"{key} {entry.label}" for key, entry in enumerate(entries)))
