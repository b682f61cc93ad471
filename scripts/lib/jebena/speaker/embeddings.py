"""From audio to a vector for its voice, with the model in model/."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from pathlib import Path

from jebena.command import Failure
from jebena.model import front_end
from jebena.model.features import FEATURES, make_features, split_piece
from jebena.model.work import MODEL, ModelKind, Work
from jebena.script.files import join_results, read_lines, split_lines
from jebena.script.jobs import PART

SPEAKER = ModelKind(
    "jebena-speaker 1",
    "train-speaker.sh",
    ("final.raw", "fbank.conf", "cmvn.conf", "threshold.txt"),
)
NETWORK, THRESHOLD = MODEL / "final.raw", MODEL / "threshold.txt"
VECTORS = Path("vectors.txt")
PADDING = "--min-chunk-size=50"
LONG_PAUSE = 1.5  # Seconds. What is longer would dilute the statistics of the voice.

Embedding = list[float]


def similarity(first: Embedding, second: Embedding) -> float:
    """The cosine, as both have the length 1."""
    return float(sum(map(operator.mul, first, second)))


def unit(vector: Sequence[float]) -> Embedding:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]


def compute_vectors(work: Work, audio: Sequence[str], network: Path) -> None:
    """Takes the lines of an scp file. Writes VECTORS, with one for each piece of a recording."""
    features = make_features(work, audio, cutting=front_end.cutting(LONG_PAUSE))
    options = *work.jobs.device, PADDING
    command = "nnet-xvector-compute", *options, str(network), f"scp:{PART}", f"ark,t:{PART}.vectors"
    parts = work.jobs.launch_parts("embed", features, *command, on_device=True)
    join_results(VECTORS, parts, ".vectors")


def embed(work: Work, audio: Sequence[str]) -> dict[int, Embedding]:
    """The pieces of a recording count by their lengths."""
    compute_vectors(work, audio, NETWORK)
    table = work.jobs.run("feat-to-len", f"scp:{FEATURES}", "ark,t:-")
    frames = {key: int(count) for key, count in map(str.split, split_lines(table))}
    sums: dict[int, list[float]] = {}
    for piece, _, *values, _ in map(str.split, read_lines(VECTORS)):
        weighted = [frames[piece] * value for value in unit([*map(float, values)])]
        total = sums.setdefault(int(split_piece(piece)[0]), [0] * len(values))
        total[:] = map(operator.add, total, weighted)
    return {key: unit(total) for key, total in sums.items()}


def read_threshold(model_name: str) -> float:
    try:
        threshold = float(THRESHOLD.read_bytes())
    except ValueError:
        threshold = math.nan
    if not -1 <= threshold <= 1:
        raise Failure(f"{model_name}/{THRESHOLD.name}: expected a number from -1 to 1")
    return threshold
