"""report.jsonl and report.html."""

from __future__ import annotations

import json
from pathlib import Path

from jebena.report.figures import Iteration
from jebena.report.page import Experiment, render
from jebena.script.files import read_lines, write_bytes, write_lines

NAMES = "report.jsonl", "report.html"


def read_iterations(folder: Path) -> list[Iteration]:
    path = folder / "report.jsonl"
    records = map(json.loads, read_lines(path) if path.exists() else [])
    return [record for record in records if record["iteration"] != "final"]


def write_figures(folder: Path, experiment: Experiment) -> None:
    final = [] if experiment.final is None else [{"iteration": "final", **experiment.final}]
    records = [*experiment.iterations, *final]
    write_lines(folder / "report.jsonl", map(json.dumps, records), durable=True)


def write_page(folder: Path, experiment: Experiment) -> None:
    write_bytes(folder / "report.html", render(experiment))
