"""Prints a vector for the voice in each audio file, with a speaker model.

Usage: embed.sh [options] MODEL AUDIO...

Example:
  jebena embed voices recordings/ >vectors.tsv

AUDIO is a file, or a folder to search for audio files. With --list there need be none.
A line has the file's name and the numbers, with tabs between them. Each vector has the length 1,
so the dot product of two is the score of jebena verify.
"""

from __future__ import annotations

from jebena.command import print_lines
from jebena.lists import entries
from jebena.lists.sources import gather
from jebena.model.work import RunOptions, using_model
from jebena.script.files import read_lines
from jebena.script.jobs import Jobs
from jebena.speaker.embeddings import SPEAKER, embed


def main() -> None:
    options = RunOptions(__doc__)
    model, audio = options.model_and_audio()
    SPEAKER.check(model)
    with using_model(model, Jobs(options), gather(audio, options.given["--list"])) as work:
        print_lines(
            "\t".join([work.entries[key].name, *(f"{value:.6g}" for value in embedding)])
            for key, embedding in embed(work, read_lines(entries.SCRIPT)).items()
        )
