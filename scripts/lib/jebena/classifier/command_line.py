"""The steps of the classifier's scripts, in their work folder."""

from __future__ import annotations

import math
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from jebena.classifier import confusion
from jebena.classifier.chance import Decisions, Verdict
from jebena.classifier.decisions import Decision, read_decisions, read_labels
from jebena.command import Failure, Parser, warn
from jebena.corpus.tables import read_keys, write_lines
from jebena.labels import match_labels
from jebena.lists import entries
from jebena.text import quote, some_of

LABELS = Path("model/labels.txt")
CAUSES = (
    "check that each label belongs to its file and can be heard in it; or try more --epochs or"
    " another --learning-rate"
)


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.buffer.writelines(os.fsencode(f"{line}\n") for line in lines)


def write_labels(_arguments: Namespace) -> None:
    listed = entries.load()
    write_lines(LABELS, sorted({listed[key].label for key in read_keys(Path("usable.keys"))}))


def print_targets(arguments: Namespace) -> None:
    """Gives every output frame of a file the file's label. A file weighs as the square root of its
    length, so that a few long ones do not drown the short ones, which are the hardest."""
    listed, classes = entries.load(), {label: n for n, label in enumerate(read_labels(LABELS))}
    with open("frames.txt") as lines:
        lengths = {int(key): int(frames) for key, frames in map(str.split, lines)}
    mean = sum(lengths.values()) / len(lengths)
    for key, frames in lengths.items():
        target = f" [ {classes[listed[key].label]} {math.sqrt(mean / frames):g} ]"
        print(f"{key}{target * math.ceil(frames / arguments.subsampling)}")


def decisions_of(arguments: Namespace) -> dict[int, Decision]:
    return read_decisions(arguments.parts, read_labels(LABELS), arguments.model)


def print_decisions(arguments: Namespace) -> None:
    listed, decisions = entries.load(), decisions_of(arguments)
    print_lines(
        f"{listed[k].name}\t{label}\t{score:.3f}" for k, (label, score) in decisions.items()
    )


def evaluate(arguments: Namespace) -> None:
    listed, decisions, labels = entries.load(), decisions_of(arguments), read_labels(LABELS)
    truths = match_labels([listed[key].label for key in decisions], labels)
    if unknown := sorted(set(truths) - set(labels)):
        names = some_of(list(map(quote, unknown)), most=10)
        warn(f"{arguments.list}: the model has no label {names}, so these files count as errors")
    print_lines(confusion.report(truths, [each.label for each in decisions.values()]))


def describe(decisions: Decisions, which: str) -> str:
    return (
        f"{decisions.right} of {len(decisions.truths)} {which} files are right, with a mean recall"
        f" of {decisions.mean_recall(decisions.choices):.0%} where chance has"
        f" {decisions.chance():.0%}"
    )


def judge(arguments: Namespace) -> None:
    """Fails if the model is no better than guessing. Files that it was trained on can only cast
    doubt, and that is told only of the final model."""
    listed, chosen = entries.load(), decisions_of(arguments)
    held_out = set(read_keys(Path("valid.keys")))
    model = f"{arguments.when}, the model" if arguments.when else "the model"
    for which, keys in (
        ("held-out", sorted(held_out)),
        ("training", sorted(chosen.keys() - held_out)),
    ):
        if not keys:
            continue
        decisions = Decisions([listed[k].label for k in keys], [chosen[k].label for k in keys])
        if which == "held-out" and not arguments.when:
            print(
                f"Held-out files labelled right: {decisions.right} of {len(keys)}", file=sys.stderr
            )
        verdict, figures = decisions.verdict(), describe(decisions, which)
        if verdict is Verdict.GUESSING and which == "held-out":
            arguments.marker.touch()
            raise Failure(f"{model} is no better than guessing: {figures}; {CAUSES}")
        if verdict is not Verdict.LEARNT and not arguments.when:
            warn(f"{model} may be no better than guessing: {figures}; too few are held out to tell")
            return


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--model", default="model", help="the user's name for the folder")
    actions = parser.add_subparsers(required=True, parser_class=ArgumentParser)
    actions.add_parser("write-labels").set_defaults(action=write_labels)

    action = actions.add_parser("targets")
    action.add_argument("subsampling", type=int)
    action.set_defaults(action=print_targets)

    action = actions.add_parser("decide")
    action.add_argument("parts", nargs="+")
    action.set_defaults(action=print_decisions)

    action = actions.add_parser("evaluate")
    action.add_argument("--list", required=True, help="the user's name for it")
    action.add_argument("parts", nargs="+")
    action.set_defaults(action=evaluate)

    action = actions.add_parser("judge")
    action.add_argument("--when", help="for a model that is still being trained")
    action.add_argument("--marker", type=Path, required=True, help="is made if it is guessing")
    action.add_argument("parts", nargs="+")
    action.set_defaults(action=judge)

    arguments = parser.parse_args()
    arguments.action(arguments)
