"""Folders that the release made give what they gave then. See tests/release/README.md."""

import json
import re
import shutil

import pytest
from networks import Model
from release_cases import (
    COMMANDS,
    RELEASE,
    STOPPED,
    experiment_command,
    write_test_inputs,
    write_training_inputs,
)
from training_data import launcher_that_first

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


@pytest.mark.parametrize("model", COMMANDS)
def test_a_model_can_be_fine_tuned_and_exported(shell, model):
    def results(folder):
        lines = shell.run(COMMANDS[model]["run"].format(model=folder)).stdout.splitlines()
        return [line.split("\t")[:2] for line in lines]

    output_of(shell, model, "run")
    write_training_inputs(shell)
    name = "labels.txt" if model == "classifier" else "sentences.txt"
    shell.run(
        f"jebena fine-tune --epochs=1 {model} {name} tuned && jebena export onnx tuned x.onnx"
    )
    assert results("tuned") == results(model)
    if model != "classifier":
        shell.run(f"jebena export vosk {model} vosk")
        assert results("vosk") == results(model)


@pytest.fixture
def experiments(shell):
    shutil.copytree(RELEASE / "experiments", shell.folder, dirs_exist_ok=True)
    return shell


def test_a_finished_experiment_is_left_as_it_is(experiments):
    before = experiments.snapshot()
    experiments.run(experiment_command("finished"))
    assert experiments.snapshot() == before
    experiments.stops(experiment_command("finished", "--srand=1"), '--srand was "0"')


def parameters(shell, model):
    return Model(shell, model).parameters("a")


def test_an_unfinished_experiment_goes_on_from_its_last_model(experiments):
    """That model is moved far off, to tell it from the others."""
    last = "unfinished/checkpoint/2.raw"
    experiments.run(f"nnet-copy --scale=-2 {last} {last} && cp {last} last.raw")
    experiments.stops(experiment_command("unfinished", "--epochs=3"), '--epochs was "2"')

    result = experiments.run(experiment_command("unfinished"))

    assert "Resuming after iteration 2 of 4" in result.stderr
    found, start = (parameters(experiments, name) for name in ("unfinished/final.raw", "last.raw"))
    assert found == pytest.approx(start, abs=0.1)
    assert found != pytest.approx(start, abs=1e-3)
    records = list(map(json.loads, experiments.read("unfinished/report.jsonl").splitlines()))
    assert [record["iteration"] for record in records] == [1, 2, 3, 4, "final"]
    assert records[-2]["learning_rate"] == pytest.approx(2 * 0.0002)


@pytest.mark.parametrize("name", STOPPED)
def test_a_model_that_was_left_partial_goes_on_from_its_last_network(shell, name):
    write_training_inputs(shell)
    write_test_inputs(shell)
    shutil.copytree(RELEASE / f"{name}.partial", shell.folder / f"{name}.partial")
    command = f"{STOPPED[name]} {name}"
    assert '--dim was "16"' in shell.attempt(f"{command} --dim=8").stderr
    stop = launcher_that_first(shell, "train", "exit 1")
    assert shell.attempt(f"{command} {stop}").returncode == 1

    messages = shell.run(command).stderr

    assert "Resuming after iteration 6 of 10" in messages
    assert re.findall(r"(?m)^iteration +(\d+)", messages) == ["7", "8", "9", "10"]
    model = "classifier" if "classifier" in name else "letters"
    heard = shell.run(COMMANDS[model]["run"].format(model=name)).stdout
    recorded = (RELEASE / "outputs" / f"{model}-run.txt").read_text("utf-8")
    assert re.sub(NUMBER, "", heard) == re.sub(NUMBER, "", recorded)
