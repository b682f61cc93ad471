"""Slurm's commands, for the jobs of one launcher. These share a name that no other job has."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import time
from typing import NamedTuple

from jebena.command import Failure, warn

BUSY = re.compile("timed out|Unable to contact|temporarily|try again", re.IGNORECASE)
SUBMIT_PAUSES = (5, 20, 60, 180)  # Seconds.


class Task(NamedTuple):
    array: str
    number: int


class Standing(NamedTuple):
    state: str
    reason: str


class Unreachable(Exception):
    pass


def call(words: list[str], script: str = "") -> str:
    # A user's SQUEUE_STATES or SCANCEL_PARTITION would hide our jobs.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    result = subprocess.run(
        words, input=os.fsencode(script), capture_output=True, env=environment, check=False
    )
    if result.returncode != 0:
        message = "; ".join(os.fsdecode(result.stderr).strip().splitlines())
        raise Unreachable(message or f"status {result.returncode}")
    return os.fsdecode(result.stdout)


class Slurm:
    """While open, a watcher stands by to cancel the jobs, even if this process dies of SIGKILL."""

    def __init__(self, submit_command: str, name: str) -> None:
        self.submit_command, self.name = submit_command, name
        self.selection = [f"--name={name}", f"--user={os.getuid()}"]
        self.watcher = subprocess.Popen(
            ["sh", "-c", 'read -r _ || exec scancel "$@"', "sh", *self.selection],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def dismiss_watcher(self) -> None:
        self.watcher.communicate(b"\n")

    def cancel_all(self) -> None:
        self.watcher.communicate()

    def submit(self, script: str, numbers: list[int], limit: int) -> list[Task]:
        is_range = numbers == list(range(numbers[0], numbers[-1] + 1))
        array = f"{numbers[0]}-{numbers[-1]}" if is_range else ",".join(map(str, numbers))
        options = [
            "--parsable",
            "--no-requeue",  # Retries are ours, and counted.
            "--output=/dev/null",
            f"--job-name={self.name}",
            f"--array={array}%{limit}" if limit else f"--array={array}",
        ]
        pauses = list(SUBMIT_PAUSES)
        while True:
            try:
                answer = call(
                    ["bash", "-c", f"{self.submit_command} {shlex.join(options)}"], script
                )
                break
            except Unreachable as error:
                if not pauses or not BUSY.search(str(error)):
                    raise Failure(f"cannot submit: {error}") from error
                warn(f"{error}; submitting again in {pauses[0]} s")
                time.sleep(pauses.pop(0))
        identifier = re.search(r"^(\d+)(;.*)?$", answer, re.MULTILINE)
        if not identifier:
            raise Failure(f'expected a job\'s number from sbatch, found "{answer.strip()}"')
        return [Task(identifier[1], number) for number in numbers]

    def standings(self) -> dict[Task, Standing]:
        listing = call(
            ["squeue", "--noheader", "--all", "--array", "--states=all", "--format=%F %K %T %r"]
            + self.selection
        )
        rows = re.findall(r"^(\d+) (\d+) (\S+) ?(.*)", listing, re.MULTILINE)
        return {Task(array, int(number)): Standing(*rest) for array, number, *rest in rows}

    def cancel(self, task: Task) -> None:
        subprocess.run(["scancel", f"{task.array}_{task.number}"], capture_output=True, check=False)
