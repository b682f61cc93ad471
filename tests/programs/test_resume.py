"""However scripts/train.sh is stopped, the same command ends with the same model."""

import contextlib
import json
import os
import random
import re
import shlex
import shutil
import signal
import subprocess
import time

import pytest
from conftest import sampled, shared_folder
from processes import Family, freeze, wait_until
from training_data import SHORT, launcher_that_first, short_training, write_frames

FINISHED = ["0.raw", "final.raw", "format", "log", "report.html", "report.jsonl", "settings.json"]


@shared_folder
def undisturbed(shell):
    """A folder with the data, the experiment calm/, and the seconds that this took."""
    write_frames(shell, SHORT)
    began = time.monotonic()
    shell.run(short_training("calm"))
    shell.write("seconds", str(time.monotonic() - began))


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
    for log in exp.glob("log/progress.*.log"):
        assert "# Ended (code 0)" in log.read_text()
    for name in exp.glob("format"):
        assert name.read_text() == "jebena-experiment 1\n"


def scores_in_report(shell, folder):
    records = map(json.loads, shell.read(f"{folder}/report.jsonl").splitlines())
    return [(record["iteration"], record["objective"], record.get("change")) for record in records]


def assert_rerun_ends_as_undisturbed(shell):
    messages = shell.run(short_training("exp")).stderr
    assert shell.read("exp/final.raw") == shell.read("calm/final.raw")
    assert sorted(os.listdir(shell.folder / "exp")) == FINISHED
    assert set(os.listdir(shell.folder / "exp/log")) >= set(os.listdir(shell.folder / "calm/log"))
    assert scores_in_report(shell, "exp") == scores_in_report(shell, "calm")
    return messages


def stop_before(shell, job):
    option = launcher_that_first(shell, job, "echo no more today; exit 1")
    assert shell.attempt(short_training("exp", option)).stderr.endswith("no more today\n")


def kill(family, victim, draw):
    """Returns whether the victim was still running."""
    if victim == "any one":
        while family.process.poll() is None:
            members = sorted(family.members())
            if members and freeze(member := draw.choice(members)):
                os.kill(member, signal.SIGKILL)
                return True
        return False
    if victim == "script":
        family.process.kill()
    else:
        family.signal_all(signal.SIGKILL)
    return family.process.wait() == -signal.SIGKILL


VICTIMS = ("script", "any one", "all", "any one")


@pytest.mark.parametrize(
    "seed", [seed for victim in range(4) for seed in sampled(range(victim, 20, 4), 2)]
)
def test_a_kill_at_a_random_moment(user, seed):
    draw = random.Random(seed)
    fraction = (seed + draw.random()) / 20
    seconds = float(user.read("seconds"))
    for _ in range(10):
        began = time.monotonic()
        with Family(user, short_training("exp")) as family:
            with contextlib.suppress(subprocess.TimeoutExpired):
                family.process.wait(fraction * seconds)
            if kill(family, VICTIMS[seed % 4], draw):
                family.process.wait()
                assert_no_file_is_half_written(user)
                assert_rerun_ends_as_undisturbed(user)
                wait_until(lambda: not family.members())
                return
            assert family.process.wait() == 0
        # This run was faster than the one that was timed.
        seconds = 0.9 * min(seconds, time.monotonic() - began)
        shutil.rmtree(user.folder / "exp")
    pytest.fail("the training had always ended before the kill")


def test_a_job_that_outlives_its_run_spoils_nothing(user):
    """It wakes in the middle of a new run with another seed."""
    wait = f"touch {user.folder}/asleep; trap '' TERM; flock {user.folder}/gate true"
    late = launcher_that_first(user, "train.2", wait)
    with Family(user, "flock gate sh -c 'touch shut; sleep 600'") as gate:
        wait_until((user.folder / "shut").exists)
        with Family(user, short_training("exp", f"--srand=1 {late}")) as old:
            wait_until((user.folder / "asleep").exists)
            old.kill()
            shutil.rmtree(user.folder / "exp", ignore_errors=True)
            with Family(user, short_training("exp")) as new:
                wait_until((user.folder / "exp/log/iteration.1.json").exists)
                gate.kill_all()
                assert new.finish()[0] == 0
    assert user.read("exp/final.raw") == user.read("calm/final.raw")


def test_a_full_disk(user):
    if user.attempt("unshare --map-root-user --mount true").returncode != 0:
        pytest.skip("a small disk needs a mount namespace")
    fill = launcher_that_first(user, "train.3", f"cat /dev/zero >{user.folder}/disk/filler")
    steps = f"""
        mkdir disk && mount -t tmpfs -o size=8m none disk || exit
        ! {short_training("disk/exp", fill)} 2>messages || exit
        cp -r disk/exp exp && rm disk/filler && {short_training("disk/exp")}
        cp disk/exp/final.raw ."""
    user.run(f"unshare --map-root-user --mount bash -c {shlex.quote(steps)}")
    assert re.match(rb"train: error: .*No space left", user.read("messages").splitlines()[-1])
    assert_no_file_is_half_written(user)
    assert user.read("final.raw") == user.read("calm/final.raw")


def test_finished_iterations_are_not_repeated_and_old_models_go(user):
    stop_before(user, "train.4")
    assert sorted(os.listdir(user.folder / "exp/checkpoint")) == ["2.raw", "3.raw", "plan"]
    messages = assert_rerun_ends_as_undisturbed(user)
    assert "Resuming after iteration 3 of 4" in messages
    assert not re.search("^iteration [12]/", messages, re.M)


def test_a_finished_run_is_a_quiet_success_whatever_the_launcher(user):
    before = user.snapshot()
    assert user.run(short_training("calm", "--cmd=false --mem=1G --data-jobs=3")).stderr == ""
    assert user.snapshot() == before


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ("true", "--epochs=3", '--epochs was "2" and is now "3"'),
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
    user.stops(short_training("calm", options), words)


def test_an_unfinished_run_takes_the_same_data_made_anew_but_no_other_settings(user):
    stop_before(user, "combine")
    user.stops(short_training("exp", "--momentum=0.5"), "--momentum", "remove it to start anew")
    write_frames(user, SHORT)
    assert_rerun_ends_as_undisturbed(user)


def test_settings_may_change_while_nothing_is_trained(user):
    refuse = launcher_that_first(user, "train.1", "exit 1")
    assert user.attempt(short_training("exp", f"--srand=5 {refuse}")).returncode == 1
    assert re.search("warning: .*anew.*--srand", assert_rerun_ends_as_undisturbed(user))


def test_two_runs_cannot_share_a_folder(user):
    hang = launcher_that_first(user, "train.1", f"touch {user.folder}/asleep; sleep 600")
    with Family(user, short_training("exp", hang)) as first:
        wait_until((user.folder / "asleep").exists)
        user.stops(short_training("exp"), "another run", f"process {first.process.pid} ")


def test_another_tools_experiment_is_left_alone(user):
    user.run("mkdir exp && cp calm/0.raw exp")
    user.stops(short_training("exp"), "exp/0.raw exists")
