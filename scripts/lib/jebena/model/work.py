"""A model folder has a file "format" with its kind and version.

Scripts work on it as model/ within a work folder, which is their current one: our programs give a
meaning to commas, colons and bars in file names, and so see no user's.
"""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jebena.command import Failure
from jebena.lists import entries, messages
from jebena.lists.entries import Entry
from jebena.script import files
from jebena.script.jobs import JobFailure, Jobs
from jebena.script.launcher_choice import InferenceOptions
from jebena.script.options import TEXT, Option, check_readable

MODEL = Path("model")
ORIGINAL = Path("original")  # The user's model, where model/ is made from one.
WAVEFORM = "waveform.conf"


def forbid_commands() -> None:
    """A model may come from a stranger."""
    os.environ["JEBENA_ALLOW_COMMANDS"] = "0"


@dataclass(frozen=True)
class ModelKind:
    format: str
    trainer: str
    needed: Sequence[str]
    # Version 2 of a format is a model on a pretrained encoder, which takes the waveform.
    needed_in_version_2: Sequence[str] = ()

    def holds(self, folder: Path) -> bool:
        """Whether the folder is a model of this kind, of any version."""
        path, family = folder / "format", self.format.split()[0].encode()
        return path.is_file() and path.read_bytes().split()[:1] == [family]

    def versions(self) -> dict[str, Sequence[str]]:
        """The files that each needs, by its line in "format"."""
        second = {f"{self.format.split()[0]} 2": self.needed_in_version_2}
        return {self.format: self.needed, **(second if self.needed_in_version_2 else {})}

    def mark(self, folder: Path) -> None:
        version = list(self.versions())[-1 if (folder / WAVEFORM).exists() else 0]
        files.write_lines(folder / "format", [version])

    def check(self, folder: str) -> None:
        """Says what is wrong with a trained model, if anything."""
        if not os.path.exists(folder):
            raise Failure(f"{folder}: no such folder")
        if not (path := Path(folder, "format")).is_file():
            raise Failure(f'{folder}: not a model folder of {self.trainer}: it has no "format"')
        if self is not ENCODER and ENCODER.holds(Path(folder)):
            raise Failure(f"{folder}: it is an encoder alone; jebena train --from gives it a head")
        if (found := path.read_text(errors="replace").strip()) not in self.versions():
            if (other := re.fullmatch(r"jebena-(\w+) \d+", found)) and not self.holds(Path(folder)):
                raise Failure(
                    f"{folder}: it is a {other[1]} model, which this command does not take"
                )
            known = " and ".join(f'"{version}"' for version in self.versions())
            raise Failure(f'{path}: found "{found}", and this version reads {known}')
        for name in self.versions()[found]:
            check_readable(f"{folder}/{name}")
        forbid_commands()


ENCODER = ModelKind("jebena-encoder 1", "import-model.sh", ("final.raw", WAVEFORM, "compute.conf"))


class RunOptions(InferenceOptions):
    """Of `jebena run`, which takes files, folders and lists."""

    list = Option(
        TEXT,
        "",
        "A file with a path on each line, or - for standard input; may be repeated",
        is_common=True,
    )

    def model_and_audio(self) -> tuple[str, Sequence[str]]:
        model, *audio = self.take_arguments(1 if self.given["--list"] else 2, or_more=True)
        return model, audio


class Work:
    def __init__(self, folder: Path, jobs: Jobs, model_name: str = "model") -> None:
        self.folder, self.jobs, self.model_name = folder, jobs, model_name
        self.entries: Sequence[Entry] = []
        self.imported: dict[str, str] = {}  # The user's names for files in here.
        self.marker = folder / "keep"  # With it, the folder outlasts a failure.
        jobs.explain = self.explain

    def explain(self, message: str) -> str:
        return messages.explain(message, self.entries, self.imported, self.model_name)

    def take_audio(self, listed: Sequence[Entry]) -> None:
        self.entries = listed
        entries.save(listed, self.folder)

    def import_file(self, path: str, name: str) -> None:
        """Copies a file of the user's. Messages still call it by their name."""
        with open(path, "rb") as source, open(self.folder / name, "wb") as copy:
            shutil.copyfileobj(source, copy)
        self.imported[name] = path

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        os.chdir(self.folder)
        self.jobs.log = self.folder / "log"
        self.jobs.log.mkdir(exist_ok=True)
        try:
            with self.jobs.scratch_in(Path()):
                yield
        except JobFailure as failure:
            # A folder without work goes with its logs, unless they may show a cluster's fault.
            if self.jobs.options.cmd:
                self.marker.touch()
            if self.marker.exists():
                raise JobFailure(failure.cause, failure.log.absolute()) from failure
            raise Failure(failure.cause) from failure

    def empty(self) -> None:
        """Without its settings, whatever a kill leaves of the folder counts for nothing."""
        files.remove(self.folder / "settings.json")
        files.remove(*(path for path in self.folder.iterdir() if path.name not in ("lock", "list")))

    def remove(self) -> None:
        if not self.marker.exists():
            self.empty()
            files.remove(self.folder)


@contextlib.contextmanager
def using_model(folder: str, jobs: Jobs, listed: Sequence[Entry]) -> Iterator[Work]:
    """Enters a new work folder with that model and audio. A cluster's nodes must see it."""
    place = os.environ.get("JEBENA_SCRATCH", ".") if jobs.options.cmd else os.environ.get("TMPDIR")
    work = Work(
        Path(tempfile.mkdtemp(prefix="jebena.", dir=place or "/tmp")).resolve(), jobs, folder
    )
    try:
        (work.folder / MODEL).symlink_to(os.path.realpath(folder))
        work.take_audio(listed)
        with work.entered():
            yield work
    finally:
        work.remove()
