"""What nnet-init, nnet-info, nnet-copy and nnet-average make of good input."""

import math
import statistics

import pytest
from model_files import (
    CONFIG,
    EVERY_TYPE,
    INIT,
    WEIGHTS,
    edited,
    init_diagonal,
    write_files,
    write_one_component,
)
from networks import Model, chain, flat, init


@pytest.fixture(autouse=True)
def files(shell):
    write_files(shell)


def test_a_new_model_is_written_as_kaldi_lays_it_out(shell):
    shell.write("w.mat", "[ 1 2 3\n 4 5 6.5 ]")
    shell.write("nnet.config", chain(2, a="NaturalGradientAffine matrix=w.mat max-change=0.75"))
    assert shell.run("nnet-init --binary=false nnet.config -").stdout == (
        "<Nnet3> \n"
        "input-node name=input dim=2\n"
        "component-node name=a component=a input=input\n"
        "output-node name=output input=a objective=linear\n"
        "\n"
        "<NumComponents> 1 \n"
        "<ComponentName> a <NaturalGradientAffineComponent> <MaxChange> 0.75 <LearningRate> 0.001 "
        "<LinearParams>  [\n  1 2 \n  4 5 ]\n<BiasParams>  [ 3 6.5 ]\n"
        "<RankIn> 1 <RankOut> 1 <UpdatePeriod> 4 <NumSamplesHistory> 2000 <Alpha> 4 "
        "</NaturalGradientAffineComponent> \n"
        "</Nnet3> "
    )


@pytest.mark.parametrize(
    ("component", "stddev", "bias_mean", "bias_stddev"),
    [
        ("Affine", 1 / 4, 0, 1),
        ("NaturalGradientAffine param-stddev=2 bias-mean=3 bias-stddev=0.5", 2, 3, 0.5),
        ("Tdnn time-offsets=-1,0,1,2", 1 / 8, 0, 1),
        ("FixedAffine", 1, 0, 1),
    ],
)
def test_first_parameters_have_the_stated_spread(shell, component, stddev, bias_mean, bias_stddev):
    init(shell, chain(16, a=f"{component} input-dim=16 output-dim=1000"))
    fields = Model(shell, "1.raw")["a"]
    for values, mean, spread in [
        (fields["LinearParams"], 0, stddev),
        (fields["BiasParams"], bias_mean, bias_stddev),
    ]:
        four_errors = 4 * spread / math.sqrt(len(values))
        assert statistics.fmean(values) == pytest.approx(mean, abs=four_errors)
        assert statistics.stdev(values) == pytest.approx(spread, abs=four_errors)


def test_the_seed_decides_the_first_parameters(shell):
    for name, seed in [("a", -2), ("b", -2), ("c", 3)]:
        init(shell, CONFIG, name, seed)
    assert shell.read("a") == shell.read("b") != shell.read("c")


def test_statements_may_come_in_any_order_and_the_first_of_two_values_wins(shell):
    init(
        shell,
        "output-node input=a name=output  # it comes later\n"
        "component-node name=a component=a input='Append(input, input)'\n"
        "component name=a type=DropoutComponent dim=4 dim=9 dropout-proportion=0 test-mode=True\n"
        "input-node dim=2 name=input\n",
    )
    fields = Model(shell, "1.raw")["a"]
    assert (fields["Dim"], fields["TestMode"]) == ([4], "T")


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Append(x)", "x"),
        ("Offset( Offset(x,2) , -2 )", "x"),
        ("Offset(Append(x, Offset(x, 1)), 2)", "Append(Offset(x, 2), Offset(x, 3))"),
        ("Sum(x, x, x)", "Sum(x, Sum(x, x))"),
        ("Sum(Append(x, x), Append(x, Const(1, 2)))", "Append(Sum(x, x), Sum(x, Const(1, 2)))"),
        ("Round(Sum(x, IfDefined(x)), 3)", "Sum(Round(x, 3), IfDefined(Round(x, 3)))"),
        ("Scale(2, Offset(Scale(0.123456789, x), 1))", "Offset(Scale(0.246914, x), 1)"),
        ("Offset(ReplaceIndex(x, t, 0), 0, 1)", "Offset(ReplaceIndex(x, t, 0), 0, 1)"),
    ],
)
def test_descriptors_are_stored_in_normal_form(shell, written, stored):
    init(shell, f"input-node name=x dim=2\noutput-node name=y input={written}\n")
    assert Model(shell, "1.raw").nodes[1] == f"output-node name=y input={stored} objective=linear"


@pytest.mark.parametrize("command", ["nnet-init 1.raw more", "nnet-copy --nnet-config=more 1.raw"])
def test_a_second_config_replaces_components_in_place_and_moves_nodes_last(shell, command):
    shell.write(
        "more",
        "component name=relu type=TanhComponent dim=3\n"
        "component name=soft type=SoftmaxComponent dim=2\n"
        "component-node name=soft component=soft input=last\n"
        "output-node name=output input=soft\n",
    )
    shell.run(f"{command} out.raw")
    model = Model(shell, "out.raw")
    assert list(model.types) == ["first", "relu", "norm", "drop", "last", "soft"]
    assert model.types["relu"] == "Tanh"
    assert [node.split()[1] for node in model.nodes[-2:]] == ["name=soft", "name=output"]
    assert model["first"] == Model(shell, "1.raw")["first"]


def test_unused_parts_are_kept_with_a_warning(shell):
    shell.write("nnet.config", CONFIG + "component name=spare type=TanhComponent dim=1\n")
    shell.warns(INIT, "nnet.config", '"spare"')
    assert "spare" in Model(shell, "out.raw").types


def test_info_lists_contexts_size_nodes_and_components(shell):
    lines = shell.run("nnet-info 1.raw").stdout.splitlines()
    assert lines[:6] == [
        "left-context: 2",
        "right-context: 1",
        f"num-parameters: {3 * (2 + 1) + 2 * (2 * 3 + 1)}",
        "modulus: 1",
        "input-node name=input dim=2",
        "component-node name=first component=first input=input input-dim=2 output-dim=3",
    ]
    assert lines[10] == "output-node name=output input=last dim=2 objective=linear"
    assert lines[11].startswith("component name=first type=AffineComponent, input-dim=2, ")


@pytest.mark.parametrize(
    ("descriptor", "left", "right", "modulus"),
    [
        ("Append(Offset(input, -45), Offset(input, 2))", 45, 2, 1),
        ("Offset(input, 5)", 0, 5, 1),
        ("Sum(input, IfDefined(Offset(input, -3)))", 0, 0, 1),
        ("Append(Round(input, 4), Round(input, 6))", 5, 0, 12),
        ("Switch(input, Offset(input, 1))", 0, 1, 2),
    ],
)
def test_info_gives_context_and_modulus(shell, descriptor, left, right, modulus):
    init(shell, chain(1, reads=descriptor))
    assert shell.run("nnet-info 1.raw").stdout.startswith(
        f"left-context: {left}\nright-context: {right}\nnum-parameters: 0\nmodulus: {modulus}\n"
    )


def test_info_gives_no_context_unless_the_nodes_have_the_usual_names(shell):
    init(shell, "input-node name=x dim=2\noutput-node name=output input=x\n")
    assert shell.run("nnet-info 1.raw").stdout.startswith("num-parameters: 0\n")


def test_info_shows_the_averages_of_a_nonlinearity_side_by_side(shell):
    body = "<Dim> 2 <ValueAvg> [ 0.5 12.3 ] <DerivAvg> [ 1 0.25 ] <Count> 4"
    write_one_component(shell, "1.raw", "Tanh", body + " <OderivRms> [ 0.002 0 ] <OderivCount> 2")
    averages = "value-avg=[ 0.50 12 ], deriv-avg=[ 1.0 0.25 ], oderiv-rms=[ 0.002 0 ]"
    assert averages in shell.run("nnet-info 1.raw").stdout


@pytest.mark.parametrize("binary", ["true", "false"])
def test_a_copy_of_any_component_has_the_same_bytes(shell, binary):
    shell.write("nnet.config", EVERY_TYPE)
    shell.run(f"nnet-init --binary={binary} nnet.config 1.raw")
    shell.run(f"nnet-copy 1.raw - | nnet-copy --binary={binary} - out.raw")
    assert shell.read("out.raw") == shell.read("1.raw")


NO_STATISTICS = "<ValueAvg> [ ] <DerivAvg> [ ] <Count> 0"


@pytest.mark.parametrize(
    ("kind", "body", "field", "value"),
    [
        ("Affine", f"{WEIGHTS} <IsGradient> T", "IsGradient", "T"),
        (
            "NaturalGradientAffine",
            f"{WEIGHTS} <RankIn> 1 <RankOut> 1 <UpdatePeriod> 4 <NumSamplesHistory> 9 <Alpha> 3 "
            "<MaxChangePerSample> 0.075 <IsGradient> F <UpdateCount> 1 <ActiveScalingCount> 2 "
            "<MaxChangeScaleStats> 3",
            "Alpha",
            [3],
        ),
        (
            "Tdnn",
            WEIGHTS.replace("<Lin", "<TimeOffsets> [ 0 ] <Lin") + " <OrthonormalConstraint> 0 "
            "<UseNaturalGradient> T <NumSamplesHistory> 9 <Alpha> 3 <RankInOut> 1 1",
            "AlphaInOut",
            [3, 3],
        ),
        ("Normalize", f"<Dim> 2 {NO_STATISTICS}", "InputDim", [2]),
        ("NoOp", f"<Dim> 2 {NO_STATISTICS}", "BackpropScale", [1]),
        ("Sigmoid", f"<Dim> 2 {NO_STATISTICS}", "OderivCount", [0]),
        ("Dropout", "<Dim> 2 <DropoutProportion> 0.1", "DropoutPerFrame", "F"),
    ],
)
def test_older_spellings_are_read(shell, kind, body, field, value):
    write_one_component(shell, "old.raw", kind, body)
    assert Model(shell, "old.raw")["a"][field] == value


def test_a_learning_rate_is_multiplied_by_each_factor(shell):
    model = Model(shell, "1.raw", "--learning-rate=0.5")
    assert (model["first"]["LearningRate"], model["last"]["LearningRate"]) == ([0.25], [0.5])


def test_scaling_multiplies_the_parameters(shell):
    doubled = [2 * value for value in Model(shell, "1.raw").parameters("last")]
    assert Model(shell, "1.raw", "--scale=2").parameters("last") == pytest.approx(doubled, rel=1e-6)


def test_test_mode_is_set_on_request_and_a_plain_copy_clears_that_of_batch_norm(shell):
    shell.run("nnet-copy --prepare-for-test=true --binary=false 1.raw out.raw")
    assert shell.read("out.raw").count(b"<TestMode> T") == 2
    copy = Model(shell, "out.raw")
    assert (copy["norm"]["TestMode"], copy["drop"]["TestMode"]) == ("F", "T")


@pytest.mark.parametrize(
    ("edits", "first", "last"),
    [
        ("set-learning-rate name=f*t learning-rate=4", 2, 0.001),
        ("set-learning-rate name=nothing learning-rate=4", 0.001, 0.001),
        ("set-learning-rate-factor learning-rate-factor=3", 0.001, 0.001),
        (
            "set-learning-rate-factor learning-rate-factor=3; set-learning-rate learning-rate=2",
            6,
            6,
        ),
    ],
)
def test_edits_set_the_rates_of_matching_components(shell, edits, first, last):
    model = edited(shell, edits)
    assert (model["first"]["LearningRate"], model["last"]["LearningRate"]) == ([first], [last])


@pytest.mark.parametrize("edit", ["set-learning-rate learning-rate=2", "reduce-rank rank=1"])
def test_an_edit_that_matches_no_component_warns(shell, edit):
    """Row 38."""
    shell.warns(f"nnet-copy --edits='{edit} name=frist' 1.raw out.raw", '"frist"', "no component")


def test_edits_come_after_those_of_a_file(shell):
    shell.write("edits", "rename-node old-name=relu new-name=a  # for now\n")
    options = "--edits='rename-node old-name=a new-name=b' --edits-config=edits"
    assert Model(shell, "1.raw", options).nodes[2:4] == [
        "component-node name=b component=relu input=first",
        "component-node name=norm component=norm input=b",
    ]


def test_the_dropout_proportion_is_set(shell):
    model = edited(shell, "set-dropout-proportion proportion=0.1")
    assert model["drop"]["DropoutProportion"] == [0.1]


def test_an_affine_component_is_fixed_with_its_parameters(shell):
    model = edited(shell, "convert-to-fixed-affine")
    assert (model.types["first"], model.types["last"]) == ("FixedAffine", "Tdnn")
    assert model.parameters("first") == Model(shell, "1.raw").parameters("first")


@pytest.mark.parametrize(
    ("edit", "nodes", "components"),
    [
        ("remove-orphan-components", 8, 5),
        ("remove-orphan-nodes", 5, 5),
        ("remove-orphans", 5, 2),
        ("remove-orphans remove-orphan-inputs=true", 4, 2),
    ],
)
def test_orphans_are_removed(shell, edit, nodes, components):
    init(shell, CONFIG + "input-node name=spare dim=1\noutput-node name=hidden input=relu\n")
    model = edited(shell, f"remove-output-nodes name=out*; {edit}")
    assert (len(model.nodes), len(model.types)) == (nodes, components)


def test_reduce_rank_keeps_the_largest_singular_values(shell):
    init_diagonal(shell)
    expected = [0, 4, 0, 0, 2, *[0] * 11, 1, 2, 3, 4]
    assert edited(shell, "reduce-rank name=a rank=2").parameters("a") == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("rule", ["bottleneck-dim=2", "energy-threshold=0.9"])
def test_apply_svd_splits_a_layer_into_two_factors(shell, rule):
    init_diagonal(shell)
    model = edited(shell, f"apply-svd name=a {rule}")
    assert model.types == {"a_a": "Linear", "a_b": "NaturalGradientAffine"}
    assert model.nodes[-1] == "output-node name=output input=a_b objective=linear"
    assert (model["a_a"]["MaxChange"], model["a_b"]["BiasParams"]) == ([0.75], [1, 2, 3, 4])
    right, left = model["a_a"]["Params"], model["a_b"]["LinearParams"]
    product = [
        [sum(left[2 * row + k] * right[4 * k + col] for k in range(2)) for col in range(4)]
        for row in range(4)
    ]
    assert flat(product) == pytest.approx([0, 4, 0, 0, 2, *[0] * 11], abs=1e-5)


def test_apply_svd_changes_nothing_if_no_layer_would_shrink(shell):
    init(shell, CONFIG + "component name=spare type=TanhComponent dim=1\n")
    shell.run("nnet-copy --edits='apply-svd name=* bottleneck-dim=2' 1.raw out.raw")
    assert shell.read("out.raw") == shell.read("1.raw")


@pytest.mark.parametrize(("option", "weight"), [("", 0.5), ("--weights=1:3", 0.25)])
def test_an_average_weighs_parameters_and_keeps_the_first_settings(shell, option, weight):
    init(shell, CONFIG.replace("factor=0.5", "factor=2"), "2.raw", seed=2)
    shell.run(f"nnet-average {option} 1.raw 2.raw out.raw")
    one, two, mean = (Model(shell, name) for name in ("1.raw", "2.raw", "out.raw"))
    pairs = zip(one.parameters("first"), two.parameters("first"), strict=True)
    expected = [weight * a + (1 - weight) * b for a, b in pairs]
    assert mean.parameters("first") == pytest.approx(expected, abs=1e-6)
    assert mean["first"]["LearningRateFactor"] == [0.5]


def test_statistics_are_averaged_as_sums(shell):
    body = "<Dim> 2 <BlockDim> 1 <Count> {} <StatsMean> [ {} ] <StatsVar> [ 1 ]"
    write_one_component(shell, "1.raw", "BatchNorm", body.format(10, 0))
    write_one_component(shell, "2.raw", "BatchNorm", body.format(30, 4))
    shell.run("nnet-average 1.raw 2.raw out.raw")
    fields = Model(shell, "out.raw")["a"]
    assert (fields["Count"], fields["StatsMean"], fields["StatsVar"]) == ([20], [3], [1 + 12 - 9])


def test_the_statistics_of_a_dead_layer_outlast_an_average(shell):
    dead = "<Dim> 2 <ValueAvg> [ 0 0 ] <DerivAvg> [ 0 0 ] <Count> 8"
    write_one_component(shell, "1.raw", "RectifiedLinear", f"<Dim> 2 {NO_STATISTICS}")
    write_one_component(shell, "2.raw", "RectifiedLinear", dead)
    shell.run("nnet-average 1.raw 2.raw out.raw")
    fields = Model(shell, "out.raw")["a"]
    assert (fields["DerivAvg"], fields["Count"]) == ([0, 0], [4])
