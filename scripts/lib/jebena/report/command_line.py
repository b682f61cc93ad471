"""Writes report.html and report.jsonl, for a folder of train.sh with at least one iteration."""

from __future__ import annotations

import json
from pathlib import Path

from jebena.command import Failure, Parser
from jebena.report import figures, page


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--title", required=True)
    parser.add_argument("--state", choices=("unfinished", "finished"), default="unfinished")
    parser.add_argument("experiment", type=Path)
    parser.add_argument("destination", type=Path, help="a folder")
    arguments = parser.parse_args()
    folder, log = arguments.experiment, arguments.experiment / "log"

    experiment = page.Experiment(
        title=arguments.title,
        iterations=figures.read_iterations(log, folder / "report.jsonl"),
        final=figures.read_scores(log, "final") if arguments.state == "finished" else None,
        network=json.loads((log / "network.json").read_bytes()),
        options=json.loads((folder / "settings.json").read_bytes())["options"],
    )
    if not experiment.iterations:
        raise Failure(f"{log}: the logs of the first iteration are missing")
    lines = figures.as_json_lines(experiment.iterations, experiment.final)
    (arguments.destination / "report.jsonl").write_text(lines)
    (arguments.destination / "report.html").write_bytes(page.render(experiment))
