"""Speaker models, on voices that are buzzes of their own pitch and colour."""

import math
import random
import re
import struct
import sys

import pytest
from conftest import ROOT, shared_folder
from networks import init
from tone_models import RATE, as_wav

sys.path.insert(0, str(ROOT / "scripts/lib"))
from jebena.speaker.trials import Trials


def voice(speaker, take):
    own, chance = random.Random(speaker), random.Random(f"{speaker} {take}")
    pitch, levels = own.uniform(100, 300), [own.random() ** 3 for _ in range(8)]
    pitch *= chance.uniform(0.99, 1.01)
    steps = [2 * math.pi * pitch * (n + 1) / RATE for n in range(8)]
    samples = [
        round(2000 * sum(a * math.sin(w * i) for a, w in zip(levels, steps, strict=True)))
        + chance.randint(-99, 99)
        for i in range(RATE * 6 // 10)
    ]
    return as_wav(struct.pack(f"<{len(samples)}h", *samples))


@shared_folder
def voices(shell):
    for name, speakers in ("train", range(20)), ("test", range(20, 25)):
        takes = [(speaker, take) for speaker in speakers for take in range(4)]
        for speaker, take in takes:
            shell.write(f"{speaker}-{take}.wav", voice(speaker, take))
        shell.write(name, "".join(f"{s}-{take}.wav\tvoice {s}\n" for s, take in takes))
    shell.run("jebena train speaker --dim=32 --embedding-dim=16 --valid-percent=25 train model")


@pytest.fixture
def user(shell, voices):
    shell.run(f"ln -s {voices}/* .")
    return shell


def test_new_voices_are_told_apart(user):
    printed = user.run("jebena evaluate model test").stdout
    assert float(re.match(r"Equal error rate: (.*?)%", printed)[1]) <= 5
    assert "30 pairs of one speaker and 160 of two, from 5 speakers" in printed
    user.run(r"sed 's/\t/\tsome words\t/' test >with-words")
    assert user.run("jebena evaluate model with-words").stdout == printed


def test_a_command_for_other_models_names_the_kind(user):
    user.stops("jebena fine-tune model test tuned", "it is a speaker model")
    user.stops("jebena export vosk model exported", "it is a speaker model")


def test_a_score_is_the_dot_product_of_the_embeddings(user):
    rows = user.run("jebena embed model 20-0.wav 20-1.wav 21-0.wav").stdout.splitlines()
    first, *others = ([*map(float, row.split("\t")[1:])] for row in rows)
    assert (len(first), math.hypot(*first)) == (16, pytest.approx(1, abs=1e-4))
    for name, vector, answer in zip(["20-1", "21-0"], others, ["same", "different"], strict=True):
        word, score, _ = user.run(f"jebena verify model 20-0.wav {name}.wav").stdout.split()
        product = sum(a * b for a, b in zip(first, vector, strict=True))
        assert (word, float(score)) == (answer, pytest.approx(product, abs=2e-3))
    assert user.run("jebena verify --threshold=-1 model 20-0.wav 21-0.wav").stdout[:4] == "same"


def test_too_few_speakers_are_refused(user):
    user.run("head -n 8 train >few && head -n 4 train >one")
    user.stops("jebena train speaker few new", "at least 4 speakers", "the list has 2")
    user.stops("jebena evaluate model one", "one: it needs two speakers")


def test_the_equal_error_rate():
    trials = Trials(same=[0.3, 0.6, 0.8, 0.9], different=[-0.5, 0, 0.2, 0.7])
    assert trials.equal_error_rate() == 0.25
    assert trials.errors(0.85) == (0.75, 0)
    assert Trials([0.8, 0.9], [0, 0.2]).equal_error_threshold == 0.5


def test_the_margin_lowers_the_right_class_before_the_softmax(shell):
    init(
        shell,
        "input-node name=input dim=2\n"
        "component name=a type=PerElementOffsetComponent dim=2 learning-rate=0.1"
        " use-natural-gradient=false\n"
        "component-node name=a component=a input=input\n"
        "output-node name=output input=a objective=softmax margin=2\n",
        "1.raw",
    )
    shell.write("feats", "a [ 1 0.5 ]\n")
    shell.write("post", "a [ 0 1 ]\n")
    shell.run(
        "nnet-get-egs --num-pdfs=2 --num-frames=1 --compress=false ark:feats ark:post ark:egs"
    )
    log = shell.run("nnet-train --binary=false 1.raw ark:egs 2.raw").stderr
    right = 1 / (1 + math.exp(0.5 - (1 - 2)))
    assert float(re.search(r"per-frame=(\S+)", log)[1]) == pytest.approx(math.log(right), abs=1e-4)
    offsets = re.search(r"<Offsets> +\[ (.*?) ]", shell.read("2.raw").decode())[1].split()
    assert [*map(float, offsets)] == pytest.approx([0.1 * (1 - right), 0.1 * (right - 1)], abs=1e-4)


def test_wccn_whitens_within_classes(shell):
    shell.write("vectors", "a [ 8 1 ]\nb [ 12 1 ]\nc [ 0 2 ]\nd [ 0 4 ]\n")
    shell.write("classes", "a 0\nb 0\nc 1\nd 1\n")
    shell.run("estimate-wccn --smoothing=0.4 ark:vectors ark:classes m")
    values = shell.run("copy-matrix --binary=false m -").stdout.strip(" []\n").split()
    wide, narrow = 1 / math.sqrt(2 + 0.5), 1 / math.sqrt(0.5 + 0.5)
    expected = [wide, 0, 5 * wide, 0, narrow, 2 * narrow]
    assert [abs(float(value)) for value in values] == pytest.approx(expected, abs=1e-5)


def test_wccn_skips_a_vector_with_nan(shell):
    shell.write("classes", "a 0\nb 0\nc 0\n")
    shell.write("good", "a [ 1 2 ]\nb [ 2 0 ]\n")
    shell.write("all", "a [ 1 2 ]\nb [ 2 0 ]\nc [ 1 nan ]\n")
    shell.run("estimate-wccn ark:good ark:classes expected")
    shell.warns("estimate-wccn ark:all ark:classes found", '"c"', "nan")
    assert shell.read("found") == shell.read("expected")
