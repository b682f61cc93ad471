"""Prints the word, sentence and character error rates of a model from train-recognizer.sh, and the
percentage of the true words that are outside its vocabulary.

Usage: evaluate-recognizer.sh [options] MODEL LIST

Each line of LIST has an audio file, a tab and its true transcript, which is normalised as those
of the training were.
"""

from __future__ import annotations

import sys
from pathlib import Path

from jebena.lists import entries
from jebena.lists.reading import Kind
from jebena.lists.sources import read_test_list
from jebena.model.work import MODEL, Work, using_model
from jebena.recognizer import decoding
from jebena.script.files import write_bytes
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import LaunchOptions


def vocabulary(work: Work) -> bytes:
    """As a symbol table.

    The graph may have fewer words than the lexicon, and may write them unlike the references.
    """
    words = work.jobs.run("graph-to-words", decoding.WORDS, f"{MODEL}/HCLG.fst", "-")
    table = decoding.as_scored(work, b"".join(b"word %s\n" % word for word in words.splitlines()))
    found = sorted({word for line in table.splitlines() for word in line.split()[1:]})
    return b"".join(b"%s %d\n" % (word, number) for number, word in enumerate(found, 1))


def main() -> None:
    options = LaunchOptions(__doc__)
    model, name = options.take_arguments(2)
    decoding.RECOGNIZER.check(model)
    with using_model(model, Jobs(options), read_test_list(name, Kind.TRANSCRIPTS)) as work:
        write_bytes(Path("text"), decoding.as_scored(work, entries.TEXT.read_bytes()))
        decoding.decode(work, decoding.features_of_audio(work, cuts=True))
        write_bytes(Path("vocabulary.txt"), vocabulary(work))
        heard = decoding.word_ids(work)
        rates = work.jobs.run("score.sh", "text", "--vocabulary=vocabulary.txt", data=heard)
        sys.stdout.buffer.write(rates)
