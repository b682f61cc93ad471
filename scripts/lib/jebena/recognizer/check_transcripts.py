"""Prints the lines of a list, those whose transcripts are most likely wrong first.

Usage: check-transcripts.sh [options] MODEL LIST

Example:
  jebena check-transcripts my-model list.txt | head -20

Each line of LIST has an audio file, a tab and its transcript. A printed line has the file, the
transcript, what was heard, and the doubt, with tabs between them. The doubt is how much better the
heard words fit the audio than the transcript does; below 5, it is mostly the model's own error.
"""

from __future__ import annotations

import math

from jebena.command import print_lines
from jebena.lists.reading import Kind
from jebena.lists.sources import read_test_list
from jebena.model.work import using_model
from jebena.recognizer import hearing
from jebena.recognizer.alignments import Alignment, align
from jebena.script.jobs import Jobs
from jebena.text import visible


def doubt_of(alignment: Alignment) -> float:
    """A log-likelihood ratio. What a model's errors add to that grows with the length."""
    ratio = max(alignment["cost"] - alignment["rival_cost"], 0)
    return float(ratio / math.sqrt(max(alignment["duration"], 1)))


def main() -> None:
    options = hearing.HearingOptions(__doc__)
    model, name = options.take_arguments(2)
    hearing.check_recognizer(model)
    listed = read_test_list(name, Kind.TRANSCRIPTS)
    with using_model(model, Jobs(options), listed) as work:
        hearing.hear(work, options)
        table = hearing.table_heard(work)
        heard = hearing.texts_in(work, table)
        doubts = dict.fromkeys(heard, math.inf)  # Stays for one that cannot be aligned at all.
        doubts |= {key: doubt_of(alignment) for key, alignment in align(work, table)}
    print_lines(
        f"{visible(listed[key].name)}\t{listed[key].label}\t{heard[key]}\t{doubts[key]:.1f}"
        for key in sorted(doubts, key=lambda key: -doubts[key])
    )
