"""Runs a launcher's jobs on this machine, each in a process group of its own."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections import deque

from jebena.command import Failure
from jebena.launcher import Job, Request, failure_of
from jebena.processes import GRACE_SECONDS, Group, cancel


class Attempt:
    def __init__(self, job: Job) -> None:
        self.job, self.started = job, time.monotonic()
        job.begin_attempt()
        self.write_log(f"# {job.text}\n# Started at {date()}\n#\n")
        with open(job.log, "ab") as log:
            stdin = subprocess.DEVNULL if os.isatty(0) else None
            self.group = Group(["bash", "-c", job.text], stdin=stdin, stdout=log, stderr=log)

    def write_log(self, text: str) -> None:
        try:
            with open(self.job.log, "ab") as log:
                log.write(os.fsencode(text))
        except OSError as error:
            raise Failure(f"{self.job.log}: cannot write: {error.strerror}") from error

    def finish(self, threads: int) -> int:
        """Ends the log of a job whose shell has ended, and returns its status."""
        status, seconds = self.group.finish(), round(time.monotonic() - self.started)
        self.write_log(
            f"# Accounting: time={seconds} threads={threads}\n"
            f"# Ended (code {status}) at {date()}, elapsed time {seconds} seconds\n"
        )
        return status


def date() -> str:
    return time.strftime("%a %b %e %H:%M:%S %Z %Y")


def count_gpus() -> int:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:  # nvidia-smi ignores it.
        return len(visible.split(","))
    try:
        listing = subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout
    except FileNotFoundError:
        return 0
    return sum(line.startswith(b"GPU ") for line in listing.splitlines())


def most_at_once(request: Request, threads: int) -> int:
    if limit := request.number_option("max_jobs_run", 0):
        return limit
    if gpus := request.number_option("gpu", 0):
        return max(1, count_gpus() // gpus)
    places = max(1, len(os.sched_getaffinity(0)) // threads)
    # A few jobs too many do less harm than a second round with most cores idle.
    return len(request.numbers) if len(request.numbers) < 1.4 * places else places


def is_picked(job: Job, pick: str) -> bool:
    if pick not in ("all", "failed", "incomplete"):
        raise Failure(f'--pick: expected all, failed or incomplete, found "{pick}"')
    ended = pick != "all" and re.match(r"# Ended \(code (\d+)", "".join(job.last_lines()[-1:]))
    return not ended or (pick == "failed" and ended[1] != "0")


def run_jobs(request: Request, jobs: list[Job]) -> None:
    threads = max(1, request.number_option("num_threads", 1))
    limit = most_at_once(request, threads)
    grace = request.number_option("kill_wait", GRACE_SECONDS)
    waiting = deque(job for job in jobs if is_picked(job, request.options.get("pick", "all")))
    running: dict[int, Attempt] = {}
    try:
        while waiting or running:
            while waiting and len(running) < limit:
                attempt = Attempt(waiting.popleft())
                running[attempt.group.process.pid] = attempt
            ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
            assert ended
            if ended.si_pid not in running:  # A child of the shell that became this process.
                os.waitpid(ended.si_pid, 0)
                continue
            attempt = running.pop(ended.si_pid)
            if attempt.job.end_attempt(failure_of(attempt.finish(threads))):
                waiting.appendleft(attempt.job)
    finally:
        cancel([attempt.group for attempt in running.values()], grace)
