"""Writes the reference pages of the manual, from what the commands say of themselves.

Usage: reference.py BUILD-FOLDER OUTPUT-FOLDER
"""

from __future__ import annotations

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from command_list import Command, ask, ask_actions, ask_all
from help_text import Help, Item

NOTICE = "`make reference` writes this page from `{}`. To change it, change the code."
LEAST_SHARED_OPTIONS = 3  # Fewer are quicker to read again than to look up.


def inline(text: str) -> str:
    """Plain text as Markdown: options and tags become code, and nothing else is markup."""
    parts = re.split(r"(`[^`]*`|(?<![\w-])--\w(?:[\w=*-]|\.\w)*|<\w+>)", text)
    parts[0::2] = [re.sub(r"([\\*_\[<|#$])", r"\\\1", part) for part in parts[0::2]]
    parts[1::2] = [f"`{part.strip('`')}`" for part in parts[1::2]]
    return "".join(parts)


def code(text: str) -> str:
    return f"```\n{textwrap.dedent(text)}\n```"


def prose(paragraphs: Iterable[str]) -> Iterator[str]:
    return (code(each) if each.startswith("    ") else inline(each) for each in paragraphs)


def table(items: list[Item], kind: str = "Option") -> str:
    rows = ((term.replace("|", r"\|"), inline(meaning)) for term, meaning in items)
    return f"| {kind} | Meaning |\n|---|---|\n" + "\n".join(f"| `{a}` | {b} |" for a, b in rows)


def link(name: str) -> str:
    return f"[{name}](#{name.replace(' ', '-')})"


class Options:
    """Lists each option once on a page, and after that refers to it."""

    def __init__(self, of_all: list[Item]) -> None:
        self._of_all = of_all
        self._first_user: dict[Item, str] = {}

    def blocks(self, name: str, options: list[Item]) -> Iterator[str]:
        options = [each for each in options if not (each in self._of_all or "--help" in each.term)]
        by_user: dict[str, list[Item]] = {}
        for option in options:
            by_user.setdefault(self._first_user.setdefault(option, name), []).append(option)
        shared = {
            user: group
            for user, group in by_user.items()
            if user != name and len(group) >= LEAST_SHARED_OPTIONS
        }
        if own := [option for option in options if self._first_user[option] not in shared]:
            yield table(own)
        for user, group in shared.items():
            yield f"As for {link(user)}: {', '.join(f'`{option.term}`' for option in group)}."


def entry(name: str, text: Help, prefix: str, options: Options) -> Iterator[str]:
    yield f"### {name}"
    yield code(f"{prefix}{name} {text.usage}".rstrip())
    yield from prose(text.paragraphs)
    if text.example:
        yield f"Example:\n\n{code(text.example)}"
    yield from options.blocks(name, text.options)
    yield from prose(text.notes)


def command_page(
    build: Path, title: str, prefix: str, helps: dict[Command, Help], lead: Iterable[str] = ()
) -> Iterator[str]:
    subjects = [(key, list(group)) for key, group in groupby(helps, lambda each: each.subject)]
    first, *others = helps.values()
    of_all = [option for option in first.options if all(option in text.options for text in others)]
    yield from (f"# {title}", NOTICE.format("--help"), *lead)
    yield "\n".join(
        f"- **{subject}:** {', '.join(link(command.name) for command in commands)}"
        for subject, commands in subjects
    )
    if of_all:
        yield from ("All take these options.", table(of_all))
    options = Options(of_all)
    for subject, commands in subjects:
        yield f"## {subject}"
        for command in commands:
            yield from entry(command.name, helps[command], prefix, options)
            for action, text in ask_actions(build, command, helps[command]).items():
                yield from entry(f"{command.name} {action}", text, prefix, options)


def type_page(build: Path, subject: str) -> Iterator[str]:
    command = ["nnet-types", "--print-args=false", subject]
    text = subprocess.check_output(command, executable=build / "bin/nnet-types", encoding="utf-8")
    yield from (f"# Types of {subject.removesuffix('s')}", NOTICE.format(f"nnet-types {subject}"))
    for block in text.rstrip().split("\n\n"):
        if not (parts := re.fullmatch(r"(\S+)(.*)\n  (.*)\n  Options: (.*)", block)):
            yield inline(block)
            continue
        name, variants, meaning, options = parts.groups()
        yield f"## {name}"
        if variants:
            yield f"Also {', '.join(f'`{variant}`' for variant in variants.split())}."
        yield inline(meaning)
        if options != "none":
            yield f"Options: `{options}`"


def main(build: Path, output: Path) -> None:
    helps = ask_all(build)
    programs = {each: text for each, text in helps.items() if each.file.startswith("bin/")}
    scripts = {each: text for each, text in helps.items() if each not in programs}
    lead = table(ask(build, "bin/jebena").commands, "`jebena`"), "Those start these:"
    pages = {
        "commands": command_page(build, "Commands", "jebena ", scripts, lead),
        "programs": command_page(build, "Programs", "", programs),
        "components": type_page(build, "components"),
        "layers": type_page(build, "layers"),
    }
    output.mkdir(exist_ok=True)
    for name, blocks in pages.items():
        (output / f"{name}.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
