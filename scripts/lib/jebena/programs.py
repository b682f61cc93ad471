"""Where our programs and steps are. PATH does not count: Kaldi has older ones named nnet-*."""

from __future__ import annotations

import os
from pathlib import Path

from jebena.command import Failure

SCRIPTS = Path(__file__).resolve().parents[2]
HOME = SCRIPTS.parent  # A checkout, or an installed tree.
BUILT = HOME / ("bin" if (HOME / "bin/jebena").is_file() else "build/bin")
FOLDER = Path(os.path.realpath(os.environ.get("JEBENA_BIN") or BUILT))


def program(name: str) -> str:
    if not os.access(path := FOLDER / name, os.X_OK):
        raise Failure(f"{path} is missing; run make, or set JEBENA_BIN to the programs' folder")
    return str(path)


def file_of(name: str) -> str:
    """Of a program, or of a step such as align.sh. A path stays as it is."""
    if "/" in name:
        return name
    return str(SCRIPTS / "steps" / name) if name.endswith(".sh") else program(name)


def as_name(path: Path) -> str:
    """So that no program takes it for an option, or trims it."""
    return os.path.join(".", path)
