"""The folder in which one network is trained, as docs/cluster.md describes it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from jebena.command import Failure, warn
from jebena.programs import as_name
from jebena.report import files as report
from jebena.report.page import Experiment
from jebena.script import files, logs
from jebena.script.jobs import PART, Jobs
from jebena.training import migration
from jebena.training.options import TrainingOptions
from jebena.training.progress import Monitor, Progress

ADAMW = "--optimizer=adamw", "--warmup=0.1", "--learning-rate-decay=linear"


@dataclass(frozen=True)
class Schedule:
    epochs: int
    minibatch_size: int  # Of each job.
    initial_rate: float
    final_rate: float
    dropout: str = ""
    frames_per_job: int = 400_000
    max_models_combine: int = 10
    optimizer: Sequence[str] = ()  # Options; by default SGD with natural gradient.

    def as_options(self, options: TrainingOptions) -> list[str]:
        """For nnet-fit, which counts for all workers together."""
        initial_jobs = options.initial_jobs or options.jobs
        return [
            f"--epochs={self.epochs}",
            f"--minibatch-size={self.minibatch_size * options.jobs}",
            f"--initial-minibatch-size={self.minibatch_size * initial_jobs}",
            f"--initial-learning-rate={self.initial_rate:g}",
            f"--final-learning-rate={self.final_rate:g}",
            f"--dropout-schedule={self.dropout}",
            f"--frames-per-iteration={self.frames_per_job * (initial_jobs + options.jobs) // 2}",
            f"--max-models-combine={self.max_models_combine}",
            *self.optimizer,
        ]


def is_trained(folder: Path) -> bool:
    """Whether it holds work that new settings must not throw away."""
    return any(folder.glob("checkpoint/[1-9]*.raw")) or any(
        (folder / name).exists() for name in ("final.raw", "checkpoint/state")
    )


class Training:
    def __init__(
        self,
        folder: Path,
        jobs: Jobs,
        options: TrainingOptions,
        title: str,
        settings: Mapping[str, str],
    ) -> None:
        """The title and the settings are for the report."""
        self.folder, self.jobs, self.options = folder, jobs, options
        self.title, self.settings = title, dict(settings)
        self.log, self.checkpoint = folder / "log", folder / "checkpoint"
        self.initial, self.final = folder / "0.raw", folder / "final.raw"
        for each in self.log, self.checkpoint:
            each.mkdir(parents=True, exist_ok=True)

    def initialize(self, config: str, initial_model: str = "") -> None:
        """`config` adds layers to the initial model, or replaces those of the same name."""
        if not self.initial.exists():
            sources = [initial_model, config] if initial_model else [config]
            seed = f"--srand={self.options.srand}"
            self.jobs.run("nnet-init", seed, "--", *sources, as_name(self.initial))

    def index(self, name: str, launch: Callable[[str], Sequence[Path]]) -> list[str]:
        """Makes the index "train" or "valid", unless it is there. Returns the jobs' warnings.

        `launch` runs jobs of the name that it is given, each of which may write PART.index.
        """
        if (self.checkpoint / name).exists():
            return []
        with self.jobs.using(self.log):
            parts = launch(f"index.{name}")
            job_logs = self.jobs.logs_of(f"index.{name}")
        indexes = [path for part in parts if (path := part.with_suffix(".index")).exists()]
        if indexes:
            files.remove(*parts)
            files.join_files(parts[0].with_name("index"), indexes)
            files.remove(*indexes)
            files.publish(parts[0].parent, self.checkpoint / name)
        elif name == "train":
            raise Failure(self.jobs.explain(logs.cause_of_failure(job_logs[0], 1)))
        return logs.warnings_of(job_logs, "nnet-index-data")

    def index_table(
        self, name: str, rows: Sequence[tuple[str, str, str]], options: Sequence[str]
    ) -> None:
        """Each row is a key, its input's location, and its targets in text form."""

        def launch(job: str) -> list[Path]:
            command = "index-data.sh", as_name(self.initial), PART, f"ark,o:{PART}.targets"
            inputs = [f"{key} {location}" for key, location, _ in rows]
            beside = {".targets": [f"{key} {targets}" for key, _, targets in rows]}
            return self.jobs.launch_parts(job, inputs, *command, *options, beside=beside)

        self.tell_of_unusable(name, self.index(name, launch))

    def tell_of_unusable(self, name: str, warnings: Sequence[str]) -> None:
        self.jobs.pass_on(warnings[:1])
        if len(warnings) > 1:
            warn(f"and {len(warnings) - 1} more; see {self.log.absolute()}/index.{name}.*.log")

    def fit(self, schedule: Schedule, words: Sequence[str], monitor: Monitor | None = None) -> None:
        """Makes final.raw, from where an earlier run has stopped. The words are for nnet-fit."""
        start = migration.start_of(self.folder)
        model = as_name(start.model if start else self.initial)
        network = json.loads(self.jobs.run("nnet-info", "--json=true", model))
        progress = Progress(
            self.folder,
            Experiment(
                self.title, report.read_iterations(self.folder), None, network, self.settings
            ),
            epochs=schedule.epochs,
            minibatch_size=schedule.minibatch_size,
            models_kept=schedule.max_models_combine,
            monitor=monitor,
        )

        def watch() -> None:
            had_begun = progress.has_begun
            progress.catch_up()
            if progress.has_begun and not had_begun:
                self.jobs.tell_of_devices([self.jobs.scratch / "log/train.log"])

        valid = self.checkpoint / "valid/index"
        command = [
            "nnet-fit",
            *schedule.as_options(self.options),
            *words,
            *(start.as_options() if start else []),
            *self.jobs.device,
            f"--precision={self.options.precision}",
            f"--loader-threads={self.options.loader_threads or 0}",
            f"--srand={self.options.srand}",
            f"--keep-models={str(monitor is not None).lower()}",
            f"--valid={as_name(valid) if valid.exists() else ''}",
            model,
            as_name(self.checkpoint / "train/index"),
            as_name(self.checkpoint),
        ]
        progress.catch_up()  # A monitor that has stopped the last run stops this one at once.
        with self.jobs.using(self.log):
            self.jobs.launch_workers("train", self.options.jobs, command, watch)
        progress.finish()
        files.publish(self.checkpoint / "final.raw", self.final)

    def copy_report(self, folder: Path, *, logs_to: Path) -> None:
        shutil.copytree(self.log, logs_to, dirs_exist_ok=True)
        for name in report.NAMES:
            if (self.folder / name).exists():
                shutil.copyfile(self.folder / name, folder / name)
