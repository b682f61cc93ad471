#!/usr/bin/env python3
"""Lists the Czech dialogue of Fish Fillets NG as train.txt and test.txt, with the text as typed.

A tenth of the game's levels, chosen by their names, are the test set.
"""

from __future__ import annotations

import argparse
import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path

# A call of dialogId names a recording, and the call of dialogStr after it has the Czech.
CALL = re.compile(r'dialog(Id|Str)\(\s*"((?:\\.|[^"\\])*)"')


def subtitles(script: Path) -> Iterator[tuple[str, str]]:
    recording = ""
    for function, text in CALL.findall(script.read_text("utf-8")):
        if function == "Id":
            recording = text
        else:
            yield recording, text


def is_spelled_out(text: str) -> bool:
    """Some lines have numerals, stage directions, blanks for the game to fill, or Russian."""
    scripts = {unicodedata.name(letter).partition(" ")[0] for letter in text if letter.isalpha()}
    return scripts == {"LATIN"} and not any(c.isdigit() or c in "([<%*#\\" for c in text)


def lines_of(game: Path, level: str) -> Iterator[str]:
    scripts = sorted((game / "script" / level).glob("*dialogs_cs.lua"))
    texts = dict(subtitle for script in scripts for subtitle in subtitles(script))
    for audio in sorted((game / "sound" / level).rglob("cs/*.ogg")):
        if is_spelled_out(text := texts.get(audio.stem, "")):
            yield f"{audio}\t{text}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", type=Path, help="the folder with sound/ and script/")
    parser.add_argument("percent", type=int, help="of the training lines to list")
    parser.add_argument("destination", type=Path, help="a folder")
    arguments = parser.parse_args()
    train: list[str] = []
    test: list[str] = []
    for level in sorted(path.name for path in (arguments.game / "sound").iterdir()):
        part = test if zlib.crc32(level.encode()) % 10 == 0 else train
        part += lines_of(arguments.game, level)
    train = [
        line for i, line in enumerate(train) if i * arguments.percent % 100 < arguments.percent
    ]
    for name, lines in ("train.txt", train), ("test.txt", test):
        (arguments.destination / name).write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
