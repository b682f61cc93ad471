"""A network as layers, from `nnet-info --json`. The nodes LAYER.* are one, as in xconfig."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

SHORT_NAMES = {
    "RectifiedLinear": "ReLU",
    "NaturalGradientAffine": "Affine",
    "GeneralDropout": "Dropout",
    "TimeHeightConvolution": "Convolution",
    "RestrictedAttention": "Attention",
    "LstmNonlinearity": "LSTM cell",
    "Tdnn": "TDNN",
}


class Layer:
    def __init__(self, name: str) -> None:
        self.name = name
        self.is_input = self.is_output = self.is_recurrent = False
        self.dim = self.parameters = 0
        self.steps: list[str] = []  # Such as "Affine [−2, 0, 2]".
        self.sources: set[str] = set()  # The other layers that it reads.
        self.nodes: list[str] = []  # Each with its descriptor.


def reads(descriptor: str) -> Iterator[tuple[str, int]]:
    """Each node that a descriptor reads, and at which offset in time."""
    calls: list[tuple[str, list[tuple[str, int]], list[str]]] = [("", [], [])]
    for word, bracket in re.findall(r"([^\s(),]*)([(),]|$)", descriptor):
        if bracket == "(":
            calls.append((word, [], []))
            continue
        function, found, words = calls[-1]
        if word:
            words.append(word)
            found.append((word, 0))
        if bracket == ")":
            calls.pop()
            numbers = [int(word) for word in words if re.fullmatch(r"-?\d+", word)]
            shift = numbers[0] if function == "Offset" else 0
            calls[-1][1].extend((node, offset + shift) for node, offset in found)
    yield from calls[0][1]


def describe_step(component: dict[str, Any], descriptor: str, offsets: set[int]) -> str:
    kind: str = component["type"].removesuffix("Component")
    if kind == "NoOp":
        return "Sum" if descriptor.startswith("Sum(") else ""
    inner = component["options"].get("time-offsets", [0])
    times = [
        f"{time}".replace("-", "−") for time in sorted({a + b for a in offsets for b in inner})
    ]
    if len(times) > 5:
        times[1:-1] = ["…"]
    return SHORT_NAMES.get(kind, kind) + (
        f" [{' '.join(times)}]" if times not in ([], ["0"]) else ""
    )


def layers_of(network: dict[str, Any]) -> list[Layer]:
    components = {component["name"]: component for component in network["components"]}
    position = {node["name"]: number for number, node in enumerate(network["nodes"])}
    counted: set[str] = set()  # Nodes may share a component.
    layers: dict[str, Layer] = {}
    for node in network["nodes"]:
        name, descriptor = node["name"].partition(".")[0], node.get("input", "")
        layer = layers.setdefault(name, Layer(name))
        layer.is_input |= node["type"] == "input-node"
        layer.is_output |= node["type"] == "output-node"
        layer.nodes.append(f"{node['name']} ({node['dim']}) {descriptor}")
        inputs = [(source, offset) for source, offset in reads(descriptor) if source in position]
        for source, _ in inputs:
            if source.partition(".")[0] != name:
                layer.sources.add(source.partition(".")[0])
            elif position[source] >= position[node["name"]]:
                layer.is_recurrent = True
        layer.dim = node["dim"]
        if component := components.get(node.get("component")):
            if step := describe_step(component, descriptor, {offset for _, offset in inputs}):
                layer.steps.append(step)
            if component["name"] not in counted:
                counted.add(component["name"])
                layer.parameters += component["num-parameters"]
    return list(layers.values())
