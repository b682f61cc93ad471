"""The options of data-dir.py."""

from __future__ import annotations

import argparse
import gc
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from jebena.command import Parser, count
from jebena.data import actions
from jebena.data.listing import list_audio
from jebena.text import quote


class ActionParser(Parser):
    def __init__(self, prog: str, description: str | None, **_: object) -> None:
        super().__init__(description)
        self.prog = prog

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
        """A switch alone is true. With nargs="?", it would take the next argument for its value."""
        switches = {action.option_strings[0] for action in self._actions if action.type is switch}
        words = [*(args or ())]
        for index, (word, following) in enumerate(zip(words, [*words[1:], ""])):
            if word in switches and following not in ("true", "false"):
                words[index] += "=true"
        return super().parse_known_args(words, namespace)


def switch(text: str) -> bool:
    if text not in ("true", "false"):
        raise argparse.ArgumentTypeError(f"expected true or false, found {quote(text)}")
    return text == "true"


def add_switch(parser: Parser, name: str, purpose: str, *, default: bool = False) -> None:
    purpose += f" (default {str(default).lower()})"
    parser.add_argument(name, type=switch, default=default, metavar="true|false", help=purpose)


def parser_of(description: str | None) -> Parser:
    top = Parser(description)
    choices = top.add_subparsers(metavar="ACTION", required=True, parser_class=ActionParser)

    def action(name: str, function: Callable[[Namespace], None], *paths: str) -> Parser:
        parser: Parser = choices.add_parser(
            name, help=function.__doc__, description=function.__doc__
        )
        parser.set_defaults(action=function)
        for path in paths:
            many = "+" if path == "directories" else None
            parser.add_argument(path, type=Path, nargs=many, metavar=path.upper())
        if "output" in paths:
            add_switch(parser, "--overwrite", "replace a data directory, with all that is in it")
        return parser

    parser = action("make", actions.make, "source", "output")
    parser.add_argument(
        "--subfolders",
        choices=["speaker", "label", "nothing"],
        default="speaker",
        help="what the folders within a folder of audio stand for (default speaker)",
    )
    parser.add_argument(
        "--audio-root", type=Path, help="where paths start; by default at the manifest"
    )
    parser.add_argument(
        "--columns", help="for a manifest without a header: audio,text,speaker, say"
    )
    add_switch(parser, "--quotes", "double quotes enclose fields, and are not text", default=True)
    add_switch(parser, "--normalize", "case and spacing do not tell labels apart", default=True)

    parser = action("validate", actions.validate, "directory")
    add_switch(parser, "--check-files", "also look for the files that the scp files name")

    parser = action("fix", actions.fix, "directory")
    add_switch(parser, "--prefix-speakers", "rename each utterance to start with its speaker")

    parser = action("split", actions.split, "directory")
    parser.add_argument("parts", type=count, metavar="N")
    parser.add_argument(
        "--by",
        choices=["speaker", "utterance"],
        default="speaker",
        help="what stays whole (default speaker); by utterance, the folder is splitNutt",
    )

    parser = action("subset", actions.subset, "directory", "output")
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--utterances", type=count, metavar="N", help="so many")
    which.add_argument(
        "--speakers", type=count, metavar="N", help="so many, with all that they say"
    )
    which.add_argument("--per-speaker", type=count, metavar="N", help="at most so many of each")
    which.add_argument(
        "--utterance-list", type=Path, metavar="FILE", help="those that start a line"
    )
    which.add_argument("--speaker-list", type=Path, metavar="FILE", help="likewise")
    parser.add_argument(
        "--pick",
        choices=["spread", "random", "first", "last", "shortest"],
        default="spread",
        help="which N (default spread: evenly over the sorted keys)",
    )
    parser.add_argument("--srand", type=int, default=0, help="the seed of --pick=random")
    parser.add_argument(
        "--rest", type=Path, metavar="OUTPUT", help="a directory for all the others"
    )

    action("combine", actions.combine, "directories", "output")

    parser = action("list", list_audio, "directory")
    parser.add_argument("--labels", metavar="TABLE", help="without text, utt2label by default")
    parser.add_argument(
        "--clips", type=Path, metavar="FOLDER", help="write each utterance here first"
    )
    return top


def main(description: str | None) -> None:
    gc.disable()  # Millions of objects, and no cycles.
    options = parser_of(description).parse_args()
    options.action(options)
