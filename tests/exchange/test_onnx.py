"""nnet-export-onnx on whole networks: its options, the file's interface, and what it refuses."""

import numpy as np
import onnx
import pytest
from exported import ONE_CHUNK, Exported, difference, make_model, matches_nnet_compute
from programs.hmm_files import write_hmm_files
from programs.networks import chain
from xconfigs import FRAMES, NETWORKS, TDNN_LSTM, TDNNF, XVECTOR


def with_output(node):
    """The model, for a command line, with another node in the place of its output."""
    return f"'echo output-node name=output input={node} | nnet-init 1.raw - - |'"


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_gives_what_nnet_compute_gives(shell, name):
    make_model(shell, NETWORKS[name])
    for options in (
        "",
        "--frame-subsampling-factor=3",
        "--frame-subsampling-factor=2 --extra-left-context=7 --extra-right-context=4",
    ):
        matches_nnet_compute(shell, options)


def test_a_conformer_gives_what_nnet_compute_gives_at_its_stride(shell):
    make_model(
        shell,
        """input name=input dim=5
        relu-layer name=front input=Append(-2,0,1) dim=8
        conformer-layer name=a num-heads=2 time-stride=3 kernel-size=5 num-left-inputs=9
        transformer-layer name=b num-heads=2 time-stride=3 positions=relative
        output-layer name=output dim=4""",
    )
    matches_nnet_compute(shell, "--frame-subsampling-factor=3")


def test_the_file_describes_its_axes_and_its_context(shell):
    make_model(shell, TDNNF)
    model = Exported(shell, "--frame-subsampling-factor=3 --extra-left-context=2")
    ports = model.session.get_inputs() + model.session.get_outputs()
    assert {port.name: port.shape for port in ports} == {
        "input": ["batch", "frames", 8],
        "ivector": ["batch", 4],
        "output": ["batch", "output_frames", 10],
    }
    assert model.metadata == {
        "left_context": "9",
        "right_context": "6",
        "extra_left_context": "2",
        "extra_right_context": "0",
        "frame_subsampling_factor": "3",
        "pad_input": "true",
    }


def test_the_same_model_gives_the_same_bytes_also_in_a_pipe(shell):
    make_model(shell, TDNN_LSTM)
    shell.run("nnet-export-onnx 1.raw a.onnx && nnet-copy 1.raw - | nnet-export-onnx - - >b.onnx")
    assert shell.read("a.onnx") == shell.read("b.onnx")


def test_layers_above_the_subsampling_run_at_its_rate(shell):
    make_model(shell, TDNNF)
    model = Exported(shell, "--frame-subsampling-factor=3")
    graph = onnx.load(shell.folder / "model.onnx")
    (relu,) = [node for node in graph.graph.node if node.name.startswith("f4.relu/Relu")]
    graph.graph.output.add().name = relu.output[0]
    session = type(model.session)(graph.SerializeToString())
    # The ten outputs, and one before them for the last layer.
    assert session.run(relu.output, model.inputs(2, 30))[0].shape == (11, 2, 24)


def test_an_acoustic_model_gives_scaled_likelihoods(shell):
    make_model(shell, TDNNF)
    write_hmm_files(shell, 5)
    shell.write("counts", "[ 1 2 3 4 5 6 7 8 9 10 ]")
    shell.run("nnet-am-init tree topo 1.raw - | nnet-am-adjust-priors - counts 1.mdl")
    matches_nnet_compute(shell, model="1.mdl")
    matches_nnet_compute(shell, "--use-priors --acoustic-scale=0.1 --apply-exp", "1.mdl")
    shell.stops("nnet-export-onnx --use-priors --outputs=trunk 1.mdl x", "10 priors", "dim 12")
    shell.stops("nnet-export-onnx --use-priors 1.raw x", "1.raw", "a raw model")


def test_other_outputs_and_inner_nodes_can_be_chosen(shell):
    make_model(shell, TDNNF)
    options = "--frame-subsampling-factor=3"
    model = Exported(shell, f"{options} --outputs=output-xent,f2.relu,output")
    assert [port.name for port in model.session.get_outputs()] == [
        "output-xent",
        "f2.relu",
        "output",
    ]
    model.matches(f"nnet-compute {options} 1.raw", output="output")
    model.matches(f"nnet-compute {options} {with_output('f2.relu')}", output="f2.relu")
    xent = with_output("output-xent.log-softmax")
    model.matches(f"nnet-compute {options} {xent}", output="output-xent")


def test_a_caller_can_supply_the_context_and_so_work_in_chunks(shell):
    make_model(shell, TDNN_LSTM)
    options = "--frame-subsampling-factor=3 --extra-left-context=10"
    model = Exported(shell, f"--pad-input=false {options}")
    left = int(model.metadata["left_context"]) + int(model.metadata["extra_left_context"])
    right = int(model.metadata["right_context"])
    inputs = model.inputs(2, 100)
    padded = np.pad(inputs["input"], [(0, 0), (left, right), (0, 0)], mode="edge")
    chunks = [
        model.run({**inputs, "input": padded[:, start : start + left + 21 + right]})
        for start in range(0, 100, 21)
    ]
    (expected,) = model.expected(f"nnet-compute --frames-per-chunk=21 {options} 1.raw", [inputs])
    difference(np.concatenate(chunks, axis=1), expected)
    with pytest.raises(Exception, match="out of data bounds"):
        model.run(model.inputs(1, left + right))


@pytest.mark.parametrize("options", ["", "--min-chunk-size=25"])
def test_an_xvector_is_that_of_nnet_xvector_compute(shell, options):
    # Some units are never on, so their variance is rounding alone.
    make_model(shell, XVECTOR.replace("dim=40", "dim=400"))
    model = Exported(shell, f"--xvector --outputs=embedding.affine {options}")
    assert model.session.get_outputs()[0].shape == ["batch", 12]
    shapes = [(2, 20), (3, 25), (2, 99), (1, 100), (2, 701)]
    model.matches(f"nnet-xvector-compute {options} {with_output('embedding.affine')}", shapes)


def test_an_xvector_network_also_gives_a_row_for_each_frame(shell):
    make_model(shell, XVECTOR)
    model = Exported(shell)
    batches = [model.inputs(3, 20), model.inputs(2, 140)]
    expected = model.expected(f"nnet-compute {ONE_CHUNK} 1.raw", batches)
    # The last rows pool so few frames that a variance can be all rounding, on both sides.
    for batch, rows in zip(batches, expected, strict=True):
        difference(model.run(batch)[:, :-10], rows[:, :-10])


def test_an_utterance_too_short_for_an_xvector_gives_nan(shell):
    make_model(shell, XVECTOR)
    model = Exported(shell, "--xvector --min-chunk-size=1")
    assert np.isnan(model.run(model.inputs(2, 14))).all()
    assert np.isfinite(model.run(model.inputs(2, 15))).all()


@pytest.mark.parametrize("mode", ["max", "avg", "sum", "pnorm p=3", "first", "last"])
def test_global_pooling_gives_one_row(shell, mode):
    make_model(
        shell,
        f"{FRAMES}tanh-layer name=a input=Append(-2,0,1) dim=6\n"
        f"global-pooling-layer name=pool mode={mode}\noutput-layer name=output dim=3\n",
    )
    model = Exported(shell, "--frame-subsampling-factor=3")
    assert model.session.get_outputs()[0].shape == ["batch", 1, 3]
    model.matches(
        "nnet-compute --frame-subsampling-factor=3 1.raw", [(1, 2), (1, 4), (3, 9), (2, 50)]
    )


def recurrence(state):
    return chain(2, reads=f"Sum(input, IfDefined({state}))", a="Tanh dim=2")


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (chain(4, a="Distribute input-dim=4 output-dim=2"), ['"a"', "DistributeComponent"]),
        (chain(2, reads="IfDefined(Offset(input, 0, 1))", a="Tanh dim=2"), ['"a"', "Offset", "x"]),
        (
            chain(2, a="Composite num-components=1 component1='type=BatchNormComponent dim=2'"),
            ['"a"', "BatchNormComponent", "test mode"],
        ),
        (recurrence("Offset(a, -70000)"), ['"a"', "limit of 65536"]),
        (recurrence("Round(Offset(a, -2), 2)"), ['"a"', "recurrence", "Round"]),
        (recurrence("Sum(Offset(a, -2), Offset(a, 1))"), ['"a"', "earlier and later"]),
        (chain(2) + "input-node name=other dim=2\n", ['"other"', "an input must be called"]),
        (chain(2, reads="Append(input, ivector)") + "input-node name=ivector dim=2\n", ["ivector"]),
    ],
)
def test_what_cannot_be_exported_is_named(shell, config, words):
    make_model(shell, config)
    shell.write("model.onnx", "old")
    shell.stops("nnet-export-onnx 1.raw model.onnx", "1.raw", *words)


def test_a_part_that_no_output_needs_does_not_matter(shell):
    config = chain(4, a="Tanh dim=4", b="Distribute input-dim=4 output-dim=2")
    make_model(shell, config)
    Exported(shell, "--outputs=a").matches(f"nnet-compute {ONE_CHUNK} {with_output('a')}")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--outputs=outptu", ['no node "outptu"']),
        ("--outputs=", ['no node ""']),
        ("--outputs=input", ['"input" is an input']),
        ("--outputs=trunk,trunk", ["repeated"]),
        ("--frame-subsampling-factor=0", ["--frame-subsampling-factor", "found 0"]),
        ("--xvector --extra-left-context=1", ["--xvector"]),
        ("--xvector", ['"output"', "too little context"]),
    ],
)
def test_options_that_make_no_sense_stop_the_program(shell, options, words):
    make_model(shell, TDNNF)
    shell.stops(f"nnet-export-onnx {options} 1.raw model.onnx", *words)
