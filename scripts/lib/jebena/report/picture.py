"""The network's picture: a row for each layer, from the input down.

An arrow that skips rows runs on the left, and one that goes back up is dashed.
"""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from jebena.report.layers import Layer
from jebena.report.markup import amount, drawing, shortened, tag

WIDTH, TOP, PITCH = 1080, 24, 40
BOX_LEFT, BOX_RIGHT, BOX_HEIGHT = 70, 240, 26
MOST_LANES, LANE_WIDTH = 6, 9
DIM_RIGHT, STEPS_LEFT, BAR_LEFT, BAR_WIDTH = 320, 345, 920, 100
MOST_LETTERS = 84  # Between STEPS_LEFT and BAR_LEFT.


def middle(row: int) -> float:
    return TOP + (row + 0.5) * PITCH


def listed(steps: list[str]) -> str:
    """As many as there is room for."""
    text = ""
    for number, step in enumerate(steps):
        if len(text) + len(step) > MOST_LETTERS:
            return f"{text}{len(steps) - number} more"
        text += step + "  ›  "
    return text.removesuffix("  ›  ")


def draw_layer(layer: Layer, row: int, most_parameters: int) -> Element:
    y, width = middle(row), BOX_RIGHT - BOX_LEFT
    kind = (
        "edge" if layer.is_input or layer.is_output else "trained" if layer.parameters else "fixed"
    )
    group = tag(
        "g",
        tag("title", "\n".join(layer.nodes)),
        tag("rect", x=BOX_LEFT, y=y - BOX_HEIGHT / 2, width=width, height=BOX_HEIGHT, rx=6),
        tag("text", shortened(layer.name, 22), x=BOX_LEFT + width / 2, y=y + 4, class_="label"),
        tag("text", f"{layer.dim:,}", x=DIM_RIGHT, y=y + 4, class_="name"),
        tag("text", listed(layer.steps), x=STEPS_LEFT, y=y + 4),
        class_=f"layer {kind}",
    )
    if layer.parameters:
        length = max(1, BAR_WIDTH * layer.parameters / most_parameters)
        group.append(tag("path", d=f"M{BAR_LEFT} {y}h{length:.1f}", class_="bar"))
        group.append(tag("text", amount(layer.parameters), x=BAR_LEFT + length + 6, y=y + 4))
    if layer.is_recurrent:
        group.append(arrow(f"M{BOX_RIGHT} {y + 7}c26 6 26 -20 1 -14", "back"))
    return group


def arrow(path: str, style: str = "") -> Element:
    return tag("path", d=path, class_=f"arrow {style}".strip(), marker_end="url(#head)")


def draw_arrows(layers: list[Layer]) -> Iterator[Element]:
    row_of = {layer.name: row for row, layer in enumerate(layers)}
    links = [(row_of[name], row) for row, layer in enumerate(layers) for name in layer.sources]
    lanes: list[set[int]] = [set() for _ in range(MOST_LANES)]  # The gaps that each passes.
    for source, reader in sorted(links, key=lambda link: (abs(link[0] - link[1]), link)):
        if reader == source + 1:
            top = middle(source) + BOX_HEIGHT / 2
            yield arrow(f"M{(BOX_LEFT + BOX_RIGHT) / 2} {top}v{PITCH - BOX_HEIGHT - 1}")
            continue
        gaps = set(range(min(source, reader), max(source, reader)))
        lane = min(range(MOST_LANES), key=lambda number: len(lanes[number] & gaps))
        lanes[lane] |= gaps
        x, turn = BOX_LEFT - 18 - lane * LANE_WIDTH, 5 if reader > source else -5
        start, end = middle(source) + turn, middle(reader) - turn
        leaving = f"M{BOX_LEFT} {start}H{x + 5}q-5 0 -5 {turn}"
        arriving = f"V{end - turn}q0 {turn} 5 {turn}H{BOX_LEFT - 1}"
        yield arrow(leaving + arriving, "" if reader > source else "back")


def draw_network(layers: list[Layer]) -> Element:
    head = tag("path", d="M0 0L5 2.5L0 5z")
    most = max(layer.parameters for layer in layers)
    picture = drawing(
        WIDTH,
        TOP + PITCH * len(layers),
        "The network",
        tag(
            "marker",
            head,
            id="head",
            markerWidth=5,
            markerHeight=5,
            refX=4.5,
            refY=2.5,
            orient="auto",
        ),
        tag("text", "dim", x=DIM_RIGHT, y=TOP - 8, text_anchor="end"),
        tag("text", "components [the frames that they read]", x=STEPS_LEFT, y=TOP - 8),
        tag("text", "parameters", x=BAR_LEFT, y=TOP - 8),
        *draw_arrows(layers),
        *(draw_layer(layer, row, most) for row, layer in enumerate(layers)),
    )
    return tag(
        "figure", tag("figcaption", tag("h2", "Network")), tag("div", picture), class_="wide"
    )
