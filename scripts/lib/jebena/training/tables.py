"""Indexes the user's tables of features and of targets, for train.sh."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Sequence
from pathlib import Path

from jebena.command import Failure
from jebena.programs import as_name
from jebena.script import files
from jebena.script.jobs import PART
from jebena.training.training import Training


def read_script(name: str) -> dict[str, str]:
    """The line of each key of an scp file. What follows the key is for the programs to read."""
    data = Path(name).read_bytes()
    if b"\0" in data:
        raise Failure(f"{name}: save it as UTF-8, not UTF-16")
    lines: dict[str, str] = {}
    for number, line in enumerate(data.replace(codecs.BOM_UTF8, b"").splitlines(), 1):
        if not (fields := line.split(None, 1)):
            continue
        if len(fields) < 2:
            raise Failure(f"{name}:{number}: expected a key and a file name")
        if (key := os.fsdecode(fields[0])) in lines:
            raise Failure(f'{name}:{number}: the key "{key}" occurs twice')
        lines[key] = os.fsdecode(line)
    return lines


def read_targets(training: Training, targets: str, copier: str) -> dict[str, str]:
    """An archive can only be read from its start, so it is copied, with an index."""
    if targets.startswith("scp:") and os.path.isfile(script := targets.removeprefix("scp:")):
        return read_script(script)
    folder = as_name(training.jobs.scratch)
    with training.jobs.using(training.log):
        training.jobs.launch("copy-targets", "copy-targets.sh", copier, targets, folder)
    rows = (line.split(" ", 1) for line in files.read_lines(training.jobs.scratch / "targets.scp"))
    return {key: f"{key} {folder}/{location}" for key, location in rows}


def index_features(
    training: Training,
    name: str,
    script: str,
    targets: tuple[str, dict[str, str]],
    words: Sequence[str],
) -> None:
    """`targets` has the user's name for them, and their lines. `words` go to nnet-index-data."""
    features, jobs = read_script(script), training.jobs
    if not features:
        raise Failure(f"{script}: it is empty")

    def launch(job: str) -> list[Path]:
        command = "index-data.sh", as_name(training.initial), PART, f"scp:{PART}.targets", *words
        beside = {".targets": [targets[1].get(key, "") for key in features]}
        return jobs.launch_parts(job, list(features.values()), *command, beside=beside)

    def explain(message: str) -> str:
        part = re.escape(as_name(jobs.scratch / f"index.{name}")) + r"/\d+(\.targets)?(:\d+)?"
        return re.sub(part, lambda found: targets[0] if found[1] else script, message)

    with jobs.using(training.log, explain):
        training.tell_of_unusable(name, training.index(name, launch))
