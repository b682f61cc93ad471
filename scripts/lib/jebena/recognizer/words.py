"""Words with their times, as a recognizer gives them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from jebena.model.features import split_piece
from jebena.script.files import split_lines


class Word(NamedTuple):
    text: str
    start: float  # In seconds.
    end: float
    confidence: float = 1
    is_joined: bool = False  # To the word before, as in scripts without spaces.


def read_ctm(ctm: bytes) -> dict[int, list[Word]]:
    """By the key of the recording, with the times in that."""
    recordings: dict[int, list[Word]] = {}
    for piece, _, start, duration, text, *confidence in (x.split(" ") for x in split_lines(ctm)):
        key, offset = split_piece(piece)
        begin = offset + float(start)
        word = Word(text, begin, begin + float(duration), float(confidence[0]) if confidence else 1)
        recordings.setdefault(int(key), []).append(word)
    return recordings


def text_of(words: Iterable[Word]) -> str:
    return "".join(("" if word.is_joined else " ") + word.text for word in words).removeprefix(" ")


def joined_as_in(text: str, words: Iterable[Word]) -> list[Word]:
    """`text` is those words, with spaces between some."""
    marked, place = [], 0
    for word in words:
        has_space = text.startswith(" ", place)
        marked.append(word._replace(is_joined=place > 0 and not has_space))
        place += has_space + len(word.text)
    return marked
