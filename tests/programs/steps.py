"""Calls the Python steps of the shell scripts, in a work folder that a test sets up."""

import json
import shlex

from conftest import ROOT

STEP = f"python3 -S {shlex.quote(str(ROOT / 'scripts/lib/step.py'))}"


def write_entries(shell, rows):
    """Takes the path, label and speaker of each file."""
    (shell.folder / "list").mkdir(exist_ok=True)
    entries = [[f"list:{n}: {row[0]}", row[0], *row[:3], ""] for n, row in enumerate(rows, 1)]
    shell.write("list/entries.json", json.dumps(entries))


def read_entries(shell, work="."):
    """Gives the path within the shell's folder, the label and the speaker of each file."""
    entries = json.loads(shell.read(f"{work}/list/entries.json"))
    return [(row[2].removeprefix(f"{shell.folder}/"), *row[3:5]) for row in entries]


def write_decisions(shell, labels, choices):
    """As the part `part`, of a classifier with those labels."""
    (shell.folder / "model").mkdir(exist_ok=True)
    shell.write("model/labels.txt", "".join(f"{label}\n" for label in labels))
    lines = (f"{key} {labels.index(each)} {len(labels)} 1\n" for key, each in enumerate(choices))
    shell.write("part.classes", "".join(lines))
