"""The Slurm launcher, and training through it, on the cluster of tools/test-slurm."""

import os
import re
import shlex
import signal

import pytest
from conftest import ROOT
from processes import Family, wait_until, workers_of
from test_launchers import Contract
from tones import ODD_FOLDER, write_two_speakers
from training_data import (
    RUN_SLURM,
    await_stall,
    gated_training,
    hold_at,
    release,
    write_gated_frames,
    write_program,
)

assert "JEBENA_TEST_SLURM" in os.environ, "run these with make test-cluster"

# Hangs the first time, and succeeds the second.
ONCE_STUCK = "mkdir began '||' exit 0\\; sleep 600"


def queue(shell, field="%i"):
    return shell.run(f"squeue --noheader --array --format={field}").stdout.split()


@pytest.fixture(autouse=True)
def _nothing_stays_in_the_queue(shell):
    yield
    wait_until(lambda: not queue(shell))


class TestSlurm(Contract):
    launcher = RUN_SLURM
    last_line = r"# Finished at .* with status 0"


def test_an_array_spreads_over_the_nodes_with_the_users_path_sh(shell):
    shell.write("path.sh", "export GREETING=hello\n")
    wait = "until [ -e node1 -a -e node2 ]\\; do sleep 0.1\\; done"
    shell.run(
        f"{RUN_SLURM} --num-threads 4 JOB=1:2 JOB.log echo '$GREETING' '>$SLURMD_NODENAME;' {wait}"
    )
    assert shell.read("node1") == shell.read("node2") == b"hello\n"


def test_a_job_that_slurm_refuses_is_an_error(shell):
    shell.stops(f"{RUN_SLURM} -p absent log true", "cannot submit", "partition")


@pytest.mark.parametrize(
    "mishap",
    [
        "scancel {job}",
        "scancel --signal=KILL --full {job}",
        "scontrol update nodename={node} state=down reason=test",
    ],
)
def test_a_job_that_is_cancelled_or_loses_its_node_runs_again(shell, mishap):
    with Family(shell, f"{RUN_SLURM} log {ONCE_STUCK}") as family:
        wait_until((shell.folder / "began").exists)
        (job,), (node,) = queue(shell), queue(shell, "%N")
        shell.run(mishap.format(job=job, node=node))
        status, messages = family.finish()
    shell.attempt(f"scontrol update nodename={node} state=resume")
    assert status == 0
    assert messages.count("trying it again") == 1
    assert (shell.folder / "log.attempt1").exists()


def test_a_job_that_is_pre_empted_keeps_its_only_attempt(shell):
    with Family(shell, f"{RUN_SLURM} --retries 0 log {ONCE_STUCK}") as family:
        wait_until((shell.folder / "began").exists)
        (node,) = queue(shell, "%N")
        shell.run(f"sbatch -p urgent -w {node} -c 4 -o /dev/null --wrap true")
        status, messages = family.finish()
    assert status == 0
    assert "was PREEMPTED" in messages


def test_a_submission_whose_answer_is_lost_runs_once(shell):
    lose = 'sbatch "$@" >>accepted; echo Socket timed out on send/recv operation >&2; exit 1'
    write_program(shell, "lossy", f"#!/bin/sh\n{lose}\n")
    shell.write("slurm.conf", "command ./lossy -b now+3\n")
    shell.run(f"{RUN_SLURM} --config slurm.conf JOB=1:2 JOB.log echo JOB '>>ran'")
    assert len(shell.read("accepted").split()) == 1
    assert sorted(shell.read("ran").split()) == [b"1", b"2"]


def test_a_job_that_was_given_no_gpu_sees_none(shell):
    shell.run(f"SLURM_JOB_GPUS=0 {RUN_SLURM} log echo '$CUDA_VISIBLE_DEVICES' '>seen'")
    assert shell.read("seen") == b"-1\n"


def test_a_job_that_is_cancelled_in_the_queue_is_not_waited_for(shell):
    with Family(shell, f"{RUN_SLURM} --retries 0 -b now+1hour JOB=1:2 JOB.log true") as family:
        wait_until(lambda: len(queue(shell)) == 2)
        for job in queue(shell):
            shell.run(f"scancel {job}")
        status, messages = family.finish()
    assert status == 1
    assert "2 of 2 jobs failed; job 1 was " in messages


@pytest.mark.parametrize("mishap", ["a worker dies", "pre-emption", "the script dies"])
def test_training_on_both_nodes_goes_on_after_a_mishap_and_ends_as_a_local_one(shell, mishap):
    write_gated_frames(shell)
    shell.run(gated_training("calm"))
    hold_at(shell, 18)
    command = gated_training("exp", "--cmd='run-slurm.py -N 2'")
    with Family(shell, command) as family:
        await_stall(shell)
        assert queue(shell, "%N") == ["node[1-2]"]
        if mishap == "a worker dies":
            os.kill(workers_of(family)[1], signal.SIGKILL)
        elif mishap == "pre-emption":
            shell.run("sbatch -p urgent -w node2 -c 4 -o /dev/null --wrap true")
            wait_until(lambda: "COMPLETING" in queue(shell, "%T"))
        else:
            family.kill()
        release(shell)
        status, messages = family.finish()
    if mishap == "the script dies":
        shell.run(command)
    else:
        assert status == 0, messages
        assert {"a worker dies": "task 1: Killed", "pre-emption": "PREEMPTED"}[mishap] in messages
    step = int(re.search(rb"Resuming at step (\d+)", shell.read("exp/log/train.log"))[1])
    assert step >= 48
    assert mishap != "pre-emption" or step % 12 != 0, "the checkpoint is not that of the signal"
    assert shell.read("exp/final.raw") == shell.read("calm/final.raw")


def test_fsdd_with_four_jobs_gives_the_local_model(shell):
    write_two_speakers(shell)
    recipe = f"{shlex.quote(str(ROOT / 'egs/fsdd/run.sh'))} --corpus . --jobs 4"
    local = shell.run(f"{recipe} --dir local").stdout
    slurm = shell.run(
        f"{recipe} --dir {shlex.quote(ODD_FOLDER)} --cmd run-slurm.py --data-jobs 4 --mem 1G"
    ).stdout
    assert shell.read(f"{ODD_FOLDER}/model/final.raw") == shell.read("local/model/final.raw")
    assert b"# Running on node" in shell.read(f"{ODD_FOLDER}/model/log/train.log")
    assert slurm.split("To classify")[0] == local.split("To classify")[0]
