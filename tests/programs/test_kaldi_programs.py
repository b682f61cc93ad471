"""The programs and options that exist for the sake of Kaldi's recipes."""

import math
import re
import shutil
import statistics

import pytest
from conftest import BIN, Shell
from kaldi_corpus import DIM, PHONES, STATES, write_corpus
from networks import chain, flat, init, matrix, numbers, table

PDFS = STATES * len(PHONES)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("corpus"))
    write_corpus(shell)
    init(shell, chain(DIM, affine=f"Affine input-dim={DIM} output-dim={PDFS}"))
    init(shell, chain(DIM, affine=f"Affine input-dim={DIM} output-dim=8"), "chain.raw")
    shell.write("lexicon.txt", "a P\nb Q R\n")
    shell.write("text", "spk0-0 a b\nspk0-1" + " b" * 50 + "\nspk0-2 b\nspk1-0 a\nspk1-1 b a\n")
    shell.run("""set -e
        nnet-am-init gmm/final.mdl 1.raw 1.mdl
        make-lang lexicon.txt lang
        estimate-arpa ark:text lm.arpa
        make-graph --arpa=lm.arpa lang gmm/tree 1.mdl HCLG.fst
        words-to-ids lang/words.txt ark:text ark:- |
          compile-train-graphs gmm/tree 1.mdl lang/L.fst ark:- ark:graphs.ark
        ali-to-phones tree/final.mdl ark:tree/ali ark:- | chain-est-phone-lm ark:- lm.fst
        chain-make-den-fst tree/tree tree/final.mdl lm.fst den.fst normalization.fst
        ali-to-phones --write-lengths=true gmm/final.mdl ark:gmm/ali ark:- |
          chain-get-supervision --frame-subsampling-factor=3 tree/tree tree/final.mdl ark:- ark:- |
          nnet-chain-get-egs --frame-subsampling-factor=3 --num-frames=30 normalization.fst \\
            scp:data/feats.scp ark:- ark,scp:cegs.ark,cegs.scp""")
    return shell.folder


@pytest.fixture
def recipe(shell, corpus):
    shutil.copytree(corpus, shell.folder, dirs_exist_ok=True)
    return shell


def test_online_cmvn_fills_its_window_from_the_speaker_and_then_globally(shell):
    shell.write("feats", f"a {matrix([[2], [4]])}b {matrix([[1], [7], [3], [5], [9]])}")
    shell.write("global", matrix([[100, 10], [1000, 0]]))
    shell.write("spk2utt", "speaker a b\n")
    command = "apply-cmvn-online --cmn-window=4 --speaker-frames=3 --global-frames=2"
    command += " --spk2utt=ark:spk2utt {} global ark:feats ark,t:-"
    # The global frames are all 10, and a's two are 2 and 4.
    means = {"a": [22 / 3, 26 / 4], "b": [17 / 4, 14 / 4, 14 / 4, 16 / 4, 24 / 4]}
    values = {"a": [2, 4], "b": [1, 7, 3, 5, 9]}
    for key, rows in table(shell.run(command.format("")).stdout).items():
        expected = [value - mean for value, mean in zip(values[key], means.pop(key), strict=True)]
        assert flat(rows) == pytest.approx(expected, abs=1e-5)
    assert not means
    scaled = table(shell.run(command.format("--norm-vars=True")).stdout)
    assert scaled["b"][-1] == pytest.approx([3 / statistics.pstdev([7, 3, 5, 9])], abs=1e-5)
    shell.write("global", matrix([[0, 0, 1]]))
    shell.stops(command.format(""), "global", "2 x 2")


def test_ranges_become_examples_in_their_own_archives(shell):
    shell.write("feats", f"a {matrix([[t] for t in range(6)])}b {matrix([[9]])}")
    shell.write("ranges", "a 1 x 1 2 0\na 0 x 4 3 2\na 0 x 0 7 1\n")
    command = "nnet-xvector-get-egs --compress=false --num-pdfs=3 ranges ark:feats ark,t:0 ark,t:1"
    shell.warns(command, "a-0-7-1", "only 6 frames")
    for name, key, frames, label in ("0", "a-4-3-2", [3, 4, 5], 2), ("1", "a-1-2-0", [1, 2], 0):
        text = shell.read(name).decode()
        assert re.findall(r"(\S+) <Nnet3Eg>", text) == [key]
        assert numbers(re.search(r"\[[^]]*]", text)[0]) == frames
        assert re.search(rf"output <I1V> 1 <I1> 0 0 0 rows=1 dim=3 \[ {label} 1 ]", text)
    for line, cause in ("a 2 x 0 1 0", "output"), ("a 0 x 0 1 3", "label"), ("a 0 1", "expected"):
        shell.write("ranges", f"a 0 x 0 1 0\n{line}\n")
        shell.stops(command, "ranges:2", cause)


def test_transitions_and_priors_follow_the_alignments(recipe):
    recipe.write("ali", "a 2 1 1 1 1 1 1 1 4 3 6 6 6 6 6 6\n")
    text = recipe.run(
        "nnet-am-train-transitions --binary=false --transition-floor=0.1 --prior-floor=0.01"
        " 1.mdl ark:ali -"
    ).stdout
    log_probs, priors = (
        numbers(re.search(rf"<{token}>\s*(\[[^]]*])", text)[1]) for token in ("LogProbs", "Priors")
    )
    # The second state has too few frames, and the third never loops.
    expected = [7 / 8, 1 / 8, 0.75, 0.25, 0.1, 0.9]
    assert [math.exp(value) for value in log_probs[1:7]] == pytest.approx(expected, abs=0.002)
    assert priors == pytest.approx([p / 1.09 for p in [8 / 16, 2 / 16, 6 / 16] + [0.01] * 9])


def test_posteriors_in_a_graph_of_one_state_are_a_softmax(shell):
    init(shell, chain(2, same="NoOp dim=2"))
    shell.write("den.fst", f"0 0 1 1 {-math.log(0.25)}\n0 0 2 2 {-math.log(0.75)}\n0\n")
    shell.write("feats", f"a {matrix([[0, 0], [math.log(3), 0], [0, math.log(3)]])}")
    shell.write("map", matrix([[1, 1], [0, 2], [1, 0]]))
    command = "nnet-chain-compute-post {} 1.raw den.fst ark:feats ark,t:-"
    first = [0.25, 0.5, 0.1]
    for option, row in (
        ("", lambda p: [p, 1 - p]),
        ("--transform-mat=map", lambda p: [1, 2 - 2 * p, p]),
    ):
        rows = table(shell.run(command.format(option)).stdout)["a"]
        assert flat(rows) == pytest.approx(flat(map(row, first)), abs=1e-5)
    shell.write("map", matrix([[1, 1, 1]]))
    shell.stops(command.format("--transform-mat=map"), "map", "3 columns", "2 pdfs")


@pytest.mark.parametrize(("query", "language"), [("", "default"), ("?lang=fr", "fr")])
def test_train2_is_train_with_the_languages_output_and_graph(recipe, query, language):
    def renamed(old, new):
        return f"nnet-copy --edits='rename-node old-name={old} new-name={new}'"

    recipe.run(f"""set -e
        head -n 4 cegs.scp >plain.scp
        sed 's/ /{query} /' plain.scp >keyed.scp
        nnet-chain-train chain.raw den.fst scp:plain.scp - | nnet-copy - expected.raw
        mkdir graphs
        {renamed("output", f"output-{language}")} chain.raw languages.raw""")
    train = "nnet-chain-train2 languages.raw graphs scp:keyed.scp"
    recipe.stops(f"{train} trained.raw", f"graphs/{language}.den.fst", f"output-{language}")
    recipe.run(f"cp den.fst graphs/{language}.den.fst")
    recipe.run(f"{train} - | {renamed(f'output-{language}', 'output')} - trained.raw")
    assert recipe.read("trained.raw") == recipe.read("expected.raw") != recipe.read("chain.raw")


@pytest.mark.parametrize("graph", ["HCLG.fst", "ark:graphs.ark"])
def test_parallel_searches_give_the_same_tables_in_the_same_order(recipe, graph):
    logs = [
        recipe.run(
            f"{program} --lattice-beam=2 1.mdl {graph} scp:data/feats.scp ark:{n}.lat ark:{n}.words"
        ).stderr
        for n, program in enumerate(
            ["nnet-latgen-faster", "nnet-latgen-faster-parallel --num-threads=2"]
        )
    ]
    for suffix in "lat", "words":
        assert recipe.read(f"0.{suffix}") == recipe.read(f"1.{suffix}")
    counts = [re.findall(r"Done \d+ entries, skipped (\d+)", log)[-1] for log in logs]
    assert counts == ["0" if graph == "HCLG.fst" else "1"] * 2


def test_compute_batch_is_compute(recipe):
    recipe.run(
        "nnet-compute 1.raw scp:data/feats.scp ark:one && nnet-compute-batch"
        " --edge-minibatch-size=8 --partial-minibatch-factor=0.0 1.raw scp:data/feats.scp ark:other"
    )
    assert recipe.read("one") == recipe.read("other")


@pytest.mark.parametrize(
    ("command", "default", "other"),
    [
        ("nnet-chain-compute-prob --lwf-scale={} chain.raw den.fst ark:cegs.ark", "0.0", "0.5"),
        ("nnet-chain-train --lwf-den-scale={} chain.raw den.fst ark:cegs.ark out", "0", "1e-05"),
        ("nnet-am-copy --convert-repeated-to-block={} 1.mdl out", "False", "True"),
        ("nnet-am-train-transitions --share-for-pdfs={} 1.mdl ark:gmm/ali out", "false", "true"),
    ],
)
def test_what_is_missing_is_taken_at_its_default_only(recipe, command, default, other):
    recipe.stops(command.format(other), re.search(r"--[\w-]+", command)[0], "not supported")
    recipe.run(command.format(default))


def test_without_a_gpu_only_kaldis_names_go_on(recipe):
    recipe.env.pop("JEBENA_DEVICE", None)
    arguments = "--use-gpu=yes 1.raw scp:data/feats.scp ark:out"
    if (
        "There is no GPU"
        not in recipe.run(f"nnet-compute {arguments.replace('yes', 'optional')}").stderr
    ):
        pytest.skip("this machine has a GPU")
    recipe.stops(f"nnet-compute {arguments}", "there is no GPU")
    recipe.warns(f"{BIN.parent}/kaldi-bin/nnet3-compute {arguments}", "using the CPU")
