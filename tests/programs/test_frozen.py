"""A frozen layer computes the same bits after training as before."""

import random

import pytest
from test_train_options import write_chain_inputs
from training_data import TRAIN, write_frames

# Between them they have every kind of parameter, statistic, constraint and randomness.
LAYERS = """
relu-batchnorm-dropout-layer name=ice1 dim=8 input=Append(-1,0,1) dropout-proportion=0.2 L2
tdnnf-layer name=ice2 dim=8 bottleneck-dim=4 time-stride=1 dropout-proportion=0.1 L2
conv-relu-batchnorm-layer name=ice3 height-in=4 height-out=4 num-filters-out=2 time-offsets=0 \
height-offsets=-1,0,1 L2
fast-lstmp-batchnorm-layer name=ice4 cell-dim=4 recurrent-projection-dim=2 \
non-recurrent-projection-dim=2 dropout-proportion=0.2 L2
lstmp-layer name=ice5 cell-dim=4 recurrent-projection-dim=2 non-recurrent-projection-dim=2 \
dropout-proportion=0.2
norm-opgru-layer name=ice6 cell-dim=8 dropout-proportion=0.2
attention-relu-batchnorm-layer name=ice7 num-heads=1 key-dim=2 value-dim=3 num-left-inputs=1 \
num-right-inputs=1
prefinal-layer name=ice8 big-dim=8 small-dim=4 L2
linear-component name=ice9 dim=4 orthonormal-constraint=1 L2
batchnorm-component name=icetop
""".replace("L2", "l2-regularize=0.1")
OUTPUTS = {
    "frames": "output-layer name=output dim=2 param-stddev=1\n",
    "chain": "output-layer name=output dim=6 include-log-softmax=false param-stddev=1\n"
    "output-layer name=output-xent input=top dim=6\n",
}
TARGETS = {"frames": ("--num-frames=8", "ark:targets"), "chain": ("--chain=chain", "ark:graphs")}


@pytest.fixture(autouse=True)
def data(shell):
    write_frames(shell, (20, 21, 30, 31, 32))


def write_network(shell, layers, option="", top="relu-batchnorm-layer", objective="frames"):
    lines = "".join(f"{line} {option}\n" for line in layers.strip().splitlines())
    text = f"input name=input dim=1\n{lines}{top} name=top dim=4\n{OUTPUTS[objective]}"
    shell.write("net.xconfig", text)


def computed(shell, model, node="icetop"):
    shell.write("probe", f"output-node name=output input={node}\n")
    shell.run(f"nnet-init {model} probe - | nnet-compute - scp:feats.scp ark:computed")
    return shell.read("computed")


def assert_only_the_top_has_learned(shell, before, after):
    assert computed(shell, after) == computed(shell, before)
    assert computed(shell, after, "top.relu") != computed(shell, before, "top.relu")


def train(shell, objective, options, config="net.xconfig"):
    option, targets = TARGETS[objective]
    shell.run(
        f"{TRAIN} --epochs=2 --jobs=3 --momentum=0.5 --dropout-schedule=0.3,0.4 {option} {options}"
        f" {config} feats.scp {targets} exp"
    )


@pytest.mark.parametrize("objective", OUTPUTS)
def test_frozen_layers_of_an_xconfig_come_through_the_script(shell, objective):
    if objective == "chain":
        write_chain_inputs(shell)
    write_network(shell, LAYERS, "frozen=true", objective=objective)
    train(shell, objective, "")
    assert_only_the_top_has_learned(shell, "exp/0.raw", "exp/final.raw")


def test_the_only_batch_norm_of_a_network_may_be_frozen(shell):
    write_network(shell, "batchnorm-component name=icetop", "frozen=true", top="relu-layer")
    train(shell, "frames", "")
    assert_only_the_top_has_learned(shell, "exp/0.raw", "exp/final.raw")


@pytest.fixture
def trained(shell):
    write_network(shell, LAYERS)
    shell.run(
        "nnet-get-egs --num-pdfs=2 --num-frames=4 --left-context=4 --right-context=4 scp:feats.scp"
        " ark:targets ark:- | nnet-merge-egs --minibatch-size=1:4 ark:- ark:egs"
        " && nnet-init net.xconfig - | nnet-train - ark:egs trained.raw"
        " && nnet-copy --edits='freeze name=ice*' trained.raw frozen.raw"
    )


def test_trained_layers_stay_frozen_as_an_initial_model(shell, trained):
    shell.write("new.xconfig", "output-layer name=output input=top.batchnorm dim=2\n")
    train(shell, "frames", "--initial-model=frozen.raw", "new.xconfig")
    assert_only_the_top_has_learned(shell, "trained.raw", "exp/final.raw")


def test_trained_layers_stay_frozen_through_each_program(shell, trained):
    draw = random.Random(0)
    change = "--learning-rate=0.1 --scale=0.9 --edits='set-dropout-proportion proportion=0.4'"
    options = ["--momentum=0.5", "--backstitch-training-scale=0.3", "--batchnorm-stats-scale=0"]
    for job, option in enumerate(options):
        shell.run(f"nnet-copy {change} frozen.raw - | nnet-train {option} - ark:egs {job}.raw")
    weights = ":".join(str(draw.random()) for _ in options)
    shell.run(f"nnet-average --weights={weights} {{0,1,2}}.raw average.raw")
    shell.run("nnet-combine frozen.raw {0,1,2}.raw ark:egs combined.raw")
    for model in ("average.raw", "combined.raw"):
        assert_only_the_top_has_learned(shell, "trained.raw", model)

    shell.run("nnet-copy --edits=thaw frozen.raw - | nnet-copy --learning-rate=0.001 - thawed.raw")
    assert shell.read("thawed.raw") == shell.read("trained.raw")


def test_a_copy_tells_a_frozen_layer_from_a_model_that_was_prepared_for_test(shell, trained):
    info = shell.run("nnet-copy --prepare-for-test=true frozen.raw - | nnet-copy - - | nnet-info -")
    lines = {line.split()[1]: line for line in info.stdout.splitlines() if "BatchNorm" in line}
    assert "test-mode=true" in lines["name=ice2.batchnorm"]
    assert "test-mode=false" in lines["name=top.batchnorm"]
