"""The work folder's tables. A file's key is its index in the user's list."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from jebena.script.files import read_lines

AUDIO, USABLE = Path("audio.tsv"), Path("usable.keys")
TRAIN, VALID = Path("train.keys"), Path("valid.keys")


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


def read_script(path: Path) -> dict[int, str]:
    """The location of each key of an scp file of ours."""
    rows = (line.split(" ", 1) for line in read_lines(path))
    return {int(key): location for key, location in rows}


def select_lines(script: Path, keys: Iterable[int]) -> list[str]:
    return script_lines(read_script(script), keys)


def script_lines(locations: Mapping[int, str], keys: Iterable[int]) -> list[str]:
    return [f"{key} {locations[key]}" for key in keys]
