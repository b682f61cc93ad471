"""Processes that do not outlive this one, however it ends."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Sequence
from typing import Any

GRACE_SECONDS = 2  # From SIGTERM to SIGKILL.

# Beside the command, a watcher waits for a line on a pipe that only we can write to. If the pipe
# closes instead, we are dead, perhaps of SIGKILL, and the group must follow.
WATCHED = f"""
lifeline=$1 presence=$2
({{ read -r -u "$lifeline" || {{ trap '' TERM; kill 0; sleep {GRACE_SECONDS}; kill -9 0; }}; }} \\
  &>/dev/null {{presence}}>&- &)
exec -a "${{3##*/}}" "${{@:3}}" {{lifeline}}<&-
"""


class Group:
    """A command and all that it starts, in a process group of their own."""

    def __init__(self, words: Sequence[str], **settings: Any) -> None:
        """The settings are those of subprocess.Popen."""
        watched, self.lifeline = os.pipe()
        self.presence, held = os.pipe()  # It ends when the last of them has.
        try:
            self.process = subprocess.Popen(
                ["bash", "-c", WATCHED, "bash", str(watched), str(held), *words],
                pass_fds=[watched, held],
                start_new_session=True,
                **settings,
            )
        finally:
            os.close(watched)
            os.close(held)

    def signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def is_over_within(self, seconds: float) -> bool:
        has_ended = select.select([self.presence], [], [], max(seconds, 0))[0]
        return bool(has_ended) or self.process.poll() is not None

    def finish(self) -> int:
        """Waits for the command, and gives its status as a shell would."""
        code = self.process.wait()
        if code != 0:
            self.signal(signal.SIGKILL)  # What is left of a pipeline must not meet a retry.
        with contextlib.suppress(BrokenPipeError):
            os.write(self.lifeline, b"\n")
        os.close(self.lifeline)
        os.close(self.presence)
        return code if code >= 0 else 128 - code


def cancel(groups: Sequence[Group], grace: float = GRACE_SECONDS) -> None:
    """A shell dies at once, but its programs first tidy up, or write a checkpoint."""
    for group in groups:
        group.signal(signal.SIGTERM)
    deadline = time.monotonic() + grace
    for group in groups:
        select.select([group.presence], [], [], max(deadline - time.monotonic(), 0))
        group.signal(signal.SIGKILL)
