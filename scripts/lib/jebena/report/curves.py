"""A chart of some figures over the iterations."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from jebena.report.axes import Axis, bulk_of, iteration_axis, iteration_ticks, padded
from jebena.report.markup import decimal, drawing, tag

WIDTH, HEIGHT = 520, 215
LEFT, RIGHT, TOP, BOTTOM = 62, 12, 10, 24
MOST_DOTS = 40


class Curve(NamedTuple):
    label: str
    style: str  # A class of style.css.
    values: list[float | None]
    is_sparse: bool = False  # None stands for an iteration that was not measured.


class Chart(NamedTuple):
    title: str
    curves: list[Curve]
    show: Callable[[float], str] = decimal
    from_zero: bool = False
    least_step: float = 0
    ceiling: float = float("inf")  # No tick lies above it.


def value_axis(chart: Chart) -> Axis:
    values = [value for curve in chart.curves for value in curve.values if value is not None]
    if chart.from_zero:
        low, high = 0.0, 1.08 * max(values, default=0) or 1
    else:
        low, high = padded(*bulk_of(values or [0]))
    return Axis(low, high, HEIGHT - BOTTOM, TOP)


def draw_grid(chart: Chart, x: Axis, y: Axis) -> Iterator[Element]:
    for tick in y.ticks(6, chart.least_step):
        if tick <= chart.ceiling + 1e-9:
            place = y.place(tick)
            yield tag("line", x1=x.start, x2=x.end, y1=place, y2=place, class_="grid")
            yield tag("text", chart.show(tick), x=x.start - 8, y=place + 4, text_anchor="end")
    yield tag("text", "iteration", x=x.start - 8, y=y.start + 18, text_anchor="end")
    for tick in iteration_ticks(x):
        yield tag("text", str(tick), x=x.place(tick), y=y.start + 18, text_anchor="middle")


def draw_curve(curve: Curve, x: Axis, y: Axis) -> Element:
    """The line breaks at a value that is not finite (a red mark) or beyond the axis (a ring)."""
    places = [x.place(number + 1) for number in range(len(curve.values))]
    measured = [
        point for point in zip(places, curve.values) if point[1] is not None or not curve.is_sparse
    ]
    lines, dots, rings, marks = [], [], [], []
    for is_shown, run in itertools.groupby(
        measured,
        lambda point: point[1] is not None and y.low <= point[1] <= y.high,
    ):
        points = []
        for place, value in run:
            if value is None:
                marks.append(f"M{place:.1f} {y.start}v-7")
            else:
                points.append(f"{place:.1f} {y.place(value):.1f}")
        if not is_shown:
            rings += points
            continue
        lines.append("M" + "L".join(points))
        if len(measured) <= MOST_DOTS or len(points) == 1:
            dots += points
    return tag(
        "g",
        tag("path", d="".join(lines), class_="line" if len(places) < WIDTH / 2 else "line thin"),
        tag("path", d="".join(f"M{point}h0" for point in dots), class_="dots"),
        tag("path", d="".join(f"M{p}m-2.5 0a2.5 2.5 0 1 1 0 .1" for p in rings), class_="rings"),
        tag("path", d="".join(marks), class_="not-finite"),
        class_=curve.style,
    )


def legend_entry(chart: Chart, curve: Curve) -> Element:
    """It shows the last value, and pointer.js that of the iteration under the pointer."""
    texts: list[str] = []
    for number in curve.values:
        if number is not None:
            texts.append(chart.show(number))
        elif curve.is_sparse:
            texts.append(texts[-1] if texts else "not yet measured")
        else:
            texts.append("not finite")
    value = tag(
        "b", texts[-1], data_values=json.dumps(texts, ensure_ascii=False, separators=(",", ":"))
    )
    return tag("span", tag("i", class_=curve.style), f"{curve.label} ", value)


def draw_chart(chart: Chart) -> Element:
    x, y = iteration_axis(len(chart.curves[0].values), LEFT, WIDTH - RIGHT), value_axis(chart)
    return tag(
        "figure",
        tag("figcaption", tag("h2", chart.title), tag("span", class_="pointed")),
        tag("p", *(legend_entry(chart, curve) for curve in chart.curves), class_="legend"),
        drawing(
            WIDTH,
            HEIGHT,
            chart.title,
            *draw_grid(chart, x, y),
            *(draw_curve(curve, x, y) for curve in chart.curves),
            pointer_area(x, y.end, y.start),
        ),
    )


def pointer_area(x: Axis, top: float, bottom: float) -> Element:
    return tag(
        "g",
        tag("line", y1=top, y2=bottom, class_="cursor"),
        tag("rect", x=x.start, y=top, width=x.end - x.start, height=bottom - top, class_="area"),
    )
