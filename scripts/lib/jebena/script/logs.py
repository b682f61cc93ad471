"""What the user must be told of the programs' logs: errors and warnings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from jebena.script.files import read_lines

ERROR = re.compile(r"([a-z0-9-]*): error: (.*)")
WARNING = re.compile(r"WARNING \(([a-z0-9-]*)\S*:([^:]*):\d+\) (.*)")
# As Kaldi's launchers and ours end a log.
END = re.compile(r"# (?:Ended \(code |Finished at .* with status )([0-9]+)|slurm: error")
# A program says this of the first file only, and so does each job.
ONE_FOR_ALL = re.compile(r'Key "[^"]*": (.*; further files .* are not named)')
# They tell of hardware that is not used.
DEVICE_SOURCES = ("device.cc", "launch.cc", "workers.cc", "nccl-collective.cc")


def cause_of_failure(log: Path, status: object) -> str:
    """In a pipeline the first error is the cause, and later ones follow."""
    lines = read_lines(log) if log.exists() else []
    if error := next(filter(None, map(ERROR.fullmatch, lines)), None):
        return f"{error[1]}: {error[2]}"
    last = next((line for line in reversed(lines) if not line.startswith("#")), "")
    return f"{log.stem} ended with status {status}: {last}"


def failure_of_job(log: Path) -> str | None:
    end = END.match("".join(read_lines(log)[-1:]))
    return cause_of_failure(log, end[1] or "unknown") if end and end[1] != "0" else None


def find_warnings(logs: Iterable[Path]) -> list[re.Match[str]]:
    lines = (line for log in logs if log.exists() for line in read_lines(log))
    return list(filter(None, map(WARNING.fullmatch, lines)))


def warnings_of(logs: Iterable[Path], program: str = "") -> list[str]:
    return [found[3] for found in find_warnings(logs) if found[1].startswith(program)]


def distinct(warnings: Iterable[str]) -> list[str]:
    """Jobs repeat each other about a model, and about what many files have in common."""
    firsts: dict[str, str] = {}
    for warning in warnings:
        general = ONE_FOR_ALL.fullmatch(warning)
        firsts.setdefault(general[1] if general else warning, warning)
    return list(firsts.values())


def device_warnings(logs: Iterable[Path]) -> list[str]:
    return [found[3] for found in find_warnings(logs) if found[2] in DEVICE_SOURCES]
