"""The options of every script that trains."""

from __future__ import annotations

from jebena.command import Failure
from jebena.script.launcher_choice import LaunchOptions
from jebena.script.options import (
    COUNT,
    FOLDER,
    SWITCH,
    WHOLE,
    Option,
    one_of,
    optional,
    overwrite_option,
)

PRECISION = one_of("f32", "tf32", "f16", "bf16", "bf16-emulated")


def jobs_option(default: int) -> Option[int]:
    return Option(COUNT, str(default), "Workers, each with a minibatch and a core or a GPU")


class TrainingOptions(LaunchOptions):
    jobs = jobs_option(2)
    initial_jobs = Option(
        optional(COUNT), "", "The first steps take so many minibatches, rising evenly to --jobs"
    )
    precision = Option(PRECISION, "f32", "Of the training's GEMMs: f32, tf32, f16 or bf16")
    loader_threads = Option(
        optional(COUNT),
        "",
        "Threads of each worker that make examples; by default 1 on a CPU, and 4 for a GPU",
        matters=False,
    )
    srand = Option(WHOLE, "0", "Seed of everything random")

    def check(self) -> None:
        super().check()
        if (self.initial_jobs or 0) > self.jobs:
            raise Failure(f"--initial-jobs: expected at most --jobs, found {self.initial_jobs}")


class AudioTrainingOptions(TrainingOptions):
    augment = Option(
        SWITCH, "true", "Vary speed, volume, microphone and the silence around each file"
    )
    noise = Option(FOLDER, "", "A folder of noises, to mix into half of the training's audio")
    reverb = Option(FOLDER, "", "A folder of rooms' impulse responses, likewise")
    overwrite = overwrite_option("MODEL if it is a model folder")
