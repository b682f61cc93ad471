"""The text of a user's file."""

from __future__ import annotations

from pathlib import Path

from jebena.command import Failure


def read_text(path: Path) -> str:
    """As it is saved, byte-order mark and all. It must be UTF-8."""
    data = path.read_bytes()
    try:
        if (offset := data.find(0)) < 0:
            return data.decode()
    except UnicodeDecodeError as error:
        offset = error.start
    line = len(data[: offset + 1].splitlines())
    raise Failure(
        f"{path}:{line}: the byte 0x{data[offset]:02X} is not UTF-8 text; save the file as UTF-8,"
        " not as UTF-16 or a workbook"
    )


def lines_of(text: str) -> list[str]:
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def quote(text: str) -> str:
    """For a message: on one line, and not too long."""
    shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[:80])
    return f'"{shown}{"..." if len(text) > 80 else ""}"'
