"""What any recognizer hears in the audio of a work folder: ours, an imported one, or Vosk's."""

from __future__ import annotations

import os

from jebena.model import front_end
from jebena.model.work import MODEL, Work
from jebena.recognizer import decoding
from jebena.recognizer.words import Word, joined_as_in, read_ctm
from jebena.script.files import split_lines
from jebena.script.launcher_choice import InferenceOptions
from jebena.script.options import Kind, Option
from jebena.vosk import decoding as vosk
from jebena.vosk.folder import VOSK, is_vosk


class HearingOptions(InferenceOptions):
    pause = Option(
        Kind(r"0|0?\.[1-9][0-9]*|[1-9](\.[0-9]*)?", "0, or a number from 0.1 to 9", float),
        "0.6",
        "Seconds of silence that end an utterance; with 0, files are cut only for their length",
        is_common=True,
    )


def check_recognizer(model: str) -> None:
    (VOSK if is_vosk(model) else decoding.RECOGNIZER).check(model)


def hear(work: Work, options: HearingOptions) -> None:
    """The next functions give the results. A Vosk model has its own rules for pauses."""
    if is_vosk(MODEL):
        vosk.decode_list(work)
    else:
        decoding.recognize(work, decoding.features_of_audio(work, front_end.cutting(options.pause)))


def table_heard(work: Work) -> bytes:
    """With a line for each recording."""
    return vosk.HEARD.read_bytes() if is_vosk(MODEL) else decoding.words_heard(work)


def texts_in(work: Work, table: bytes) -> dict[int, str]:
    """As people write them."""
    if decoding.has_letters() and not table.isascii():
        table = work.jobs.run("join-unspaced", "ark:-", "ark,t:-", data=table)
    rows = (line.rstrip(" ").partition(" ") for line in split_lines(table))
    return {int(key): text for key, _, text in rows}


def as_written(work: Work, recordings: list[list[Word]]) -> list[list[Word]]:
    lines = (" ".join([str(key), *(w.text for w in words)]) for key, words in enumerate(recordings))
    texts = texts_in(work, os.fsencode("\n".join(lines) + "\n"))
    return [joined_as_in(texts[key], words) for key, words in enumerate(recordings)]


def words_heard(work: Work) -> list[list[Word]]:
    """Of each recording."""
    found = read_ctm(vosk.TIMES.read_bytes() if is_vosk(MODEL) else decoding.timed_words(work))
    return as_written(work, [found.get(key, []) for key in range(len(work.entries))])
