"""A classifier that is no better than guessing is not passed off as a model."""

import random
import re

import pytest
from steps import STEP, write_decisions, write_entries
from tones import tone

TRAIN = "jebena train --dim=16 --strides=3 --subtract-mean=false --jobs=1"


def judge(shell, held_out, trained=()):
    """Takes (truth, choice) pairs."""
    truths, choices = zip(*held_out, *trained, strict=True)
    write_entries(shell, [("a.wav", truth, "") for truth in truths])
    write_decisions(shell, "ab", choices)
    shell.write("valid.keys", "".join(f"{key}\n" for key in range(len(held_out))))
    result = shell.attempt(f"{STEP} judge")
    assert ("error: the model is no better" in result.stderr) == bool(result.returncode)
    return "stops" if result.returncode else "warns" if "warning" in result.stderr else "passes"


def pairs(**counts):
    return [tuple(name) for name, count in counts.items() for _ in range(count)]


@pytest.mark.parametrize(
    ("held_out", "trained", "outcome"),
    [
        (pairs(aa=25, ab=25, ba=25, bb=25), [], "stops"),
        (pairs(aa=180, ba=20), [], "stops"),  # 90% right, by choosing the majority label.
        (pairs(aa=140, ab=40, bb=16, ba=4), [], "passes"),  # 78% right, but of both labels.
        (pairs(aa=550, ab=450, bb=550, ba=450), [], "passes"),
        (pairs(aa=99, ba=1), [], "warns"),  # One file says little about its label.
        (pairs(aa=7, ab=4, bb=7, ba=4), [], "warns"),
        (pairs(aa=5, ba=5), [], "warns"),
        (pairs(aa=20, ab=20), [], "warns"),
        (pairs(aa=1, bb=1), pairs(aa=9, bb=8, ba=1), "passes"),
        (pairs(aa=1, bb=1), pairs(aa=5, ab=4, bb=4, ba=5), "warns"),
        ([], pairs(aa=100, ba=100), "warns"),
    ],
)
def test_the_verdict_follows_the_evidence(shell, held_out, trained, outcome):
    assert judge(shell, held_out, trained) == outcome


def write_list(shell, label_of):
    """400 files of two pitches."""
    sounds = [tone(pitch, seconds=0.06) for pitch in (400, 1400)]
    for n in range(400):
        shell.write(f"{n}.wav", sounds[n % 2])
    shell.write("list", "".join(f"{n}.wav\t{label_of(n)}\n" for n in range(400)))


@pytest.mark.parametrize(("minibatch_size", "iterations"), [(4, range(4, 6)), (32, [10])])
def test_random_labels_leave_no_model_and_nothing_in_the_way(shell, minibatch_size, iterations):
    """Only a training with steps enough to have learnt by then is stopped early."""
    chance = random.Random(0)
    write_list(shell, lambda _: chance.choice("xy"))
    command = f"{TRAIN} --epochs=4 --minibatch-size={minibatch_size} --valid-percent=40 list model"

    result = shell.attempt(command)

    assert result.returncode == 1
    last = result.stderr.splitlines()[-1]
    assert re.match(r"train-classifier: error: [^:]*no better than guessing: .*label", last)
    assert len(re.findall(r"(?m)^iteration", result.stderr)) + ("after iter" in last) in iterations
    assert not list(shell.folder.glob("model*"))

    write_list(shell, lambda n: "xy"[n % 2])
    assert "guessing" not in shell.run(f"{command} --learning-rate=0.01").stderr


@pytest.mark.parametrize("percent", [0, 5])
def test_a_toy_that_learns_nothing_gets_a_warning(shell, percent):
    shell.write("a.wav", tone(400, seconds=0.1))
    shell.write("list", "a.wav\tdog\na.wav\tcat\n" * 3)
    messages = shell.run(f"{TRAIN} --epochs=1 --valid-percent={percent} list model").stderr
    assert "warning: the model may be no better than guessing" in messages
