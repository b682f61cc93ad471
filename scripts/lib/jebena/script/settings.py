"""What a run depends on, and how that differs from what an earlier run has recorded."""

from __future__ import annotations

import functools
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from jebena.audio_files import AUDIO_SUFFIXES, suffix_of, walk
from jebena.command import Failure, warn
from jebena.script.files import write_bytes
from jebena.script.options import FILE, FOLDER, Options

MOST_BYTES_READ = 1 << 30  # Of one table's files, or of all others. Above it, times must serve.
MOST_NAMED = 3

Record = dict[str, dict[str, str]]


def files_of(name: str) -> list[str]:
    """Those that reading this extended file name opens; for a command, as far as one can tell."""
    if name.endswith("|"):
        words = re.findall(r"""[^\s|'";<]+""", name)
        return [path for word in words if os.path.isfile(path := word.rpartition(":")[2])]
    if name.endswith("]"):
        name = re.sub(r"\[[\d:,]*\]$", "", name)
    archive, _, offset = name.rpartition(":")
    return [archive if archive and offset.isdigit() else name]


def files_of_table(role: str, rspecifier: str) -> dict[str, str]:
    kind, _, name = rspecifier.partition(":")
    if name.strip().endswith("|"):
        return {path: path for path in files_of(name.strip())}
    files = {role: name}
    if "scp" in kind.split(",") and os.path.isfile(name):
        with open(name, errors="surrogateescape") as lines:
            values = (value.strip() for line in lines for value in line.split(None, 1)[1:])
            files.update((path, path) for value in values for path in files_of(value))
    return files


def checksum(path: str) -> int:
    crc = 0
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return crc


def fingerprints(files: dict[str, str]) -> Iterator[tuple[str, str]]:
    stats = {name: os.stat(path) for name, path in files.items() if os.path.isfile(path)}
    is_small = sum(stat.st_size for stat in stats.values()) <= MOST_BYTES_READ
    for name, path in files.items():
        if name not in stats:
            # Reading a pipe would use it up, so it is taken to differ each time.
            yield name, f"stream {os.urandom(8).hex()}" if os.path.exists(path) else "missing"
        elif is_small:
            yield name, f"{stats[name].st_size} bytes, CRC-32 {checksum(path):08x}"
        else:
            yield name, f"{stats[name].st_size} bytes, written at {int(stats[name].st_mtime)}"


def read_record(path: Path) -> Record:
    try:
        record = json.loads(path.read_bytes())
        return {part: dict(record[part]) for part in ("options", "files")}
    except (ValueError, KeyError, TypeError) as error:
        raise Failure(f"{path}: not a record of settings") from error


class Settings:
    def __init__(self, options: Options) -> None:
        self.options: dict[str, str] = {}
        self.defaults = {flag: option.default for flag, option in options.declared.items()}
        self.groups: list[dict[str, str]] = [{}]  # Of paths, by the name that the record has.
        self.own_names: set[str] = set()  # Those that the user knows the files by.
        for flag, option in options.declared.items():
            text = options.texts[flag]
            if not option.matters:
                continue
            if not option.kind.is_path:
                self.options[flag] = text
            elif text and option.kind is FILE:
                self.add_file(flag, text)
            elif text and option.kind is FOLDER:
                found = (path for path in walk(text) if suffix_of(path) in AUDIO_SUFFIXES)
                self.groups.append({f"{flag} {os.path.relpath(p, text)}": p for p in found})
        self.options["JEBENA_DEVICE"] = os.environ.get("JEBENA_DEVICE", "")

    def add_file(self, name: str, path: str) -> None:
        self.groups[0][name] = path

    def add_audio(self, paths: Mapping[str, str]) -> None:
        self.groups[0].update(paths)
        self.own_names.update(paths)

    def add_table(self, name: str, rspecifier: str) -> None:
        """It stands for its own file, and for all that this names."""
        self.groups.append(files_of_table(name, rspecifier))
        if rspecifier.strip().endswith("|"):
            self.options[name] = rspecifier

    @functools.cached_property
    def record(self) -> Record:
        marks = {name: mark for group in self.groups for name, mark in fingerprints(group)}
        return {"options": self.options, "files": marks}

    @functools.cached_property
    def text(self) -> bytes:
        return json.dumps(self.record, indent=1).encode() + b"\n"

    def differences(self, old: Record) -> Iterator[str]:
        """An option that the old record lacks had its default."""
        for name in {**self.options, **old["options"]}:
            before = old["options"].get(name, self.defaults.get(name, ""))
            if before != (now := self.options.get(name, "")):
                yield f'{name} was "{before}" and is now "{now}"'
        paths = {name: path for group in self.groups for name, path in group.items()}
        for name in {**self.record["files"], **old["files"]}:
            before, now = (record["files"].get(name, "") for record in (old, self.record))
            if not before or not now:
                yield f"{name} is {'new' if now else 'no longer used'}"
            elif before != now:
                shown = name if name in self.own_names else paths[name]
                yield f"{shown} {'is missing' if now == 'missing' else 'has changed'}"

    def changes_since(self, path: Path) -> str:
        """In words. There are none if there is no such record."""
        found = list(self.differences(read_record(path))) if path.exists() else []
        if len(found) > MOST_NAMED:
            found[MOST_NAMED:] = [f"and {len(found) - MOST_NAMED} more"]
        return ", ".join(found)

    def adopt(self, folder: Path, *, is_trained: bool, clear: Callable[[], None]) -> None:
        """Records them in the folder. If they are new, `clear` first removes what others made."""
        path = folder / "settings.json"
        changes = self.changes_since(path)
        if changes and is_trained:
            raise refusal(folder, changes)
        if path.exists() and not changes:
            return
        if changes:
            warn(f"{folder}: starting anew, as nothing is trained yet and {changes}")
        path.unlink(missing_ok=True)
        clear()
        write_bytes(path, self.text, durable=True)


def refusal(folder: Path, changes: str) -> Failure:
    return Failure(
        f"{folder} was begun with other settings: {changes}; go back to those, or remove it to"
        " start anew"
    )
