"""Each option of scripts/train.sh has an effect on what it writes."""

import re
import shutil

import pytest
from conftest import shared_folder
from hmm_files import write_hmm_files
from training_data import TRAIN, write_frames, write_program

LENGTHS = (20, 21, 30, 31, 32)
FRAMES = "--epochs=2 --jobs=2 --num-frames=8 --minibatch-size=2 {} config feats.scp ark:targets"
# Ten iterations, below which their number does not follow the data. The targets cannot be learned,
# so an average of models beats the last one.
LONG = (
    "--epochs=3 --minibatch-size=2 --num-frames=8 --final-learning-rate=1"
    " {} config feats.scp ark:noise"
)
CHAIN = "--epochs=1 --jobs=2 --minibatch-size=1 --chain=chain {} chain.xconfig feats.scp ark:graphs"
BASELINES = {FRAMES: "frames", LONG: "long", CHAIN: "lf-mmi"}

# Another value of each option, and the run whose final model it changes.
CHANGES_THE_MODEL = {
    "epochs": ("3", FRAMES),
    "jobs": ("3", FRAMES),
    "initial-jobs": ("1", FRAMES),
    "frames-per-job": ("10", LONG),
    "initial-learning-rate": ("0.01", FRAMES),
    "final-learning-rate": ("0.01", FRAMES),
    "dropout-schedule": ("0.3,0.3", FRAMES),
    "num-frames": ("5", FRAMES),
    "frame-subsampling-factor": ("2", CHAIN),
    "minibatch-size": ("3", FRAMES),
    "momentum": ("0.5", FRAMES),
    "max-param-change": ("0.001", FRAMES),
    "initial-model": ("larger.raw", FRAMES),
    "max-models-combine": ("1", LONG),
    "chain": ("other-chain", CHAIN),
    "leaky-hmm-coefficient": ("0.5", CHAIN),
    "xent-regularize": ("0.5", CHAIN),
    "output-l2-regularize": ("0.1", CHAIN),
    "l2-regularize-factor": ("0", CHAIN),
    "precision": ("bf16-emulated", CHAIN),
    "srand": ("1", FRAMES),
}
# Another value of each option, and the file into which it brings a text.
CHANGES_THE_REPORT = {
    "valid": ("feats.scp", "report.jsonl", b"valid"),
    "monitor": ("monitor", "report.jsonl", b"guesses"),
    "title": ("Tones", "report.html", b"<h1>Tones</h1>"),
}


def write_chain_inputs(shell):
    """Graphs for the words "a" and "b", and two denominators with different phone models."""
    write_hmm_files(shell, phones=3)
    shell.write("lexicon.txt", "a A\nb B\n")
    shell.write("text", "".join(f"u{n} {'ab'[n % 2]} a\n" for n in LENGTHS))
    shell.write(
        "chain.xconfig",
        "input name=input dim=1\n"
        "relu-layer name=hidden input=Append(-1,0,1) dim=8 l2-regularize=0.1\n"
        "output-layer name=output dim=6 include-log-softmax=false\n"
        "output-layer name=output-xent input=hidden dim=6\n",
    )
    shell.run("""set -e
        make-lang lexicon.txt lang && words-to-ids lang/words.txt ark:text ark:words
        nnet-init chain.xconfig - | nnet-am-init tree topo - 0.mdl
        compile-train-graphs tree 0.mdl lang/L.fst ark:words ark:graphs""")
    for folder, seed in (("chain", 1), ("other-chain", 2)):
        shell.run(f"""set -e; mkdir {folder}; cp 0.mdl {folder}
            text-to-phones --srand={seed} lang ark:words ark:- | chain-est-phone-lm ark:- lm.fst
            chain-make-den-fst tree 0.mdl lm.fst {folder}/den.fst {folder}/normalization.fst""")


@shared_folder
def baselines(shell):
    write_frames(shell, LENGTHS)
    write_chain_inputs(shell)
    shell.write("noise.txt", "".join(f"u{n}{f' {n % 2}' * n}\n" for n in LENGTHS))
    shell.run("ali-to-post ark:noise.txt ark:noise")
    shell.run("(cat config; echo output-node name=side input=a) | nnet-init - larger.raw")
    write_program(shell, "monitor", """#!/bin/sh\necho '{"guesses": 50}'\n""")
    for run, folder in BASELINES.items():
        shell.run(f"{TRAIN} {run.format('')} {folder}")


@pytest.fixture
def user(shell, baselines):
    shutil.copytree(baselines, shell.folder, dirs_exist_ok=True)
    return shell


def test_every_option_of_train_is_tried_here(shell):
    names = set(re.findall(r"^  --([\w-]+)=", shell.run(f"{TRAIN} --help").stdout, re.M))
    of_launcher = {"cmd", "data-jobs", "gpu", "num-threads", "mem", "loader-threads"}
    assert names - of_launcher == {*CHANGES_THE_MODEL, *CHANGES_THE_REPORT}


def test_without_a_change_lf_mmi_gives_the_same_model(user):
    """Or else a difference would prove nothing. For frames, the report's options show it."""
    user.run(f"{TRAIN} {CHAIN.format('')} exp")
    assert user.read("exp/final.raw") == user.read("lf-mmi/final.raw")


@pytest.mark.parametrize("name", [*CHANGES_THE_MODEL, *CHANGES_THE_REPORT])
def test_every_default_of_train_can_be_changed(user, name):
    if name in CHANGES_THE_MODEL:
        value, run = CHANGES_THE_MODEL[name]
        user.run(f"{TRAIN} {run.format(f'--{name}={value}')} exp")
        assert user.read("exp/final.raw") != user.read(f"{BASELINES[run]}/final.raw")
    else:
        value, file, text = CHANGES_THE_REPORT[name]
        user.run(f"{TRAIN} {FRAMES.format(f'--{name}={value}')} exp")
        assert text in user.read(f"exp/{file}")
        assert text not in user.read(f"frames/{file}")
        assert user.read("exp/final.raw") == user.read("frames/final.raw")
    assert f"--{name}={value} " in user.run(f"{TRAIN} --{name}={value} --help").stdout


def test_a_monitor_stops_the_training_and_a_second_run_too(user):
    write_program(
        user, "last", """#!/bin/sh\n[ "$2" != "$3" ] || { echo Hopeless >&2; exit 3; }\n"""
    )
    for _ in range(2):
        result = user.attempt(f"{TRAIN} {FRAMES.format('--monitor=last')} exp")
        assert (result.returncode, result.stderr.splitlines()[-1]) == (1, "train: error: Hopeless")
        assert not (user.folder / "exp/final.raw").exists()
