"""Labels audio files with a model from jebena train.

Usage: classify.sh [options] MODEL AUDIO...

Example:
  jebena run my-model new.wav clips/

AUDIO is a file, or a folder to search for audio files. With --list there need be none.
Prints a line for each file: its name, its label and a score from 0 to 1, with tabs between them.
"""

from __future__ import annotations

from jebena.classifier.decisions import CLASSIFIER, classify_audio
from jebena.command import print_lines
from jebena.lists.sources import gather
from jebena.model.work import RunOptions, using_model
from jebena.script.jobs import Jobs


def main() -> None:
    options = RunOptions(__doc__)
    model, audio = options.model_and_audio()
    CLASSIFIER.check(model)
    with using_model(model, Jobs(options), gather(audio, options.given["--list"])) as work:
        print_lines(
            f"{work.entries[key].name}\t{label}\t{score:.3f}"
            for key, (label, score) in classify_audio(work).items()
        )
