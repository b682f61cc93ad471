"""Follows the metrics of nnet-fit while it runs: the monitor, the progress line and the report."""

from __future__ import annotations

import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast

from jebena.command import Failure, warn
from jebena.report import files as report
from jebena.report.figures import ByName, Iteration, Scores
from jebena.report.page import Experiment
from jebena.script.status import clock, tell

# It is given a model, its iteration and their number, and returns percentages to show. It may stop
# the training with a Failure.
Monitor = Callable[[Path, int, int], ByName]


def shown(value: float | None, form: str) -> str:
    return "nan" if value is None else format(value, form)


def held_out_figures(scores: Scores) -> str:
    objective, accuracy = (by.get("output", {}) for by in (scores["objective"], scores["accuracy"]))
    text = f"  valid {shown(objective['valid'], '.4f')}" if "valid" in objective else ""
    return text + (f", {shown(accuracy['valid'], '.1%')} of frames" if "valid" in accuracy else "")


def progress_line(iterations: list[Iteration], rate: float) -> str:
    latest = iterations[-1]
    number, total = latest["iteration"], latest["iterations"]
    train = shown(latest["objective"].get("output", {}).get("jobs"), ".4f")
    monitored = (f"  {name} {shown(x, '')}%" for name, x in latest.get("monitor", {}).items())
    left = statistics.median(each["seconds"] for each in iterations[-10:]) * (total - number)
    return (
        f"iteration {number:{len(str(total))}}/{total}  rate {rate:.2e}  train {train}"
        f"{held_out_figures(latest)}{''.join(monitored)}  {clock(left)} left"
    )


class Progress:
    def __init__(
        self,
        folder: Path,
        experiment: Experiment,
        *,
        epochs: int,
        minibatch_size: int,
        models_kept: int,
        monitor: Monitor | None,
    ) -> None:
        """`folder` is the training's, and `minibatch_size` that of one job."""
        self.folder, self.experiment, self.monitor = folder, experiment, monitor
        self.epochs, self.minibatch_size, self.models_kept = epochs, minibatch_size, models_kept
        self.run_folder = folder / "checkpoint"
        self.bytes_read = 0
        self.has_begun = False

    def new_lines(self) -> Iterator[dict[str, Any]]:
        if (path := self.run_folder / "metrics.jsonl").exists():
            with path.open("rb") as file:
                file.seek(self.bytes_read)
                whole = file.read().rpartition(b"\n")
            self.bytes_read += len(whole[0]) + len(whole[1])
            yield from map(json.loads, whole[0].splitlines())

    def catch_up(self) -> None:
        known = len(self.experiment.iterations)
        try:
            for line in self.new_lines():
                if line["iteration"] == "plan":
                    self.begin(line)
                elif line["iteration"] == "final":
                    final = Scores(objective=line["objective"], accuracy=line["accuracy"])
                    self.experiment = self.experiment._replace(final=final)
                elif line["iteration"] > len(self.experiment.iterations):
                    self.add_iteration(line)
        finally:
            if len(self.experiment.iterations) > known:
                self.write_report()
        self.remove_models(known)

    def begin(self, plan: dict[str, Any]) -> None:
        self.has_begun = True
        tell(
            f"Training {plan['parameters']} parameters on {plan['utterances']} utterances"
            f" ({plan['frames']} frames) for {self.epochs} epochs"
        )
        if done := len(self.experiment.iterations):
            tell(f"Resuming after iteration {done} of {plan['iterations']}")
        tell(f"The report is {(self.folder / 'report.html').absolute()}")

    def add_iteration(self, line: dict[str, Any]) -> None:
        """The report's rate is that on the mean of the jobs' gradients."""
        number, rate = line["iteration"], line["learning_rate"]
        jobs = line["minibatch_size"] / self.minibatch_size
        line |= {"jobs": round(jobs), "learning_rate": float(f"{rate * jobs:g}")}
        model = self.run_folder / f"{number}.raw"
        if self.monitor and (figures := self.monitor(model, number, line["iterations"])):
            line["monitor"] = figures
        self.experiment.iterations.append(cast(Iteration, line))
        tell(progress_line(self.experiment.iterations, rate))

    def remove_models(self, known: int) -> None:
        """The monitor has seen them, and the report says so."""
        for each in self.experiment.iterations[known:]:
            if each["iteration"] <= each["iterations"] - self.models_kept:
                (self.run_folder / f"{each['iteration']}.raw").unlink(missing_ok=True)

    def write_report(self) -> None:
        """No training is given up for the sake of its page."""
        report.write_figures(self.folder, self.experiment)
        try:
            report.write_page(self.folder, self.experiment)
        except Failure as failure:
            warn(f"the report is out of date: {failure}")

    def finish(self) -> None:
        self.catch_up()
        self.write_report()
        if self.experiment.final and (figures := held_out_figures(self.experiment.final)):
            tell(f"final model{figures}")
