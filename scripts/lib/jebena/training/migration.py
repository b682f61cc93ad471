"""Takes up a training that version 0.1.0 left unfinished, from its last model.

That version planned all iterations in checkpoint/plan, and kept the last models beside it.
"""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from jebena.report import files as report
from jebena.script import files


class Start(NamedTuple):
    model: Path
    iterations_done: int
    iterations: int

    def as_options(self) -> list[str]:
        return [f"--iterations={self.iterations}", f"--first-iteration={self.iterations_done + 1}"]


def complete_report(folder: Path, done: int) -> None:
    """Its report may lag behind its models."""
    records: list[object] = [*report.read_iterations(folder)[:done]]
    for number in range(len(records) + 1, done + 1):
        record = json.loads((folder / f"log/iteration.{number}.json").read_bytes())
        rate = record["frames"] / record["seconds"] if record["seconds"] else None
        unknown = dict.fromkeys(
            ["objective", "accuracy", "change", "relative_change"], dict[str, float]()
        )
        records.append(record | unknown | {"frames_per_second": rate})
    files.write_lines(folder / "report.jsonl", map(json.dumps, records), durable=True)


def start_of(folder: Path) -> Start | None:
    """None for a training that this version has begun."""
    checkpoint = folder / "checkpoint"
    plan, note, model = (checkpoint / name for name in ("plan", "start.json", "start.raw"))
    if plan.exists() and not note.exists():
        numbers = [int(path.stem) for path in checkpoint.glob("*.raw") if path.stem.isdigit()]
        if done := max(numbers, default=0):
            complete_report(folder, done)
            shutil.copyfile(checkpoint / f"{done}.raw", model)
            files.flush(model)
            iterations = len(files.read_lines(plan / "schedule"))
            files.write_lines(note, [json.dumps([done, iterations])], durable=True)
    files.remove(plan)
    return Start(model, *json.loads(note.read_bytes())) if note.exists() else None
