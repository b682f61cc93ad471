"""The layers that the scripts use unless the user brings a network, and the check of one."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from jebena.command import Failure
from jebena.model.work import MODEL, Work
from jebena.script import files

XCONFIG = MODEL / "network.xconfig"
USERS_LAYERS = Path("network")


def input_layers(dim: int) -> list[str]:
    return [f"input name=input dim={dim}", "batchnorm-component name=input.batchnorm"]


def cnn_layers(height: int, filters: int, options: str) -> list[str]:
    """Two convolutions over time and frequency, each of which halves the height.

    They make a network depend less on the voices that it was trained on.
    """
    shared = f"height-subsample-out=2 height-offsets=-1,0,1,2 {options}"
    return [
        f"conv-relu-batchnorm-layer name=cnn1 height-in={height} height-out={height // 2}"
        f" num-filters-out={filters} time-offsets=-1,0,1 {shared}",
        f"conv-relu-batchnorm-layer name=cnn2 height-in={height // 2} height-out={height // 4}"
        f" num-filters-out={filters * 3 // 2} time-offsets=-2,-1,0,1,2 {shared}",
    ]


def tdnnf_layers(
    offsets: str, dim: int, bottleneck_dim: int, strides: Sequence[int], options: str
) -> Iterator[str]:
    """A factorised time-delay network (Povey et al., Interspeech 2018).

    It reads the layer before it at those offsets.
    """
    shared = f"dim={dim} dropout-proportion=0 bias-stddev=0 {options}"
    yield (
        f"relu-batchnorm-dropout-layer name=tdnn1 input=Append({offsets}) {shared}"
        " dropout-per-dim-continuous=true"
    )
    for number, stride in enumerate(strides, 2):
        yield (
            f"tdnnf-layer name=tdnnf{number} time-stride={stride} bottleneck-dim={bottleneck_dim}"
            f" {shared}"
        )


def users_layers() -> list[str]:
    return files.read_lines(USERS_LAYERS)


def check_users_layers(work: Work, name: str, feature_dim: int) -> None:
    """Of XCONFIG, so that a mistake shows now, and under the name of their file."""

    def explain(message: str) -> str:
        cause = message.partition(": ")[2]
        is_placed = cause.startswith(f"{XCONFIG}:")
        return name + cause.removeprefix(str(XCONFIG)) if is_placed else f"{name}: {cause}"

    with work.jobs.using(work.jobs.log, explain):
        work.jobs.run("nnet-xconfig", str(XCONFIG), "/dev/null")
        model = work.jobs.run("nnet-init", str(XCONFIG), "-")
        nodes = json.loads(work.jobs.run("nnet-info", "--json=true", "-", data=model))["nodes"]
    inputs = [
        f"name={node['name']} dim={node['dim']}" for node in nodes if node["type"] == "input-node"
    ]
    if inputs != [wanted := f"name=input dim={feature_dim}"]:
        raise Failure(f'{name}: expected the one input "{wanted}", found "{",".join(inputs)}"')
