"""A model that is being made, in MODEL.partial. A run that stops leaves that for the next."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from jebena import command
from jebena.command import Failure
from jebena.model.work import MODEL, ORIGINAL, ModelKind, Work
from jebena.script import files
from jebena.script.jobs import Jobs
from jebena.script.options import Options
from jebena.script.settings import Settings
from jebena.script.status import tell
from jebena.training.training import is_trained

TRAININGS = "flat-start", "train"
SETTINGS_SUM = "log/settings.sum"


class Hopeless(Failure):
    """A check has given up on a training. Its folder would only refuse a mended list."""


def files_in(folder: str | Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder, followlinks=True):
        paths = (os.path.join(parent, name) for name in names)
        yield from (os.path.relpath(path, folder) for path in paths if os.path.isfile(path))


class NewModel(Work):
    def __init__(self, name: str, kind: ModelKind, jobs: Jobs, *, overwrite: bool) -> None:
        self.name, self.kind, self.overwrite = name, kind, overwrite
        self.destination = Path(os.path.realpath(name))
        self.settings_sum = ""
        super().__init__(Path(f"{self.destination}.partial"), jobs)

    def check_places(self) -> None:
        if not self.name:
            raise Failure("the name of the model folder is empty")
        if self.destination.exists() and not self.kind.holds(self.destination):
            raise Failure(f"{self.name} exists and is not a model folder; choose another name")
        is_ours = any((self.folder / name).exists() for name in ("lock", "settings.json"))
        if (
            self.folder.exists()
            and not is_ours
            and (self.folder.is_file() or os.listdir(self.folder))
        ):
            raise Failure(f"{self.folder} is in the way; move it, or choose another name")

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        self.check_places()
        with files.locked(self.folder):
            try:
                yield
            except Hopeless:
                self.marker.unlink(missing_ok=True)
                raise
            finally:
                self.remove()

    def add_list(self, settings: Settings, name: str) -> None:
        settings.add_file("LIST", name)
        settings.add_audio({entry.name: entry.path for entry in self.entries if not entry.fault})

    def begin(self, settings: Settings) -> None:
        """Takes up a run with the same settings. If one has made the model, the script ends."""
        self.settings_sum = f"{hashlib.sha256(settings.text).hexdigest()}  -"
        made = self.destination / SETTINGS_SUM
        if made.is_file() and files.read_lines(made) == [self.settings_sum]:
            if not settings.changes_since(self.folder / "settings.json"):
                self.marker.unlink(missing_ok=True)
            tell(f"{self.name} is already made from these files and options")
            sys.exit(0)
        if self.destination.exists() and not self.overwrite:
            raise Failure(f"{self.name} exists; choose another name, or pass --overwrite=true")
        has_work = any(is_trained(self.folder / name) for name in TRAININGS)
        settings.adopt(self.folder, is_trained=has_work, clear=self.empty)
        (self.folder / MODEL / "log").mkdir(parents=True, exist_ok=True)
        self.kind.mark(self.folder / MODEL)

    def begin_from(self, old: str, settings: Settings) -> None:
        """The same for a model that is made from another, which becomes ORIGINAL."""
        self.add_original(settings, old)
        self.begin(settings)
        self.model_name = old
        self.link_original(old)

    def add_original(self, settings: Settings, old: str) -> None:
        if self.folder.is_relative_to(os.path.realpath(old)):
            raise Failure(f"{self.name}: it would lie within {old}; choose another place")
        for name in sorted(files_in(old)):
            settings.add_file(name, f"{old}/{name}")

    def link_original(self, old: str) -> None:
        files.remove(self.folder / ORIGINAL)
        (self.folder / ORIGINAL).symlink_to(os.path.realpath(old))

    def copy_original(self) -> None:
        """The copies can be written to, whatever the originals' modes."""
        files.remove(self.folder / MODEL)
        (self.folder / MODEL / "log").mkdir(parents=True)
        for name in files_in(self.folder / ORIGINAL):
            copy = self.folder / MODEL / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / ORIGINAL / name, copy)
        if (options := self.folder / MODEL / "options.txt").exists():
            self.write_options(files.read_lines(options))

    def record_options(self, options: Options) -> None:
        lines = (
            f"{flag}={'FILE' if text and options.declared[flag].kind.is_path else text}"
            for flag, text in options.texts.items()
        )
        self.write_options(line.replace("\n", " ") for line in lines)

    def write_options(self, lines: Iterable[str]) -> None:
        """Of a file they say only that it was given. The launcher may name an account."""
        kept = (line for line in lines if not line.startswith("--cmd="))
        hidden = (re.sub(r"^(--(lexicon|text|arpa|network)=).+", r"\1FILE", line) for line in kept)
        files.write_lines(self.folder / MODEL / "options.txt", hidden)

    def once(self, name: str, stage: Callable[[], object]) -> None:
        """Runs a stage, unless an earlier run has finished it."""
        if not (done := self.folder / f"{name}.done").exists():
            stage()
            files.flush(self.folder)
            done.touch()

    def keep(self) -> None:
        """From here on the folder holds hours of work, and stays if the script stops."""
        self.marker.touch()

    def publish(self) -> None:
        """The model appears whole or not at all."""
        self.kind.mark(MODEL)
        files.write_lines(MODEL / SETTINGS_SUM, [self.settings_sum])
        files.flush(MODEL)
        command.disregard_signals()
        if self.overwrite and self.destination.exists():
            files.remove(Path("replaced"))
            self.destination.rename("replaced")
        MODEL.rename(self.destination)
        files.remove(Path("settings.json"), self.marker)
        tell(f"Wrote {self.name}")
