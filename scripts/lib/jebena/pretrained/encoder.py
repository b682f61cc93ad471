"""Trains a pretrained encoder with its head.

All up to the node layer0 stays frozen, and with --frozen-layers more. Those layers are computed
once for each speed, and the rest is trained on their outputs. Noise and reverberation are drawn
anew in every pass, so with those the whole network runs.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from jebena.model import audio, front_end
from jebena.model.audio import Example
from jebena.model.features import gather_archives
from jebena.model.from_audio import ModelFromAudio
from jebena.model.work import MODEL, ORIGINAL, WAVEFORM
from jebena.pretrained import sizes
from jebena.pretrained.options import EncoderOptions
from jebena.programs import as_name
from jebena.script import files
from jebena.script.jobs import PART
from jebena.script.status import tell
from jebena.training.training import ADAMW, Schedule, Training

LOWER = "lower.raw"
ITERATIONS = 5  # Each copies, measures and stores the whole network.
MOST_THREADS = 8


def take_front_end() -> None:
    """Of the original, for model/."""
    for name in (WAVEFORM, "compute.conf"):
        shutil.copyfile(ORIGINAL / name, MODEL / name)


class EncoderTraining:
    ANNOUNCEMENT = "Computing the frozen layers"

    def __init__(
        self,
        model: ModelFromAudio,
        options: EncoderOptions,
        training: Training,
        objective: Sequence[str] = (),
    ) -> None:
        """`objective` has options for nnet-index-data, of which nnet-fit takes the first."""
        self.model, self.options, self.training = model, options, training
        self.jobs, self.objective = model.jobs, objective
        self.is_from_audio = bool(options.noise or options.reverb)
        self.last_frozen = f"layer{options.frozen_layers}"
        self.rate = float(options.texts["--learning-rate"])

    def given(self, flag: str) -> str:
        return self.options.texts[flag] if self.options.given[flag] else ""

    def choose_sizes(self, train: Sequence[Example]) -> sizes.Sizes:
        speeds = [float(speed) for speed in self.given("--speeds").split(",") if speed]
        return sizes.choose(
            [each.end - each.start for each in train],
            sorted(set(speeds)) if self.options.augment else [1],
            int(self.given("--epochs") or 0),
            int(self.given("--minibatch-size") or 0),
            self.options.jobs,
        )

    def freeze(self, network: Path) -> None:
        frozen, initial = self.options.frozen_layers, as_name(self.training.initial)
        subsampling = f"--frame-subsampling-factor={front_end.subsampling()}"

        def explain(message: str) -> str:
            has_too_few = "no component node" in message
            return (
                f"--frozen-layers: the encoder has fewer than {frozen}" if has_too_few else message
            )

        with self.jobs.using(self.jobs.log, explain):
            upper = "/dev/null" if self.is_from_audio else initial
            self.jobs.run("nnet-split", subsampling, str(network), self.last_frozen, LOWER, upper)
        if self.is_from_audio:
            edits = (f"freeze name=layer{n}; freeze name=layer{n}.*" for n in range(frozen + 1))
            self.jobs.run("nnet-copy", f"--edits={'; '.join(edits)}", str(network), initial)

    def frozen_outputs(
        self, name: str, examples: Sequence[Example], speed: float
    ) -> dict[str, str]:
        """The location of each one's features, by its name."""
        folder = f"frozen.{self.training.folder}.{name}.{speed:g}"

        def compute() -> None:
            lines = [f"{each.name} {each.key} {each.start} {each.end}" for each in examples]
            command = "compute-frozen.sh", LOWER, f"{speed:g}", PART, *self.jobs.device
            parts = self.jobs.launch_parts("frozen", lines, *command, on_device=True)
            gather_archives(folder, parts)

        self.model.once(folder, compute)
        return dict(line.split(" ", 1) for line in files.read_lines(Path(f"{folder}.scp")))

    def inputs(
        self, name: str, examples: Sequence[Example], speeds: Sequence[float]
    ) -> list[tuple[str, str, str]]:
        """The key, the input's location and the target of each entry of an index."""
        if self.is_from_audio:
            return audio.index_rows(examples)
        by_speed = [self.frozen_outputs(name, examples, speed) for speed in speeds]
        return [
            (f"{each.name}.{number}", stored[each.name], each.target)
            for each in examples
            for number, stored in enumerate(by_speed)
            if each.name in stored
        ]

    def input_options(self) -> list[str]:
        return front_end.index_options() if self.is_from_audio else []

    def index(self, name: str, examples: Sequence[Example], speeds: Sequence[float]) -> None:
        rows = self.inputs(name, examples, speeds) if examples else []
        options = *self.input_options(), *self.objective
        self.training.index_table(name, rows, options)

    def fit(self, network: Path, train: Sequence[Example], valid: Sequence[Example]) -> None:
        """Makes the training's final.raw, which may have only the upper layers of the network."""
        chosen, options = self.choose_sizes(train), self.options
        if not self.training.initial.exists():
            self.freeze(network)
        if not self.is_from_audio and not (self.training.checkpoint / "train").exists():
            tell(self.ANNOUNCEMENT)
        self.index("train", train, chosen.speeds)
        self.index("valid", valid, [1])

        speeds = f"--speeds={','.join(map(str, chosen.speeds))}"
        varying = [speeds, *audio.augmentation_options(options)]
        words = [
            *self.input_options(),
            *self.objective[:1],
            *(varying if self.is_from_audio else ["--num-frames=-1"]),
            f"--iterations={ITERATIONS}",
            f"--rematerialize={str(chosen.rematerializes).lower()}",
        ]
        schedule = Schedule(
            chosen.epochs,
            chosen.minibatch_size,
            self.rate,
            self.rate / 100,
            max_models_combine=1,
            optimizer=ADAMW,
        )
        with self.jobs.with_threads(self.threads()):
            self.training.fit(schedule, words)

    def threads(self) -> int:
        if self.options.given["--num-threads"] or self.options.cmd:
            return self.options.num_threads
        return min(max(len(os.sched_getaffinity(0)) // self.options.jobs, 1), MOST_THREADS)

    def merge(self, network: Path, merged: Path) -> None:
        """Writes the whole network, with the layers that were trained."""
        self.jobs.run("nnet-interpolate", str(network), str(self.training.final), str(merged))
