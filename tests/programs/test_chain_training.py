"""nnet-chain-train, -compute-prob, -combine and -acc-lda-stats."""

import random
import re

import pytest
from hmm_files import write_hmm_files
from networks import Model, init, matrix

NETWORK = """
input name=input dim=3
relu-batchnorm-layer name=hidden input=Append(-1,0,1) dim=8
output-layer name=output dim=6 include-log-softmax=false
batchnorm-component name=side input=hidden
output-layer name=output-xent dim=6
"""
TRAIN = "nnet-chain-train --leaky-hmm-coefficient=0.1"


def make_denominator(shell, phones, name):
    shell.run(
        f"chain-est-phone-lm ark:{phones} lm.fst"
        f" && chain-make-den-fst tree trans.mdl lm.fst {name}.fst {name}-normalization.fst"
    )


@pytest.fixture
def chain(shell):
    """Ten utterances of mixed lengths, in which the phones 1, 2 and 3 follow in turn."""
    chance = random.Random(0)
    keys = range(10)
    shell.write("phones.txt", "".join(f"u{key} 1 2 3\n" for key in keys))
    shell.write("lengths.txt", "".join(f"u{key} 1 3 ; 2 {2 + key % 3} ; 3 4\n" for key in keys))
    shell.write(
        "feats.ark",
        "".join(
            f"u{key} "
            + matrix(
                [chance.gauss(phone == dim, 0.1) for dim in range(3)]
                for phone in [0] * 3 + [1] * (2 + key % 3) + [2] * 4
            )
            for key in keys
        ),
    )
    write_hmm_files(shell, phones=3)
    shell.write("net.xconfig", NETWORK)
    shell.run(
        "nnet-init net.xconfig - | nnet-copy --learning-rate=0.02 - 0.raw"
        " && nnet-am-init tree topo 0.raw - | copy-transition-model - trans.mdl"
    )
    make_denominator(shell, "phones.txt", "den")
    shell.run(
        "chain-get-supervision --left-tolerance=0 --right-tolerance=0 tree trans.mdl"
        " ark:lengths.txt ark:- | nnet-chain-get-egs --num-frames=-1 --left-context=1"
        " --right-context=1 den-normalization.fst ark:feats.ark ark:- ark:single.ark"
        " && nnet-chain-merge-egs --mixed-lengths=true --minibatch-size=5"
        " ark:single.ark ark:egs.ark"
    )
    return shell


def score(shell, model, examples="egs.ark"):
    log = shell.run(f"nnet-chain-compute-prob {model} den.fst ark:{examples}").stderr
    return float(re.search(r"Overall log-probability for 'output' is (\S+)", log)[1])


def test_training_raises_the_objective_towards_zero(chain):
    chain.run(f"{TRAIN} 0.raw den.fst 'ark:cat egs.ark egs.ark egs.ark |' 1.raw")
    assert score(chain, "0.raw") / 2 < score(chain, "1.raw") <= 0
    assert score(chain, "1.raw", "single.ark") == pytest.approx(score(chain, "1.raw"), rel=1e-4)


def test_the_log_has_the_l2_term_and_the_cross_entropy(chain):
    log = chain.run(
        f"{TRAIN} --l2-regularize=0.1 --xent-regularize=0.1 0.raw den.fst ark:egs.ark 1.raw"
    ).stderr
    terms = re.search(r"function for 'output' is (\S+) \+ (\S+) = (\S+) over 99 frames", log)
    assert float(terms[2]) < 0
    assert float(terms[1]) + float(terms[2]) == pytest.approx(float(terms[3]), rel=1e-4)
    assert f"log-prob-per-frame={terms[1]}\n" in log
    assert "function for 'output-xent' is -1." in log


def test_combine_keeps_the_better_model_and_gives_both_branches_statistics(chain):
    chain.run(f"{TRAIN} 0.raw den.fst ark:egs.ark 1.raw")
    log = chain.run("nnet-chain-combine den.fst 1.raw 0.raw ark:egs.ark final.raw").stderr
    assert "Combining 1 nnets" in log
    assert Model(chain, "final.raw")["side"]["Count"] == [99]


def test_lda_statistics_are_those_of_the_frames_of_each_pdf(chain):
    init(chain, "input-node name=input dim=3\noutput-node name=output input=input\n", "init.raw")
    text = chain.run("nnet-chain-acc-lda-stats --binary=false init.raw ark:single.ark -").stdout
    counts = re.search(r"<ZERO_ACCS>\s*\[([^]]*)]", text)[1].split()
    assert [float(count) for count in counts] == pytest.approx([10, 20, 10, 19, 10, 30])


def test_a_denominator_with_more_pdfs_is_from_another_tree(chain):
    chain.write("other.fst", "0 0 7 7\n0\n")
    chain.stops(f"{TRAIN} 0.raw other.fst ark:egs.ark 1.raw", "other.fst", "pdf 6", "another tree")


def test_a_denominator_with_other_paths_is_from_another_tree(chain):
    chain.write("backwards.txt", "u 3 2 1\n")
    make_denominator(chain, "backwards.txt", "other")
    chain.stops(
        f"{TRAIN} 0.raw other.fst ark:egs.ark 1.raw", "egs.ark", "other.fst", "different trees"
    )


def test_examples_for_another_number_of_pdfs_are_from_another_tree(chain):
    chain.write("wide.xconfig", NETWORK.replace("dim=6", "dim=8"))
    chain.run("nnet-init wide.xconfig wide.raw")
    chain.stops(f"{TRAIN} wide.raw den.fst ark:egs.ark 1.raw", "egs.ark", "6 pdfs", "another tree")


def test_a_diverging_run_writes_no_model(chain):
    chain.write("wild.xconfig", NETWORK.replace("include-log", "max-change=0 include-log"))
    chain.run("nnet-init wild.xconfig - | nnet-copy --learning-rate=1e17 - wild.raw")
    wild = f"{TRAIN} --max-param-change=0 --l2-regularize=1 wild.raw den.fst"
    chain.stops(f"{wild} 'ark:cat egs.ark egs.ark |' 1.raw", "egs.ark", "training has diverged")


def test_outputs_that_overflow_name_their_example(chain):
    chain.run(f"{TRAIN} 0.raw den.fst ark:egs.ark - | nnet-copy --scale=1e25 - huge.raw")
    chain.stops(f"{TRAIN} huge.raw den.fst ark:egs.ark 1.raw", 'egs.ark: example "', "diverged")


def test_nan_in_a_branch_that_is_not_trained_is_never_written(chain):
    text = chain.run("nnet-copy --binary=false 0.raw -").stdout
    head, tail = text.rsplit("<BiasParams>  [ 0", 1)
    chain.write("nan.raw", f"{head}<BiasParams>  [ nan{tail}")
    chain.stops(f"{TRAIN} nan.raw den.fst ark:egs.ark 1.raw", '"output-xent.affine"', "NaN")


def test_cross_entropy_needs_its_output(chain):
    chain.write("plain.xconfig", NETWORK.split("batchnorm-component")[0])
    chain.run("nnet-init plain.xconfig plain.raw")
    chain.stops(
        f"{TRAIN} --xent-regularize=0.1 plain.raw den.fst ark:egs.ark 1.raw",
        "--xent-regularize",
        '"output-xent"',
    )


def test_both_passes_have_a_named_range(chain):
    table = chain.run(f"{TRAIN} --profile 0.raw den.fst ark:egs.ark 1.raw").stderr
    for name in ("training step", "chain numerator", "chain denominator"):
        assert re.search(rf"(?m) 2 +{name}$", table)
