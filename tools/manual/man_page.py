"""A command's help as a manual page."""

from __future__ import annotations

import os
import re
import time

from help_text import Help, Item


def escaped(text: str) -> str:
    """So that commands can be copied from the page as they are."""
    glyphs = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    text = "".join(glyphs.get(c, c if c.isascii() else rf"\[u{ord(c):04X}]") for c in text)
    return re.sub(r"^\.", r"\\&.", text, flags=re.MULTILINE)


def item_list(items: list[Item]) -> list[str]:
    return [f".TP\n\\fB{escaped(term)}\\fR\n{escaped(meaning)}".rstrip() for term, meaning in items]


def paragraph(text: str) -> str:
    if text.startswith("    "):
        return f".EX\n{escaped(text)}\n.EE"
    if text.startswith("- "):
        items = text[2:].replace("\n  ", "\n").split("\n- ")
        return "\n".join(f".IP \\(bu 2\n{escaped(item)}" for item in items)
    return escaped(text)


def prose(paragraphs: list[str]) -> str:
    return "\n.PP\n".join(map(paragraph, paragraphs))


def render(
    words: list[str], text: Help, actions: dict[str, Help], others: list[str], version: str
) -> str:
    """`words` start the command, `actions` are its subcommands, and `others` name related pages."""
    name = "-".join(words)
    date = time.gmtime(int(os.environ.get("SOURCE_DATE_EPOCH", time.time())))
    sections = {
        "NAME": [f"{escaped(name)} \\- {escaped(text.summary)}"],
        "SYNOPSIS": [f"\\fB{escaped(' '.join(words))}\\fR {escaped(text.usage)}"],
        "DESCRIPTION": [prose(text.paragraphs)],
        "COMMANDS": [] if actions else item_list(text.commands),
        "OPTIONS": item_list(text.options),
        "NOTES": [prose(text.notes)] if text.notes else [],
        "EXAMPLES": [".EX", escaped(text.example), ".EE"] if text.example else [],
        "SEE ALSO": [",\n".join(rf".BR \%{escaped(other)} (1)" for other in others)],
    }
    for action, part in actions.items():
        sections["COMMANDS"] += [f".SS {action}", escaped(f"{action} {part.usage}"), ".PP"]
        sections["COMMANDS"] += [prose(part.paragraphs), *item_list(part.options)]
    lines = [f'.TH {name.upper()} 1 {time.strftime("%Y-%m-%d", date)} "Jebena {version}"']
    lines += [".nh", ".ad l"]
    for title, body in sections.items():
        lines += [f".SH {title}", *body] if body else []
    return "\n".join([*lines, ""])
