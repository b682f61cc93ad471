"""Folders that the release made give what they gave then. See tests/release/README.md."""

import re
import shutil

import pytest
from release_cases import COMMANDS, RELEASE, experiment_command, write_test_inputs

NUMBER = r"-?\d+\.\d+(?:e-?\d+)?"


def assert_alike(found, expected, tolerance):
    """Other processors round in other ways."""
    assert re.split(NUMBER, found) == re.split(NUMBER, expected)
    assert list(map(float, re.findall(NUMBER, found))) == pytest.approx(
        list(map(float, re.findall(NUMBER, expected))), abs=tolerance
    )


def output_of(shell, model, name):
    shutil.copytree(RELEASE / model, shell.folder / model)
    write_test_inputs(shell)
    return shell.run(COMMANDS[model][name].format(model=model)).stdout


@pytest.mark.parametrize(
    ("model", "name"), [(model, name) for model in COMMANDS for name in COMMANDS[model]]
)
def test_a_model_gives_the_recorded_output(shell, model, name):
    found = output_of(shell, model, name)
    recorded = (RELEASE / "outputs" / f"{model}-{name}.txt").read_text("utf-8")
    if name == "evaluate":  # Further figures may follow.
        found = found[: len(recorded)]
    assert_alike(found, recorded, tolerance=0.015)


def test_a_changed_copy_of_a_recognizer_has_no_held_out_speech_and_no_paths(shell):
    output_of(shell, "lexicon", "arpa")
    assert not list(shell.folder.glob("lexicon-arpa/held-out*"))
    assert b"--lexicon=FILE\n" in shell.read("lexicon-arpa/options.txt")
    assert (shell.folder / "lexicon-arpa/log/weights.txt").exists()


@pytest.fixture
def experiments(shell):
    shutil.copytree(RELEASE / "experiments", shell.folder, dirs_exist_ok=True)
    return shell


def test_a_finished_experiment_is_left_as_it_is(experiments):
    before = experiments.snapshot()
    experiments.run(experiment_command("finished"))
    assert experiments.snapshot() == before
    experiments.stops(experiment_command("finished", "--srand=1"), '--srand was "0"')


def test_an_unfinished_experiment_ends_as_the_finished_one(experiments):
    result = experiments.run(experiment_command("unfinished"))
    assert "Resuming after iteration 2 of 4" in result.stderr
    found, expected = (
        experiments.run(f"nnet-copy --binary=false {folder}/final.raw -").stdout
        for folder in ("unfinished", "finished")
    )
    assert_alike(found, expected, tolerance=1e-4)
