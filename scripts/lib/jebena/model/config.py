"""A model's .conf files, which programs take as --config: a line --name=value for each option."""

from __future__ import annotations

from pathlib import Path

from jebena.command import Failure
from jebena.script.files import write_lines
from jebena.text import lines_of


def write_config(path: Path, *settings: str) -> None:
    write_lines(path, (f"--{setting}" for setting in settings))


def read_config(path: Path) -> dict[str, str]:
    """By flag, as the programs read it. They also say what is wrong with a line."""
    settings = {}
    for line in lines_of(path.read_text(errors="replace")):
        flag, _, value = line.partition("#")[0].partition("=")
        settings[flag.strip().lower().replace("_", "-")] = value.strip()
    return settings


def number_in(config: Path, flag: str, default: float) -> float:
    try:
        number = float(read_config(config).get(flag, default))
    except ValueError:
        number = 0
    if not 0 < number < 1e9:
        raise Failure(f"the model's {config.name}: {flag} is no number above 0")
    return number
