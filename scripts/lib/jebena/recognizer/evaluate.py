"""Prints a recognizer's word, sentence and character error rates, and the percentage of the true
words that are outside its vocabulary.

Usage: evaluate-recognizer.sh [options] MODEL LIST

Example:
  jebena evaluate --report=errors.html my-model test.txt

Each line of LIST has an audio file, a tab and its true transcript, which is normalised as those
of the training were. After another tab may come its speaker.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

from jebena.command import print_lines
from jebena.lists import entries
from jebena.lists.reading import Kind
from jebena.lists.sources import read_test_list
from jebena.model.work import MODEL, Work, using_model
from jebena.recognizer import decoding, hearing
from jebena.report.error_page import ReportOptions, write_report
from jebena.report.errors import Result, interval_of
from jebena.script.files import write_bytes
from jebena.script.jobs import Jobs
from jebena.vosk import decoding as vosk
from jebena.vosk.folder import WORDS, is_vosk, read_info

REFERENCES, DETAILS = Path("text"), Path("details.jsonl")


class EvaluateOptions(ReportOptions, hearing.HearingOptions):
    pass


def vocabulary(work: Work) -> bytes:
    """As a symbol table.

    The graph may have fewer words than the lexicon, and may write them unlike the references.
    """
    words = work.jobs.run("graph-to-words", decoding.WORDS, f"{MODEL}/HCLG.fst", "-")
    table = decoding.as_scored(work, b"".join(b"word %s\n" % word for word in words.splitlines()))
    found = sorted({word for line in table.splitlines() for word in line.split()[1:]})
    return b"".join(b"%s %d\n" % (word, number) for number, word in enumerate(found, 1))


def rates_of_ours(work: Work, options: EvaluateOptions) -> bytes:
    write_bytes(REFERENCES, decoding.as_scored(work, entries.TEXT.read_bytes()))
    hearing.hear(work, options)
    words = [str(REFERENCES), f"--details={DETAILS}"]
    if not decoding.is_greedy():
        write_bytes(Path("vocabulary.txt"), vocabulary(work))
        words.append("--vocabulary=vocabulary.txt")
    return work.jobs.run("score.sh", *words, data=hearing.table_heard(work))


def rates_of_vosk(work: Work, options: EvaluateOptions) -> bytes:
    read_info(work)
    write_bytes(REFERENCES, vosk.normalize(work, entries.TEXT.read_bytes(), "--keep-all=true"))
    hearing.hear(work, options)
    return vosk.error_rates(work, REFERENCES, f"--vocabulary={WORDS}", f"--details={DETAILS}")


def main() -> None:
    options = EvaluateOptions(__doc__)
    model, name = options.take_arguments(2)
    hearing.check_recognizer(model)
    report = options.report_path()
    with using_model(model, Jobs(options), read_test_list(name, Kind.TRANSCRIPTS)) as work:
        sys.stdout.buffer.write((rates_of_vosk if is_vosk(MODEL) else rates_of_ours)(work, options))
        records = map(json.loads, DETAILS.read_bytes().splitlines())
        results = [Result(work.entries[int(record.pop("key"))], **record) for record in records]
    if interval := interval_of(results):
        span = f"{100 * interval.low:.2f} to {100 * interval.high:.2f}"
        print_lines([f"95% interval of the word error rate: {span}, over {interval.units}"])
    if report:
        write_report(report, f"{model} on {name}", results, "words")
