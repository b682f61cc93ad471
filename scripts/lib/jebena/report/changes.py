"""A heat map of how far each component moves in each iteration, relative to its size."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from jebena.report.axes import Axis, iteration_axis, iteration_ticks
from jebena.report.curves import pointer_area
from jebena.report.figures import ByName, Iteration
from jebena.report.markup import decimal, drawing, shortened, tag

WIDTH, LEFT, RIGHT, TOP = 1080, 210, 86, 22
MOST_COLUMNS = 200  # Beyond that, a column is the mean of several iterations.
SHADES = 16
NOT_FINITE, STILL = "var(--alarm)", "var(--rule)"


def shade(level: int) -> str:
    depth = level / (SHADES - 1)
    return f"hsl({65 + 165 * depth**0.7:.0f},{70 - 20 * depth:.0f}%,{91 - 61 * depth:.0f}%)"


def relative_changes(iteration: Iteration) -> ByName:
    """Parameters that start from zero, as an output layer's do, take an infinite step: no fault."""
    return {
        name: math.inf if value is None and iteration["change"].get(name) else value
        for name, value in iteration["relative_change"].items()
    }


def mean(values: list[float | None]) -> float | None:
    numbers = [value for value in values if value is not None]
    return sum(numbers) / len(numbers) if len(numbers) == len(values) else None


def shade_axis(rows: list[list[float | None]]) -> Axis:
    """Of logarithms. The most extreme values share the shades at its ends."""
    logs = sorted(math.log10(x) for row in rows for x in row if x and x < math.inf) or [0]
    low, high = logs[len(logs) // 50], logs[-1 - len(logs) // 50]
    return Axis(low, max(high, low + 0.3), 0, SHADES - 1)


def fill(value: float | None, shades: Axis) -> str:
    if value is None:
        return NOT_FINITE
    return shade(round(shades.place(math.log10(value)))) if value else STILL


def draw_cells(
    rows: list[list[float | None]], edges: list[float], pitch: int, shades: Axis
) -> Iterator[Element]:
    """One path for each colour keeps the page small."""
    paths: dict[str, list[str]] = defaultdict(list)
    for number, row in enumerate(rows):
        column = 0
        for colour, run in itertools.groupby(fill(value, shades) for value in row):
            start, column = edges[column], column + len(list(run))
            corner = f"M{start:.1f} {TOP + number * pitch}"
            paths[colour].append(f"{corner}H{edges[column]:.1f}v{pitch - 1}H{start:.1f}z")
    for colour, pieces in paths.items():
        yield tag("path", d="".join(pieces), style=f"fill:{colour}", class_="cells")


def draw_labels(latest: ByName, x: Axis, pitch: int) -> Iterator[Element]:
    for tick in iteration_ticks(x):
        yield tag("text", str(tick), x=x.place(tick), y=TOP - 8, text_anchor="middle")
    yield tag("text", "iteration", x=x.start - 10, y=TOP - 8, text_anchor="end")
    yield tag("text", "latest", x=x.end + 22, y=TOP - 8)
    for number, (name, value) in enumerate(latest.items()):
        y = TOP + (number + 0.5) * pitch + 3
        yield tag("text", shortened(name, 30), tag("title", name), x=LEFT - 10, y=y, class_="name")
        yield tag("text", "not finite" if value is None else decimal(value, 2), x=x.end + 22, y=y)


def draw_legend(rows: list[list[float | None]], shades: Axis) -> Element:
    ramp = f"background:linear-gradient(90deg,{','.join(map(shade, range(SHADES)))})"
    low, high = (decimal(10**end, 2) for end in (shades.low, shades.high))
    legend = tag("p", tag("span", f"{low} ", tag("i", class_="ramp", style=ramp), high))
    for value, colour, label in ((0, STILL, "unchanged"), (None, NOT_FINITE, "not finite")):
        if any(value in row for row in rows):
            legend.append(tag("span", tag("i", style=f"background:{colour}"), label))
    legend.append(tag("span", "‖new − old‖ / ‖old‖, in each iteration"))
    legend.set("class", "legend")
    return legend


def draw_changes(iterations: list[Iteration]) -> Element:
    changes = [relative_changes(iteration) for iteration in iterations]
    title, latest, count = "Parameter change per layer", changes[-1], len(changes)
    columns = min(count, MOST_COLUMNS)
    cuts = [count * column // columns for column in range(columns + 1)]
    rows = [
        [mean([each.get(name) for each in changes[a:b]]) for a, b in zip(cuts, cuts[1:])]
        for name in latest
    ]
    x, shades = iteration_axis(count, LEFT, WIDTH - RIGHT), shade_axis(rows)
    pitch = 20 if len(rows) <= 20 else 14
    bottom = TOP + pitch * len(rows)
    picture = drawing(
        WIDTH,
        bottom + 4,
        title,
        *draw_cells(rows, [x.place(cut + 0.5) for cut in cuts], pitch, shades),
        *draw_labels(latest, x, pitch),
        pointer_area(x, TOP, bottom),
    )
    caption = tag("figcaption", tag("h2", title), tag("span", class_="pointed"))
    return tag("figure", caption, draw_legend(rows, shades), tag("div", picture), class_="wide")
