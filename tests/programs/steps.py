"""Calls single functions of the scripts, in a work folder that a test sets up."""

import json
import shlex

from conftest import ROOT

STEP = f"python3 -S {shlex.quote(str(ROOT / 'tests/programs/step_driver.py'))}"


def write_entries(shell, rows):
    """Takes the path, label and speaker of each file."""
    entries = [[f"list:{n}: {row[0]}", row[0], *row[:3], ""] for n, row in enumerate(rows, 1)]
    shell.write("entries.json", json.dumps(entries))


def read_entries(shell):
    """Gives the path within the shell's folder, the label and the speaker of each file."""
    entries = json.loads(shell.read("entries.json"))
    return [(row[2].removeprefix(f"{shell.folder}/"), *row[3:5]) for row in entries]


def write_decisions(shell, labels, choices):
    """As the part `part`, of a classifier with those labels."""
    (shell.folder / "model").mkdir(exist_ok=True)
    shell.write("model/labels.txt", "".join(f"{label}\n" for label in labels))
    lines = (f"{key} {labels.index(each)} {len(labels)} 1\n" for key, each in enumerate(choices))
    shell.write("part.classes", "".join(lines))
