"""The text of a user's file: its lines, its words, and how messages show it."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path

from jebena.command import Failure

# Soft hyphens, zero-width spaces and marks of direction. ZWJ and ZWNJ are part of a spelling.
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
CHARACTER_NAMES = {"\t": "\\t", "\u00a0": "<no-break space>", "\u200b": "<zero-width space>"}
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")


def decode(data: bytes, name: object) -> str:
    """As it is saved, byte-order mark and all. It must be UTF-8."""
    try:
        if (offset := data.find(0)) < 0:
            return data.decode()
    except UnicodeDecodeError as error:
        offset = error.start
    line = len(data[: offset + 1].splitlines())
    raise Failure(
        f"{name}:{line}: the byte 0x{data[offset]:02X} is not UTF-8 text; save the file as UTF-8,"
        " not as UTF-16 or a workbook"
    )


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), path)


def lines_of(text: str) -> list[str]:
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def tidy(text: str) -> str:
    """In NFC, with one plain space between words."""
    return " ".join(nfc(text).split())


def tidy_name(name: str) -> str:
    """Of a label or a speaker. Names that look the same are the same."""
    return tidy(INVISIBLE.sub("", name))


def visible(text: str) -> str:
    """On one line, with escapes for what a terminal would hide."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else escape(c) for c in text)


def width_of(text: str) -> int:
    """On a terminal."""
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in shown)


def escape(character: str) -> str:
    """As the programs write it."""
    code = ord(character)
    is_byte = code < 0x80 or 0xDC80 <= code <= 0xDCFF  # The latter is one of a file's name.
    plain = f"\\x{code & 0xFF:02x}" if is_byte else f"<U+{code:04X}>"
    return CHARACTER_NAMES.get(character, plain)


def quote(text: str) -> str:
    """For a message."""
    return f'"{visible(text[:80])}{"..." if len(text) > 80 else ""}"'


def some_of(items: list[str], most: int = 3) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
