"""The steps of corpus.sh, in the work folder. Standard input has the user's list."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from jebena.command import Failure, Parser
from jebena.corpus import faults, hold_out, tables
from jebena.corpus.sample_rate import common_sample_rate
from jebena.corpus.tables import Entry

AUDIO, USABLE = Path("audio.tsv"), Path("usable.keys")


def print_sample_rate(_entries: list[Entry], _arguments: argparse.Namespace) -> None:
    print(common_sample_rate(tables.read_audio(AUDIO).values()))


def as_the_user_names(path: Path) -> str:
    home = os.path.realpath(os.environ.get("JEBENA_CALLED_FROM", "/"))
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


def leave_out(entries: list[Entry], arguments: argparse.Namespace) -> None:
    """Prints the warning, if there is one."""
    by_key = faults.read_faults(Path("faults"), entries)
    found = list(by_key.values())
    usable = [key for key in range(len(entries)) if key not in by_key]
    if not found:
        arguments.listing.unlink(missing_ok=True)
        tables.write_lines(USABLE, usable)
        return

    name = as_the_user_names(arguments.listing)
    amount, summary = f"{len(found)} of {len(entries)} files", faults.summarize(found, name)
    limit = faults.exceeded_limit(found, len(entries))
    if not limit and len({entries[key].label for key in usable}) < arguments.min_labels:
        limit = f"so fewer than {arguments.min_labels} labels are left"
    if len(found) > 1 or not limit:  # An error line has all that there is to say about one.
        tables.write_lines(arguments.listing, found)
    if limit:
        raise Failure(f"{amount} cannot be used, {limit}: {summary}")
    tables.write_lines(USABLE, usable)
    print(f"left out {amount}: {summary}" + (f"; see {name}" if len(found) == 1 else ""))


def split(entries: list[Entry], arguments: argparse.Namespace) -> None:
    audio, usable = tables.read_audio(AUDIO), tables.read_keys(USABLE)
    utterances = [hold_out.Utterance(key, audio[key].seconds, entries[key]) for key in usable]
    choose = hold_out.hold_out_speakers if arguments.by == "speakers" else hold_out.hold_out_labels
    held = choose(utterances, arguments.percent)
    tables.write_lines(Path("train.keys"), (key for key in usable if key not in held))
    tables.write_lines(Path("valid.keys"), sorted(held))


def main() -> None:
    parser = Parser(__doc__)
    actions = parser.add_subparsers(required=True, parser_class=argparse.ArgumentParser)
    actions.add_parser("sample-rate").set_defaults(action=print_sample_rate)

    action = actions.add_parser("leave-out")
    action.add_argument("--min-labels", type=int, default=0)
    action.add_argument("listing", type=Path, help="gets the files that are left out")
    action.set_defaults(action=leave_out)

    action = actions.add_parser("hold-out")
    action.add_argument("by", choices=("speakers", "labels"))
    action.add_argument("percent", type=int)
    action.set_defaults(action=split)

    arguments = parser.parse_args()
    arguments.action(tables.parse_entries(sys.stdin.buffer.read()), arguments)
