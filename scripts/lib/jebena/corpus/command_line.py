"""The steps of corpus.sh, in the work folder."""

from __future__ import annotations

import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from jebena.command import Failure, Parser, warn
from jebena.corpus import faults, hold_out, tables
from jebena.corpus.sample_rate import common_sample_rate
from jebena.lists import entries
from jebena.tabular.sheet import format_row
from jebena.text import quote, some_of

AUDIO, USABLE, VALID = Path("audio.tsv"), Path("usable.keys"), Path("valid.keys")
FEATURE_BYTES_PER_SECOND = 100 * 4  # For each dimension.


def print_sample_rate(_arguments: Namespace) -> None:
    print(common_sample_rate(tables.read_audio(AUDIO).values()))


def as_the_user_names(path: Path) -> str:
    home = os.path.realpath(os.environ.get("JEBENA_CALLED_FROM", "/"))
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


def leave_out(arguments: Namespace) -> None:
    listed, labelled = entries.load(), arguments.kind == "labels"
    silent = faults.silent_files(tables.read_audio(AUDIO), listed, labelled=labelled)
    lines = (f"{key}\tthe audio is digital silence" for key in silent)
    tables.write_lines(Path("faults/silence.tsv"), lines)
    by_key = faults.read_faults(Path("faults"), listed)
    found = list(by_key.values())
    usable = [key for key in range(len(listed)) if key not in by_key]
    if not found:
        arguments.listing.unlink(missing_ok=True)
        tables.write_lines(USABLE, usable)
        return

    name = as_the_user_names(arguments.listing)
    amount, summary = f"{len(found)} of {len(listed)} files", faults.summarize(found, name)
    limit = faults.exceeded_limit(found, len(listed))
    labels = {listed[key].label for key in usable}
    if not limit and labelled and len(labels) < 2:
        limit = "so fewer than 2 labels are left"
    if len(found) > 1 or not limit:  # An error line has all that there is to say about one.
        tables.write_lines(arguments.listing, found)
    if limit:
        raise Failure(f"{amount} cannot be used, {limit}: {summary}")
    tables.write_lines(USABLE, usable)
    warn(f"left out {amount}: {summary}" + (f"; see {name}" if len(found) == 1 else ""))
    if labelled and (lost := sorted({entry.label for entry in listed} - labels)):
        warn(f"no file is left of the label {some_of(list(map(quote, lost)))}")


def split(arguments: Namespace) -> None:
    listed, audio, usable = entries.load(), tables.read_audio(AUDIO), tables.read_keys(USABLE)
    utterances = [hold_out.Utterance(key, audio[key].seconds, listed[key]) for key in usable]
    choose = hold_out.hold_out_speakers if arguments.by == "speakers" else hold_out.hold_out_labels
    held = choose(utterances, arguments.percent)
    tables.write_lines(Path("train.keys"), (key for key in usable if key not in held))
    tables.write_lines(VALID, sorted(held))


def check_space(arguments: Namespace) -> None:
    """The features are the bulk of a work folder. Those at speed 1 are made of all files."""
    audio, held = tables.read_audio(AUDIO), set(tables.read_keys(VALID))
    copies = sum(1 / speed for speed in arguments.speeds if speed != 1)
    usable = tables.read_keys(USABLE)
    seconds = sum(audio[key].seconds * (1 + (key not in held) * copies) for key in usable)
    needed, disk = seconds * arguments.dim * FEATURE_BYTES_PER_SECOND, shutil.disk_usage(".")
    if disk.total and needed > disk.free:  # Some network file systems tell no size.
        raise Failure(
            f"{as_the_user_names(Path.cwd())}: No space left on device: the features take"
            f" {needed / 1e6:,.1f} MB, and {disk.free / 1e6:,.1f} MB are free"
        )


def print_held_out(_arguments: Namespace) -> None:
    """As a list with a header, whose paths hold from any folder."""
    listed = entries.load()
    rows = ((listed[k].path, listed[k].label, listed[k].speaker) for k in tables.read_keys(VALID))
    sys.stdout.writelines(map(format_row, [("path", "text", "speaker"), *rows]))


def main() -> None:
    parser = Parser(__doc__)
    actions = parser.add_subparsers(required=True, parser_class=ArgumentParser)
    actions.add_parser("sample-rate").set_defaults(action=print_sample_rate)
    actions.add_parser("list-held-out").set_defaults(action=print_held_out)

    action = actions.add_parser("leave-out")
    action.add_argument("kind", choices=("labels", "transcripts"))
    action.add_argument("listing", type=Path, help="gets the files that are left out")
    action.set_defaults(action=leave_out)

    action = actions.add_parser("hold-out")
    action.add_argument("by", choices=("speakers", "labels"))
    action.add_argument("percent", type=int)
    action.set_defaults(action=split)

    action = actions.add_parser("check-space")
    action.add_argument("dim", type=int)
    action.add_argument("speeds", type=float, nargs="*")
    action.set_defaults(action=check_space)

    arguments = parser.parse_args()
    arguments.action(arguments)
