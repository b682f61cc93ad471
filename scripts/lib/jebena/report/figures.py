"""The figures of each iteration, from the logs of train.sh. One that is not finite is None."""

from __future__ import annotations

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Optional, TypedDict, cast

ByName = dict[str, Optional[float]]
ByOutput = dict[str, ByName]  # Of each output, by the data: "jobs", "train" or "valid".

# In "A + B = C" the objective is A, and B a penalty.
OVERALL = re.compile(r"\) Overall (.+?) for '(.*)' is (\S+) .*over (\S+) frames\.$", re.MULTILINE)


class Scores(TypedDict):
    objective: ByOutput
    accuracy: ByOutput


class Iteration(Scores):
    iteration: int
    iterations: int
    jobs: int
    learning_rate: float
    dropout: float | None
    frames: int
    seconds: float
    frames_per_second: float | None
    change: ByName
    relative_change: ByName
    monitor: ByName  # Percentages. Absent where the monitor gave none.


def finite(number: float) -> float | None:
    return float(f"{number:g}") if math.isfinite(number) else None


def ratio(amount: float, whole: float) -> float | None:
    return finite(amount / whole) if whole > 0 else None


def text_of(log: Path) -> str:
    return log.read_text("utf-8", "replace") if log.exists() else ""


def read_scores(folder: Path, model: str, jobs: int = 0) -> Scores:
    logs = [("jobs", f"train.{model}.{job + 1}.log") for job in range(jobs)]
    logs += [(data, f"compute_prob_{data}.{model}.log") for data in ("train", "valid")]
    found: dict[tuple[bool, str, str], list[tuple[float, float]]] = defaultdict(list)
    for data, name in logs:
        for kind, output, mean, frames in OVERALL.findall(text_of(folder / name)):
            found[kind == "accuracy", output, data].append((float(mean), float(frames)))

    scores: Scores = {"objective": {}, "accuracy": {}}
    for (is_accuracy, output, data), parts in found.items():
        total = sum(mean * frames for mean, frames in parts)
        by_output = scores["accuracy"] if is_accuracy else scores["objective"]
        by_output.setdefault(output, {})[data] = ratio(total, sum(frames for _, frames in parts))
    return scores


def per_component(log: str, sentence: str) -> ByName:
    line = re.search(rf"\) {sentence} per layer are \[(.*)\]", log)
    pairs = re.findall(r"(\S+):(\S+)", line[1]) if line else []
    return {name: finite(float(value)) for name, value in pairs}


def read_iteration(folder: Path, number: int) -> Iteration:
    record = json.loads((folder / f"iteration.{number}.json").read_bytes())
    progress = text_of(folder / f"progress.{number}.log")
    record.update(
        frames_per_second=ratio(record["frames"], record["seconds"]),
        **read_scores(folder, str(number), record["jobs"]),
        change=per_component(progress, "Parameter differences"),
        relative_change=per_component(progress, "Relative parameter differences"),
    )
    if monitored := text_of(folder / f"monitor.{number}.json"):
        record["monitor"] = {name: finite(value) for name, value in json.loads(monitored).items()}
    return cast(Iteration, record)


def known_iterations(lines: Path) -> Iterator[Iteration]:
    """Those of an earlier report, up to the first line that is not the next iteration's."""
    for number, line in enumerate(text_of(lines).splitlines(), 1):
        try:
            record = json.loads(line)
        except ValueError:
            return
        if record["iteration"] != number:
            return
        yield record


def read_iterations(folder: Path, earlier_report: Path) -> list[Iteration]:
    """Opens only the logs that are new since the earlier report: a long run has 100,000 of them."""
    iterations = list(known_iterations(earlier_report))
    while (folder / f"progress.{len(iterations) + 1}.log").exists():  # The last to be written.
        iterations.append(read_iteration(folder, len(iterations) + 1))
    return iterations


def as_json_lines(iterations: list[Iteration], final: Scores | None) -> str:
    records = [*iterations, *([{"iteration": "final", **final}] if final else [])]
    return "".join(json.dumps(record, allow_nan=False) + "\n" for record in records)
