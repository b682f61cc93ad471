"""Makes tests/release with the programs of an installed release; its README has the command."""

import shutil
import tempfile
from pathlib import Path

from conftest import Shell
from release_cases import (
    COMMANDS,
    RECOGNIZER,
    RELEASE,
    SMALL,
    STOPPED,
    experiment_command,
    write_test_inputs,
    write_training_inputs,
)
from training_data import SHORT, launcher_that_first, write_frames

# Records of a run, which name its machine and folder.
LEFT_OUT = shutil.ignore_patterns("report.*", "*.log", "*.sh", "settings.sum")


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


def make_stopped_trainings(shell):
    """Without their features, graphs and lists, which a later version makes anew."""
    write_training_inputs(shell)
    stop = launcher_that_first(shell, "train.7", "exit 1", "jebena run-local")
    bulk = (
        "*.ark",
        "*.log",
        "report.*",
        "feats",
        "x1*",
        "transcripts",
        "watched-graphs",
        "train.[0-9]*",
    )
    for name, command in STOPPED.items():
        shell.attempt(f"{command} {stop} {name}")
        shell.run(
            f"cd {name}.partial && rm -f wav.scp train-wav.scp"
            " && sed -i /--cmd=/d model/options.txt"
        )
        keep(shell.folder / f"{name}.partial", f"{name}.partial", shutil.ignore_patterns(*bulk))


for make in (make_models, make_experiments, make_stopped_trainings):
    with tempfile.TemporaryDirectory() as folder:
        make(Shell(Path(folder)))
