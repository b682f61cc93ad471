"""Trees with a blank, and trees that are clustered from alignments."""

import random
import re

import pytest

# Phones 2 and 3 sound alike, and so do 4 and 5. Phone 6 sounds different after the first two.
SOUNDS = {1: (0, 0), 2: (9, 0), 3: (9, 1), 4: (-9, 0), 5: (-9, 1), 6: (0, 9)}
FRAMES = 4


def sound(left, phone):
    return (0, 14) if phone == 6 and left in (2, 3) else SOUNDS[phone]


def transition_ids(phone):
    """In a monophone model, as graphs order them: the forward one and then the self-loops."""
    return [2 * phone] + [2 * phone - 1] * (FRAMES - 1)


@pytest.fixture
def aligned(shell):
    shell.write("lexicon.txt", "".join(f"w{phone} p{phone}\n" for phone in range(2, 7)))
    shell.run("make-lang lexicon.txt lang && gmm-init-mono lang/topo 1 mono.mdl mono.tree")
    chance = random.Random(1)
    features, alignments = [], []
    for number in range(20):
        phones = [1, *chance.choices(range(2, 7), k=30), 1]
        rows = [
            " ".join(f"{chance.gauss(mean, 1):.3f}" for mean in sound(left, phone))
            for left, phone in zip([0, *phones], phones, strict=False)
            for _ in range(FRAMES)
        ]
        features.append(f"u{number} [\n" + "\n".join(rows) + " ]\n")
        ids = (str(each) for phone in phones for each in transition_ids(phone))
        alignments.append(f"u{number} {' '.join(ids)}\n")
    shell.write("feats", "".join(features))
    shell.write("ali", "".join(alignments))
    return shell


def cluster(shell, options):
    shell.run(f"cluster-tree --binary=false {options} mono.mdl ark:feats ark:ali 0.mdl tree")
    return " ".join(shell.read("tree").decode().split())


def test_the_first_splits_are_those_that_change_the_sound(aligned):
    tree = cluster(aligned, "--max-leaves=14 --min-count=10")
    before, last_phone = tree.rsplit("TE -1", 1)
    assert "SE" not in before
    questions = re.findall(r"SE (\d) \[ (.*?) \]", last_phone)
    assert len(questions) == 2
    for position, phones in questions:
        assert position == "0"
        assert {*phones.split()} in ({"2", "3"}, {"0", "1", "4", "5", "6"})
    assert "number of pdfs 14" in aligned.run("hmm-info 0.mdl").stdout


@pytest.mark.parametrize(
    "options", ["--max-leaves=1", "--min-count=1000", "--context-width=1 --central-position=0"]
)
def test_limits_leave_monophones(aligned, options):
    assert "SE" not in cluster(aligned, options)
    assert aligned.run("tree-info tree").stdout.startswith("num-pdfs 12\n")


def test_a_triphone_tree_makes_graphs(aligned):
    assert "SE 2" in cluster(aligned, "--context-width=3 --max-leaves=40 --min-count=5")
    aligned.write("text", "u 1 5 2\n")
    aligned.run("compile-train-graphs tree 0.mdl lang/L.fst ark:text ark:graphs")


def test_features_must_fit_the_alignments(aligned):
    command = "cluster-tree {} mono.mdl ark:feats ark:ali 0.mdl tree"
    aligned.stops(command.format("--frame-subsampling-factor=2"), '"u0"', "128 frames", "64")
    aligned.stops(command.format("--central-position=2"), "--central-position")
    aligned.stops(command.format("--min-count=0"), "--min-count")


def test_all_self_loops_share_the_blank(aligned):
    aligned.run("gmm-init-mono --blank=true lang/topo 1 blank.mdl blank.tree")
    aligned.write("ali", f"u {' '.join(map(str, transition_ids(1) + transition_ids(5)))}\n")
    pdfs = aligned.run("ali-to-pdf blank.mdl ark:ali ark,t:-").stdout.split()[1:]
    assert pdfs == ["1", "0", "0", "0", "5", "0", "0", "0"]
    aligned.run("make-lang --topology=hmm lexicon.txt hmm")
    aligned.stops("gmm-init-mono --blank=true hmm/topo 1 a.mdl a.tree", "chain topology")
