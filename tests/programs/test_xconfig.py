"""xconfig, through nnet-init and nnet-xconfig."""

import math
import os
import random
import re

import pytest
from networks import Model, chain, flat, init, matrix, numbers

XCONFIG = """input name=input dim=3  # Features.
relu-batchnorm-layer name=a input=Append(-1, 0,1) dim=8 ng-affine-options="rank-in=2 max-change=3"
tdnnf-layer name=b dim=8 bottleneck-dim=2 time-stride=2
output-layer name=output dim=5 output-delay=1
"""
LDA = """input name=input dim=2
batchnorm-component name=norm include-in-init=true
fixed-affine-layer name=lda input=Append(-1,0) delay=2 dim=3 affine-transform-file=lda.mat
output-layer name=output dim=5 output-delay=2
"""


@pytest.fixture(autouse=True)
def files(shell):
    shell.write("net", XCONFIG)
    shell.write("out", "an earlier result")


def test_layers_expand_into_nodes_and_components_with_kaldis_names(shell):
    shell.run("nnet-init net 1.raw")
    model = Model(shell, "1.raw")
    assert [node.split(" input=")[-1] for node in model.nodes[1:]] == [
        "Append(Offset(input, -1), input, Offset(input, 1))",
        "a.affine",
        "a.relu",
        "a.batchnorm",
        "b.linear",
        "b.affine",
        "b.relu",
        "Sum(Scale(0.66, a.batchnorm), b.batchnorm)",
        "b.noop",
        "output.affine",
        "Offset(output.log-softmax, 1) objective=linear",
    ]
    assert (model["a.affine"]["RankIn"], model["a.affine"]["MaxChange"]) == ([2], [3])
    assert (model["b.linear"]["TimeOffsets"], model["b.affine"]["TimeOffsets"]) == ([-2, 0], [0, 2])
    assert set(model.parameters("output.affine")) == {0}


def test_the_plain_config_gives_the_same_model(shell):
    shell.run("nnet-init --srand=3 net 1.raw && nnet-xconfig net | nnet-init --srand=3 - 2.raw")
    assert shell.read("1.raw") == shell.read("2.raw")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_an_untidy_xconfig_gives_the_same_config(shell, mark):
    shell.write("untidy", mark + XCONFIG.replace(" name", "\t name").replace("\n", " \r\n\r\n"))
    assert shell.run("nnet-xconfig untidy").stdout == shell.run("nnet-xconfig net").stdout


@pytest.mark.parametrize(
    ("shorthand", "plain"),
    [
        ("Append(a@-3, b@0)", "Append(Offset(a, -3), b)"),
        ("Sum([-2], 2)", "Sum(a, Offset(b, 2))"),
        ("Scale(2, 1)", "Scale(2, Offset(b, 1))"),
        ("Round(Offset(0, 1), 3)", "Round(Offset(b, 1), 3)"),
        (
            "Append(Const(1, 2), ReplaceIndex(a, t, 0))",
            "Append(Const(1, 2), ReplaceIndex(a, t, 0))",
        ),
    ],
)
def test_shorthand_in_descriptors(shell, shorthand, plain):
    shell.write("net", f"input name=a dim=2\ninput name=b dim=2\noutput name=c input={shorthand}")
    assert f"name=c input={plain} objective" in shell.run("nnet-xconfig net").stdout


def test_layers_can_be_added_to_a_model(shell):
    init(shell, chain(2, a="Affine input-dim=2 output-dim=7"))
    shell.write("net", "relu-layer name=new input=a@1 dim=4\noutput-layer name=output dim=3\n")
    shell.run("nnet-init 1.raw net 2.raw && nnet-copy --nnet-config=net 1.raw 3.raw")
    shell.run("nnet-xconfig --existing-model=1.raw net | nnet-init 1.raw - 4.raw")
    assert shell.read("2.raw") == shell.read("3.raw") == shell.read("4.raw")
    model = Model(shell, "2.raw")
    assert model.parameters("a") == Model(shell, "1.raw").parameters("a")
    assert len(model["new.affine"]["LinearParams"]) == 7 * 4


def test_the_config_folder_serves_before_the_transform_exists(shell):
    shell.write("lda", LDA)
    shell.run("nnet-xconfig --config-dir=new/configs lda && cd new/configs && cp * ../..")
    assert shell.read("vars") == b"model_left_context=0\nmodel_right_context=2\n"
    assert Model(shell, "init.raw").nodes[1:] == [
        "component-node name=norm component=norm input=input",
        "component-node name=lda.delayed component=lda.delayed "
        "input=Append(Offset(norm, -1), norm)",
        "output-node name=output input=Offset(lda.delayed, 2) objective=linear",
    ]
    shell.run("nnet-init init.config - | cmp init.raw && nnet-init ref.config - | cmp ref.raw")
    shell.stops("nnet-init lda out", "lda:3", "lda.mat", "No such file")
    shell.write("lda.mat", matrix([[1, 2, 3, 4, 5]] * 3))
    shell.run("nnet-init final.config 0.raw")
    assert Model(shell, "0.raw")["lda"]["BiasParams"] == [5, 5, 5]

    edit = "remove-output-nodes name=output; rename-node old-name=near new-name=output"
    shell.write("net", XCONFIG + "output name=near input=a\n")
    shell.run(f"nnet-xconfig --config-dir=new/configs --nnet-edits='{edit}' net")
    assert shell.read("new/configs/vars") == b"model_left_context=1\nmodel_right_context=1\n"
    assert not any(name.startswith("init") for name in os.listdir(shell.folder / "new/configs"))


def test_a_transform_that_needs_more_context_than_the_network_stops(shell):
    shell.write("lda", LDA.replace("output-delay=2", ""))
    shell.stops("nnet-xconfig --config-dir=configs lda", "lda: ", "0 and 2", "1 and 0")


def random_rows(rows, columns):
    generator = random.Random(f"{rows}x{columns}")
    return [[generator.uniform(-1, 1) for _ in range(columns)] for _ in range(rows)]


def outputs_with_weights(shell, layer, weights):
    """Of a recurrent layer on 3 inputs, whose maps have the given matrices."""
    shell.write("xconfig", f"input name=input dim=3\n{layer} name=a delay=-2\noutput name=output\n")
    config = shell.run("nnet-xconfig xconfig -").stdout
    for name, rows in weights.items():
        shell.write(name, matrix(rows))
        line = f"^(component name=a.{name} type=\\w+) .*"
        config, count = re.subn(line, f"\\1 matrix={name}", config, flags=re.MULTILINE)
        assert count == 1
    init(shell, config)
    shell.write("feats", "u " + matrix(random_rows(9, 3)))
    return numbers(shell.run("nnet-compute 1.raw ark:feats ark,t:-").stdout[1:])


def test_the_fused_gru_computes_what_the_elementary_one_does(shell):
    gates = random_rows(12, 3 + 2 + 1)
    maps = [gates[:6], gates[6:], random_rows(6, 3 + 1), random_rows(4, 6 + 1)]
    dims, peephole = "cell-dim=6 recurrent-projection-dim=2", '"param-mean=0.7 param-stddev=0"'
    expected = outputs_with_weights(
        shell,
        f"norm-opgru-layer {dims} ng-per-element-scale-options={peephole}",
        dict(zip(["W_z.xs_z", "W_z.xs_o", "W_h.UW", "W_s.ys"], maps, strict=True)),
    )
    found = outputs_with_weights(
        shell,
        f"fast-norm-opgru-layer {dims} gru-nonlinearity-options={peephole}",
        dict(zip(["W_z.xs", "W_o.xs", "W_hpart.x", "W_y.cdoto"], maps, strict=True)),
    )
    assert found == pytest.approx(expected, abs=1e-4)


def test_an_lstm_with_a_bottleneck_computes_what_the_product_of_its_factors_does(shell):
    first, second = random_rows(2, 3 + 4), random_rows(4 * 4, 2)
    scales = [1] * 3 + [2] * 4
    product = [
        [(a * x + b * y) * scale for x, y, scale in zip(*first, scales, strict=True)] + [0]
        for a, b in second
    ]
    options = 'cell-dim=4 decay-time=20 lstm-nonlinearity-options="param-stddev=0"'
    expected = outputs_with_weights(
        shell, f"fast-lstm-batchnorm-layer {options}", {"W_all": product}
    )
    found = outputs_with_weights(
        shell,
        f"lstmb-layer {options} bottleneck-dim=2 self-scale=2",
        {"W_all_a": first, "W_all_b": second},
    )
    assert found == pytest.approx(expected, abs=1e-4)


def test_the_idct_layer_undoes_the_dct_and_the_liftering(shell):
    shell.write("net", "input name=input dim=4\nidct-layer name=a affine-transform-file=my idct\n")
    shell.run("echo output name=output >>net")
    shell.stops("nnet-init --allow-commands=false net out", "net:2", '"my idct"')
    shell.run("nnet-init net 1.raw")
    rows = [numbers(line) for line in shell.read("my idct").decode().splitlines()[1:]]
    energies = [3, -1, 4, 1]
    cepstra = [
        sum(e * math.cos(math.pi * (n + 0.5) * k / 4) for n, e in enumerate(energies))
        * math.sqrt((2 if k else 1) / 4)
        * (1 + 11 * math.sin(math.pi * k / 22))
        for k in range(4)
    ]
    restored = [sum(w * c for w, c in zip(row, [*cepstra, 1], strict=True)) for row in rows]
    assert restored == pytest.approx(energies, abs=1e-5)
    assert Model(shell, "1.raw")["a"]["LinearParams"] == flat(row[:4] for row in rows)


@pytest.mark.parametrize("program", ["nnet-init", "nnet-xconfig"])
@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("tdnnf-layer", "tdnff-layer", [":3:", '"tdnff-layer"']),
        ("time-stride", "stride", [":3:", 'layer "b"', '"stride"', "time-stride"]),
        ("time-stride=2", "time-stride=2 dim=8", [":3:", "dim= is given twice"]),
        ("time-stride=2", "time-stride=2.0", [":3:", "time-stride", '"2.0"']),
        ("time-stride=2", "time-stride=$stride", [":3:", '"$stride"', "shell"]),
        ("time-stride=2", "max-change=big", [":3:", "max-change", '"big"']),
        ("dim=5", "dim=", [":4:", "dim= has no value"]),
        ("dim=5", "include-log-softmax=no", [":4:", "true or false", '"no"']),
        (" bottleneck-dim=2", "", [":3:", "bottleneck-dim= is missing"]),
        ("bottleneck-dim=2", "bottleneck-dim=8", [":3:", "bottleneck-dim=8 must be below"]),
        ("b dim=8", "b dim=9", [":3:", "dim=9", "bypass-scale=0"]),
        ("name=b", "name=a", [":3:", "an earlier layer has this name"]),
        ("name=b", "", [":3:", "name= is missing"]),
        ("0,1)", "0,b)", [":2:", 'no earlier layer is called "b"']),
        ("0,1)", "0,1", [":2:", 'expected ")"']),
        ("Append(-1, 0,1)", "Append(" * 2000, [":2:", "limit of 1000"]),
        ("rank-in=2", "rank=2", [":2:", '"rank=2"']),
        ("dim=8 ng", "dim=9999999999 ng", [":2:", "9999999999"]),
        ("delay=1", "delay=1\nrelu-layer name=c", [":5:", '"output" is an output']),
        ("output-layer name=output dim=5 output-delay=1", "", ["no output node"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_stops_with_its_line_and_cause(shell, program, right, wrong, words):
    assert right in XCONFIG
    shell.write("net", XCONFIG.replace(right, wrong))
    shell.stops(f"{program} net out", "net:", *words)
