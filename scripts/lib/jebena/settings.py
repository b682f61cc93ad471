"""Records what a run depends on, and prints how that differs from an earlier record.

The new file starts as triples KIND, NAME, VALUE, each field ended by a NUL. The kinds are `option`,
`file`, `audio`, a work folder, which stands for the files of its list, and `table`, an rspecifier,
which stands for its own file and all that this names.
"""

from __future__ import annotations

import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from jebena.command import Failure, Parser
from jebena.lists import entries

MOST_BYTES_READ = 1 << 30  # Of one table's files, or of all others. Above it, times must serve.
MOST_NAMED = 3

Record = dict[str, dict[str, str]]


def files_of(name: str) -> list[str]:
    """Those that reading this extended file name opens; for a command, as far as one can tell."""
    if name.endswith("|"):
        words = re.findall(r"""[^\s|'";<]+""", name)
        return [path for word in words if os.path.isfile(path := word.rpartition(":")[2])]
    return [re.sub(r"(:\d+)?(\[[\d:,]*\])?$", "", name)]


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


def make_record(fields: list[str]) -> tuple[Record, dict[str, str]]:
    """Also returns what the user calls each of its files."""
    options: dict[str, str] = {}
    audio: dict[str, str] = {}
    groups: list[dict[str, str]] = [{}]
    for kind, name, value in zip(fields[0::3], fields[1::3], fields[2::3]):
        if kind == "option":
            options[name] = value
        elif kind == "file":
            groups[0][name] = value
        elif kind == "audio":
            listed = entries.load(Path(value))
            audio = {entry.name: entry.path for entry in listed if not entry.fault}
            groups[0].update(audio)
        else:
            groups.append(files_of_table(name, value))
            if value.strip().endswith("|"):
                options[name] = value
    files = {name: mark for group in groups for name, mark in fingerprints(group)}
    shown = {name: path for group in groups for name, path in group.items()}
    return {"options": options, "files": files}, shown | {name: name for name in audio}


def differences(old: Record, new: Record, shown: dict[str, str]) -> Iterator[str]:
    for name in {**new["options"], **old["options"]}:
        before, now = (record["options"].get(name, "") for record in (old, new))
        if before != now:
            yield f'{name} was "{before}" and is now "{now}"'
    for name in {**new["files"], **old["files"]}:
        before, now = (record["files"].get(name, "") for record in (old, new))
        if not before or not now:
            yield f"{name} is {'new' if now else 'no longer used'}"
        elif before != now:
            yield f"{shown[name]} {'is missing' if now == 'missing' else 'has changed'}"


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("old", help="the earlier record, which need not exist")
    parser.add_argument("new", help="the settings, which are replaced by their record")
    arguments = parser.parse_args()
    with open(arguments.new, "rb") as declarations:
        record, shown = make_record(os.fsdecode(declarations.read()).split("\0"))
    with open(arguments.new, "w") as file:
        print(json.dumps(record, indent=1), file=file)
    if not os.path.exists(arguments.old):
        return
    try:
        with open(arguments.old) as file:
            found = list(differences(json.load(file), record, shown))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Failure(f"{arguments.old}: not a record of settings") from error
    if len(found) > MOST_NAMED:
        found[MOST_NAMED:] = [f"and {len(found) - MOST_NAMED} more"]
    sys.stdout.buffer.write(os.fsencode(", ".join(found)))
