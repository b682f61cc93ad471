"""The programs that make, copy, shuffle and merge examples."""

import re
from collections import Counter
from typing import NamedTuple

import pytest

GET = "nnet-get-egs --num-pdfs=100 --compress=false"
TABLES = "ark:feats.ark ark:post.ark"


class Io(NamedTuple):
    indexes: list  # (n, t)
    rows: list  # Dense: the first column. Sparse: {label: weight}.


def parse_io(body):
    indexes = [(int(n), int(t)) for n, t in re.findall(r"<I1> (\S+) (\S+)", body)]
    lists = re.findall(r"\[(.*?)\]", body, re.DOTALL)
    if "rows=" not in body:
        return Io(indexes, [float(row.split()[0]) for row in lists[0].strip().splitlines()])
    pairs = [re.findall(r"(\S+) (\S+)", row) for row in lists]
    return Io(indexes, [{int(label): float(weight) for label, weight in row} for row in pairs])


def parse(text):
    """A text archive as a list of (key, {name: Io})."""
    examples = []
    for key, body in re.findall(r"(\S+) <Nnet3Eg>(.*?)</Nnet3Eg>", text, re.DOTALL):
        ios = re.findall(r"<NnetIo> (\S+)(.*?)</NnetIo>", body, re.DOTALL)
        examples.append((key, {name: parse_io(io) for name, io in ios}))
    return examples


def examples(shell, command):
    return parse(shell.run(f"{command} ark,t:-").stdout)


def keys(shell, command):
    return [key for key, _ in examples(shell, command)]


def ramps(lengths):
    """Matrices of one column, which holds the number of the row."""
    return "".join(
        f"{key} [ {' ; '.join(map(str, range(rows)))} ]\n" for key, rows in lengths.items()
    )


def write_utterances(shell, lengths, step=1):
    """Features that are their frame's number, and labels that are their output frame's."""
    shell.write("feats.ark", ramps(lengths))
    labels = {key: range(-(-frames // step)) for key, frames in lengths.items()}
    shell.write("ali", "".join(f"{key} {' '.join(map(str, ids))}\n" for key, ids in labels.items()))
    shell.run("ali-to-post ark:ali ark:post.ark")


@pytest.fixture
def egs(shell):
    """Writes egs.ark, 25 examples of four frames, and gives their keys."""
    write_utterances(shell, {"u": 100})
    shell.run(f"{GET} --num-frames=4 --left-context=2 --right-context=2 {TABLES} ark:egs.ark")
    return [f"u-{first}" for first in range(0, 100, 4)]


def test_chunks_repeat_the_edge_frames_and_share_the_weight_of_an_overlap(shell):
    write_utterances(shell, {"u": 7})
    options = "--num-frames=4 --left-context=2 --right-context=1 --right-context-final=2"
    made = dict(examples(shell, f"{GET} {options} {TABLES}"))
    assert list(made) == ["u-0", "u-3"]
    assert made["u-0"]["input"] == Io([(0, t) for t in range(-2, 5)], [0, 0, 0, 1, 2, 3, 4])
    assert made["u-3"]["input"].rows == [1, 2, 3, 4, 5, 6, 6, 6]
    assert made["u-0"]["output"].rows == [{0: 1}, {1: 1}, {2: 1}, {3: 0.5}]
    assert made["u-3"]["output"].rows == [{3: 0.5}, {4: 1}, {5: 1}, {6: 1}]


@pytest.mark.parametrize("sizes", ["8", "12,6", "9 --num-frames-overlap=3", "-1"])
def test_with_subsampling_each_label_stays_with_its_frame(shell, sizes):
    lengths = {f"u{frames}": frames for frames in range(12, 60)}
    write_utterances(shell, lengths, step=3)
    options = f"--frame-subsampling-factor=3 --targets-length-tolerance=0 --num-frames={sizes}"
    weights: Counter = Counter()
    for key, ios in examples(shell, f"{GET} {options} {TABLES}"):
        for (_, t), row in zip(*ios["output"], strict=True):
            frame = ios["input"].rows[t]
            assert list(row) == [frame / 3]
            weights[key.split("-")[0], frame] += sum(row.values())
    assert len(weights) > 0.9 * sum(lengths.values()) / 3
    assert list(weights.values()) == pytest.approx([1] * len(weights))

    shell.write("targets", ramps({key: -(-frames // 3) for key, frames in lengths.items()}))
    dense = f"nnet-get-egs-dense-targets --compress=false {options} ark:feats.ark ark:targets"
    for _, ios in examples(shell, dense):
        assert ios["output"].rows == [frame / 3 for frame in ios["input"].rows[::3]]


def test_chunks_depend_on_the_seed_and_the_key_alone(shell):
    write_utterances(shell, {f"u{i:02}": 25 for i in range(20)})
    command = f"{GET} --num-frames=8"
    whole = keys(shell, f"{command} {TABLES}")
    assert keys(shell, f"{command} 'ark:tail -10 feats.ark |' ark:post.ark") == whole[30:]
    assert keys(shell, f"{command} --srand=-1 {TABLES}") != whole


def test_frames_in_no_chunk_are_counted(shell):
    write_utterances(shell, {"a": 17, "b": 18, "short": 5})
    result = shell.warns(f"{GET} --num-frames=8 {TABLES} ark:out", '"short"', "5 frames")
    assert "Cut 35 frames into 4 chunks, which leave 3 frames uncovered." in result.stderr
    assert "The skipped utterances hold another 5 frames." in result.stderr


def test_an_ivector_comes_from_within_its_chunk(shell):
    write_utterances(shell, {"u": 100, "v": 100})
    shell.write("ivectors", ramps({"u": 20, "v": 10}))
    options = "--online-ivectors=ark:ivectors --online-ivector-period=5 --length-tolerance=10"
    command = f"{GET} --num-frames=10 {options} {TABLES} ark,t:-"
    made = parse(shell.warns(command, '"v"', "50 frames", "100").stdout)
    assert [ios["ivector"].rows[0] // 2 for _, ios in made] == list(range(10))


def test_slightly_short_targets_are_filled_in(shell):
    write_utterances(shell, {"u": 2})
    shell.write("longer", ramps({"u": 4}))
    [(_, sparse)] = examples(shell, f"{GET} --num-frames=4 ark:longer ark:post.ark")
    assert sparse["output"].rows == [{0: 1}, {1: 1}, {}, {}]
    dense_command = "nnet-get-egs-dense-targets --num-frames=4 ark:longer ark:feats.ark"
    [(_, dense)] = examples(shell, dense_command)
    assert dense["output"].rows == [0, 1, 1, 1]


@pytest.mark.parametrize("compress", ["true", "false"])
@pytest.mark.parametrize("value", ["nan", "inf"])
def test_an_utterance_that_is_not_finite_is_skipped(shell, value, compress):
    """Row 32."""
    write_utterances(shell, {"a": 2, "b": 2})
    shell.write("feats.ark", f"a [ 1 ; {value} ]\nb [ 1 ; 2 ]\n")
    command = f"{GET} --num-frames=2 --compress={compress} {TABLES} ark,t:-"
    result = shell.warns(command, "feats.ark", '"a"', "row 1, column 0")
    assert list(dict(parse(result.stdout))) == ["b-0"]


@pytest.mark.parametrize("label", [5, 7, -1, 5_000_000])
def test_a_label_out_of_range_stops(shell, label):
    """Row 34."""
    write_utterances(shell, {"u": 2})
    shell.write("post.ark", f"u [ 4 1 ] [ {label} 1 ]\n")
    command = f"nnet-get-egs --num-pdfs=5 {TABLES} ark:out"
    shell.stops(command, "post.ark", '"u"', "frame 1", f"label {label} ", "5 classes")


def test_labels_of_the_wrong_length_are_skipped(shell):
    """Row 35."""
    write_utterances(shell, {"a": 11, "b": 8})
    shell.write("feats.ark", ramps({"a": 8, "b": 8}))
    result = shell.warns(f"{GET} --num-frames=8 {TABLES} ark,t:-", '"a"', "11 frames", "need 8")
    assert list(dict(parse(result.stdout))) == ["b-0"]


def test_mismatched_dims_stop_with_both(shell):
    """Row 36."""
    write_utterances(shell, {"a": 1, "b": 1})
    shell.write("mixed", "a [ 1 2 ]\nb [ 1 2 3 ]\n")
    shell.stops(f"{GET} ark:mixed ark:post.ark ark:out", "mixed", '"b"', "have 3", "have 2")
    dense = "nnet-get-egs-dense-targets"
    shell.stops(f"{dense} ark:feats.ark ark:mixed ark:out", "mixed", '"b"', "have 3", "have 2")
    shell.stops(f"{dense} --num-targets=4 ark:feats.ark ark:mixed ark:out", "have 2", "is 4")


@pytest.mark.parametrize(
    "option",
    [
        "--num-pdfs=0",
        "--num-frames=8,0",
        "--num-frames=8.5",
        "--num-frames-overlap=1",
        "--frame-subsampling-factor=0",
        "--left-context=-1",
        "--online-ivector-period=0",
    ],
)
def test_a_senseless_chunk_option_is_named(shell, option):
    write_utterances(shell, {"u": 9})
    shell.stops(f"{GET} {option} {TABLES} ark:out", option.split("=")[0])


def test_simple_examples_have_one_io_per_table(shell):
    shell.write("x", ramps({"a": 2, "b": 1}))
    shell.write("y", ramps({"a": 1}))
    result = shell.warns("nnet-get-egs-simple x=ark:x y=ark:y ark,t:-", '"b"')
    assert parse(result.stdout) == [
        ("a", {"x": Io([(0, 0), (0, 1)], [0, 1]), "y": Io([(0, 0)], [0])})
    ]
    shell.stops("nnet-get-egs-simple x=ark:x x=ark:y ark:out", '"x"', "twice")
    shell.stops("nnet-get-egs-simple ark:x ark:out", "name=table")


def test_copies_go_to_the_outputs_in_turn_or_at_random(shell, egs):
    assert keys(shell, "nnet-copy-egs ark:egs.ark ark:first") == egs[1::2]
    second = keys(shell, "nnet-copy-egs --random=true ark:egs.ark ark:first")
    assert second != egs[1::2]
    assert sorted(second + keys(shell, "nnet-copy-egs ark:first")) == sorted(egs)


def test_a_fractional_proportion_rounds_either_way(shell, egs):
    counts = Counter(keys(shell, "nnet-copy-egs --keep-proportion=1.5 ark:egs.ark"))
    assert (list(counts), set(counts.values())) == (egs, {1, 2})


def test_an_output_is_selected_weighted_and_renamed(shell, egs):
    shell.write("weights", "".join(f"{key} 0.5\n" for key in egs[1:]))
    shell.write("names", "".join(f"{key} output-1\n" for key in egs))
    options = (
        "--frame=3 --left-context=1 --right-context=0 --weights=ark:weights --outputs=ark:names"
    )
    result = shell.warns(f"nnet-copy-egs {options} ark:egs.ark ark,t:-", "weights", '"u-0"')
    assert parse(result.stdout)[0] == (
        "u-4",
        {"input": Io([(0, 2), (0, 3)], [6, 7]), "output-1": Io([(0, 3)], [{7: 0.5}])},
    )


@pytest.mark.usefixtures("egs")
def test_a_weight_that_is_not_finite_stops(shell):
    shell.write("weights", "u-0 nan\n")
    shell.stops("nnet-copy-egs --weights=ark:weights ark:egs.ark ark:out", '"u-0"', "weight is nan")


def test_examples_without_the_frame_are_counted(shell):
    write_utterances(shell, {"a": 2, "b": 3})
    shell.run(f"{GET} --num-frames=-1 {TABLES} ark:egs.ark")
    shell.warns("nnet-copy-egs --frame=2 ark:egs.ark ark:out", "Dropped 1 ", "--frame=2")
    shell.stops("nnet-copy-egs --frame=3 ark:egs.ark ark:out", "no example")


@pytest.mark.usefixtures("egs")
def test_too_little_context_gives_one_warning(shell):
    shell.warns("nnet-copy-egs --left-context=3 ark:egs.ark ark:out", "2 frames on the left")


@pytest.mark.parametrize("buffer", [0, 5, 2**31 - 1])
def test_shuffling_changes_only_the_order_as_the_seed_says(shell, egs, buffer):
    command = f"nnet-shuffle-egs --buffer-size={buffer}"
    shuffled = examples(shell, f"{command} ark:egs.ark")
    assert [key for key, _ in shuffled] != egs
    assert sorted(shuffled) == sorted(examples(shell, "nnet-copy-egs ark:egs.ark"))
    assert examples(shell, f"{command} ark:egs.ark") == shuffled
    assert examples(shell, f"{command} --srand=1 ark:egs.ark") != shuffled


def test_an_archive_may_be_shuffled_onto_itself(shell, egs):
    """Row 52."""
    shell.run("nnet-shuffle-egs --buffer-size=2 ark:egs.ark ark:egs.ark")
    assert sorted(keys(shell, "nnet-copy-egs ark:egs.ark")) == sorted(egs)


def test_a_subset_favours_no_part_of_the_input(shell, egs):
    positions = []
    for seed in range(30):
        command = f"nnet-subset-egs --n=10 --randomize-order=false --srand={seed} ark:egs.ark"
        chosen = [egs.index(key) for key in keys(shell, command)]
        assert len(chosen) == 10
        assert chosen == sorted(set(chosen))
        positions += chosen
    assert set(positions) == set(range(25))
    assert sum(positions) / len(positions) == pytest.approx(12, abs=1)


@pytest.mark.usefixtures("egs")
def test_a_subset_of_none_is_an_empty_archive(shell):
    shell.run("nnet-subset-egs --n=0 ark:egs.ark ark:out")
    assert shell.read("out") == b""


@pytest.mark.usefixtures("egs")
def test_merging_counts_what_it_discards(shell):
    result = shell.warns("nnet-merge-egs --minibatch-size=10,3 ark:egs.ark ark,t:-", "2 of 25")
    merged = dict(parse(result.stdout))
    assert list(merged) == ["merged-0-10", "merged-1-10", "merged-2-3"]
    assert merged["merged-2-3"]["output"] == Io(
        [(n, t) for n in range(3) for t in range(4)], [{label: 1} for label in range(80, 92)]
    )
    assert (
        "WARNING" not in shell.run("nnet-merge-egs --minibatch-size=1:9 ark:egs.ark ark:o").stderr
    )
    shell.stops("nnet-merge-egs ark:egs.ark ark:out", "25 examples", "--minibatch-size=256")


@pytest.mark.usefixtures("egs")
@pytest.mark.parametrize("program", ["copy", "shuffle", "subset", "merge"])
def test_truncated_examples_stop_with_the_offset(shell, program):
    """Row 26."""
    shell.write("cut.ark", shell.read("egs.ark")[:-50])
    shell.stops(f"nnet-{program}-egs ark:cut.ark ark:egs.ark", "cut.ark", "byte", '"u-96"')
