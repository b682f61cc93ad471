"""Starts a command so that all that it starts can be found again, and waits for conditions."""

import contextlib
import os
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

    def signal(self, member, number):
        with contextlib.suppress(ProcessLookupError):
            os.kill(member, number)

    def signal_all(self, number):
        for member in self.members():
            self.signal(member, number)

    def finish(self):
        """Returns the status and the messages."""
        messages = self.process.communicate(timeout=120)[1]
        return self.process.returncode, messages
