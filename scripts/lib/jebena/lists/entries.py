"""The script's audio files, as it keeps them in the folder list/ of its work folder.

A file's key is its index. Programs get keys, and never see what the user calls a file.
"""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jebena.command import Failure

FOLDER = Path("list")
# Programs would take such a name for a command, an offset or a range.
UNFIT_FOR_SCP = re.compile(r"[|\x00-\x1f\x7f\ud800-\udfff]|(?::[0-9]+|[\]\s])$")


class Entry(NamedTuple):
    place: str  # What a message starts with: "list.txt:12: clips/a.wav".
    name: str  # As the user wrote it.
    path: str  # Absolute.
    label: str = ""  # Or transcript.
    speaker: str = ""
    fault: str = ""  # Why the file cannot be opened.


def save(entries: Sequence[Entry], work: Path) -> None:
    """Also writes the tables wav.scp, of the files that can be opened, and text."""
    try:
        write_tables(entries, work)
    except OSError as error:
        raise Failure(f"{work}: {error.strerror}") from error


def write_tables(entries: Sequence[Entry], work: Path) -> None:
    folder = work / FOLDER
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    scp = []
    for key, entry in enumerate(entries):
        if entry.fault:
            continue
        path = entry.path
        if UNFIT_FOR_SCP.search(path):
            os.symlink(entry.path, work / (path := f"{FOLDER}/{key}.audio"))
        scp.append(f"{key} {path}\n")
    text = (f"{key} {entry.label}\n" for key, entry in enumerate(entries))
    (folder / "wav.scp").write_bytes("".join(scp).encode())
    (folder / "text").write_bytes(os.fsencode("".join(text)))
    (folder / "entries.json").write_text(json.dumps(entries))


def load(work: Path = Path()) -> list[Entry]:
    return list(map(Entry._make, json.loads((work / FOLDER / "entries.json").read_bytes())))
