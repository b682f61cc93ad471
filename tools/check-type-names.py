#!/usr/bin/env python3
"""Checks that no two files define a type of the same name, outside unnamed namespaces.

No compiler sees that, and the linker gives both types the inline functions of one.

Usage: tools/check-type-names.py [FOLDER]
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

NAMESPACE = re.compile(r"namespace ?([\w:]*) \{$")
TYPE = re.compile(r"(?:struct|class|enum class) (?:\[\[\w+\]\] )?(\w+)(?: final)?(?: : .*)? \{")


def types_in(path: Path) -> Iterator[tuple[int, str]]:
    """With their lines. It relies on the layout that clang-format gives."""
    namespaces = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if opening := NAMESPACE.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (definition := TYPE.match(line)) and namespaces and all(namespaces):
            yield number, "::".join([*namespaces, definition[1]])


def findings(folder: Path) -> Iterator[str]:
    first: dict[str, Path] = {}
    for path in sorted([*folder.rglob("*.h"), *folder.rglob("*.cc")]):
        for number, name in types_in(path):
            if first.setdefault(name, path) != path:
                yield f"{path}:{number}: {name} is also defined in {first[name]}"


if __name__ == "__main__":
    sys.exit("\n".join(findings(Path(sys.argv[1] if len(sys.argv) > 1 else "src"))) or None)
