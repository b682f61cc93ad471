"""Makes tests/release with the programs of an installed release; its README has the command."""

import random
import shutil
import tempfile
from pathlib import Path

from conftest import Shell
from release_cases import (
    COMMANDS,
    LABELS,
    RELEASE,
    WORDS,
    experiment_command,
    speech,
    write_test_inputs,
)
from training_data import SHORT, launcher_that_first, write_frames

SMALL = "--sample-rate=8000 --subtract-mean=false --dim=16 --strides=3 --minibatch-size=4"
RECOGNIZER = f"jebena train recognizer {SMALL} --epochs=20 --speeds=1 --valid-percent=5"
PHONES = {"A": "LOW", "é": "MID", "b": "HIGH", ",": "TOP"}
# Records of a run, which name its machine and folder.
LEFT_OUT = shutil.ignore_patterns("report.*", "*.log", "*.sh", "settings.sum")


def write_training_inputs(shell):
    chance = random.Random(1)
    sentences, labels = [], []
    for take in range(40):
        words = chance.choices(WORDS, k=chance.randint(1, 4))
        shell.write(f"take{take}.wav", speech(words, take))
        sentences.append(f"take{take}.wav\t{' '.join(words)}\n")
        label = list(LABELS)[take % len(LABELS)]
        shell.write(f"tone{take}.wav", speech([LABELS[label]], take))
        labels.append(f"tone{take}.wav\t{label}\n")
    shell.write("sentences.txt", "".join(sentences))
    shell.write("labels.txt", "".join(labels))
    shell.write("words.dict", "".join(f"{w} {' '.join(PHONES[c] for c in w)}\n" for w in WORDS))


def keep(source, name, ignore=LEFT_OUT):
    shutil.rmtree(RELEASE / name, ignore_errors=True)
    shutil.copytree(source, RELEASE / name, ignore=ignore)


def make_models(shell):
    write_training_inputs(shell)
    write_test_inputs(shell)
    shell.run(f"jebena train classifier {SMALL} labels.txt classifier")
    shell.run(f"{RECOGNIZER} sentences.txt letters")
    shell.run(f"{RECOGNIZER} --lexicon=words.dict sentences.txt lexicon")
    (RELEASE / "outputs").mkdir(exist_ok=True)
    for model, commands in COMMANDS.items():
        keep(shell.folder / model, model, shutil.ignore_patterns("log", "report.*"))
        for name, command in commands.items():
            output = shell.run(command.format(model=model)).stdout
            (RELEASE / "outputs" / f"{model}-{name}.txt").write_text(output)


def make_experiments(shell):
    write_frames(shell, SHORT)
    shell.run(experiment_command("finished"))
    stop = launcher_that_first(shell, "train.3", "exit 1", "jebena run-local")
    shell.attempt(experiment_command("unfinished", stop))
    shell.run("rm -r meddler feats.txt labels.txt finished/log")
    keep(shell.folder, "experiments")


for make in (make_models, make_experiments):
    with tempfile.TemporaryDirectory() as folder:
        make(Shell(Path(folder)))
