"""Puts a new head on a pretrained encoder, and fits it while all below is frozen.

A head that knows nothing pushes the encoder toward one output for all frames, from which CTC takes
many steps to recover.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path

from jebena.model.audio import Example
from jebena.model.from_audio import ModelFromAudio
from jebena.model.work import ORIGINAL
from jebena.pretrained import sizes
from jebena.pretrained.encoder import EncoderTraining
from jebena.pretrained.options import EncoderOptions
from jebena.recognizer.sizes import clamp
from jebena.script import files
from jebena.script.status import tell

WITH_HEAD = Path("with-head.raw")
MOST_SECONDS = 15 * 60
STEPS, MINIBATCH_SIZE, RATE = 1000, 4, 0.001


class HeadTraining(EncoderTraining):
    ANNOUNCEMENT = "Fitting a new head to the frozen encoder"

    def __init__(
        self, model: ModelFromAudio, options: EncoderOptions, objective: Sequence[str]
    ) -> None:
        super().__init__(model, options, model.training_in("head"), objective)
        self.is_from_audio, self.last_frozen, self.rate = False, "top", RATE

    def choose_sizes(self, train: Sequence[Example]) -> sizes.Sizes:
        epochs = clamp(STEPS * MINIBATCH_SIZE / len(train), 2, 30)
        return sizes.Sizes([1], epochs, MINIBATCH_SIZE, rematerializes=False)


def sample_of(examples: Sequence[Example], seed: int) -> list[Example]:
    fraction = min(MOST_SECONDS / sum(each.end - each.start for each in examples), 1)
    count = max(round(fraction * len(examples)), 1)
    chosen = random.Random(seed).sample(range(len(examples)), count)
    return [examples[number] for number in sorted(chosen)]


def add_head(
    model: ModelFromAudio,
    options: EncoderOptions,
    outputs: int,
    examples: Sequence[Example],
    objective: Sequence[str] = (),
) -> None:
    """Writes WITH_HEAD, from the original's encoder."""
    head = f"output-layer name=output input=top dim={outputs} learning-rate-factor=10"
    files.write_lines(xconfig := Path("head.xconfig"), [head])
    name = "final.mdl" if (ORIGINAL / "final.mdl").exists() else "final.raw"
    model.jobs.run("nnet-init", f"{ORIGINAL}/{name}", str(xconfig), str(blank := Path("blank.raw")))
    run = HeadTraining(model, options, objective)
    if not run.training.final.exists():
        run.fit(blank, sample_of(examples, options.srand), [])
    run.merge(blank, WITH_HEAD)
    blank.unlink()
    tell("Training the encoder with its head")
