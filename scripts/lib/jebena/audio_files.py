"""Finds audio files: those below a folder, and those that a list names."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from jebena.command import Failure, warn
from jebena.text import INVISIBLE, nfc, some_of, visible

FORMATS = (
    "wav wave flac ogg oga opus mp2 mp3 sph aif aiff aifc au caf w64 rf64"
    " m4a m4b aac mp4 m4v mov webm weba mkv mka 3gp 3gpp amr wma"
)
AUDIO_SUFFIXES = frozenset(f".{name}" for name in FORMATS.split())
AUDIO_NAME = re.compile(rf"\w(?:{'|'.join(map(re.escape, AUDIO_SUFFIXES))})\b", re.IGNORECASE)
TRANSCRIPT_SUFFIXES = (".txt", ".lab")


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def stem_of(path: str) -> str:
    """The path without its suffix. macOS stores names in another normal form than others do."""
    return nfc(os.path.splitext(path)[0])


def walk(folder: str, ancestors: frozenset[str] = frozenset()) -> Iterator[str]:
    """Follows links, but not in a circle. Hidden names include the ._ files of macOS."""
    if (real := os.path.realpath(folder)) in ancestors:
        return
    with os.scandir(folder) as entries:
        shown = sorted((e for e in entries if not e.name.startswith(".")), key=lambda e: e.name)
    yield from (entry.path for entry in shown if not entry.is_dir())
    for entry in shown:
        if entry.is_dir():
            yield from walk(entry.path, ancestors | {real})


def audio_in(folder: str) -> dict[str, str | None]:
    """Each audio file with the transcript beside it, if any. A warning sums up all other files.

    Paths start with `folder`, and a folder's own files come before those of its subfolders.
    """
    paths = list(walk(folder))
    texts = {(stem_of(p), suffix_of(p)): p for p in paths if suffix_of(p) in TRANSCRIPT_SUFFIXES}

    def transcript_of(path: str) -> str | None:
        names = ((stem, end) for stem in (stem_of(path), nfc(path)) for end in TRANSCRIPT_SUFFIXES)
        return next((texts[name] for name in names if name in texts), None)

    audio = {path: transcript_of(path) for path in paths if suffix_of(path) in AUDIO_SUFFIXES}
    if not audio:
        raise Failure(f"{folder}: no file in it ends in {', '.join(sorted(AUDIO_SUFFIXES))}")
    used = {*audio, *audio.values()}
    if others := [path for path in paths if path not in used]:
        warn(f"{folder}: leaving out files not named as audio or its text: {sum_up(others)}")
    return audio


def sum_up(paths: Sequence[str]) -> str:
    """The first path with each suffix, and how many more have it."""
    counts = Counter(map(suffix_of, paths))
    firsts = {suffix_of(path): visible(path) for path in reversed(paths)}
    kinds = [
        firsts[suffix] + (f" (and {count - 1} more like it)" if count > 1 else "")
        for suffix, count in counts.most_common()
    ]
    return some_of(kinds, most=10)


class FileFinder:
    """Finds a file whose name was written down on another system.

    It may have backslashes, the other Unicode form, or a suffix that is left off or in other case.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.audio_by_stem: dict[str, dict[str, list[str]]] = {}  # For each folder.

    def find(self, name: str) -> str | None:
        if os.path.isfile(path := os.path.join(self.root, name)):
            return path
        folder, base = os.path.split(INVISIBLE.sub("", name).replace("\\", "/"))
        stems = self.list_folder(folder)
        suffix = suffix_of(base)
        fitting = stems.get(nfc(base)) or [
            path for path in stems.get(stem_of(base), ()) if suffix_of(path) == suffix
        ]
        return fitting[0] if len(fitting) == 1 else None

    def list_folder(self, folder: str) -> dict[str, list[str]]:
        if folder not in self.audio_by_stem:
            stems = self.audio_by_stem[folder] = {}
            forms = folder, nfc(folder), unicodedata.normalize("NFD", folder)
            places = (os.path.join(self.root, form) for form in forms)
            if place := next(filter(os.path.isdir, places), None):
                for name in os.listdir(place):
                    if suffix_of(name) in AUDIO_SUFFIXES:
                        stems.setdefault(stem_of(name), []).append(os.path.join(place, name))
        return self.audio_by_stem[folder]


def finder_for(names: Iterable[str], roots: Sequence[str]) -> FileFinder:
    """With the first of the roots that has any of the files, so that all come from one place."""
    finders, relative = map(FileFinder, roots), [name for name in names if not os.path.isabs(name)]
    return next((f for f in finders if any(map(f.find, relative))), FileFinder(roots[0]))
