"""The decisions of train-recognizer.sh, in its work folder."""

from __future__ import annotations

import argparse
import dataclasses
import json
from pathlib import Path

from jebena.command import Failure, Parser
from jebena.corpus.tables import write_lines
from jebena.lists import entries
from jebena.recognizer import sizes, tables, utterances, verdict

TRAIN, VALID = Path("train.keys"), Path("valid.keys")
MONITORED_SECONDS = 300
TURKIC_FRACTION = 0.05


def print_letters_rule(_arguments: argparse.Namespace) -> None:
    """A few Turkish names do not make a corpus Turkish."""
    listed = entries.load()
    turkic = sum("\u0131" in entry.label or "İ" in entry.label for entry in listed)
    print("--rule=letters-turkic" if turkic >= TURKIC_FRACTION * len(listed) else "--rule=letters")


def check_lengths(_arguments: argparse.Namespace) -> None:
    faults = (
        f"{each.key}\tthe transcript is too long for the audio: its {each.units} phones or letters "
        f"need {each.units * utterances.SECONDS_PER_UNIT:.2f} s, and there are {each.seconds:.2f} s"
        for each in tables.read_utterances()
        if not each.fits()
    )
    write_lines(Path("faults/length.tsv"), faults)


def print_sizes(arguments: argparse.Namespace) -> None:
    """As lines NAME=VALUE, for the script's variables."""
    train = tables.read_utterances(TRAIN)
    units = len({unit for row in tables.read_table(Path("units.int")).values() for unit in row})
    options = arguments.epochs, arguments.flat_start_epochs, arguments.minibatch_size
    given = sizes.Given(len(arguments.speeds), *(int(each) if each else None for each in options))
    minutes = utterances.total_seconds(train) / 60
    print(f"corpus={minutes:,.1f} minutes of speech and {units} units")
    for name, value in dataclasses.asdict(sizes.choose(train, units, given)).items():
        print(f"{name}={str(value).lower()}")


def list_flat_start(arguments: argparse.Namespace) -> None:
    chosen = utterances.for_flat_start(tables.read_utterances(TRAIN))
    tables.write_stage(arguments.folder, [*map(utterances.whole, chosen)], arguments.speeds)


def list_segments(arguments: argparse.Namespace) -> None:
    train = tables.read_utterances(TRAIN)
    long = {each.key for each in train if each.seconds > utterances.MAX_SECONDS}
    alignments = tables.read_aligned_words(long)
    segments = [
        segment
        for utterance in train
        for segment in utterances.segments_of(utterance, alignments.get(utterance.key, []))
    ]
    tables.write_stage(arguments.folder, segments, arguments.speeds)


def list_monitored(_arguments: argparse.Namespace) -> None:
    """A sample of the held-out files or, where there are none, of the others."""
    candidates = tables.read_utterances(VALID) or tables.read_utterances(TRAIN)
    mean_seconds = utterances.total_seconds(candidates) / len(candidates)
    seconds = max(MONITORED_SECONDS, 2 * verdict.MIN_UTTERANCES * mean_seconds)
    chosen = utterances.thin_out(candidates, seconds)
    text = {int(key): " ".join(words) for key, words in tables.read_table(Path("text")).items()}
    control = verdict.control_keys(chosen)
    write_lines(Path("monitored.text"), (f"{u.key} {text[u.key]}" for u in chosen))
    write_lines(Path("control.text"), (f"{u.key} {text[control[u.key]]}" for u in chosen))
    short = (u.key for u in tables.read_utterances(VALID) if u.seconds <= utterances.MAX_SECONDS)
    write_lines(Path("validation.keys"), short)


def judge(arguments: argparse.Namespace) -> None:
    """Prints the figures for train.sh --monitor."""
    score, chance = (
        verdict.Score.from_counts(json.loads(path.read_bytes()))
        for path in (arguments.counts, arguments.control_counts)
    )
    data = "" if VALID.stat().st_size else "training "
    print(json.dumps({f"{data}CER": round(score.cer, 1), f"{data}WER": round(score.wer, 1)}))
    complaint = verdict.complaint(score, chance)
    write_lines(Path("doubt.txt"), [complaint] if complaint else [])
    if complaint and arguments.may_stop == "true" and score.is_conclusive():
        (arguments.scratch / "hopeless").touch()
        raise Failure(complaint)


def main() -> None:
    parser = Parser(__doc__)
    actions = parser.add_subparsers(required=True, parser_class=argparse.ArgumentParser)
    actions.add_parser("letters-rule").set_defaults(action=print_letters_rule)
    actions.add_parser("check-lengths").set_defaults(action=check_lengths)
    actions.add_parser("list-monitored").set_defaults(action=list_monitored)

    action = actions.add_parser("sizes")
    action.add_argument("--epochs")
    action.add_argument("--flat-start-epochs")
    action.add_argument("--minibatch-size")
    action.add_argument("speeds", nargs="+")
    action.set_defaults(action=print_sizes)

    action = actions.add_parser("list-flat-start")
    action.add_argument("folder", type=Path)
    action.add_argument("speeds", nargs="+")
    action.set_defaults(action=list_flat_start)

    action = actions.add_parser("list-segments")
    action.add_argument("folder", type=Path)
    action.add_argument("speeds", nargs="+")
    action.set_defaults(action=list_segments)

    action = actions.add_parser("judge")
    action.add_argument("may_stop", choices=("true", "false"))
    action.add_argument("counts", type=Path)
    action.add_argument("control_counts", type=Path)
    action.add_argument("scratch", type=Path, help="gets a file `hopeless` if the run is to stop")
    action.set_defaults(action=judge)

    arguments = parser.parse_args()
    arguments.action(arguments)
