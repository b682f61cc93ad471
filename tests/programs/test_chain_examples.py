"""The programs that prepare chain training: its graphs, its supervision and its examples."""

import re
from typing import NamedTuple

import pytest
from hmm_files import write_hmm_files
from test_examples import parse_io, ramps

STEP = "--frame-subsampling-factor=3"
SUPERVISE = f"chain-get-supervision {STEP} tree trans.mdl"
GET = f"nnet-chain-get-egs {STEP} --compress=false --num-frames=9"
WHOLE = f"nnet-chain-e2e-get-egs {STEP} --compress=false"
TABLES = "ark:feats.ark ark:supervision.ark"
GRAPHS = "ark:feats.ark ark:graphs.ark trans.mdl"
LENGTHS = {"a": 18, "b": 10, "c": 11}


class Output(NamedTuple):
    name: str
    indexes: list  # (n, t)
    weight: float
    end_to_end: bool
    deriv_weights: list


class Example(NamedTuple):
    key: str
    inputs: dict
    outputs: list


def parse_output(name, body):
    return Output(
        name,
        [(int(n), int(t)) for n, t in re.findall(r"<I1> (\S+) (\S+)", body)],
        float(re.search(r"<Weight> (\S+)", body)[1]),
        "<End2End> T" in body,
        [float(weight) for weight in re.search(r"<DW2> +\[(.*?)\]", body)[1].split()],
    )


def examples(shell, command):
    text = shell.run(f"{command} ark,t:-").stdout
    found = []
    for key, body in re.findall(r"(\S+) <Nnet3ChainEg>(.*?)</Nnet3ChainEg>", text, re.DOTALL):
        inputs = re.findall(r"<NnetIo> (\S+)(.*?)</NnetIo>", body, re.DOTALL)
        outputs = re.findall(r"<NnetChainSup> (\S+)(.*?)</NnetChainSup>", body, re.DOTALL)
        ios = {name: parse_io(io) for name, io in inputs}
        found.append(Example(key, ios, [parse_output(*output) for output in outputs]))
    return found


def keys(shell, command):
    return [example.key for example in examples(shell, command)]


def training_graph(phones):
    """Phone p has the transition ids 2p - 1, its self-loop, and 2p."""
    arcs = "".join(
        f"{n} {n + 1} {2 * phone} 0\n{n + 1} {n + 1} {2 * phone - 1} 0\n"
        for n, phone in enumerate(phones)
    )
    return f"\n{arcs}{len(phones)}\n\n"


def write_graphs(shell, **transcripts):
    shell.write("graphs.ark", "".join(f"{k} {training_graph(p)}" for k, p in transcripts.items()))


def write_model(shell, phones):
    write_hmm_files(shell, phones)
    shell.run("gmm-init-mono topo 1 trans.mdl tree")


@pytest.fixture
def shell(shell):
    """Three phones, of which 3 never follows 1. The features are their frame's number."""
    write_model(shell, 3)
    shell.write("feats.ark", ramps(LENGTHS))
    shell.write("text", "a 1 2 3\nb 2 1\nc 3 1\n")
    shell.write("lengths", "a 1 6 ; 2 6 ; 3 6\nb 2 4 ; 1 6\nc 3 5 ; 1 6\n")
    write_graphs(shell, a=[1, 2, 3], b=[2, 1], c=[3, 1])
    shell.run(
        "chain-est-phone-lm ark:text lm.fst"
        " && chain-make-den-fst tree trans.mdl lm.fst den.fst norm.fst"
        f" && {SUPERVISE} ark:lengths ark:supervision.ark"
        f" && {GET} --left-context=2 --right-context=2 norm.fst {TABLES} ark:cegs.ark"
    )
    return shell


def test_a_chunk_has_its_frames_weights_and_ivector(shell):
    shell.write("weights", "a [ 1 2 3 4 5 ]\n")
    shell.write("ivectors", "a [ 7 ]\n")
    options = (
        "--left-context=1 --long-key --deriv-weights-rspecifier=ark:weights"
        " --online-ivectors=ark:ivectors --online-ivector-period=18"
    )
    first, second = examples(shell, f"{GET} {options} {TABLES}")
    assert (first.key, second.key) == ("a-0-1-9-0-v1", "a-9-1-9-0-v1")
    assert second.inputs["input"] == ([(0, t) for t in range(-1, 9)], list(range(8, 18)))
    assert second.inputs["ivector"] == ([(0, 0)], [7])
    assert second.outputs == [Output("output", [(0, 0), (0, 3), (0, 6)], 1, False, [4, 5, 0])]


def test_features_beyond_the_supervision_are_only_context(shell):
    shell.write("feats.ark", ramps({"a": 21}))
    last = examples(shell, f"{GET} --right-context=1 {TABLES}")[-1]
    assert (last.key, last.inputs["input"].rows[-1]) == ("a-9", 18)


def test_masks_move_the_chunks_and_are_carried_into_minibatches(shell):
    shell.write("masks", f"a [{' 0' * 6} 1 1 0{' 1' * 6} 0 0 0 ]\nb [{' 1' * 9} 0 ]\n")
    (merged,) = examples(
        shell,
        f"{GET} --mask-rspecifier=ark:masks {TABLES} ark:-"
        " | nnet-chain-copy-egs --frame-shift=1 ark:- ark:-"
        " | nnet-chain-merge-egs --minibatch-size=2 ark:-",
    )
    features, mask = merged.inputs["input"], merged.inputs["input:mask"]
    assert features.rows[:4] == [6, 7, 0, 9]
    assert mask.indexes == features.indexes
    assert [index for index, row in zip(*mask, strict=True) if not row] == [(0, 3)]


@pytest.mark.parametrize("labels", ["pdfs", "transition ids"])
def test_normalising_later_gives_the_same_examples(shell, labels):
    get = GET
    if labels == "transition ids":
        shell.run(
            f"chain-get-supervision {STEP} --convert-to-pdfs=false tree trans.mdl"
            " ark:lengths ark:supervision.ark"
        )
        get += " --transition-model=trans.mdl"
    scaled = "--normalization-fst-scale=0.5 norm.fst"
    at_once = shell.run(f"{get} {scaled} {TABLES} ark,t:-").stdout
    later = f"{get} {TABLES} ark:- | nnet-chain-normalize-egs {scaled} ark:- ark,t:-"
    assert shell.run(later).stdout == at_once != shell.run(f"{get} {TABLES} ark,t:-").stdout
    assert ("<AlignmentPdfs>" in at_once) == (labels == "transition ids")


def test_a_lattice_of_one_path_is_its_alignment(shell):
    shell.write("lattice", "b \n0 1 2 1,2,1_1_1_1\n1 2 1 3,4,1_1_1_1_1_1\n2\n\n")
    shell.write("lengths", "b 2 4 ; 1 6\n")
    lattice = f"chain-get-supervision {STEP} --lattice-input --lm-scale=1 tree trans.mdl"
    expected = shell.run(f"{SUPERVISE} ark:lengths ark,t:-").stdout
    assert shell.run(f"{lattice} ark:lattice ark,t:-").stdout == expected
    shell.write("lattice", "b \n0 1 0 1,2,1_1_1_1\n1\n\n")
    shell.stops(f"{lattice} ark:lattice ark:out", '"b"', "lattice-align-phones")


def test_whole_utterances_keep_their_lengths_and_share_a_minibatch(shell):
    (merged,) = examples(
        shell,
        f"{WHOLE} norm.fst {GRAPHS} ark:-"
        " | nnet-chain-merge-egs --mixed-lengths=true --minibatch-size=3 ark:-",
    )
    assert merged.inputs["input"].rows == [*range(18), *range(10), 9, 9, *range(11), 10]
    assert [output.indexes for output in merged.outputs] == [
        [(0, t) for t in range(0, 18, 3)],
        [(n, t) for t in range(0, 12, 3) for n in (1, 2)],
    ]
    assert all(output.end_to_end for output in merged.outputs)


def test_whole_utterances_take_the_nearest_size_if_sizes_are_given(shell):
    found = examples(shell, f"{WHOLE} --num-frames=21,9,12 {GRAPHS}")
    assert [len(example.inputs["input"].rows) for example in found] == [21, 9, 12]
    shell.stops(f"{WHOLE} --num-frames=9 {GRAPHS} ark:out", '"a"', "18 frames", "is 9")


def test_copying_shifts_and_then_trims(shell):
    copy = "nnet-chain-copy-egs --frame-shift=2 --left-context=1 --right-context=0 ark:cegs.ark"
    second = examples(shell, copy)[1]
    assert second.outputs[0].indexes == [(0, 3), (0, 6), (0, 9)]
    assert second.inputs["input"] == ([(0, t) for t in range(2, 10)], list(range(9, 17)))


def test_weights_and_languages_keep_examples_apart(shell):
    shell.write("weights", "a-0 0.5\na-9 2\n")
    shell.write("names", "a-0 output-am\na-9 output-ti\n")
    copy = "nnet-chain-copy-egs --weights=ark:weights --outputs=ark:names ark:cegs.ark ark:-"
    merge = "nnet-chain-merge-egs --minibatch-size=1:4 --multilingual-eg ark:-"
    found = examples(shell, f"{copy} | {merge}")
    assert [(example.key, example.outputs[0].weight) for example in found] == [
        ("merged-0-1?lang=am", 0.5),
        ("merged-1-1?lang=ti", 2),
    ]
    in_keys = "nnet-chain-copy-egs ark:cegs.ark ark,t:- | sed 's/ <Nnet3/?x=1\\&lang=om&/'"
    (merged,) = examples(shell, f"{in_keys} | {merge}")
    assert (merged.key, merged.outputs[0].name) == ("merged-0-4?lang=om", "output-om")


def test_shuffling_and_subsets_keep_whole_examples(shell):
    original = examples(shell, "nnet-chain-copy-egs ark:cegs.ark")
    shuffled = examples(shell, "nnet-chain-shuffle-egs --srand=1 ark:cegs.ark")
    assert sorted(shuffled) == original != shuffled
    subset = examples(shell, "nnet-chain-subset-egs --n=2 ark:cegs.ark")
    assert len(subset) == 2
    assert all(example in original for example in subset)


def test_a_transcript_that_cannot_be_used_is_named_with_the_cause(shell):
    command = f"{WHOLE} norm.fst {GRAPHS} ark:out"
    write_graphs(shell, a=[1, 2, 3], b=[1, 2, 3, 1, 2], c=[])
    shell.warns(command, '"b"', "too long", "needs 5 frames", "has 4")
    shell.warns(command, '"c"', "empty")
    write_graphs(shell, a=[1, 2, 3], b=[1, 3])
    shell.warns(command, '"b"', "norm.fst", "never saw")
    assert keys(shell, "nnet-chain-copy-egs ark:out") == ["a"]


def test_an_alignment_that_cannot_be_used_is_named_with_the_cause(shell):
    good = shell.read("lengths").decode()
    shell.write("lengths", f"{good}d 1 1 ; 2 1 ; 3 1\ne\n")
    shell.warns(f"{SUPERVISE} ark:lengths ark:out", '"d"', "needs 3 frames", "has 1")
    shell.warns(f"{SUPERVISE} ark:lengths ark:out", '"e"', "empty")
    shell.write("lengths", "a 1 3\nb\n")
    shell.stops(f"{SUPERVISE} ark:lengths ark:out", "only 1 of 2")
    shell.write("lengths", "a 1 3 ; 2 0\n")
    shell.stops(f"{SUPERVISE} ark:lengths ark:out", '"a"', "0 frames")
    shell.stops(f"{SUPERVISE} ark:text ark:out", "text:1", "--write-lengths")


def test_chunks_that_cannot_be_normalised(shell):
    shell.write("lengths", "b 1 3 ; 3 3 ; 2 4\nc 3 5 ; 1 6\n")
    shell.run(f"{SUPERVISE} ark:lengths ark:supervision.ark && {GET} {TABLES} ark:raw.ark")
    shell.warns(f"{GET} norm.fst {TABLES} ark:out", '"b-', "not normalised")
    assert len(keys(shell, "nnet-chain-copy-egs ark:out")) == 2
    assert len(keys(shell, "nnet-chain-normalize-egs norm.fst ark:raw.ark")) == 1
    shell.write("feats.ark", ramps({"b": 10}))
    shell.stops(f"{GET} norm.fst {TABLES} ark:out", "no chunk", "another tree")


def test_files_from_another_tree_are_named(shell):
    shell.run("mv tree old.tree")
    write_model(shell, 2)
    make = "chain-make-den-fst {} trans.mdl lm.fst den.fst norm.fst"
    shell.stops(make.format("old.tree"), "trans.mdl", "another tree")
    shell.stops(make.format("tree"), "lm.fst", "phone 3")
    shell.stops(f"{WHOLE} {GRAPHS} ark:out", '"a"', "trans.mdl")
    shell.stops(f"{GET} --transition-model=trans.mdl {TABLES} ark:out", '"a"', "trans.mdl")
    write_graphs(shell, b=[2, 1])
    shell.stops(f"{WHOLE} norm.fst {GRAPHS} ark:out", "norm.fst", "different trees")


def test_mistakes_in_the_pipe_are_named(shell):
    shell.stops(f"nnet-chain-get-egs --num-frames=9 {TABLES} ark:out", "subsampling-factor=1")
    shell.warns(f"{GET} den.fst {TABLES} ark:out", "is it den.fst")
    shell.run("nnet-chain-merge-egs --minibatch-size=2 ark:cegs.ark ark:merged.ark")
    shell.stops("nnet-chain-merge-egs ark:merged.ark ark:out", "merged-0-2", "minibatch already")
    shell.stops("nnet-chain-normalize-egs norm.fst ark:merged.ark ark:out", "is a minibatch")
    shell.run("nnet-get-egs-simple input=ark:feats.ark ark:plain.ark")
    shell.stops("nnet-chain-copy-egs ark:plain.ark ark:out", "plain.ark", "a plain one")
    shell.write("weights", "a-0 0\n")
    shell.stops("nnet-chain-copy-egs --weights=ark:weights ark:cegs.ark ark:out", "positive")
    shell.write("text", "a 1 0 2\n")
    shell.stops("chain-est-phone-lm ark:text lm.fst", '"a"', "phone 0")
