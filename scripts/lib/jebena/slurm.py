"""Slurm's commands, for the jobs of one launcher. These share a name that no other job has."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
from typing import NamedTuple

from jebena.command import Failure

LOCAL = ""  # The cluster that a command reaches without --clusters.

# Slurm's words for a controller that is overloaded, limits the rate of calls, restarts, or is a
# backup that has yet to take over.
BUSY = re.compile(
    "timed out|unable to contact|temporarily|try again|rate limit|standby|zero bytes"
    "|(connection|send|receive|shutdown) failure|connection (refused|reset)|missing socket",
    re.IGNORECASE,
)

# It cancels the jobs if its input ends without a line, and outwaits a busy controller to do so.
WATCHER = 'read -r _ || for pause in 0 5 30 120 600; do sleep $pause; scancel "$@" && break; done'


class Array(NamedTuple):
    identifier: str
    cluster: str


class Task(NamedTuple):
    array: Array
    number: int

    def __str__(self) -> str:
        return f"{self.array.identifier}_{self.number}"


class Standing(NamedTuple):
    state: str
    reason: str


class Unreachable(Exception):
    pass


def environment() -> dict[str, str]:
    # A user's SQUEUE_STATES or SCANCEL_PARTITION would hide our jobs. If this process is itself a
    # job, its GPUs are not theirs.
    left_out = ("SQUEUE_", "SCANCEL_", "SLURM_JOB_GPUS")
    return {name: value for name, value in os.environ.items() if not name.startswith(left_out)}


def call(words: list[str], script: str = "") -> str:
    result = subprocess.run(
        words, input=os.fsencode(script), capture_output=True, env=environment(), check=False
    )
    if result.returncode != 0:
        message = "; ".join(os.fsdecode(result.stderr).strip().splitlines())
        raise Unreachable(message or f"status {result.returncode}")
    return os.fsdecode(result.stdout)


def clusters_of(submit_command: str) -> list[str]:
    """Where its jobs may go. That must be known even if sbatch never answers."""
    text = os.path.expandvars(submit_command)
    named = re.findall(r"""\s(?:-M\s*|--clusters?[=\s]\s*)['"]?([\w.,-]+)""", text)
    by_default = os.environ.get("SBATCH_CLUSTERS") or os.environ.get("SLURM_CLUSTERS") or LOCAL
    return str(named[-1] if named else by_default).split(",")


class Slurm:
    """While open, watchers stand by to cancel the jobs, even if this process dies of SIGKILL."""

    def __init__(self, submit_command: str, name: str) -> None:
        self.submit_command, self.name = submit_command, name
        self.watchers: dict[str, subprocess.Popen[bytes]] = {}  # By cluster.
        self.clusters = clusters_of(submit_command)
        for cluster in self.clusters:
            self.watch(cluster)

    def selection(self, cluster: str) -> list[str]:
        ours = [f"--name={self.name}", f"--user={os.getuid()}"]
        return ours if cluster == LOCAL else [*ours, f"--clusters={cluster}"]

    def watch(self, cluster: str) -> None:
        if cluster not in self.watchers:
            self.watchers[cluster] = subprocess.Popen(
                ["sh", "-c", WATCHER, "sh", *self.selection(cluster)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment(),
                start_new_session=True,
            )

    def dismiss_watchers(self) -> None:
        for watcher in self.watchers.values():
            watcher.communicate(b"\n")

    def cancel_all(self) -> None:
        """What cannot be cancelled now is left to its watcher, once this process has ended."""
        for cluster, watcher in self.watchers.items():
            if self.scancel(self.selection(cluster)):
                watcher.communicate(b"\n")

    def cancel(self, task: Task) -> None:
        self.scancel([*self.selection(task.array.cluster), str(task)])

    @staticmethod
    def scancel(words: list[str]) -> bool:
        try:
            call(["scancel", *words])
        except (Unreachable, FileNotFoundError) as error:
            return not BUSY.search(str(error))
        return True

    def sbatch(self, script: str, numbers: list[int], limit: int) -> Array:
        is_range = numbers == list(range(numbers[0], numbers[-1] + 1))
        array = f"{numbers[0]}-{numbers[-1]}" if is_range else ",".join(map(str, numbers))
        options = [
            "--parsable",
            "--no-requeue",  # Retries are ours, and counted.
            "--output=/dev/null",
            f"--job-name={self.name}",
            f"--array={array}%{limit}" if limit else f"--array={array}",
        ]
        answer = call(["bash", "-c", f"{self.submit_command} {shlex.join(options)}"], script)
        fields = re.search(r"^(\d+)(?:;(\S+))?$", answer, re.MULTILINE)
        if not fields:
            raise Failure(f'expected a job\'s number from sbatch, found "{answer.strip()}"')
        self.watch(fields[2] or LOCAL)
        return Array(fields[1], fields[2] or LOCAL)

    def standings(self, cluster: str) -> dict[Task, Standing]:
        listing = call(
            ["squeue", "--noheader", "--all", "--array", "--states=all", "--format=%F %K %T %r"]
            + self.selection(cluster)
        )
        rows = re.findall(r"^(\d+) (\d+) (\S+) ?(.*)", listing, re.MULTILINE)
        return {
            Task(Array(identifier, cluster), int(number)): Standing(*rest)
            for identifier, number, *rest in rows
        }
