"""Runs a launcher's jobs as Slurm arrays.

A job that ends leaves a file with its status, and looking for those costs the controller nothing.
It is only asked, ever more rarely, to learn of jobs that ended without leaving one.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import tempfile
import time

from jebena.command import Failure, warn
from jebena.launcher import Job, Request, failure_of
from jebena.slurm import Slurm, Standing, Task, Unreachable
from jebena.slurm_config import submit_command

ALIVE = {"PENDING", "CONFIGURING", "RUNNING", "SUSPENDED", "STOPPED", "RESIZING", "SIGNALING"}
ABSENT = Standing("LOST", "")
FILE_DELAY = 90  # Seconds for which NFS may hide a new file.
MOST_SILENCE = 1800  # Seconds without an answer from the controller.
LONG_WAIT = 600  # Seconds in the queue, after which the user is told why.

SCRIPT = """#!/usr/bin/env bash
cd {folder} || exit
number=$SLURM_ARRAY_TASK_ID marker={markers}/${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID
variable={variable} log={log} text={text}
[[ -z $variable ]] || log=${{log//"$variable"/$number}} text=${{text//"$variable"/$number}}
exec >>"$log" 2>&1 || exit
printf '# %s\\n# Running on %s\\n# Started at %s\\n#\\n' "$text" "$SLURMD_NODENAME" "$(date)"
trap 'sleep 0.2; kill -KILL -$$' TERM # Without cgroups, Slurm loses sight of orphans.
bash -c '[[ ! -f path.sh ]] || . ./path.sh'$'\\n'"$text"
status=$?
echo "# Accounting: time=$SECONDS threads={threads}"
echo "# Finished at $(date) with status $status"
: >"$marker.$status"
exit "$status"
"""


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
            threads=request.number_option("num_threads", 1),
        )
        self.waiting: list[Job] = []
        self.submitted: dict[Task, Job] = {}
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
            if self.submitted and time.monotonic() - self.asked_at > min(2 + age / 5, 60):
                self.ask_controller()

    def submit(self) -> None:
        jobs = sorted(self.waiting, key=lambda job: job.number)
        for job in jobs:
            job.begin_attempt()
        tasks = self.slurm.submit(self.script, [job.number for job in jobs], self.limit)
        self.submitted.update(zip(tasks, jobs))
        self.waiting = []
        self.submitted_at = self.asked_at = self.answered_at = time.monotonic()

    def end(self, task: Task, failure: str | None) -> None:
        job = self.submitted.pop(task)
        if job.end_attempt(failure):
            self.waiting.append(job)

    def collect_markers(self) -> None:
        for name in os.listdir(self.markers):
            match = re.fullmatch(r"(\d+)_(\d+)\.(\d+)", name)
            if match and (task := Task(match[1], int(match[2]))) in self.submitted:
                self.end(task, failure_of(int(match[3])))

    def ask_controller(self) -> None:
        self.asked_at = now = time.monotonic()
        try:
            standings = self.slurm.standings()
        except Unreachable as error:
            if now - self.answered_at > MOST_SILENCE:
                raise Failure(f"no answer for {MOST_SILENCE // 60} minutes: {error}") from error
            return
        self.answered_at = now
        self.collect_markers()
        for task in list(self.submitted):
            self.judge(task, standings.get(task, ABSENT), now)

    def judge(self, task: Task, standing: Standing, now: float) -> None:
        """Gives up a task that has left no status, once it is sure that it never will."""
        state, reason = standing
        if state in ALIVE and not reason.startswith("launch failed"):  # That is held for good.
            self.gone_since.pop(task, None)
            if (
                state == "PENDING"
                and now - self.started > LONG_WAIT
                and not self.has_explained_wait
            ):
                self.has_explained_wait = True
                warn(f"Slurm's job {task.array} is still in the queue: {reason}")
            return
        gone_for = now - self.gone_since.setdefault(task, now)
        patience = {"COMPLETED": FILE_DELAY, "COMPLETING": FILE_DELAY, "FAILED": 1, "LOST": 1}
        if gone_for >= patience.get(state, 0):
            self.slurm.cancel(task)
            failure = f"was {state} in Slurm (as {task.array}_{task.number})"
            if os.path.isfile(log := self.submitted[task].log):
                with open(log, "a") as file:
                    file.write(f"slurm: error: the job {failure}\n")
            elif state == "FAILED":
                failure += " before it could write its log; do the nodes share this folder?"
            self.end(task, failure)


def run_jobs(request: Request, jobs: list[Job]) -> None:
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
        slurm.dismiss_watcher()
    finally:
        shutil.rmtree(markers, ignore_errors=True)
