"""Takes apart what --help prints: that of programs, of bash scripts and of argparse."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple

SUMMARY_WIDTH = 70


class Item(NamedTuple):
    term: str  # Such as --binary=true, or --rest OUTPUT.
    meaning: str


@dataclass
class Help:
    usage: str = ""  # What follows the command's name.
    paragraphs: list[str] = field(default_factory=list)
    example: str = ""
    options: list[Item] = field(default_factory=list)
    commands: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Paragraphs, lists, and indented examples.

    @property
    def summary(self) -> str:
        """The first sentence; of a long one, the first half."""
        sentence = re.split(r"\.(?:\s|$)", self.paragraphs[0])[0].replace("\n", " ")
        return sentence if len(sentence) <= SUMMARY_WIDTH else sentence.split(", and ")[0]

    def option_words(self) -> list[str]:
        """As they are typed, up to the value."""
        return [word for item in self.options for word in re.findall(r"--[\w.-]+=?", item.term)[:1]]


def parse(text: str) -> Help:
    text, _, notes = text.partition("\nNotes:\n")
    result = Help(notes=notes.strip("\n").split("\n\n") if notes else [])
    for block in text.strip("\n").split("\n\n"):
        title, _, body = block.partition(":")
        title = title.lower()
        if title == "usage":
            result.usage = " ".join(body.split()[1:])
        elif title == "example":
            result.example = textwrap.dedent(body).strip("\n")
        elif title in ("options", "more options", "optional arguments"):
            result.options += items_in(body, "  ")
            result.paragraphs += re.findall(r"^\S.*", body, re.MULTILINE)
        elif title == "commands":
            result.commands = items_in(body, "  ")
        elif title == "positional arguments":
            result.commands = items_in(body, "    ")
        else:
            result.paragraphs.append(block)
    return result


def items_in(block: str, indent: str) -> list[Item]:
    """Two spaces end a term, or one after a long default. Deeper lines continue the meaning."""
    items = []
    for entry in re.findall(rf"^{indent}(\S.*(?:\n{indent} .*)*)", block, re.MULTILINE):
        term, *meaning = re.split(r"\s\s+", entry)
        if not meaning and "=" in term:
            term, *meaning = term.split(" ")
        items.append(Item(term, " ".join(meaning)))
    return items
