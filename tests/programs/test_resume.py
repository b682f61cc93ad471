"""However scripts/train.sh is stopped, the same command ends with the same model."""

import json
import os
import random
import re
import shlex
import shutil
import signal
import time

import pytest
from conftest import sampled, shared_folder
from processes import Family, freeze, wait_until, workers_of
from training_data import (
    GATED_EPOCHS,
    RUN_LOCAL,
    await_stall,
    gated_training,
    hold_at,
    launcher_that_first,
    release,
    write_gated_frames,
    write_program,
)

FINISHED = ["0.raw", "final.raw", "format", "log", "report.html", "report.jsonl", "settings.json"]


@shared_folder
def undisturbed(shell):
    """A folder with the data, and the experiment calm/."""
    write_gated_frames(shell)
    shell.run(gated_training("calm"))


@pytest.fixture
def user(shell, undisturbed):
    shutil.copytree(undisturbed, shell.folder, dirs_exist_ok=True)
    return shell


def assert_no_file_is_half_written(shell):
    exp = shell.folder / "exp"
    for model in [*exp.glob("*.raw"), *exp.glob("checkpoint/*.raw")]:
        assert model.read_bytes().rstrip().endswith(b"</Nnet3>"), model
    for record in [*exp.glob("*.json"), *exp.glob("log/*.json")]:
        assert json.loads(record.read_text())
    for lines in exp.glob("report.jsonl"):
        assert all(map(json.loads, lines.read_text().removesuffix("\n").split("\n")))
    for page in exp.glob("report.html"):
        assert page.read_text().endswith("</html>\n")
    for name in exp.glob("format"):
        assert name.read_text() == "jebena-experiment 1\n"


def scores_in_report(shell, folder):
    records = map(json.loads, shell.read(f"{folder}/report.jsonl").splitlines())
    return [(record["iteration"], record["objective"], record.get("change")) for record in records]


def assert_rerun_ends_as_undisturbed(shell):
    release(shell)
    messages = shell.run(gated_training("exp")).stderr
    assert shell.read("exp/final.raw") == shell.read("calm/final.raw")
    assert sorted(os.listdir(shell.folder / "exp")) == FINISHED
    assert scores_in_report(shell, "exp") == scores_in_report(shell, "calm")
    return messages


def stop_at(shell, reading, options=""):
    hold_at(shell, reading)
    with Family(shell, gated_training("exp", options)) as family:
        await_stall(shell)
        family.kill_all()
    (shell.folder / "exp/lock").unlink()
    release(shell)


def resumed_step(shell):
    return int(re.search(rb"Resuming at step (\d+)", shell.read("exp/log/train.log"))[1])


VICTIMS = ("a worker", "all", "script", "any one")


@pytest.mark.parametrize(
    "seed", [seed for victim in range(4) for seed in sampled(range(victim, 20, 4), 2)]
)
def test_a_kill_at_a_random_moment(user, seed):
    """It comes a few milliseconds after one of the readings, and before a later one."""
    draw, victim = random.Random(seed), VICTIMS[seed % 4]
    reading = 1 + seed * (GATED_EPOCHS - 4) // 20 + 2 * (victim == "a worker")
    hold_at(user, reading + 2)
    with Family(user, gated_training("exp")) as family:
        reads = user.folder / "reads"
        wait_until(lambda: reads.exists() and reads.stat().st_size >= reading)
        time.sleep(draw.uniform(0, 0.01))
        if victim == "all":
            family.kill_all()
        elif victim == "script":
            family.kill()
        else:
            candidates = (
                (lambda: workers_of(family).values()) if victim == "a worker" else family.members
            )
            while not freeze(member := draw.choice(sorted(candidates()))):
                pass
            os.kill(member, signal.SIGKILL)
        release(user)
        family.finish()
        assert_no_file_is_half_written(user)
        assert_rerun_ends_as_undisturbed(user)
        wait_until(lambda: not family.members())


def test_a_worker_that_dies_is_named_and_the_job_goes_on_from_its_checkpoint(user):
    hold_at(user, 20)
    with Family(user, gated_training("exp")) as family:
        await_stall(user)
        first, second = (workers_of(family)[rank] for rank in (0, 1))
        os.kill(second, signal.SIGKILL)
        wait_until(lambda: first not in family.members())
        release(user)
        status, messages = family.finish()
    assert status == 0
    assert re.search(rf"warning: .*worker 1 \(process {second}\) was killed by signal 9", messages)
    assert resumed_step(user) >= 36
    assert user.read("exp/final.raw") == user.read("calm/final.raw")


@pytest.mark.parametrize("receivers", ["script", "all"])
def test_sigterm_makes_a_checkpoint_in_the_middle_of_an_iteration(user, receivers):
    """The reading is the 17th of the training, in its steps 64 to 67. An iteration has 12."""
    hold_at(user, 18)
    with Family(user, gated_training("exp")) as family:
        await_stall(user)
        time.sleep(0.3)  # For the training to catch up with its loader.
        if receivers == "all":
            family.signal_all(signal.SIGTERM)
        else:
            family.process.terminate()
        time.sleep(0.5)  # For the signal to reach the workers.
        release(user)
        assert family.finish()[0] == -signal.SIGTERM
        wait_until(lambda: not family.members())
    step = int(re.search(rb"checkpoint at step (\d+)", user.read("exp/log/train.log"))[1])
    assert_rerun_ends_as_undisturbed(user)
    assert resumed_step(user) == step
    assert step % 12 != 0


def test_a_job_that_outlives_its_run_spoils_nothing(user):
    """It wakes in the middle of a new run with another seed."""
    write_program(user, "detached", f'#!/bin/sh\nexec setsid --wait --fork {RUN_LOCAL} "$@"\n')
    hold_at(user, 10)
    with Family(user, gated_training("exp", "--srand=1 --cmd=./detached")) as old:
        await_stall(user)
        old.kill()
        sleepers = workers_of(old).values()
        assert [freeze(worker) for worker in sleepers] == [True, True]
        shutil.rmtree(user.folder / "exp")
        hold_at(user, 20)
        with Family(user, gated_training("exp")) as new:
            await_stall(user)
            old.signal_all(signal.SIGCONT)
            release(user)
            assert new.finish()[0] == 0
        wait_until(lambda: not old.members())
    assert user.read("exp/final.raw") == user.read("calm/final.raw")


def test_a_full_disk(user):
    if user.attempt("unshare --map-root-user --mount true").returncode != 0:
        pytest.skip("a small disk needs a mount namespace")
    hold_at(user, 15)
    steps = f"""
        mkdir disk && mount -t tmpfs -o size=8m none disk || exit
        (until [ -e stalled ]; do sleep 0.01; done; sleep 0.3
          cat /dev/zero >disk/filler; rm hold) &
        ! {gated_training("disk/exp")} 2>messages || exit
        cp -r disk/exp exp && rm disk/filler && {gated_training("disk/exp")}
        cp disk/exp/final.raw ."""
    user.run(f"unshare --map-root-user --mount bash -c {shlex.quote(steps)}")
    assert re.match(rb"train: error: .*No space left", user.read("messages").splitlines()[-1])
    assert_no_file_is_half_written(user)
    assert user.read("final.raw") == user.read("calm/final.raw")


def test_finished_iterations_are_not_repeated_and_old_checkpoints_go(user):
    stop_at(user, 14)
    names = {re.sub(r"^state\.\d+", "own", x) for x in os.listdir(user.folder / "exp/checkpoint")}
    assert len(list(user.folder.glob("exp/checkpoint/state.*"))) <= 4
    assert names >= {"state", "own.0", "own.1"}
    assert not any(name.endswith(".raw") for name in names)
    assert_rerun_ends_as_undisturbed(user)
    assert resumed_step(user) >= 24


@pytest.mark.parametrize("threads", [2, 5])
def test_the_number_of_loader_threads_changes_no_byte(user, threads):
    user.run(gated_training("exp", f"--loader-threads={threads} --data-jobs={threads}"))
    assert user.read("exp/final.raw") == user.read("calm/final.raw")


def test_a_finished_run_is_a_quiet_success_whatever_the_launcher(user):
    before = user.snapshot()
    assert user.run(gated_training("calm", "--cmd=false --mem=1G --data-jobs=3")).stderr == ""
    assert user.snapshot() == before


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ("true", "--epochs=3", '--epochs was "30" and is now "3"'),
        ("true", "--num-threads=2 --srand=1", '--srand was "0" and is now "1", --num-threads'),
        ("true", "--valid=", "--valid is no longer used"),
        ("echo >>config", "", "config has changed"),
        ("sed -i 1d feats.scp", "", "feats.scp has changed"),
        ("copy-matrix --scale=2 ark:feats.txt ark:feats.ark", "", "feats.ark has changed"),
        ("copy-post --scale=2 ark:targets ark:targets", "", "targets has changed"),
        ("echo jebena-experiment 2 >calm/format", "", '"jebena-experiment 2"'),
    ],
)
def test_changed_settings_and_data_are_named(user, change, options, words):
    user.run(change)
    user.stops(gated_training("calm", options), words)


def test_an_unfinished_run_takes_the_same_data_made_anew_but_no_other_settings(user):
    stop_at(user, 20)
    user.stops(gated_training("exp", "--momentum=0.5"), "--momentum", "remove it to start anew")
    write_gated_frames(user)
    assert_rerun_ends_as_undisturbed(user)


def test_settings_may_change_while_nothing_is_trained(user):
    refuse = launcher_that_first(user, "train", "exit 1")
    assert user.attempt(gated_training("exp", f"--srand=5 {refuse}")).returncode == 1
    assert re.search("warning: .*anew.*--srand", assert_rerun_ends_as_undisturbed(user))


def test_two_runs_cannot_share_a_folder(user):
    hang = launcher_that_first(user, "train", f"touch {user.folder}/asleep; sleep 600")
    with Family(user, gated_training("exp", hang)) as first:
        wait_until((user.folder / "asleep").exists)
        user.stops(gated_training("exp"), "another run", f"process {first.process.pid} ")


def test_another_tools_experiment_is_left_alone(user):
    user.run("mkdir exp && cp calm/0.raw exp")
    user.stops(gated_training("exp"), "exp/0.raw exists")
