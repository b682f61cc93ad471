"""The network of a recognizer."""

from __future__ import annotations

import dataclasses

from jebena.model import network
from jebena.model.front_end import SUBSAMPLING
from jebena.recognizer.sizes import Sizes

FEATURE_DIM = 40
CONFORMER_HEADS = 4
FRONT_DIM = 192


def own_layers(sizes: Sizes) -> list[str]:
    """Unless every stride is a multiple of the subsampling, the lowest layers run on all frames.

    Convolutions would then take half of the time, and spliced frames take their place. That network
    does better with less SpecAugment and L2.
    """
    has_cnn = all(stride % SUBSAMPLING == 0 for stride in sizes.strides)
    bands, frames, l2_factor = (0.3, 0.15, 1) if has_cnn else (0.2, 0.05, 0.5)
    options = f"max-change=0.75 l2-regularize={l2_factor * sizes.l2_regularize}"
    front = network.cnn_layers(FEATURE_DIM, max(16, sizes.dim // 16), options) if has_cnn else []
    offsets = "0" if has_cnn else "-2,-1,0,1,2"
    return [
        *network.input_layers(FEATURE_DIM),
        f"spec-augment-layer name=augment freq-max-proportion={bands}"
        f" time-zeroed-proportion={frames} time-mask-max-frames=10",
        *front,
        *network.tdnnf_layers(offsets, sizes.dim, (sizes.dim + 3) // 4, sizes.strides, options),
    ]


def conformer_front(sizes: Sizes) -> list[str]:
    """The layers below the Conformer's, which see only a few frames."""
    front = dataclasses.replace(sizes, dim=max(sizes.dim, FRONT_DIM), strides=[SUBSAMPLING] * 2)
    return [*own_layers(front), "no-op-component name=front"]


def conformer_layers(dim: int, count: int) -> list[str]:
    """Attention sees two seconds to each side, so that no length is new to it."""
    options = (
        f"dim={dim} num-heads={CONFORMER_HEADS} time-stride={SUBSAMPLING} num-left-inputs=64"
        " num-right-inputs=64 dropout-proportion=0"
    )
    inputs = ["input=front ", *[""] * (count - 1)]
    return [f"conformer-layer name=conformer{n + 1} {x}{options}" for n, x in enumerate(inputs)]


def output_layers(pdfs: int) -> list[str]:
    """The second learns the first one's alignments, which steadies both."""
    shared = f"input=top dim={pdfs} l2-regularize=0.015"
    return [
        f"output-layer name=output {shared} include-log-softmax=false",
        f"output-layer name=output-xent {shared} learning-rate-factor=5",
    ]


def whole_network(hidden: list[str], pdfs: int) -> list[str]:
    return [*hidden, "", "no-op-component name=top", *output_layers(pdfs)]
