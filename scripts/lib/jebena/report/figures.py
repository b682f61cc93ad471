"""The figures of each iteration, as report.jsonl has them. One that is not finite is None."""

from __future__ import annotations

from typing import Optional, TypedDict

ByName = dict[str, Optional[float]]
ByOutput = dict[str, ByName]  # Of each output, by the data: "jobs", "train" or "valid".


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
