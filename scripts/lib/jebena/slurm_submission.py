"""Submits an array so that it runs exactly once, however busy the controller is.

An sbatch that fails may have been accepted, even after squeue has denied it. So the queue is looked
at before each further try, and of all the arrays that the tries make only one may run: that named
by the *claim*, a symbolic link which the launcher or a job makes, whichever is first.
"""

from __future__ import annotations

import contextlib
import os
import shlex
import time

from jebena.command import Failure, warn
from jebena.slurm import BUSY, LOCAL, Array, Slurm, Unreachable

PATIENCE = 600  # Seconds. By default a backup controller takes over after 120.

CLAIM = """
ln -sT "$SLURM_ARRAY_JOB_ID;$SLURM_CLUSTER_NAME" {claim} 2>/dev/null
[[ $(readlink {claim}) == "$SLURM_ARRAY_JOB_ID;"* ]] || exit
"""


class Submitter:
    def __init__(self, slurm: Slurm, markers: str) -> None:
        self.slurm, self.markers = slurm, markers
        self.earlier: set[str] = set()  # The arrays that belong to earlier submissions.
        self.count = 0

    def submit(self, commands: str, numbers: list[int], limit: int) -> Array:
        self.count += 1
        claim = os.path.abspath(f"{self.markers}/claim.{self.count}")
        script = "#!/usr/bin/env bash" + CLAIM.format(claim=shlex.quote(claim)) + commands
        array = self.insist(script, numbers, limit, claim)
        with contextlib.suppress(FileExistsError):
            os.symlink(f"{array.identifier};{array.cluster}", claim)
        owner = self.owner(claim)
        self.earlier |= {array.identifier, owner.identifier}
        return array if owner.identifier == array.identifier else owner

    def insist(self, script: str, numbers: list[int], limit: int, claim: str) -> Array:
        pause, waited = 1, 0
        while True:
            try:
                accepted = self.find_accepted(claim) if waited else None
                return accepted or self.slurm.sbatch(script, numbers, limit)
            except Unreachable as error:
                if waited > PATIENCE or not BUSY.search(str(error)):
                    raise Failure(f"cannot submit: {error}") from error
                if not waited:
                    warn(f"{error}; trying for up to {PATIENCE // 60} minutes")
            time.sleep(pause)
            pause, waited = min(2 * pause, 60), waited + pause

    def find_accepted(self, claim: str) -> Array | None:
        if os.path.islink(claim):
            return self.owner(claim)
        arrays = (t.array for cluster in self.slurm.clusters for t in self.slurm.standings(cluster))
        return next((array for array in arrays if array.identifier not in self.earlier), None)

    def owner(self, claim: str) -> Array:
        identifier, cluster = os.readlink(claim).split(";")
        # To name even the local cluster takes a database, which not every site has.
        return Array(identifier, LOCAL if list(self.slurm.watchers) == [LOCAL] else cluster)
