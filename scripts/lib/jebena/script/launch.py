"""Runs a command as a job, for a recipe. Its log is FOLDER/NAME.log.

Usage: launch [options] FOLDER NAME COMMAND...
"""

from __future__ import annotations

from pathlib import Path

from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import LaunchOptions
from jebena.script.options import SWITCH, Option


class JobOptions(LaunchOptions):
    on_device = Option(SWITCH, "false", "It runs the network, and gets the options for that")


def main() -> None:
    options = JobOptions(__doc__)
    folder, name, *command = options.take_arguments(3, or_more=True)
    jobs = Jobs(options)
    with jobs.scratch_in(Path(folder)), jobs.using(Path(folder)):
        device = jobs.device if options.on_device else []
        jobs.launch(name, *command, *device, on_device=options.on_device)
