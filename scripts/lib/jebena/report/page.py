"""The page: one file, which loads nothing else."""

from __future__ import annotations

import itertools
import statistics
import time
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from jebena.report.changes import draw_changes
from jebena.report.curves import Chart, Curve, draw_chart
from jebena.report.figures import ByOutput, Iteration, Scores
from jebena.report.layers import layers_of
from jebena.report.markup import amount, decimal, duration, page_of, percent, tag
from jebena.report.picture import draw_network

DATA = {"jobs": "in the jobs", "train": "training", "valid": "validation"}
REFRESH_SECONDS = 15


class Experiment(NamedTuple):
    title: str
    iterations: list[Iteration]
    final: Scores | None
    network: dict[str, Any]
    options: dict[str, str]


def score_curves(history: list[ByOutput], output: str) -> list[Curve]:
    scores = [each.get(output, {}) for each in history]
    return [
        Curve(label, data, [score.get(data) for score in scores])
        for data, label in DATA.items()
        if any(data in score for score in scores)
    ]


def score_charts(title: str, history: list[ByOutput]) -> Iterator[Chart]:
    for output in dict.fromkeys(output for each in history for output in each):
        name = title if output == "output" else f"{title} of {output}"
        yield Chart(name, score_curves(history, output))


def plain_chart(title: str, unit: str, values: list[float | None]) -> Chart:
    return Chart(title, [Curve(unit, "plain", values)], from_zero=True)


def monitored_curves(iterations: list[Iteration]) -> list[Curve]:
    history = [each.get("monitor", {}) for each in iterations]
    names = dict.fromkeys(name for each in history for name in each)
    return [
        Curve(name, style, [each.get(name) for each in history], is_sparse=True)
        for name, style in zip(names, itertools.cycle(("valid", "plain", "train", "jobs")))
    ]


def percentage(value: float) -> str:
    return percent(value / 100)


def main_charts(iterations: list[Iteration]) -> Iterator[Chart]:
    if curves := monitored_curves(iterations):
        title = " and ".join(curve.label for curve in curves)
        yield Chart(title, curves, show=percentage, from_zero=True)
    yield from score_charts("Objective", [each["objective"] for each in iterations])
    for chart in score_charts("Accuracy", [each["accuracy"] for each in iterations]):
        yield chart._replace(show=percent, ceiling=1)
    yield plain_chart(
        "Learning rate", "of each job", [each["learning_rate"] for each in iterations]
    )
    speeds = [each["frames_per_second"] for each in iterations]
    yield plain_chart("Throughput", "frames per second", speeds)._replace(show=amount)
    jobs = plain_chart("Jobs", "at once", [each["jobs"] for each in iterations])
    yield jobs._replace(least_step=1)
    if iterations[-1]["dropout"] is not None:
        yield plain_chart("Dropout", "proportion", [each["dropout"] for each in iterations])


def charts(iterations: list[Iteration]) -> list[Chart]:
    """They stand in pairs, so the last is there only if it fills a gap."""
    times = plain_chart("Time of an iteration", "seconds", [each["seconds"] for each in iterations])
    candidates = [*main_charts(iterations), times]
    return candidates[: len(candidates) // 2 * 2]


def tile(label: str, value: str, remark: str) -> Element:
    return tag("div", tag("span", label), tag("b", value), tag("span", remark))


def tiles(experiment: Experiment) -> Iterator[Element]:
    iterations, network = experiment.iterations, experiment.network
    scores = experiment.final or iterations[-1]
    model = "final model" if experiment.final else "latest model"
    for curve in monitored_curves(iterations):
        latest = [(i, value) for i, value in enumerate(curve.values, 1) if value is not None][-1:]
        for number, figure in latest:
            yield tile(curve.label, percentage(figure), f"at iteration {number}")
    for label, by_output, show in (
        ("Objective", scores["objective"], decimal),
        ("Frame accuracy", scores["accuracy"], percent),
    ):
        by_data = by_output.get("output", {})
        if data := next((data for data in ("valid", "train") if data in by_data), None):
            value = by_data[data]
            yield tile(
                label, "not finite" if value is None else show(value), f"{DATA[data]}, {model}"
            )

    seconds = [each["seconds"] for each in iterations]
    frames = sum(each["frames"] for each in iterations)
    if sum(seconds) > 0:
        yield tile("Throughput", amount(frames / sum(seconds)), "frames per second")
    left = statistics.median(seconds[-10:]) * (iterations[-1]["iterations"] - len(iterations))
    yield tile(
        "Time", duration(sum(seconds)), f"about {duration(left)} left" if left else "in iterations"
    )
    context = f"context {network['left-context']} left, {network['right-context']} right"
    yield tile("Parameters", amount(network["num-parameters"]), context)


def alarms(iterations: list[Iteration]) -> Iterator[Element]:
    numbers = [
        each["iteration"]
        for each in iterations
        if any(
            None in by_name.values() for by_name in (each["change"], *each["objective"].values())
        )
    ]
    if numbers:
        text = (
            f"Figures are not finite in {len(numbers)} of {len(iterations)} iterations, first in "
            f"iteration {numbers[0]}. Try a lower learning rate, and check the features."
        )
        yield tag("p", text, class_="alarm")


def header(experiment: Experiment) -> Element:
    done, planned = len(experiment.iterations), experiment.iterations[-1]["iterations"]
    state = "Finished" if experiment.final else "Unfinished"
    return tag(
        "header",
        tag("h1", experiment.title),
        tag(
            "p", tag("b", state), f" · iteration {done} of {planned} · {time.strftime('%F %T %Z')}"
        ),
        tag("div", tag("div", style=f"width:{100 * done / planned:.1f}%"), class_="progress"),
        class_=state.lower(),
    )


def settings(options: dict[str, str]) -> Element:
    rows = (
        tag("div", tag("dt", name), tag("dd", value)) for name, value in options.items() if value
    )
    return tag("figure", tag("figcaption", tag("h2", "Settings")), tag("dl", *rows), class_="wide")


def render(experiment: Experiment) -> bytes:
    iterations = experiment.iterations
    figures = tag(
        "main",
        *map(draw_chart, charts(iterations)),
        draw_changes(iterations),
        draw_network(layers_of(experiment.network)),
        settings(experiment.options),
        data_iterations=str(len(iterations)),
    )
    body = (
        header(experiment),
        *alarms(iterations),
        tag("section", *tiles(experiment), class_="tiles"),
        figures,
    )
    title = f"{experiment.title} · training report"
    refresh = 0 if experiment.final else REFRESH_SECONDS
    return page_of(title, body, styles=["style.css"], script="pointer.js", refresh=refresh)
