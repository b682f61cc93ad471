#!/usr/bin/env python3
"""Checks that includes point only down the stack, as docs/architecture.md orders it.

Usage: tools/check-layers.py [TOP-FOLDER]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath


def read_layers(page: Path) -> dict[PurePath, int]:
    """Each folder of the table, with the number of its row."""
    section = page.read_text(encoding="utf-8").split("## Folders of src/")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)
    return {
        PurePath(folder): row
        for row, cell in enumerate(cells)
        for folder in re.findall(r"`(.*?)`", cell)
    }


def findings(top: Path) -> Iterator[str]:
    layers = read_layers(top / "docs/architecture.md")

    def folder_of(file: PurePath) -> PurePath:
        return next((folder for folder in file.parents if folder in layers), file.parent)

    for path in sorted((top / "src").glob("*/**/*")):
        if path.suffix not in (".h", ".cc", ".cu"):
            continue
        own = folder_of(path.relative_to(top / "src"))
        if own not in layers:
            yield f"{path}: docs/architecture.md does not list the folder {own}"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            include = re.match(r'\s*#\s*include "(.*)"', line)
            other = folder_of(PurePath(include[1])) if include else own
            if other != own and layers.get(other, -1) >= layers[own]:
                yield f"{path}:{number}: {own} must not include {other}"


if __name__ == "__main__":
    sys.exit("\n".join(findings(Path(sys.argv[1] if len(sys.argv) > 1 else "."))) or None)
