"""Prints the word, sentence and character error rates of a model from train-recognizer.sh or a Vosk
model, and the percentage of the true words that are outside its vocabulary.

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
from jebena.script.launcher_choice import InferenceOptions
from jebena.vosk import decoding as vosk
from jebena.vosk.folder import VOSK, WORDS, is_vosk, read_info

REFERENCES = Path("text")


def vocabulary(work: Work) -> bytes:
    """As a symbol table.

    The graph may have fewer words than the lexicon, and may write them unlike the references.
    """
    words = work.jobs.run("graph-to-words", decoding.WORDS, f"{MODEL}/HCLG.fst", "-")
    table = decoding.as_scored(work, b"".join(b"word %s\n" % word for word in words.splitlines()))
    found = sorted({word for line in table.splitlines() for word in line.split()[1:]})
    return b"".join(b"%s %d\n" % (word, number) for number, word in enumerate(found, 1))


def rates_of_ours(work: Work) -> bytes:
    write_bytes(REFERENCES, decoding.as_scored(work, entries.TEXT.read_bytes()))
    decoding.recognize(work, decoding.features_of_audio(work, cuts=True))
    heard = decoding.words_heard(work)
    if decoding.is_greedy():
        return work.jobs.run("score.sh", str(REFERENCES), data=heard)
    write_bytes(Path("vocabulary.txt"), vocabulary(work))
    return work.jobs.run("score.sh", str(REFERENCES), "--vocabulary=vocabulary.txt", data=heard)


def rates_of_vosk(work: Work) -> bytes:
    read_info(work)
    write_bytes(REFERENCES, vosk.normalize(work, entries.TEXT.read_bytes(), "--keep-all=true"))
    vosk.decode_list(work)
    return vosk.error_rates(work, REFERENCES, f"--vocabulary={WORDS}")


def main() -> None:
    options = InferenceOptions(__doc__)
    model, name = options.take_arguments(2)
    kind = VOSK if is_vosk(model) else decoding.RECOGNIZER
    kind.check(model)
    with using_model(model, Jobs(options), read_test_list(name, Kind.TRANSCRIPTS)) as work:
        sys.stdout.buffer.write(rates_of_vosk(work) if kind is VOSK else rates_of_ours(work))
