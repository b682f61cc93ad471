"""Prints the equal error rate of a speaker model, over the pairs of files in a list.

Usage: evaluate-speaker.sh [options] MODEL LIST

Example:
  jebena evaluate voices test.txt

Each line of LIST has an audio file, a tab and its speaker. A recognizer's list will do.
"""

from __future__ import annotations

from collections import Counter

from jebena.command import Failure, print_lines
from jebena.lists import entries
from jebena.lists.reading import Kind
from jebena.lists.sources import read_test_list, with_merged_labels
from jebena.model.work import using_model
from jebena.script.files import read_lines
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import InferenceOptions
from jebena.speaker.embeddings import SPEAKER, embed, read_threshold
from jebena.speaker.trials import Trials


def main() -> None:
    options = InferenceOptions(__doc__)
    model, name = options.take_arguments(2)
    SPEAKER.check(model)
    listed = with_merged_labels(read_test_list(name, Kind.SPEAKERS))
    speakers = {key: entry.label for key, entry in enumerate(listed)}
    counts = Counter(speakers.values())
    if len(counts) < 2 or max(counts.values()) < 2:
        raise Failure(f"{name}: it needs two speakers, and two files of one of them")
    with using_model(model, Jobs(options), listed) as work:
        threshold = read_threshold(model)
        trials = Trials.of(embed(work, read_lines(entries.SCRIPT)), speakers)
    rejected, accepted = trials.errors(threshold)
    print_lines(
        [
            f"Equal error rate: {trials.equal_error_rate():.2%}, at the threshold"
            f" {trials.equal_error_threshold:.3f}",
            f"At the model's threshold, {threshold:.3f}: {rejected:.2%} falsely rejected,"
            f" {accepted:.2%} falsely accepted",
            f"Scored {len(trials.same)} pairs of one speaker and {len(trials.different)} of two,"
            f" from {len(counts)} speakers",
        ]
    )
