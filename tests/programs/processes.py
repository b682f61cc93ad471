"""Starts a command so that all that it starts can be found again, and waits for conditions."""

import contextlib
import os
import re
import signal
import subprocess
import time
import uuid
from pathlib import Path


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def freeze(pid):
    """Stops a process, so that a kill is sure to find it. False if it had ended or was ending."""

    def state():
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]

    try:
        os.kill(pid, signal.SIGSTOP)
        wait_until(lambda: state() in "TZX")
        return state() == "T"
    except (ProcessLookupError, FileNotFoundError):
        return False


class Family:
    """A command in the background, and its descendants, which inherit a mark."""

    def __init__(self, shell, command):
        self.mark = uuid.uuid4().hex
        self.process = subprocess.Popen(
            ["bash", "-c", f"exec {command}"],
            cwd=shell.folder,
            env={**shell.env, "TEST_FAMILY": self.mark},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.signal_all(signal.SIGKILL)
        self.process.communicate()

    def members(self):
        """Their names, by process id."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in (process / "environ").read_bytes():
                    found[int(process.name)] = (process / "comm").read_text().strip()
        return found

    def signal_all(self, number):
        for member in self.members():
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, number)

    def kill(self):
        """Kills the command alone. It must still have been running."""
        self.process.kill()
        assert self.process.wait() == -signal.SIGKILL, "it had already ended"

    def kill_all(self):
        """Kills the command, which must still have been running, and all that it started."""
        self.signal_all(signal.SIGKILL)
        assert self.process.wait() == -signal.SIGKILL, "it had already ended"

    def finish(self):
        """Returns the status and the messages."""
        messages = self.process.communicate(timeout=120)[1]
        return self.process.returncode, messages


def workers_of(family):
    """By rank."""
    found = {}
    for member, name in family.members().items():
        with contextlib.suppress(OSError):
            rank = re.search(rb"PMIX_RANK=(\d+)", Path(f"/proc/{member}/environ").read_bytes())
            if rank and name == "nnet-fit":
                found[int(rank[1])] = member
    return found
