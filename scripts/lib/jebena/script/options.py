"""The options of a script, each declared once: `epochs = Option(COUNT, "4", "Help")`.

They are given as --name=value or --name value, among the arguments. A switch alone is true.
"""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from jebena.command import Failure, unknown_option

T = TypeVar("T")


@dataclass(frozen=True)
class Kind(Generic[T]):
    pattern: str
    expected: str
    convert: Callable[[str], T]
    is_path: bool = False


def optional(kind: Kind[T]) -> Kind[T | None]:
    """It may be empty."""
    return Kind(f"|{kind.pattern}", kind.expected, lambda x: kind.convert(x) if x else None)


def one_of(*words: str) -> Kind[str]:
    return Kind("|".join(words), f"{', '.join(words[:-1])} or {words[-1]}", str)


def several(kind: Kind[T], expected: str) -> Kind[list[T]]:
    return Kind(
        f"({kind.pattern})(,({kind.pattern}))*",
        f"{expected}, with commas between",
        lambda text: [kind.convert(item) for item in text.split(",")],
    )


TEXT = Kind("(?s:.*)", "", str)
FILE = Kind(TEXT.pattern, "", str, is_path=True)
FOLDER = Kind(TEXT.pattern, "", str, is_path=True)
SWITCH = Kind("true|false", "true or false", lambda text: text == "true")
COUNT = Kind("[1-9][0-9]{0,8}", "a whole number above 0", int)
WHOLE = Kind(f"0|{COUNT.pattern}", "a whole number", int)
COUNTS = several(COUNT, "whole numbers above 0")
WHOLES = several(WHOLE, "whole numbers")
NUMBER = Kind(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", "a number, from 0 up", float)
RATE = Kind(rf"(?=[0.]*[1-9]){NUMBER.pattern}", "a number above 0", float)
SPEEDS = several(Kind(r"0?\.[5-9][0-9]*|1(\.[0-9]*)?|2(\.0*)?", "", float), "numbers from 0.5 to 2")
DROPOUT = Kind(r"0|0?\.([0-4][0-9]*|50*)", "a number from 0 to 0.5", float)
PERCENT = Kind("[1-4]?[0-9]|50", "a whole number of at most 50", int)
HERTZ = Kind("[4-9][0-9]{3}|[1-9][0-9]{4,5}", "at least 4000 (Hz)", int)


class Option(Generic[T]):
    def __init__(
        self,
        kind: Kind[T],
        default: str,
        meaning: str,
        *,
        matters: bool = True,
        is_common: bool = False,
    ) -> None:
        """One that matters may change the result, and so not change when a training resumes.

        --help lists the common ones first.
        """
        self.kind, self.default, self.meaning = kind, default, meaning
        self.matters, self.is_common = matters, is_common

    def __set_name__(self, _owner: type, name: str) -> None:
        self.flag = flag_of(name)

    def __get__(self, options: Options, _owner: type) -> T:
        return self.kind.convert(options.texts[self.flag])


def overwrite_option(what: str, *, is_common: bool = True) -> Option[bool]:
    meaning = f"Replace {what}, once the new one is ready"
    return Option(SWITCH, "false", meaning, matters=False, is_common=is_common)


def flag_of(name: str) -> str:
    return f"--{name.rstrip('_').replace('_', '-')}"


def check_readable(path: str) -> None:
    if not os.path.exists(path):
        raise Failure(f"{path}: no such file")
    if os.path.isdir(path):
        raise Failure(f"{path}: expected a file, found a folder")
    if not os.access(path, os.R_OK):
        raise Failure(f"{path}: permission denied")


class Options:
    def __init__(self, description: str | None) -> None:
        """Reads the command line. The description has a line `Usage: ...`."""
        self.description = description or ""
        self.declared: dict[str, Option[object]] = {}
        for base in type(self).__mro__:
            for each in vars(base).values():
                if isinstance(each, Option):
                    self.declared.setdefault(each.flag, each)
        self.texts = {flag: option.default for flag, option in self.declared.items()}
        self.given: dict[str, list[str]] = defaultdict(list)
        self.arguments = list(self.parse(sys.argv[1:]))

    def parse(self, words: list[str]) -> Iterator[str]:
        """Yields the words that are no options."""
        words = words[::-1]
        while words and (word := words.pop()) != "--":
            if word == "--help":
                print(self.help())
                sys.exit(0)
            if not word.startswith("--"):
                yield word
                continue
            typed, has_value, value = word.partition("=")
            flag = self.known(typed)
            if not has_value:
                is_switch = self.declared[flag].kind is SWITCH
                if is_switch and words[-1:] not in (["true"], ["false"]):
                    words.append("true")
                if not words:
                    raise Failure(f"{typed} needs a value")
                value = words.pop()
            self.texts[flag] = value
            self.given[flag].append(value)
        yield from reversed(words)

    def known(self, typed: str) -> str:
        if (flag := typed.replace("_", "-")) in self.declared:
            return flag
        raise unknown_option(typed, [*self.declared, "--help"], "--help lists the options")

    def check(self) -> None:
        """A script adds what concerns several options."""
        for flag, option in self.declared.items():
            text = self.texts[flag]
            if not re.fullmatch(option.kind.pattern, text):
                raise Failure(f'{flag}: expected {option.kind.expected}, found "{text}"')
            if text and option.kind is FILE:
                check_readable(text)
            if text and option.kind is FOLDER and not os.path.isdir(text):
                raise Failure(f"{flag}: {text}: no such folder")

    def change_defaults(self, texts: Mapping[str, str]) -> None:
        self.texts |= {flag: text for flag, text in texts.items() if not self.given[flag]}

    def take_arguments(self, count: int, *, or_more: bool = False) -> list[str]:
        """Every script calls this first, as it also checks the options."""
        if len(self.arguments) < count or (len(self.arguments) > count and not or_more):
            usage = self.description.partition("Usage: ")[2].partition("\n")[0]
            raise Failure(f"wrong number of arguments ({len(self.arguments)}); usage: {usage}")
        self.check()
        return self.arguments

    def help(self) -> str:
        def rows(*, are_common: bool) -> list[str]:
            chosen = (each for each in self.declared.values() if each.is_common == are_common)
            return [
                f"  {each.flag + '=' + self.texts[each.flag]:33} {each.meaning}" for each in chosen
            ]

        common = rows(are_common=True)
        others = *rows(are_common=False), f"  {'--help':33} Print this text"
        between = ["", "More options:"] if common else []
        return "\n".join([self.description, "Options:", *common, *between, *others])
