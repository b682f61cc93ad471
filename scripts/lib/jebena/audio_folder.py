"""Prints the audio files in and below a folder, sorted, each ended by a NUL."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from jebena.command import Failure, Parser

AUDIO_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".sph", ".aif", ".aiff", ".au"}


def audio_in(folder: str) -> list[str]:
    """Each path starts with `folder`. A folder's own files come before those of its subfolders."""
    if paths := list(walk(folder, frozenset())):
        return paths
    raise Failure(f"{folder}: no file in it ends in {', '.join(sorted(AUDIO_SUFFIXES))}")


def walk(folder: str, ancestors: frozenset[str]) -> Iterator[str]:
    """Follows links, but not in a circle. Hidden names include the ._ files of macOS."""
    if (real := os.path.realpath(folder)) in ancestors:
        return
    with os.scandir(folder) as entries:
        visible = sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)
    for entry in visible:
        if os.path.splitext(entry.name)[1].lower() in AUDIO_SUFFIXES and not entry.is_dir():
            yield entry.path
    for entry in visible:
        if entry.is_dir():
            yield from walk(entry.path, ancestors | {real})


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("folder")
    paths = audio_in(parser.parse_args().folder)
    sys.stdout.buffer.write(os.fsencode("".join(f"{path}\0" for path in paths)))
