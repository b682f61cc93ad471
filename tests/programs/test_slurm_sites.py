"""The Slurm launcher at sites with several clusters, busy controllers and rare states of jobs."""

import json
import signal
import sys
from pathlib import Path

import pytest
from conftest import sampled
from processes import Family, wait_until
from training_data import RUN_SLURM, write_program

JOB = "log echo ran '>>runs'"
TIMED_OUT = "Socket timed out on send/recv operation"
STANDBY = "Slurm backup controller in standby mode"
RATE_LIMIT = "Rate limit exceeded, please retry momentarily"

# The launcher as it is, but with a clock that runs fifty times as fast.
HURRY = """import runpy, sys, time
sleep, clock = time.sleep, time.monotonic
time.sleep, time.monotonic = lambda seconds: sleep(seconds / 50), lambda: 50 * clock()
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""
LAUNCH = f"{sys.executable} -S hurry.py {RUN_SLURM} --retries 0"


@pytest.fixture
def site(shell):
    """Takes the plan of mock_slurm.py."""
    mock = Path(__file__).with_name("mock_slurm.py")
    for name in ("sbatch", "squeue", "scancel"):
        text = f'#!/bin/sh\nexec {sys.executable} -S "{mock}" {name} "$@"\n'
        write_program(shell, f"bin/{name}", text)
    shell.env["PATH"] = f"{shell.folder}/bin:{shell.env['PATH']}"
    shell.write("hurry.py", HURRY)
    shell.write("calls", "")
    return lambda **plan: shell.write("plan.json", json.dumps(plan))


def calls(shell, name):
    return [line for line in shell.read("calls").decode().splitlines() if line.startswith(name)]


@pytest.mark.parametrize("options", ["-M far", "-M near,far", ""])
def test_jobs_are_followed_to_the_cluster_that_sbatch_names(shell, site, options):
    site(cluster="far", squeue=["PENDING", "PENDING", "TIMEOUT"])
    shell.run(f"{LAUNCH} --retries 1 {options} {JOB}")
    assert shell.read("runs") == b"ran\n"
    assert len(calls(shell, "sbatch")) == 2
    (cancel,) = calls(shell, "scancel")
    assert cancel.endswith("--clusters=far 1_1")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_jobs_on_another_cluster_end_with_the_launcher(shell, site, number):
    site(cluster="far", squeue=1000 * ["PENDING"])
    with Family(shell, f"{LAUNCH} {JOB}") as family:
        wait_until(lambda: calls(shell, "squeue"))
        family.process.send_signal(number)
        wait_until(lambda: not family.members())
    assert any(call.endswith("--clusters=far") for call in calls(shell, "scancel"))


def test_cancelling_outlasts_a_busy_controller(shell, site):
    site(squeue=1000 * ["PENDING"], scancel=[STANDBY])
    with Family(shell, f"{LAUNCH} {JOB}") as family:
        wait_until(lambda: calls(shell, "squeue"))
        family.process.terminate()
        wait_until(lambda: not family.members())
    assert len(calls(shell, "scancel")) == 2


@pytest.mark.parametrize(
    "error",
    [
        RATE_LIMIT,
        STANDBY,
        "Controller is in standby mode, try a different controller",
        "Unable to contact slurm controller (connect failure)",
        "Zero Bytes were transmitted or received",
    ],
)
def test_a_busy_controller_is_waited_for(shell, site, error):
    site(sbatch=2 * [["refused", error]], squeue=[error, None, None, error])
    assert error in shell.run(f"{LAUNCH} {JOB}").stderr
    assert shell.read("runs") == b"ran\n"


def test_a_refusal_is_not_tried_again(shell, site):
    site(sbatch=[["refused", "Invalid account or account/partition combination specified"]])
    assert "error: cannot submit" in shell.attempt(f"{LAUNCH} {JOB}").stderr
    assert len(calls(shell, "sbatch")) == 1


@pytest.mark.parametrize(
    ("cluster", "command"),
    [
        (None, LAUNCH),
        ("far", f"{LAUNCH} -M near,far"),
        ("far", f"SBATCH_CLUSTERS=far {LAUNCH}"),
        ("far", f"WHERE=far {LAUNCH} --config site.conf"),
    ],
    ids=["local", "option", "variable", "config"],
)
def test_a_submission_that_timed_out_is_looked_for(shell, site, cluster, command):
    site(cluster=cluster, sbatch=[["queued", TIMED_OUT]], squeue=[RATE_LIMIT, *2 * ["PENDING"]])
    shell.write("site.conf", 'command sbatch --clusters="$WHERE"\n')
    shell.run(f"{command} {JOB}")
    assert (len(calls(shell, "sbatch")), shell.read("runs")) == (1, b"ran\n")


def test_a_submission_that_is_accepted_after_the_look_still_runs_once(shell, site):
    site(sbatch=[["late", TIMED_OUT]], squeue=["PENDING"])
    shell.run(f"{LAUNCH} {JOB}")
    assert len(calls(shell, "sbatch")) == 2
    assert shell.read("runs") == b"ran\n"


# Slurm's other states and flags that do not end a job.
PASSING_STATES = """CONFIGURING COMPLETING EXPEDITING POWER_UP_NODE REQUEUED REQUEUE_FED
    REQUEUE_HOLD RESIZING REVOKED SIGNALING SPECIAL_EXIT STOPPED SUSPENDED UPDATE_DB"""


@pytest.mark.parametrize(
    "state", ["STAGE_OUT", "RESV_DEL_HOLD", "NOT_YET_INVENTED", *sampled(PASSING_STATES.split(), 2)]
)
def test_a_job_is_not_given_up_in_a_state_that_passes(shell, site, state):
    site(squeue=3 * [state])
    assert shell.run(f"{LAUNCH} {JOB}").stderr == ""
    assert (shell.read("runs"), calls(shell, "scancel")) == (b"ran\n", [])


def test_pre_emption_uses_up_no_attempt(shell, site):
    site(squeue=4 * ["PREEMPTED"])
    assert shell.run(f"{LAUNCH} {JOB}").stderr.count("was PREEMPTED") == 4
    assert shell.read("runs") == b"ran\n"


def test_nor_does_it_if_the_job_first_fails_of_its_signal(shell, site):
    site(squeue=["PREEMPTED"])
    write_program(
        shell,
        "eager",
        '#!/bin/sh\nid=$(sbatch "$@")\n'
        "SLURM_ARRAY_JOB_ID=$id SLURM_ARRAY_TASK_ID=1 bash $id.queued; echo $id\n",
    )
    shell.write("site.conf", "command ./eager\n")
    result = shell.run(f"{LAUNCH} --config site.conf log mkdir began '&&' exit 143\\; true")
    assert "was PREEMPTED" in result.stderr
    assert b"with status 143" in shell.read("log.attempt1")


def test_a_job_sees_gpus_only_if_it_asked_for_one_or_was_given_one(shell, site):
    site()
    job = "log echo '${CUDA_VISIBLE_DEVICES-all}' '>>seen'"
    shell.env.pop("CUDA_VISIBLE_DEVICES", None)
    shell.run(f"{LAUNCH} {job}; {LAUNCH} --gpu 1 {job}")
    shell.write("bin/squeue", shell.read("bin/squeue").replace(b"exec", b"SLURM_JOB_GPUS=3 exec"))
    shell.run(f"{LAUNCH} {job}")
    assert shell.read("seen").split() == [b"-1", b"all", b"all"]
    shell.stops(f"JEBENA_DEVICE=cpu {RUN_SLURM} --gpu 1 {job}", "--gpu", "JEBENA_DEVICE=cpu")
