"""--precision on the CPU."""

import math
import random

import pytest
from networks import Model, chain, example, flat, init, matrix, table

DIM = 64
FRAMES = 12


def init_with(shell, activation):
    tdnn = f"Tdnn input-dim={DIM} output-dim={DIM} time-offsets=-1,0,1 learning-rate=0.01"
    affine = f"Affine input-dim={DIM} output-dim={DIM} learning-rate=0.01"
    init(shell, chain(DIM, objective="quadratic", a=tdnn, f=f"{activation} dim={DIM}", b=affine))


@pytest.fixture(autouse=True)
def _model_and_data(shell):
    init_with(shell, "RectifiedLinear")
    draw = random.Random(1)
    rows = [[round(draw.gauss(0, 1), 3) for _ in range(DIM)] for _ in range(FRAMES + 2)]
    shell.write("feats.ark", f"long {matrix(rows)}short {matrix(rows[:5])}")
    inputs = {(0, t - 1): row for t, row in enumerate(rows)}
    outputs = {(0, t): rows[t] for t in range(FRAMES)}
    shell.write("egs", "".join(example(f"eg{i}", input=inputs, output=outputs) for i in range(3)))


def compute(shell, options):
    result = shell.run(f"nnet-compute --use-gpu=no {options} 1.raw ark:feats.ark ark,t:-")
    if "products; using f32" in result.stderr:
        assert "emulated" not in options
        pytest.skip(f"this processor lacks {options}")
    assert "WARNING" not in result.stderr
    return table(result.stdout)


def train(options):
    return f"nnet-train --use-gpu=no {options} 1.raw ark:egs 2.raw"


def parameters(shell, name):
    model = Model(shell, name)
    return model.parameters("a") + model.parameters("b")


@pytest.mark.parametrize(
    ("precision", "bound"), [("int8", 5e-2), ("bf16", 1e-2), ("bf16-emulated", 1e-2)]
)
def test_outputs_are_rounded_within_the_bound(shell, precision, bound):
    exact = flat(compute(shell, "")["long"])
    found = flat(compute(shell, f"--precision={precision}")["long"])
    assert 1e-4 < math.dist(found, exact) / math.hypot(*exact) < bound


def test_int8_does_not_depend_on_chunks_threads_or_other_frames(shell):
    whole = compute(shell, "--precision=int8")
    assert compute(shell, "--precision=int8 --frames-per-chunk=3 --num-threads=2") == whole
    assert whole["short"][:4] == whole["long"][:4]


def test_training_warns_of_int8_and_uses_f32(shell):
    shell.run(train(""))
    exact = parameters(shell, "2.raw")
    assert shell.warns(train("--precision=int8"), "int8", "using f32").stderr.count("WARNING") == 1
    assert parameters(shell, "2.raw") == exact


@pytest.mark.parametrize("precision", ["bf16", "bf16-emulated"])
def test_training_in_bf16_takes_nearly_the_same_steps(shell, precision):
    compute(shell, f"--precision={precision}")  # It skips what this processor lacks.
    # Not a ReLU: one input that is rounded across zero would change a whole row of the step.
    init_with(shell, "Tanh")
    shell.run(train(""))
    exact = parameters(shell, "2.raw")
    shell.run(train(f"--precision={precision}"))
    steps = math.dist(exact, parameters(shell, "1.raw"))
    assert 1e-4 < math.dist(parameters(shell, "2.raw"), exact) / steps < 5e-2


def test_bf16_without_the_instructions_costs_one_warning(shell):
    command = "nnet-compute --use-gpu=no --precision={} 1.raw ark:feats.ark ark,t:-"
    older = "ONEDNN_MAX_CPU_ISA=AVX2 " + command
    found = shell.warns(older.format("bf16"), "no bf16 GEMMs; using f32").stdout
    assert found == shell.run(older.format("f32")).stdout
