"""Tells whether two audio files have the same speaker, with a speaker model.

Usage: verify.sh [options] MODEL AUDIO AUDIO

Example:
  jebena verify voices monday.wav friday.wav

Prints "same" or "different", the score from -1 to 1, and the threshold, with tabs between them.
"""

from __future__ import annotations

from jebena.lists import entries
from jebena.lists.sources import entry_of_file, require_files
from jebena.model.work import using_model
from jebena.script.files import read_lines
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import InferenceOptions
from jebena.script.options import Kind, Option, optional
from jebena.speaker.embeddings import SPEAKER, embed, read_threshold, similarity


class VerifyOptions(InferenceOptions):
    threshold = Option(
        optional(Kind(r"-?(0?\.[0-9]+|[01](\.0*)?)", "a number from -1 to 1", float)),
        "",
        "The least score of one speaker; by default that chosen on held-out speakers",
        is_common=True,
    )


def main() -> None:
    options = VerifyOptions(__doc__)
    model, *audio = options.take_arguments(3)
    SPEAKER.check(model)
    with using_model(model, Jobs(options), require_files([*map(entry_of_file, audio)])) as work:
        threshold = read_threshold(model) if options.threshold is None else options.threshold
        score = similarity(*embed(work, read_lines(entries.SCRIPT)).values())
        print(f"{'same' if score >= threshold else 'different'}\t{score:.3f}\t{threshold:.3f}")
