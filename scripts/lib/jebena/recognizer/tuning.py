"""Chooses the language model and its weight, on the held-out speech."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from jebena.model.new_model import NewModel
from jebena.model.work import MODEL, Work
from jebena.recognizer import decoding, language
from jebena.recognizer.verdict import Score
from jebena.script import files
from jebena.script.status import tell
from jebena.tabular.sheet import format_row

WEIGHTS = 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1, 1.2, 1.4, 1.7, 2
REFERENCES = Path("held-out.text")


class Trial(NamedTuple):
    weight: float
    score: Score


def best_weight(errors: Sequence[int]) -> int:
    """Its place among WEIGHTS: the nearest to 1 that is within a standard error of the best.

    Few words make the counts noisy, so each is first averaged with its neighbours.
    """
    padded = [errors[0], *errors, errors[-1]]
    smooth = [(padded[i] + 2 * padded[i + 1] + padded[i + 2]) / 4 for i in range(len(errors))]
    limit = min(smooth) + math.sqrt(min(smooth))
    good = (i for i, count in enumerate(smooth) if count <= limit)
    return min(good, key=lambda i: abs(math.log(WEIGHTS[i])))


def tune(work: Work, candidate: Path, features: Sequence[str]) -> Trial:
    """The folder gets decode.conf with the best weight, and the errors at each in weights.txt."""
    decoding.write_decoder_settings(candidate, 1, lattice_beam=12)  # Others favour far paths.
    decoding.decode(work, features, candidate)
    trials = []
    for weight in WEIGHTS:
        path = work.jobs.run(
            "lattice-best-path", f"--lm-scale={weight}", "ark:lattices.ark", "ark:-"
        )
        trials.append(
            Trial(weight, decoding.score(work, decoding.as_words(work, path), REFERENCES))
        )

    # Where the units are letters, characters are counted. They are many more than the words, and
    # show when a high weight puts known words in place of new ones that were nearly right.
    by_letters = decoding.has_letters()
    errors = [s.character_errors if by_letters else s.word_errors for _, s in trials]
    lines = (f"{weight} %WER {score.wer:.2f} %CER {score.cer:.2f}" for weight, score in trials)
    files.write_lines(candidate / "weights.txt", lines)
    best = trials[best_weight(errors)]
    decoding.write_decoder_settings(candidate, best.weight)
    return best


def adopt_best_candidate(work: Work, features: Sequence[str]) -> Path:
    """Gives the model the graph and weight with fewest character errors, and returns their folder.

    That is the closed one if they tie, and the open one if there is no held-out speech.
    """
    trials = {}
    for candidate in language.candidates()[: None if features else 1]:
        if not (candidate / "HCLG.fst").exists():
            language.make_graph(work, candidate)
        if features:
            trials[candidate] = tune(work, candidate, features)
    best = min(
        reversed(trials), key=lambda c: trials[c].score.cer, default=language.candidates()[0]
    )

    shutil.copyfile(best / "HCLG.fst", MODEL / "HCLG.fst")
    if best == language.OPEN:
        shutil.copyfile(best / "letters.arpa", MODEL / "letters.arpa")
    if features:
        weight, score = trials[best]
        shutil.copyfile(best / "decode.conf", MODEL / "decode.conf")
        shutil.copyfile(best / "weights.txt", MODEL / "log/weights.txt")
        tell(f"Held-out character error rate: {score.cer:.2f}%")
        at = f"with the language model's weight at {weight}"
        tell(f"Held-out word error rate: {score.wer:.2f}%, {at}")
    return best


def held_out_list(model: str | Path) -> Path:
    """It lies beside the folder, which can thus be given away."""
    return Path(f"{os.path.realpath(model)}.held-out.txt")


def publish_recognizer(model: NewModel, held_out: Iterable[int]) -> None:
    """With the list of its held-out files, whose paths hold from any folder."""
    rows = [(e.path, e.label, e.speaker) for e in map(model.entries.__getitem__, held_out)]
    if rows:
        text = "".join(map(format_row, [("path", "text", "speaker"), *rows]))
        files.write_bytes(held_out_list(model.destination), os.fsencode(text), durable=True)
    else:
        files.remove(held_out_list(model.destination))
    model.publish()
