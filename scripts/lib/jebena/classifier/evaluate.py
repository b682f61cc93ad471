"""Prints the accuracy and the confusions of a model from jebena train.

Usage: evaluate-classifier.sh [options] MODEL LIST

Example:
  jebena evaluate --report=errors.html my-model test.txt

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
from jebena.report.error_page import ReportOptions, write_report
from jebena.report.errors import Result
from jebena.script.jobs import Jobs
from jebena.text import quote, some_of


def judge(name: str, listed: Sequence[Entry], decisions: Mapping[int, Decision]) -> list[Result]:
    labels = read_labels()
    truths = match_labels([listed[key].label for key in decisions], labels)
    if unknown := sorted(set(truths) - set(labels)):
        names = some_of(list(map(quote, unknown)), most=10)
        warn(f"{name}: the model has no label {names}, so these files count as errors")
    return [
        Result(listed[key], [truth], [label], int(truth != label), "C" if truth == label else "S")
        for truth, (key, (label, _)) in zip(truths, decisions.items())
    ]


def print_results(results: Sequence[Result]) -> None:
    truths, choices = [r.reference[0] for r in results], [r.hypothesis[0] for r in results]
    print_lines(confusion.report(truths, choices))


def main() -> None:
    options = ReportOptions(__doc__)
    model, name = options.take_arguments(2)
    CLASSIFIER.check(model)
    report = options.report_path()
    with using_model(model, Jobs(options), read_test_list(name, Kind.LABELS)) as work:
        results = judge(name, work.entries, classify_audio(work))
    print_results(results)
    if report:
        write_report(report, f"{model} on {name}", results, "files")
