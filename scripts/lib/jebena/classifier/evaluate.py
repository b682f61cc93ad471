"""Prints the accuracy and the confusions of a model from train-classifier.sh.

Usage: evaluate-classifier.sh [options] MODEL LIST

Each line of LIST has an audio file, a tab and its true label.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from jebena.classifier import confusion
from jebena.classifier.decisions import CLASSIFIER, Decision, classify_audio, read_labels
from jebena.command import print_lines, warn
from jebena.labels import match_labels
from jebena.lists.entries import Entry
from jebena.lists.reading import Kind
from jebena.lists.sources import read_test_list
from jebena.model.work import using_model
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import InferenceOptions
from jebena.text import quote, some_of


def print_results(name: str, listed: Sequence[Entry], decisions: Mapping[int, Decision]) -> None:
    labels = read_labels()
    truths = match_labels([listed[key].label for key in decisions], labels)
    if unknown := sorted(set(truths) - set(labels)):
        names = some_of(list(map(quote, unknown)), most=10)
        warn(f"{name}: the model has no label {names}, so these files count as errors")
    print_lines(confusion.report(truths, [each.label for each in decisions.values()]))


def main() -> None:
    options = InferenceOptions(__doc__)
    model, name = options.take_arguments(2)
    CLASSIFIER.check(model)
    with using_model(model, Jobs(options), read_test_list(name, Kind.LABELS)) as work:
        print_results(name, work.entries, classify_audio(work))
