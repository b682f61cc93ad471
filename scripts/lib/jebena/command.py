"""The frame of every Python script: its options, its messages and its exit status."""

from __future__ import annotations

import argparse
import difflib
import itertools
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

NAME = Path(sys.argv[0]).resolve().stem
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Failure(Exception):
    """What the user can mend, as `FILE:LINE: cause`. It ends the script with that one line."""


class Interrupted(BaseException):
    """Its argument is the signal."""


def unwind_on_signals() -> None:
    """From now on they raise Interrupted, once, so that `finally` clauses can cancel jobs."""

    def interrupt(number: int, _: object) -> None:
        disregard_signals()
        raise Interrupted(number)

    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, interrupt)


def disregard_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)


def warn(message: str) -> None:
    print(f"{NAME}: warning: {message}", file=sys.stderr, flush=True)


def print_lines(lines: Iterable[str]) -> None:
    """A file's name comes out as the bytes that it went in as."""
    sys.stdout.buffer.writelines(os.fsencode(f"{line}\n") for line in lines)


def unknown_option(flag: str, known: Iterable[str], otherwise: str) -> Failure:
    nearest = difflib.get_close_matches(flag, known, 1, 0.7)
    advice = f"did you mean {nearest[0]}?" if nearest else otherwise
    return Failure(f'unknown option "{flag}"; {advice}')


class Parser(argparse.ArgumentParser):
    """Takes --name=value and --name value. The description is the script's docstring."""

    def __init__(self, description: str | None) -> None:
        super().__init__(
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:
        """Names a mistyped option before its value can be taken for an argument."""
        words = sys.argv[1:] if args is None else args
        if self._subparsers is None:
            known = self._option_string_actions
            for word in itertools.takewhile("--".__ne__, words):
                if re.match(r"--[\w-]+(=|$)", word) and (flag := word.split("=")[0]) not in known:
                    raise unknown_option(flag, known, "--help has the usage")
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        raise Failure(f"{message}; --help has the usage")


def count(text: str) -> int:
    """The type of an option that is a whole number above 0."""
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise argparse.ArgumentTypeError(f'expected a whole number above 0, found "{text}"')
    return int(text)


def run(main: Callable[[], None]) -> NoReturn:
    """Calls `main` and exits. An interrupt unwinds it, so that `finally` clauses tidy up."""
    try:
        main()
        sys.stdout.flush()
    except Failure as failure:
        sys.exit(f"{NAME}: error: {failure}")
    except BrokenPipeError:
        die_of(signal.SIGPIPE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{NAME}: error: {place}{error.strerror or error}")
    except KeyboardInterrupt:
        die_of(signal.SIGINT)
    except Interrupted as interruption:
        die_of(interruption.args[0])
    sys.exit(0)


def die_of(number: int) -> NoReturn:
    """Ends by the signal itself, so that a calling shell stops too."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    sys.exit(128 + number)
