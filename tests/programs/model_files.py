"""The configs and models that the tests of the model programs start from."""

from networks import Model, chain, init, matrix

CONFIG = chain(
    2,
    first="Affine input-dim=2 output-dim=3 learning-rate-factor=0.5",
    relu="RectifiedLinear dim=3",
    norm="BatchNorm dim=3",
    drop="Dropout dim=3 dropout-proportion=0.25",
    last="Tdnn input-dim=3 output-dim=2 time-offsets=-2,1",
)
INIT = "nnet-init nnet.config out.raw"
EVERY_TYPE = chain(
    4,
    a="Affine input-dim=4 output-dim=4 max-change=0.75 l2-regularize=0.01",
    b="NaturalGradientAffine input-dim=4 output-dim=4 orthonormal-constraint=1",
    c="Linear input-dim=4 output-dim=4",
    d="Tdnn input-dim=4 output-dim=4 time-offsets=3,0 use-bias=false",
    e="FixedAffine input-dim=4 output-dim=4",
    f="RectifiedLinear dim=4 block-dim=2 self-repair-scale=1e-05",
    g="Sigmoid dim=4",
    h="Tanh dim=4",
    i="BatchNorm dim=4 block-dim=2",
    j="NoOp dim=4 backprop-scale=0.5",
    k="Dropout dim=4 dropout-proportion=0.5",
    m="GeneralDropout dim=4 continuous=true",
    n="Softmax dim=4",
    o="LogSoftmax dim=4",
    p="Normalize dim=4 add-log-stddev=true",
)
WEIGHTS = "<LearningRate> 0.1 <LinearParams> [ 1 2\n 3 4 ] <BiasParams> [ 5 6 ]"
# Its singular values are 4, 2, 1 and 0.5, and its last column is the bias.
DIAGONAL = [[0, 4, 0, 0, 1], [2, 0, 0, 0, 2], [0, 0, 0, -1, 3], [0, 0, 0.5, 0, 4]]


def write_files(shell):
    """Also an output from an earlier run, which `stops` expects to find unchanged."""
    init(shell, CONFIG)
    shell.write("out.raw", "an earlier result")


def edited(shell, edits):
    return Model(shell, "1.raw", f"--edits='{edits}'")


def init_diagonal(shell):
    shell.write("w.mat", matrix(DIAGONAL))
    init(shell, chain(4, a="Affine matrix=w.mat max-change=0.75"))


def write_one_component(shell, name, kind, body):
    shell.write(
        name,
        "<Nnet3> \ninput-node name=input dim=2\ncomponent-node name=a component=a input=input\n"
        "output-node name=output input=a\n\n<NumComponents> 1\n"
        f"<ComponentName> a <{kind}Component> {body} </{kind}Component>\n</Nnet3> ",
    )
