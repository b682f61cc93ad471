"""Prints what was said in audio files, with a recognizer: trained, imported or Vosk's.

Usage: transcribe.sh [options] MODEL AUDIO...

Example:
  jebena run my-model talk.mp3
  jebena run --format=srt my-model talk.mp3 >talk.srt
  arecord -f S16_LE -r 16000 | jebena run my-model -

AUDIO is a file, or a folder to search for audio files. With --list there need be none.
Prints a line for each file: its name, a tab and its words. The AUDIO - is a live stream on standard
input, WAV or raw, which gets a line for each utterance as it ends.
"""

from __future__ import annotations

import sys

from jebena.command import Failure, print_lines
from jebena.lists.results import ResultFolder
from jebena.lists.sources import gather
from jebena.model.work import RunOptions, Work, using_model
from jebena.recognizer import hearing, live
from jebena.recognizer.formats import SUBTITLES, Document
from jebena.script.jobs import Jobs
from jebena.script.options import HERTZ, SWITCH, TEXT, Option, one_of, optional


class TranscribeOptions(RunOptions, hearing.HearingOptions):
    format = Option(
        one_of("text", "tsv", "json", "srt", "vtt", "ctm"),
        "text",
        "text; srt or vtt for subtitles; tsv, json or ctm for word times and confidences",
        is_common=True,
    )
    output = Option(
        TEXT,
        "",
        "A folder that gets a file for each recording, in place of printing",
        is_common=True,
    )
    overwrite = Option(SWITCH, "false", "Replace files that are in that folder")
    times = Option(
        SWITCH,
        "false",
        "A line for each word instead: the file, its start and duration in seconds, the word",
    )
    sample_rate = Option(
        optional(HERTZ), "", "Of a raw stream, of 16 bits and one channel; by default the model's"
    )

    def check(self) -> None:
        super().check()
        if self.times and self.given["--format"]:
            raise Failure("--times and --format exclude each other; --format=tsv has the times")

    def document(self) -> Document:
        return Document("times" if self.times else self.format)


def transcribe_stream(options: TranscribeOptions, model: str) -> None:
    if len(options.arguments) > 2 or options.given["--list"] or options.output:
        raise Failure("a live stream goes with no other audio, and with no --list or --output")
    if options.pause == 0:
        raise Failure("--pause: a live stream needs one above 0")
    if sys.stdin.isatty():
        raise Failure("standard input is a terminal; pipe audio in, as from arecord or ffmpeg")
    settings = f"--pause={options.pause}", f"--sample-rate={options.sample_rate or 0}"
    with using_model(model, Jobs(options), [live.STREAM]) as work:
        live.transcribe(work, options.document(), *settings)


def print_results(work: Work, document: Document) -> None:
    if document.format == "text":
        texts = hearing.texts_in(work, hearing.table_heard(work))
        print_lines(f"{work.entries[key].name}\t{text}" for key, text in texts.items())
        return
    recordings = hearing.words_heard(work)
    print_lines(document.header())
    for entry, words in zip(work.entries, recordings):
        print_lines(document.lines(entry.name, words))


def main() -> None:
    options = TranscribeOptions(__doc__)
    model, audio = options.model_and_audio()
    hearing.check_recognizer(model)
    if "-" in audio:
        return transcribe_stream(options, model)
    listed, folder = gather(audio, options.given["--list"]), None
    if options.given["--output"]:
        suffix = ".tsv" if options.times else ".txt" if options.format == "text" else ""
        suffix = suffix or f".{options.format}"
        folder = ResultFolder(options.output, listed, suffix, overwrite=options.overwrite)
    elif options.format in SUBTITLES and len(listed) > 1:
        raise Failure(f"subtitles are of one recording; for {len(listed)}, give --output=FOLDER")
    with using_model(model, Jobs(options), listed) as work:
        hearing.hear(work, options)
        if not folder:
            return print_results(work, options.document())
        for key, words in enumerate(hearing.words_heard(work)):
            document = options.document()
            folder.write(key, [*document.header(), *document.lines(listed[key].name, words)])
