"""Finds when each word and phone of a transcript was said, with any recognizer.

Usage: align.sh [options] MODEL LIST FOLDER

Example:
  jebena align my-model list.txt aligned

Each line of LIST has an audio file, a tab and its transcript, of any length. FOLDER gets a file for
each recording, named after it. Speech that the transcript lacks is marked <untranscribed>.
"""

from __future__ import annotations

from collections.abc import Iterable

from jebena.command import Failure, warn
from jebena.lists.entries import Entry
from jebena.lists.reading import Kind
from jebena.lists.results import ResultFolder
from jebena.lists.sources import read_test_list
from jebena.model.work import using_model
from jebena.recognizer.alignments import Alignment, align
from jebena.recognizer.formats import ctm_lines, json_line
from jebena.recognizer.hearing import check_recognizer
from jebena.recognizer.textgrid import textgrid_lines
from jebena.recognizer.words import Word
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import InferenceOptions
from jebena.script.options import SWITCH, Option, one_of
from jebena.script.status import tell
from jebena.text import quote, some_of

UNTRANSCRIBED = "<untranscribed>"
SUFFIXES = {"textgrid": ".TextGrid", "ctm": ".ctm", "json": ".json"}
MOST_WARNINGS = 10


class AlignOptions(InferenceOptions):
    format = Option(
        one_of(*SUFFIXES), "textgrid", "textgrid for Praat, ctm or json", is_common=True
    )
    overwrite = Option(SWITCH, "false", "Replace files that are in FOLDER", is_common=True)


def lines_of(format_: str, entry: Entry, alignment: Alignment) -> Iterable[str]:
    if format_ == "json":
        return [
            json_line({"file": entry.name} | {k: v for k, v in alignment.items() if k != "cost"})
        ]
    words = [Word(w["word"], w["start"], w["end"], w["confidence"]) for w in alignment["words"]]
    words += [
        Word(UNTRANSCRIBED, gap["start"], gap["end"], 0) for gap in alignment["untranscribed"]
    ]
    if format_ == "ctm":
        return ctm_lines(entry.name, sorted(words, key=lambda word: word.start))
    tiers = {"words": [(word.start, word.end, word.text) for word in words]}
    if any("phones" in word for word in alignment["words"]):
        phones = (phone for word in alignment["words"] for phone in word["phones"])
        tiers["phones"] = [(phone["start"], phone["end"], phone["phone"]) for phone in phones]
    return textgrid_lines(tiers, alignment["duration"])


def main() -> None:
    options = AlignOptions(__doc__)
    model, list_name, folder_name = options.take_arguments(3)
    check_recognizer(model)
    listed = read_test_list(list_name, Kind.TRANSCRIPTS)
    folder = ResultFolder(
        folder_name, listed, SUFFIXES[options.format], overwrite=options.overwrite
    )
    left, words, gaps, incomplete = set(range(len(listed))), 0, 0, 0
    with using_model(model, Jobs(options), listed) as work:
        for key, alignment in align(work):
            folder.write(key, lines_of(options.format, listed[key], alignment))
            left.remove(key)
            words, gaps = words + len(alignment["words"]), gaps + len(alignment["untranscribed"])
            missing = alignment["missing"]
            incomplete += bool(missing)
            if missing and incomplete <= MOST_WARNINGS:
                warn(f"{listed[key].place}: not found: {some_of([*map(quote, missing)], most=5)}")
    if left:
        raise Failure(f"{listed[min(left)].place}: it could not be aligned")
    if incomplete > MOST_WARNINGS:
        warn(f"{incomplete} recordings lack some of their words; --format=json lists those")
    tell(f"Wrote {folder_name}: files {len(listed)}, words {words}, untranscribed stretches {gaps}")
