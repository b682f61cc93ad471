"""Runs a launcher's jobs as Slurm arrays.

A job that ends leaves a file with its status, and looking for those costs the controller nothing.
It is only asked, ever more rarely, to learn of jobs that ended without leaving one, and of why a
job failed.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import tempfile
import time
from typing import NamedTuple

from jebena.command import Failure, warn
from jebena.launcher import Job, Request, failure_of
from jebena.slurm import Slurm, Standing, Task, Unreachable
from jebena.slurm_config import submit_command
from jebena.slurm_submission import Submitter

ABSENT = Standing("LOST", "")
FILE_DELAY = 90  # Seconds for which NFS may hide a new file.
# The states that end a job, with the seconds for which its status may still arrive. In any other,
# such as STAGE_OUT, RESV_DEL_HOLD or one that Slurm has yet to invent, it is waited for.
ENDS = {
    **dict.fromkeys(["BOOT_FAIL", "CANCELLED", "DEADLINE", "NODE_FAIL", "OUT_OF_MEMORY"], 0),
    **dict.fromkeys(["PREEMPTED", "TIMEOUT"], 0),
    **dict.fromkeys(["FAILED", ABSENT.state], 1),
    "COMPLETED": FILE_DELAY,
    "COMPLETING": 600,  # With a process that cannot be killed, it lasts for ever.
}
CAUSE_DELAY = 30  # Seconds for the controller to tell that a job which failed was pre-empted.
MOST_SILENCE = 1800  # Seconds without an answer from the controller.
LONG_WAIT = 600  # Seconds in the queue, after which the user is told why.

# Unless a site confines jobs to their devices, one that was given no GPU sees all of its node's.
HIDE_GPUS = """
[[ -n $SLURM_JOB_GPUS ]] || export {CUDA,ROCR}_VISIBLE_DEVICES=-1 GPU_DEVICE_ORDINAL=-1
"""

SCRIPT = """
cd {folder} || exit
number=$SLURM_ARRAY_TASK_ID marker={markers}/${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID
variable={variable} log={log} text={text}
[[ -z $variable ]] || log=${{log//"$variable"/$number}} text=${{text//"$variable"/$number}}
exec >>"$log" 2>&1 || exit
printf '# %s\\n# Running on %s\\n# Started at %s\\n#\\n' "$text" "$SLURMD_NODENAME" "$(date)"
trap 'sleep 0.2; kill -KILL -$$' TERM # Without cgroups, Slurm loses sight of orphans.
{start}bash -c '[[ ! -f path.sh ]] || . ./path.sh'$'\\n'"$text"
status=$?
echo "# Accounting: time=$SECONDS threads={threads}"
echo "# Finished at $(date) with status $status"
: >"$marker.$status"
exit "$status"
"""

# A task that fails ends the others. Since Slurm 22.05, srun does not take its cores from sbatch.
START_TASKS = """srun --mpi=pmix --kill-on-bad-exit --export=ALL \\
  ${SLURM_CPUS_PER_TASK:+--cpus-per-task=$SLURM_CPUS_PER_TASK} """


class Failed(NamedTuple):
    status: int
    since: float


class Batch:
    def __init__(self, request: Request, slurm: Slurm, markers: str) -> None:
        self.slurm, self.markers = slurm, markers
        self.limit = request.number_option("max_jobs_run", 0)
        self.script = SCRIPT.format(
            folder=shlex.quote(os.getcwd()),
            markers=shlex.quote(markers),
            variable=shlex.quote(request.variable or ""),
            log=shlex.quote(request.log),
            text=shlex.quote(request.text),
            start=START_TASKS if request.number_option("tasks", 0) else "",
            threads=request.number_option("num_threads", 1),
        )
        if not request.number_option("gpu", 0):
            self.script = HIDE_GPUS + self.script
        self.submitter = Submitter(slurm, markers)
        self.waiting: list[Job] = []
        self.submitted: dict[Task, Job] = {}
        self.failed: dict[Task, Failed] = {}
        self.gone_since: dict[Task, float] = {}
        self.started = self.submitted_at = self.asked_at = self.answered_at = time.monotonic()
        self.has_explained_wait = False

    def run(self, jobs: list[Job]) -> None:
        self.waiting = list(jobs)
        while self.waiting or self.submitted:
            # Slurm limits each array by itself, so under a limit retries wait their turn.
            if self.waiting and not (self.limit and self.submitted):
                self.submit()
            age = time.monotonic() - self.submitted_at
            time.sleep(min(0.05 + age / 100, 2))
            self.collect_markers()
            interval = 2 if self.failed else min(2 + age / 5, 60)
            if self.submitted and time.monotonic() - self.asked_at > interval:
                self.ask_controller()

    def submit(self) -> None:
        jobs = sorted(self.waiting, key=lambda job: job.number)
        for job in jobs:
            job.begin_attempt()
        array = self.submitter.submit(self.script, [job.number for job in jobs], self.limit)
        self.submitted.update({Task(array, job.number): job for job in jobs})
        self.waiting = []
        self.submitted_at = self.asked_at = self.answered_at = time.monotonic()

    def end(self, task: Task, failure: str | None) -> None:
        job = self.submitted.pop(task)
        self.failed.pop(task, None)
        if job.end_attempt(failure):
            self.waiting.append(job)

    def collect_markers(self) -> None:
        """A job may fail of the signal that pre-empts it, so a failure awaits the controller."""
        tasks, now = {str(task): task for task in self.submitted}, time.monotonic()
        for name in os.listdir(self.markers):
            job, _, status = name.partition(".")
            if job in tasks and status == "0":
                self.end(tasks[job], None)
            elif job in tasks:
                failed = self.failed.setdefault(tasks[job], Failed(int(status), now))
                if now - failed.since > CAUSE_DELAY:
                    self.end(tasks[job], failure_of(failed.status))

    def ask_controller(self) -> None:
        self.asked_at = now = time.monotonic()
        standings: dict[Task, Standing] = {}
        try:
            for cluster in {task.array.cluster for task in self.submitted}:
                standings |= self.slurm.standings(cluster)
        except Unreachable as error:
            if now - self.answered_at > MOST_SILENCE:
                raise Failure(f"no answer for {MOST_SILENCE // 60} minutes: {error}") from error
            return
        self.answered_at = now
        self.collect_markers()
        for task in list(self.submitted):
            self.judge(task, standings.get(task, ABSENT), now)

    def judge(self, task: Task, standing: Standing, now: float) -> None:
        state, reason = standing
        if state not in ENDS and not reason.startswith("launch failed"):  # That is held for good.
            self.gone_since.pop(task, None)
            self.explain_wait(task, standing, now)
        elif state == "PREEMPTED":
            self.submitted[task].retries += 1  # The job is not at fault.
            self.give_up(task, state)
        elif task in self.failed:
            if state != "COMPLETING":
                self.end(task, failure_of(self.failed[task].status))
        elif now - self.gone_since.setdefault(task, now) >= ENDS.get(state, 0):
            self.give_up(task, state)

    def explain_wait(self, task: Task, standing: Standing, now: float) -> None:
        is_overdue = standing.state != "RUNNING" and now - self.started > LONG_WAIT
        if is_overdue and not self.has_explained_wait:
            self.has_explained_wait = True
            warn(f"Slurm's job {task} is still {standing.state}: {standing.reason}")

    def give_up(self, task: Task, state: str) -> None:
        self.slurm.cancel(task)
        failure = f"was {state} in Slurm (as {task})"
        if os.path.isfile(log := self.submitted[task].log):
            with open(log, "a") as file:
                file.write(f"slurm: error: the job {failure}\n")
        elif state == "FAILED":
            failure += " before it could write its log; do the nodes share this folder?"
        self.end(task, failure)


def run_jobs(request: Request, jobs: list[Job]) -> None:
    if request.number_option("gpu", 0) and os.environ.get("JEBENA_DEVICE") == "cpu":
        raise Failure(
            "--gpu would hold GPUs that JEBENA_DEVICE=cpu leaves idle; drop one of the two"
        )
    submit = submit_command(request)
    folder = os.path.dirname(jobs[0].log) or "."
    os.makedirs(folder, exist_ok=True)
    markers = tempfile.mkdtemp(prefix=".slurm.", dir=folder)
    stem = re.sub(r"[^\w.-]", "_", os.path.basename(request.log).removesuffix(".log"))
    slurm = Slurm(submit, f"{stem}.{os.urandom(4).hex()}")
    try:
        Batch(request, slurm, markers).run(jobs)
    except BaseException:
        slurm.cancel_all()
        raise
    else:
        slurm.dismiss_watchers()
    finally:
        shutil.rmtree(markers, ignore_errors=True)
