"""nnet-export-onnx on each type of component, and on random networks of descriptors."""

import json
import os
import random
import re

import numpy as np
import pytest
from exported import ONE_CHUNK, Exported, make_model, matches_nnet_compute
from programs.conftest import ROOT

SIZES = "input-dim=12 output-dim=4"
IMAGE = "input-x-dim=3 input-y-dim=2 input-z-dim=2"
FILTERS = "filt-x-dim=2 filt-y-dim=1 filt-x-step=1 filt-y-step=1 num-filters=3"
HEIGHTS = "num-filters-in=2 num-filters-out=3 height-in=6"

COMPONENTS = [
    f"Affine {SIZES}",
    "BackpropTruncation dim=12 scale=0.8",
    "BatchNorm dim=12 block-dim=3 target-rms=0.5 epsilon=0.1",
    f"BlockAffine {SIZES} num-blocks=2",
    "ClipGradient dim=12",
    "Composite num-components=2 component1='type=BatchNormComponent dim=12 test-mode=true'"
    f" component2='type=AffineComponent {SIZES}'",
    "Constant output-dim=12",
    f"ConstantFunction {SIZES}",
    f"Convolution {IMAGE} {FILTERS}",
    f"Convolution {IMAGE} {FILTERS} input-vectorization-order=yzx",
    "Dropout dim=12 dropout-proportion=0.3",
    "DropoutMask output-dim=12 dropout-proportion=0.3",
    "DropoutMask output-dim=12 continuous=true",
    f"ElementwiseProduct {SIZES}",
    f"FixedAffine {SIZES}",
    "FixedBias dim=12",
    "FixedScale dim=12",
    "GaussianSample dim=6",
    "Gelu dim=12",
    "GeneralDropout dim=12",
    "GlobalPooling dim=12 mode=avg",
    "Glu dim=6",
    "GroupNorm dim=12 num-groups=3",
    "GruNonlinearity cell-dim=3",
    "GruNonlinearity cell-dim=2 recurrent-dim=1",
    "LayerNorm dim=12 epsilon=0.1",
    f"Linear {SIZES}",
    f"Cosine {SIZES} scale=3",
    "LogSoftmax dim=12",
    "LstmNonlinearity cell-dim=2",
    "LstmNonlinearity cell-dim=2 use-dropout=true",
    "Mask dim=12 state=passthrough",
    f"Maxpooling {IMAGE} pool-x-size=2 pool-y-size=2 pool-z-size=1"
    " pool-x-step=1 pool-y-step=1 pool-z-step=1",
    f"NaturalGradientAffine {SIZES}",
    "NaturalGradientPerElementScale dim=12",
    f"NaturalGradientRepeatedAffine {SIZES} num-repeats=2",
    "NoOp dim=12",
    "Normalize dim=12 block-dim=4 target-rms=0.5 add-log-stddev=true",
    "OutputGruNonlinearity cell-dim=4",
    "PerElementOffset dim=12 block-dim=3",
    "PerElementScale dim=12",
    "Permute column-map=5,0,1,4,2,3",
    f"Pnorm {SIZES}",
    "RectifiedLinear dim=12",
    f"RepeatedAffine {SIZES} num-repeats=4",
    "RestrictedAttention key-dim=1 value-dim=1 num-left-inputs=2 num-right-inputs=0 num-heads=2"
    " num-left-inputs-required=1 key-scale=0.7",
    "ScaleAndOffset dim=12 block-dim=4",
    "SelfAttention num-heads=2 head-dim=3",
    "SelfAttention num-heads=2 head-dim=4 positions=rotary num-left-inputs=5 num-right-inputs=2",
    "SelfAttention num-heads=3 head-dim=2 positions=relative max-distance=2",
    "Sigmoid dim=12",
    "Silu dim=12",
    "Softmax dim=12",
    "SpecAugmentTimeMask dim=12",
    "StatisticsExtraction input-dim=12 input-period=2 output-period=6",
    "StatisticsPooling input-dim=3 left-context=2 right-context=1 num-log-count-features=2",
    f"SumBlock {SIZES} scale=0.5",
    "SumGroup sizes=1,4,2",
    "Tanh dim=12",
    f"Tdnn {SIZES} time-offsets=2,-3,0 use-bias=false",
    f"TimeConvolution {SIZES} kernel-size=4 num-groups=2",
    "TimeConvolution input-dim=3 output-dim=3 kernel-size=3 num-groups=3 num-left-inputs=2",
    f"TimeHeightConvolution {HEIGHTS} height-out=3 height-subsample-out=2 offsets=-1,2;0,-1;0,1;2,0"
    " required-time-offsets=0",
    f"TimeHeightConvolution {HEIGHTS} height-out=2 time-offsets=1 height-offsets=1,3",
]


def test_the_list_has_every_type_that_can_be_exported():
    sources = "".join(path.read_text() for path in ROOT.glob("src/nnet/components/*.cc"))
    types = set(re.findall(r'Type = "(\w+)Component"', sources))
    assert types - {line.split()[0] for line in COMPONENTS} == {"Distribute"}


@pytest.mark.parametrize("line", COMPONENTS, ids=lambda line: line.split()[0])
def test_a_component_gives_what_nnet_compute_gives(shell, line):
    kind, options = line.split(" ", 1)
    component = f"component name=a type={kind}Component {options}\n"
    shell.write("probe", f"{component}input-node name=i dim=1\noutput-node name=o input=i\n")
    info = shell.run("nnet-init probe - | nnet-info --json -").stdout
    dim = json.loads(info)["components"][0]["input-dim"]
    reads = "positive" if kind == "StatisticsPooling" else "input"  # Its first column is a count.
    make_model(
        shell,
        f"input-node name=input dim={dim}\n{component}"
        f"component name=positive type=SigmoidComponent dim={dim}\n"
        "component-node name=positive component=positive input=input\n"
        f"component-node name=a component=a input={reads}\n"
        "output-node name=output input=a\n",
    )
    matches_nnet_compute(shell)


class RandomNetwork:
    """Layers of dim 2, each of which reads earlier ones in any way, and perhaps itself."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = ["input-node name=input dim=2", "input-node name=ivector dim=2"]
        self.nodes = ["input"]
        layers = [self.plain, self.tdnn, self.convolution, self.attention, self.statistics]
        for _ in range(self.random.randint(1, 5)):
            self.nodes.append(self.random.choice([*layers, self.loop, self.loop])())
        self.lines.append(f"output-node name=output input=Append({self.nodes[-1]}, {self.term()})")

    def config(self):
        return "\n".join(self.lines)

    def add(self, settings, reads, name=None):
        name = name or f"n{len(self.lines)}"
        kind, options = settings.split(" ", 1)
        self.lines.append(f"component name={name} type={kind}Component {options}")
        self.lines.append(f"component-node name={name} component={name} input={reads}")
        return name

    def moved(self, read=None):
        read = read or self.random.choice(self.nodes[-2:])
        for _ in range(self.random.choice([0, 1, 1, 2])):
            offset = f"Offset({read}, {self.random.randint(-4, 4)})"
            read = self.random.choice(
                [*[offset] * 4, f"Round({read}, {self.random.randint(2, 4)})"]
            )
        return read

    def term(self):
        a, b = self.moved(), self.moved(self.random.choice(self.nodes))
        return self.random.choice(
            [
                *[a] * 3,
                f"Sum({a}, Scale(-0.5, {b}))",
                f"Sum({a}, IfDefined({b}))",
                f"Failover({a}, {b})",
                f"Sum({b}, Failover({a}, Const(0.5, 2)))",
                f"Sum({a}, IfDefined(Switch({b}, {self.moved()})))",
                f"Sum({a}, IfDefined(ReplaceIndex({b}, t, {self.random.randint(-3, 6)})))",
                f"Sum({a}, ReplaceIndex(ivector, t, 0))",
            ]
        )

    def plain(self):
        return self.add("Affine input-dim=4 output-dim=2", f"Append({self.term()}, {self.term()})")

    def tdnn(self):
        return self.add("Tdnn input-dim=2 output-dim=2 time-offsets=-3,3", self.term())

    def convolution(self):
        return self.add(
            "TimeHeightConvolution num-filters-in=1 num-filters-out=1 height-in=2 height-out=2"
            " time-offsets=-2,0,3 height-offsets=0,1 required-time-offsets=0",
            self.term(),
        )

    def attention(self):
        return self.add(
            "RestrictedAttention key-dim=1 value-dim=2 num-left-inputs=2 num-right-inputs=1"
            " num-left-inputs-required=0 output-context=false"
            f" time-stride={self.random.randint(1, 3)}",
            self.add("Affine input-dim=2 output-dim=8", self.term()),
        )

    def statistics(self):
        step = self.random.randint(1, 3)
        period = step * self.random.randint(1, 2)
        sums = self.add(
            f"StatisticsExtraction input-dim=2 input-period={step} output-period={period}"
            " include-variance=false",
            self.term(),
        )
        means = self.add(
            f"StatisticsPooling input-dim=3 input-period={period}"
            f" left-context={period * self.random.randint(0, 3)} right-context={2 * period}",
            sums,
        )
        return self.add("NoOp dim=2", f"Round({means}, {period})")

    def loop(self):
        state = f"state{len(self.lines)}"
        sign = self.random.choice([-1, 1])

        def past(node):
            return f"Offset({node}, {sign * self.random.choice([1, 2, 3, 3, 6])})"

        # This one exists at all times, even before the loop begins.
        echo = self.add("Affine input-dim=2 output-dim=2", f"IfDefined({past(state)})")
        first = self.random.choice([echo, past(echo), f"Failover({past(state)}, {self.term()})"])
        second = f"Sum({self.term()}, IfDefined({past(state)}))"
        inner = self.add("Affine input-dim=4 output-dim=2", f"Append({first}, {second})")
        self.add("Tanh dim=2", self.random.choice([inner, past(inner)]), state)
        return self.random.choice([state, inner])


@pytest.mark.parametrize("seed", range(int(os.environ.get("JEBENA_RANDOM_NETWORKS", "60"))))
def test_a_random_network_gives_what_nnet_compute_gives(shell, seed):
    network = RandomNetwork(seed)
    make_model(shell, network.config())
    options = (
        f"--frame-subsampling-factor={network.random.choice([1, 2, 3, 3])}"
        f" --extra-left-context={network.random.choice([0, 5])}"
        f" --extra-right-context={network.random.choice([0, 4])}"
    )
    model = Exported(shell, options)
    # Statistics count as no context, so the shortest inputs may not suffice.
    shapes = [(2, frames) for frames in (1, 2, 6, 11)]
    too_short = [shape for shape in shapes if np.isnan(model.run(model.inputs(*shape))).any()]
    command = f"nnet-compute {ONE_CHUNK} {options} 1.raw"
    model.matches(command, [(2, 41), *set(shapes) - set(too_short)])
    for shape in too_short:
        with pytest.raises(AssertionError, match="too little context"):
            model.matches(command, [shape])
