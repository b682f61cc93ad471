"""The work folder's tables. A file's key is its index in the user's list."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jebena.command import Failure


@dataclass(frozen=True)
class Audio:
    seconds: float
    sample_rate: int
    peak: float  # 0 for digital silence.


def read_rows(path: Path) -> Iterator[tuple[int, str]]:
    """The key of each line, and what follows its tab."""
    for line in path.read_bytes().splitlines():
        key, _, rest = os.fsdecode(line).partition("\t")
        yield int(key), rest


def read_audio(path: Path) -> dict[int, Audio]:
    rows = ((key, rest.split("\t")) for key, rest in read_rows(path))
    return {key: Audio(float(time), int(rate), float(peak)) for key, (time, rate, peak) in rows}


def read_keys(path: Path) -> list[int]:
    return [key for key, _ in read_rows(path)]


def write_lines(path: Path, lines: Iterable[object]) -> None:
    """The file appears whole or not at all."""
    temporary = path.with_name(f".{path.name}.new")
    try:
        temporary.write_bytes(os.fsencode("".join(f"{line}\n" for line in lines)))
        temporary.replace(path)
    except OSError as error:
        raise Failure(f"{path.absolute()}: {error.strerror}") from error
    finally:
        temporary.unlink(missing_ok=True)
