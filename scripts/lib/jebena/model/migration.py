"""Takes up a MODEL.partial that version 0.1.0 left after it had begun to train.

Its network goes on from its last model. It thus keeps that version's options, held-out files,
features, and labels or phones. Everything else is made anew.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from jebena.command import Failure
from jebena.model.new_model import NewModel
from jebena.script import files
from jebena.script.options import Options
from jebena.script.settings import Settings, read_record, refusal
from jebena.training.training import is_trained

NOTE = "release.json"
OUTPUT_NAMES = "model/labels.txt", "model/lang/phones.txt"


class Release(NamedTuple):
    options: dict[str, str]
    files: dict[str, str]
    held_out: list[int]
    output_names: dict[str, list[str]]

    def check_outputs(self, folder: Path) -> None:
        for name, lines in self.output_names.items():
            if files.read_lines(folder / name) != lines:
                raise Failure(
                    f"{folder}: version 0.1.0 read other labels or phones from the list; finish the"
                    " training with that version, or remove the folder to start anew"
                )


def find_release(folder: Path) -> Release | None:
    if (folder / NOTE).exists():
        return Release(*json.loads((folder / NOTE).read_bytes()))
    if not is_trained(folder / "train") or not (folder / "settings.json").exists():
        return None
    record = read_record(folder / "settings.json")
    if "--normalize" in record["options"]:
        return None
    held = next((p for name in ("valid.keys", "valid.scp") if (p := folder / name).exists()), None)
    return Release(
        record["options"] | {"--normalize": "false"},
        record["files"],
        [int(line.split()[0]) for line in (files.read_lines(held) if held else [])],
        {
            name: files.read_lines(folder / name)
            for name in OUTPUT_NAMES
            if (folder / name).exists()
        },
    )


def take_options(release: Release, options: Options) -> None:
    """Those that are not given had other defaults."""
    for flag, text in release.options.items():
        if flag in options.texts and not options.given[flag]:
            options.texts[flag] = text


def convert(release: Release, model: NewModel, settings: Settings) -> None:
    """Each step can be repeated, and the last one makes the folder this version's."""
    folder = model.folder
    if "--normalize" in read_record(folder / "settings.json")["options"]:
        return
    # That version named audio files by their paths, and this one as the list does.
    inputs = {
        name: mark for name, mark in release.files.items() if name == "LIST" or name[:2] == "--"
    }
    old = {"options": release.options, "files": settings.record["files"] | inputs}
    if changes := ", ".join(settings.differences(old)):
        raise refusal(folder, changes)
    files.write_lines(folder / NOTE, [json.dumps(release)], durable=True)
    files.remove(*folder.glob("*.done"), *folder.glob("x[0-9.]*"), *folder.glob("model/held-out.*"))
    files.write_bytes(folder / "settings.json", settings.text, durable=True)
