"""Runs our programs on the audio of a data directory."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Sequence

from jebena.programs import program


def command(name: str, *words: str) -> list[str]:
    return [program(name), "--print-args=false", *words]


def measure(paths: Sequence[str], words: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each file that the program can read, with the rest of its line."""
    scp = "".join(f"{key} {path}\n" for key, path in enumerate(paths))
    result = subprocess.run(words, input=scp.encode(), capture_output=True, check=False)
    for key, *fields in map(str.split, result.stdout.decode().splitlines()):
        yield paths[int(key)], fields


def durations(paths: Sequence[str]) -> dict[str, float]:
    words = command("wav-to-duration", "scp,p:-", "ark,t:-")
    return {path: float(fields[0]) for path, fields in measure(paths, words)}


def sample_rates(paths: Sequence[str]) -> dict[str, int]:
    words = command("wav-probe", "-", "-", os.devnull)
    return {path: int(fields[1]) for path, fields in measure(paths, words)}
