"""Masks and mixed lengths, from the programs that make examples to those that run models.

A docstring "DL4J N" names the issue of Deeplearning4j in which that case went wrong.
"""

import math
import re

import pytest
from networks import example, flat, numbers, table
from sequences import (
    assert_rows,
    compute,
    compute_all,
    frames,
    init_layers,
    parameters,
    spoiled,
    write_utterances,
)

X = frames(7, 4)
MASKED = "--mask-rspecifier=ark:masks"
LAYERS = {
    "convolutional": "conv-relu-layer height-in=2 height-out=2 num-filters-out=2 "
    "height-offsets=-1,0,1 time-offsets=-1,0,1 required-time-offsets=0 self-repair-scale=0",
    "recurrent": "blstm-layer",
    "dense": "tanh-layer self-repair-scale=0",
}
GET_EGS = f"nnet-get-egs --num-pdfs=4 --compress=false {MASKED} {{}} ark:feats ark:post ark:egs"
GET_UTTERANCE_EGS = "nnet-get-utterance-egs {} ark:feats utt2label ark:egs"
MERGE = "nnet-merge-egs --mixed-lengths=true --minibatch-size=1:{} ark:egs ark:merged"


def sequence(key, **ios):
    """An example of one sequence from t = 0. `NAME_mask` is a list of numbers."""
    indexed = {
        name.replace("_", ":"): {
            (0, t): [row] if name.endswith("_mask") else row for t, row in enumerate(rows)
        }
        for name, rows in ios.items()
    }
    return example(key, **indexed)


def masked(key, rows, mask, targets=None):
    return sequence(key, input=spoiled(rows, mask), input_mask=mask, output=targets or rows)


def read_examples(shell, name="egs", options=""):
    """By key and io, the row at each (n, t). A sparse row is its pairs of column and value."""
    text = shell.run(f"nnet-copy-egs {options} ark:{name} ark,t:-").stdout
    examples = {}
    for key, body in re.findall(r"(\S+) <Nnet3Eg>(.*?)</Nnet3Eg>", text, re.DOTALL):
        examples[key] = {}
        for io, content in re.findall(r"<NnetIo> (\S+)(.*?)</NnetIo>", body, re.DOTALL):
            indexes = [(int(n), int(t)) for n, t in re.findall(r"<I1> (\S+) (\S+)", content)]
            rows = re.findall(r"\[([^]]*)]", content)
            rows = rows if "rows=" in content else rows[0].strip().splitlines()
            examples[key][io] = dict(zip(indexes, map(numbers, rows), strict=True))
    return examples


def mask_of(ios, name="input"):
    return [sum(pairs[1:]) for pairs in ios[f"{name}:mask"].values()]


def outputs_of(shell, *examples):
    shell.write("egs", "".join(examples))
    return table(shell.run("nnet-compute-from-egs 1.raw ark:egs ark,t:-").stdout)


def merged_outputs_of(shell, *examples):
    shell.write("egs", "".join(examples))
    shell.run(MERGE.format(8))
    (rows,) = table(shell.run("nnet-compute-from-egs 1.raw ark:merged ark,t:-").stdout).values()
    return rows


def trained_on(shell, *examples):
    """The parameters after one step on all of them."""
    shell.write("egs", "".join(examples))
    shell.run(f"{MERGE.format(8)} && nnet-train 1.raw ark:merged 2.raw")
    return list(parameters(shell, "2.raw").values())


def scores(shell, name="egs"):
    """The mean objective and its weight."""
    log = shell.run(f"nnet-compute-prob 1.raw ark:{name}").stderr
    return numbers(" ".join(re.search(r"is (\S+) per frame, over (\S+) frames", log).groups()))


def write_labels(shell, **lengths):
    lines = (
        key + "".join(f" [ {t % 4} 1 ]" for t in range(n)) + "\n" for key, n in lengths.items()
    )
    shell.write("post", "".join(lines))


# Through the network.


@pytest.mark.parametrize(
    ("lower", "upper"), [(lower, upper) for lower in LAYERS for upper in LAYERS if lower != upper]
)
def test_a_mask_passes_between_kinds_of_layer(shell, lower, upper):
    init_layers(shell, 4, f"{LAYERS[lower]} name=a", f"{LAYERS[upper]} name=b")
    mask, targets = [1, 1, 1, 0, 1, 1, 0], frames(7, 4, seed=1)
    pieces = compute_all(shell, {"a": X[:3], "b": X[4:6]})
    assert_rows(compute(shell, X, mask), [*pieces["a"], [0] * 4, *pieces["b"], [0] * 4])

    apart = trained_on(
        shell,
        sequence("a", input=X[:3], output=targets[:3]),
        sequence("b", input=X[4:6], output=targets[4:6]),
    )
    assert_rows(trained_on(shell, masked("u", X, mask, targets)), apart, 2e-6)
    assert math.dist(flat(apart), flat(parameters(shell).values())) > 1e-3


def test_the_backward_direction_never_reads_the_padding(shell):
    """DL4J 1030."""
    init_layers(shell, 4, "blstm-layer name=y")
    alone = compute(shell, X[:3])
    batch = (sequence("long", input=X, output=X), sequence("short", input=X[:3], output=X[:3]))
    assert_rows(merged_outputs_of(shell, *batch)[7:], alone)
    assert_rows(outputs_of(shell, masked("u", X, [1, 1, 1, 0, 0, 0, 0]))["u"][:3], alone)


def test_a_forward_lstm_starts_after_leading_zeros(shell):
    """DL4J 4631."""
    init_layers(shell, 4, "fast-lstm-layer name=y")
    found = outputs_of(shell, masked("u", X, [0, 0, 1, 1, 1, 1, 1]))["u"]
    assert_rows(found, [[0] * 4] * 2 + compute(shell, X[2:]))


def test_the_last_step_is_the_last_that_is_on_and_without_any_it_is_off(shell):
    """DL4J 7115."""
    init_layers(shell, 4, "global-pooling-layer name=y mode=last")
    batch = (masked("a", X, [1, 0, 1, 0, 0, 0, 0], X[:1]), masked("b", X, [0] * 7, X[:1]))
    assert merged_outputs_of(shell, *batch) == [X[2], [0] * 4]
    assert scores(shell, "merged")[1] == pytest.approx(sum(X[0]), rel=1e-4)


@pytest.mark.parametrize("mask", [[1, 0, 1, 0, 1, 1, 1], [0, 1, 1, 1, 0, 1, 0]])
def test_the_mask_follows_subsampling(shell, mask):
    """DL4J 5624 and 5880."""
    init_layers(shell, 4, "no-op-component name=y")
    found = compute(shell, X, mask, "--frame-subsampling-factor=3")
    assert found == [X[t] if mask[t] else [0] * 4 for t in (0, 3, 6)]


@pytest.mark.parametrize(("part", "expected"), [(0, [X[0], [0] * 4, X[2]]), (1, X[2:])])
def test_a_stack_takes_unequal_lengths_and_an_input_without_a_mask(shell, part, expected):
    """DL4J 3316 and 6490."""
    init_layers(
        shell,
        4,
        "input name=other dim=4",
        "no-op-component name=s input=Failover(input, Offset(other, 0, -1))",
        f"output name=output input=Offset(s, 0, {part})",
    )
    first = spoiled(X[:3], [1, 0, 1])
    eg = sequence("u", input=first, input_mask=[1, 0, 1], other=X[2:], output=expected)
    assert outputs_of(shell, eg)["u"] == expected


def test_a_reshaped_row_is_off_if_any_of_its_sources_is(shell):
    """DL4J 3881."""
    mask = [1, 1, 0, 1, 1, 1]
    init_layers(shell, 4, "output name=output input=Append(0, 1)")
    joined = compute(shell, X[:6], mask, "--frame-subsampling-factor=2")
    assert joined == [X[0] + X[1], [0] * 8, X[4] + X[5]]
    init_layers(shell, 4, "columns-to-frames-layer name=y num-frames=2")
    assert compute(shell, X[:6], mask) == [X[0][:2], X[0][2:], [0, 0], [0, 0], X[4][:2], X[4][2:]]


def test_a_mask_ends_with_its_minibatch(shell):
    """DL4J 4926."""
    init_layers(shell, 4, "blstm-layer name=y")
    examples = [
        masked("a", X, [1, 1, 0, 1, 1, 0, 0]),
        sequence("b", input=X, output=X),
        masked("c", X, [0, 1, 1, 1, 0, 1, 1]),
        sequence("d", input=X[:5], output=X[:5]),
        sequence("e", input=X, output=X),
    ]
    together = outputs_of(shell, *examples)
    for key, eg in zip("abcde", examples, strict=True):
        assert_rows(together[key], outputs_of(shell, eg)[key])


def test_a_chunk_may_be_all_off(shell):
    """DL4J 1140 and 2289."""
    init_layers(shell, 4, "fast-lstm-layer name=y")
    pieces = compute_all(shell, {"a": X[:2], "b": X[4:6]})
    found = compute(shell, X[:6], [1, 1, 0, 0, 1, 1], "--frames-per-chunk=2 --minibatch-size=1")
    assert_rows(found, pieces["a"] + [[0] * 4] * 2 + pieces["b"])

    write_labels(shell, u=6)
    shell.run(GET_EGS.format("--num-frames=2"))
    train = "nnet-train --optimization.min-deriv-time=1 1.raw"
    shell.warns(f"{train} ark:egs 2.raw", '"u-2"', "total weight is 0")
    shell.run("nnet-copy-egs ark:egs ark,scp:all,all.scp && grep -v u-2 all.scp > valid.scp")
    shell.run(f"{train} scp:valid.scp 3.raw")
    assert shell.read("2.raw") == shell.read("3.raw")
    assert parameters(shell, "2.raw") != parameters(shell)


@pytest.mark.parametrize("size", [1, 2, 9])
def test_outputs_of_unequal_length_come_back_in_order(shell, size):
    """DL4J 7352."""
    init_layers(shell, 4, "blstm-layer name=y")
    utterances = {"c": X[:2], "a": X, "b": X[3:]}
    found = compute_all(shell, utterances, options=f"--minibatch-size={size}")
    assert list(found) == list(utterances)
    for key, rows in utterances.items():
        assert_rows(found[key], compute(shell, rows))


# Objectives.


@pytest.mark.parametrize("objective", ["linear", "quadratic"])
def test_an_output_mask_weighs_rows_and_hides_nan_labels(shell, objective):
    """DL4J 3992."""
    layers = ("offset-component name=y", f"output name=output objective-type={objective}")
    init_layers(shell, 1, *layers)
    shell.write(
        "plain",
        "component name=y type=PerElementOffsetComponent dim=1 use-natural-gradient=false\n",
    )
    shell.run("nnet-init 1.raw plain 1.raw")
    x, labels, weights = [1, 2, 3, 4], [2, math.nan, 1, 0.5], [0.5, 0, 2, 1]
    rows = [row for row in zip(x, labels, weights, strict=True) if row[2]]
    if objective == "linear":
        total = sum(w * label * y for y, label, w in rows)
        weight = slope = sum(w * label for _, label, w in rows)
    else:
        total = -sum(w * (label - y) ** 2 for y, label, w in rows) / 2
        weight, slope = sum(weights), sum(w * (label - y) for y, label, w in rows)
    eg = sequence("u", input=[[v] for v in x], output=[[v] for v in labels], output_mask=weights)
    shell.write("egs", eg)
    assert scores(shell) == pytest.approx([total / weight, weight], rel=1e-5)
    text = shell.run("nnet-train 1.raw ark:egs - | nnet-copy --binary=false - -").stdout
    assert numbers(re.search(r"<Offsets>([^<]*)", text)[1]) == pytest.approx([0.001 * slope])


def test_output_rows_that_are_off_get_no_weight_and_are_counted(shell):
    init_layers(shell, 4, "output-layer name=output")
    shell.write("egs", masked("u", X, [1, 0, 0, 1, 1, 0, 1], [[1, 0, 0, 0]] * 7))
    assert scores(shell) == pytest.approx([-math.log(4), 4], rel=1e-5)
    assert "turned 3 output rows off" in shell.run("nnet-train 1.raw ark:egs 2.raw").stderr


def test_an_output_row_without_input_is_an_error_unless_its_weight_is_0(shell):
    init_layers(shell, 4, "output-layer name=output")
    labels = [[1, 0, 0, 0]] * 3
    shell.write("egs", sequence("u", input=X[:2], output=labels, output_mask=[1, 1, 0]))
    assert scores(shell)[1] == 2
    shell.write("egs", sequence("u", input=X[:2], output=labels, output_mask=[1, 0, 1]))
    shell.stops("nnet-compute-prob 1.raw ark:egs", '"u"', "comput")


@pytest.mark.parametrize("name", ["input_mask", "output_mask"])
def test_a_minibatch_that_is_all_masked_is_skipped(shell, name):
    init_layers(shell, 4, "relu-batchnorm-layer name=y", "output-layer name=output")
    ios = {"input": X, "output": [[1, 0, 0, 0]] * 7}
    empty, good = sequence("empty", **ios, **{name: [0] * 7}), sequence("good", **ios)
    shell.write("egs", empty + good)
    shell.write("good", good)
    shell.write("empty", empty)
    shell.warns("nnet-train 1.raw ark:egs 2.raw", '"empty"', "total weight is 0")
    shell.run("nnet-train 1.raw ark:good 3.raw")
    assert shell.read("2.raw") == shell.read("3.raw")
    shell.warns("nnet-compute-prob 1.raw ark:egs", '"empty"', "total weight is 0")
    shell.stops("nnet-train 1.raw ark:empty 2.raw")


# Masks in examples.

ROWS = {(0, 0): [1], (0, 1): [2]}


@pytest.mark.parametrize(
    ("name", "mask", "words"),
    [
        ("input:mask", {(0, 0): [1]}, "indexes"),
        ("input:mask", {(0, 1): [1], (0, 2): [1]}, "indexes"),
        ("input:mask", {(0, 0): [1, 1], (0, 1): [1, 1]}, "2 columns"),
        ("input:mask", {(0, 0): [1], (0, 1): [0.5]}, "0 or 1"),
        ("output:mask", {(0, 0): [1], (0, 1): [-1]}, "row 1 is -1"),
        ("output:mask", {(0, 0): [math.nan], (0, 1): [1]}, "row 0 is nan"),
        ("ivector:mask", ROWS, 'no input or output "ivector"'),
    ],
)
def test_a_bad_mask_in_an_example_is_an_error(shell, name, mask, words):
    init_layers(shell, 1, "affine-component name=y dim=1")
    shell.write("egs", example("bad", input=ROWS, output=ROWS, **{name: mask}))
    shell.stops("nnet-train 1.raw ark:egs 2.raw", '"bad"', "mask", words)


def test_masks_follow_their_rows_through_a_copy(shell):
    weights = [1, 2, 3, 4, 5]
    shell.write(
        "egs",
        sequence("u", input=X[:5], input_mask=[1, 0, 1, 1, 0], output=X[:5], output_mask=weights),
    )
    shell.write("names", "u other\n")
    options = "--frame=2 --left-context=1 --right-context=1 --frame-shift=10 --outputs=ark:names"
    assert read_examples(shell, options=options)["u"] == {
        "input": {(0, 11): X[1], (0, 12): X[2], (0, 13): X[3]},
        "input:mask": {(0, 11): [0], (0, 12): [1], (0, 13): [1]},
        "other": {(0, 12): X[2]},
        "other:mask": {(0, 12): [3]},
    }


@pytest.mark.parametrize("options", ["", "--compress=true", "--mixed-lengths=true"])
def test_in_merging_a_missing_mask_is_all_ones(shell, options):
    plain = {"input": X[:2], "output": X[:2]}
    examples = [
        sequence("a", **plain, output_mask=[0.3, 7]),
        masked("b", X[:2], [0, 1]),
        sequence("c", **plain),
    ]
    shell.write("egs", "".join(examples))
    shell.run(f"nnet-merge-egs --minibatch-size=3 {options} ark:egs ark:merged")
    (merged,) = read_examples(shell, "merged").values()
    assert mask_of(merged) == [1, 1, 0, 1, 1, 1]
    assert mask_of(merged, "output") == [0.3, 7, 1, 1, 1, 1]
    assert list(merged["input:mask"]) == list(merged["input"])


def test_mixed_lengths_are_grouped_and_list_only_real_rows(shell):
    """DL4J 4238."""
    lengths = [2, 7, 3, 6]
    examples = (sequence(f"u{n}", input=X[:n], output=[[1, 0, 0, 0]] * n) for n in lengths)
    shell.write("egs", "".join(examples))
    assert "Padding will be 10.0%" in shell.run(MERGE.format(2)).stderr  # 18 rows of 14 + 6.
    batches = read_examples(shell, "merged").values()
    assert sorted(list(ios["input"]) for ios in batches) == [
        [(n, t) for n, length in enumerate(pair) for t in range(length)]
        for pair in [(7, 6), (3, 2)]
    ]
    assert all(set(ios) == {"input", "output"} for ios in batches)
    init_layers(shell, 4, "output-layer name=output")
    assert scores(shell, "merged")[1] == sum(lengths)
    assert "into 4 mini" in shell.run("nnet-merge-egs --minibatch-size=1:2 ark:egs ark:m").stderr


def test_a_long_stream_of_mixed_lengths_loses_no_example(shell):
    examples = (sequence(f"u{i}", input=[[i]] * (1 + i * 7 % 5), output=[[i]]) for i in range(301))
    shell.write("egs", "".join(examples))
    shell.run(MERGE.format(3))
    batches = read_examples(shell, "merged").values()
    assert sorted(flat(flat(ios["output"].values()) for ios in batches)) == list(range(301))
    assert len(batches) == 101


def test_long_examples_that_fill_no_minibatch_do_not_take_short_ones_with_them(shell):
    examples = (sequence(f"u{n}", input=X[:n], output=X[:1]) for n in (7, 2, 1))
    shell.write("egs", "".join(examples))
    merge = "nnet-merge-egs --mixed-lengths=true --minibatch-size=2=1:4/7=4 ark:egs ark:merged"
    shell.warns(merge, "Discarded 1 of 3")
    assert [len(ios["input"]) for ios in read_examples(shell, "merged").values()] == [3]


# Tables of masks.


def test_chunks_run_from_the_first_frame_that_is_on_to_the_last(shell):
    write_utterances(shell, {"u": X}, {"u": [0, 1, 1, 0, 1, 0, 0]})
    write_labels(shell, u=7)
    shell.run(GET_EGS.format("--num-frames=4 --left-context=1 --right-context=2"))
    ((key, ios),) = read_examples(shell).items()
    assert key == "u-1"
    assert list(ios["input"].values()) == [X[1], X[1], X[2], [0] * 4, X[4], X[4], X[4]]
    assert mask_of(ios) == [1, 1, 1, 0, 1, 1, 1]
    assert list(ios["output"].values()) == [[1, 1], [2, 1], [3, 1], [0, 1]]


def test_context_repeats_the_first_and_last_frame_that_are_on(shell):
    init_layers(shell, 4, "output name=output input=Append(-1, 1)")
    off = [0] * 8
    expected = [off, X[1] + X[2], X[1] + X[3], X[2] + X[3], off, off, off]
    assert compute(shell, X, [0, 1, 1, 1, 0, 0, 0]) == expected
    assert compute(shell, X, [0] * 7) == [off] * 7


@pytest.fixture(
    params=[
        GET_EGS.format("--num-frames=7"),
        GET_UTTERANCE_EGS.format(f"--num-classes=2 {MASKED}"),
        f"nnet-compute {MASKED} 1.raw ark:feats ark:egs",
        f"nnet-xvector-compute {MASKED} 1.raw ark:feats ark:egs",
    ],
    ids=lambda command: command.split()[0],
)
def takes_masks(request, shell):
    """A command that reads the utterances `bad` and `good`, and writes `egs`."""
    init_layers(shell, 4, "no-op-component name=y")
    write_utterances(shell, {"bad": X, "good": X})
    write_labels(shell, bad=7, good=7)
    shell.write("utt2label", "bad 0\ngood 1\n")
    return request.param


@pytest.mark.parametrize(("entry", "words"), [("", "masks"), ("bad [ 1 1 ]\n", "has 2 frames")])
def test_a_missing_mask_or_one_of_another_length_skips_the_utterance(
    shell, takes_masks, entry, words
):
    shell.write("masks", f"{entry}good [{' 1' * 7} ]\n")
    shell.warns(takes_masks, '"bad"', words)
    assert shell.read("egs").startswith(b"good")


@pytest.mark.parametrize("value", ["0.5", "2", "-1", "nan"])
def test_a_mask_with_other_values_is_an_error(shell, takes_masks, value):
    shell.write("masks", f"bad [ 1 {value}{' 1' * 5} ]\ngood [{' 1' * 7} ]\n")
    shell.stops(takes_masks, "masks", '"bad"', f"frame 1 of the mask is {value}")


def test_the_decisions_of_compute_vad_are_a_mask(shell):
    rows = [[energy, t] for t, energy in enumerate([0, 20, 21, 0, 25, 0])]
    write_utterances(shell, {"u": rows})
    init_layers(shell, 2, "global-pooling-layer name=y mode=avg")
    vad = "--mask-rspecifier='ark:compute-vad ark:feats ark:- |'"
    result = shell.run(f"nnet-xvector-compute --min-chunk-size=1 {vad} 1.raw ark:feats ark,t:-")
    assert_rows(table(result.stdout)["u"], [[22, 7 / 3]])


@pytest.mark.parametrize("options", ["", "--frame-subsampling-factor=4 --frames-per-chunk=4"])
def test_a_pooled_output_is_one_row_per_utterance(shell, options):
    init_layers(shell, 4, "global-pooling-layer name=y input=Append(0, 1) mode=last")
    masks = {"a": [1] * 7, "b": [0] * 7, "c": [0, 1, 1, 1, 0, 1, 0], "d": [0, 0, 0, 1, 0, 0, 0]}
    found = compute_all(shell, dict.fromkeys(masks, X), masks, options)
    assert found == {"a": [X[5] + X[6]], "b": [[0] * 8], "c": [X[2] + X[3]], "d": [[0] * 8]}


def test_an_xvector_of_an_utterance_that_is_all_off_is_skipped(shell):
    init_layers(shell, 4, "global-pooling-layer name=y")
    write_utterances(shell, {"silent": X, "u": X}, {"silent": [0] * 7, "u": [1] * 7})
    command = f"nnet-xvector-compute {MASKED} 1.raw ark:feats ark,t:-"
    assert list(table(shell.warns(command, '"silent"', "every frame off").stdout)) == ["u"]


# Whole utterances.


@pytest.mark.parametrize(
    ("options", "labels", "classes"),
    [
        ("--num-classes=3", "b 0\na 2\n", ""),
        ("--classes=classes", "b no\na not sure\n", "no\nyes\nnot sure\n"),
        ("--classes=classes", "\ufeffb\tno \r\n\r\na  not sure", "\ufeffno\r\nyes \r\nnot sure"),
    ],
)
def test_an_utterance_gets_its_label_at_time_0(shell, options, labels, classes):
    write_utterances(shell, {"a": X[:2], "b": X[:4]}, {"a": [1, 1], "b": [0, 1, 0, 1]})
    shell.write("utt2label", labels)
    shell.write("classes", classes)
    shell.run(GET_UTTERANCE_EGS.format(f"{options} {MASKED} --left-context=1 --compress=false"))
    a, b = read_examples(shell).values()
    assert a == {"input": {(0, -1): X[0], (0, 0): X[0], (0, 1): X[1]}, "output": {(0, 0): [2, 1]}}
    assert list(b["input"].values()) == [X[1], X[1], [0] * 4, X[3]]
    assert (mask_of(b), b["output"]) == ([1, 1, 0, 1], {(0, 0): [0, 1]})


@pytest.mark.parametrize(
    ("options", "labels", "classes", "words"),
    [
        ("", "a 0\n", "", ["--classes or --num-classes"]),
        ("--num-classes=2 --classes=classes", "a 0\n", "x\n", ["--classes or --num-classes"]),
        ("--num-classes=2 --left-context=-1", "a 0\n", "", ["-1"]),
        ("--num-classes=2", "a 2\n", "", ["utt2label:1", "from 0 to 1"]),
        ("--num-classes=2", "a yes\n", "", ["utt2label:1", "--classes"]),
        ("--num-classes=2", "a 0\nb\n", "", ["utt2label:2", "a key and a label"]),
        ("--num-classes=2", "a 0\na 1\n", "", ["utt2label:2", "repeated"]),
        ("--classes=classes", "a z\n", "x\ny\n", ["utt2label:1", '"z" is not in classes']),
        ("--classes=classes", "a x\n", "x\nx\n", ["classes:2", "twice"]),
        ("--classes=classes", "a x\n", "\n", ["classes", "no class"]),
    ],
)
def test_bad_labels_are_an_error(shell, options, labels, classes, words):
    write_utterances(shell, {"a": X})
    shell.write("utt2label", labels)
    shell.write("classes", classes)
    shell.stops(GET_UTTERANCE_EGS.format(options), *words)


def test_an_utterance_without_a_label_or_with_nan_is_skipped(shell):
    write_utterances(shell, {"unknown": X, "broken": [[math.nan] * 4], "good": X})
    shell.write("utt2label", "broken 0\ngood 1\n")
    result = shell.warns(GET_UTTERANCE_EGS.format("--num-classes=2"), '"unknown"', "no label")
    assert '"broken"' in result.stderr
    assert list(read_examples(shell)) == ["good"]
