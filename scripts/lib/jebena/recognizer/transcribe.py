"""Prints what was said in audio files, with a recognizer: trained, imported or Vosk's.

Usage: transcribe.sh [options] MODEL AUDIO...

AUDIO is a file, or a folder to search for audio files. With --list there need be none.
Prints a line for each file: its name, a tab and its words.
"""

from __future__ import annotations

from jebena.command import print_lines
from jebena.lists.sources import gather
from jebena.model.work import RunOptions, Work, using_model
from jebena.recognizer import decoding
from jebena.script.files import split_lines
from jebena.script.jobs import Jobs
from jebena.script.options import SWITCH, Option
from jebena.vosk import decoding as vosk
from jebena.vosk.folder import VOSK, is_vosk


class TranscribeOptions(RunOptions):
    times = Option(
        SWITCH,
        "false",
        "A line for each word instead: the file, its start and duration in seconds, the word",
    )


def transcripts(work: Work) -> list[list[str]]:
    """The key and the words of each file."""
    table = decoding.words_heard(work)
    if decoding.has_letters():
        table = work.jobs.run("join-unspaced", "ark:-", "ark,t:-", data=table)
    return [list(line.rstrip(" ").partition(" ")[::2]) for line in split_lines(table)]


def main() -> None:
    options = TranscribeOptions(__doc__)
    model, audio = options.model_and_audio()
    kind = VOSK if is_vosk(model) else decoding.RECOGNIZER
    kind.check(model)
    with using_model(model, Jobs(options), gather(audio, options.given["--list"])) as work:
        if kind is VOSK:
            vosk.decode_list(work)
            rows = vosk.word_times() if options.times else vosk.transcripts()
        else:
            decoding.recognize(work, decoding.features_of_audio(work, cuts=True))
            rows = decoding.word_times(work) if options.times else transcripts(work)
        print_lines("\t".join([work.entries[int(key)].name, *rest]) for key, *rest in rows)
