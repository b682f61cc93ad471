"""The way from features to a label, which training and classifying share."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from jebena.command import Failure
from jebena.lists import entries
from jebena.model import front_end
from jebena.model.features import by_recording, make_features
from jebena.model.work import MODEL, WAVEFORM, ModelKind, Work
from jebena.script.files import read_lines
from jebena.script.jobs import PART
from jebena.text import lines_of

CLASSIFIER = ModelKind(
    "jebena-classifier 1",
    "train-classifier.sh",
    ("final.raw", "labels.txt", "mfcc.conf", "cmvn.conf", "compute.conf"),
    ("final.raw", "labels.txt", WAVEFORM, "compute.conf"),
)
LABELS, NETWORK = MODEL / "labels.txt", MODEL / "final.raw"


class Decision(NamedTuple):
    label: str
    score: float


def read_labels() -> list[str]:
    return lines_of(os.fsdecode(LABELS.read_bytes()))


def read_decisions(parts: Iterable[Path], model_name: str) -> dict[int, Decision]:
    decisions, labels = {}, read_labels()
    for part in parts:
        for key, chosen, classes, score in map(str.split, read_lines(part.with_suffix(".classes"))):
            if int(classes) != len(labels):
                raise Failure(
                    f"{model_name}/labels.txt: it needs one line for each output of final.raw"
                )
            decisions[int(key)] = Decision(labels[int(chosen)], float(score))
    return decisions


def classify_features(work: Work, features: Sequence[str]) -> dict[int, Decision]:
    """Takes the lines of an scp file."""
    command = "classify.sh", str(NETWORK), PART, *work.jobs.device
    parts = work.jobs.launch_parts("classify", features, *command, on_device=True)
    return read_decisions(parts, work.model_name)


def classify_audio(work: Work) -> dict[int, Decision]:
    features = make_features(work, read_lines(entries.SCRIPT), cutting=front_end.cutting())
    # The pieces of a recording must go to one job.
    return classify_features(work, ["\n".join(lines) for lines in by_recording(features).values()])
