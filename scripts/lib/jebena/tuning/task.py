"""What fine-tuning needs of each kind of model. All works on model/, a copy of the original."""

from __future__ import annotations

import math
import statistics
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from jebena.corpus import tables
from jebena.model import audio, front_end
from jebena.model.from_audio import ModelFromAudio
from jebena.programs import as_name
from jebena.recognizer.sizes import clamp
from jebena.training.training import Schedule, Training
from jebena.tuning.options import TuningOptions

EXTENDED = Path("extended.raw")  # The network before the training.
SPEEDS = 0.9, 1, 1.1
MOST_EPOCHS, FEWEST_EPOCHS = 20, 2
LARGEST_MINIBATCH = 64


class Errors(NamedTuple):
    errors: int
    total: int

    def __str__(self) -> str:
        return f"{100 * self.errors / max(self.total, 1):.2f}% ({self.errors} of {self.total})"


def default_epochs(minutes: float) -> int:
    return clamp(24 / math.sqrt(minutes), FEWEST_EPOCHS, MOST_EPOCHS)


def default_minibatch_size(minutes: float, example_seconds: float) -> int:
    """It goes by the audio in a step, so that long files give as many steps as short ones."""
    return clamp(1.8 * math.sqrt(minutes) / example_seconds, 1, LARGEST_MINIBATCH)


class Task(ABC):
    measure: str  # The name of the error rate.
    example_seconds: float  # Longer files are cut to this.
    # The options replace these.
    learning_rate: float
    distillation: float

    def __init__(self, model: ModelFromAudio, options: TuningOptions, own_files: int) -> None:
        """The first `own_files` entries are of the list, and the others of --keep."""
        self.model, self.options, self.own_files = model, options, own_files
        self.jobs = model.jobs
        if options.distillation is not None:
            self.distillation = options.distillation

    def sample_rate(self) -> int:
        return front_end.sample_rate()

    @abstractmethod
    def select_files(self) -> None:
        """Leaves out the bad ones, and holds out some of the others."""

    def prepare_audio(self) -> None:
        self.model.store_audio(self.sample_rate())

    @abstractmethod
    def errors(self, keys: Sequence[int]) -> Errors: ...

    @abstractmethod
    def extend(self, network: Path) -> None:
        """Gives the model the new words or labels, and writes its network to that file."""

    def prepare(self, training: Training) -> None:
        """Writes its initial network, which has a frozen copy of itself beside it."""
        if not training.initial.exists():
            teacher = f"--teacher={str(self.distillation > 0).lower()}"
            self.jobs.run("nnet-prepare-tuning", teacher, str(EXTENDED), as_name(training.initial))

    @abstractmethod
    def train(self, training: Training) -> None: ...

    @abstractmethod
    def install(self, network: Path) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """After the last measurement."""

    def fit(self, training: Training, *words: str) -> None:
        """The words are for nnet-fit."""
        options, probed = self.options, tables.read_audio(tables.AUDIO)
        seconds = [probed[key].seconds for key in tables.read_keys(tables.TRAIN)]
        minutes = sum(seconds) / 60
        example = statistics.fmean(min(each, self.example_seconds) for each in seconds)
        size = options.minibatch_size or default_minibatch_size(minutes, example)
        epochs = options.epochs or default_epochs(minutes)
        rate = options.learning_rate or self.learning_rate
        training.fit(
            Schedule(epochs, size, rate, rate / 10),
            [
                *words,
                *audio.augmentation_options(options),
                f"--speeds={','.join(map(str, SPEEDS))}",
                f"--max-change-rate={self.learning_rate:g}",
                f"--distillation={self.distillation:g}",
            ],
        )
