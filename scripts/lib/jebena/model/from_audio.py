"""What all trainings on a list of audio files share."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from jebena.corpus import hold_out, selection, tables
from jebena.lists.reading import Kind
from jebena.lists.sources import read_training_list
from jebena.model import audio, migration, network
from jebena.model.new_model import NewModel
from jebena.model.work import MODEL, ModelKind
from jebena.script.jobs import Jobs
from jebena.script.settings import Settings
from jebena.script.status import tell
from jebena.training.options import AudioTrainingOptions
from jebena.training.training import Training

HoldOut = Callable[[list[hold_out.Utterance], int], set[int]]


class ModelFromAudio(NewModel):
    def __init__(
        self, options: AudioTrainingOptions, kind: ModelKind, list_name: str, name: str
    ) -> None:
        self.list_name = list_name
        super().__init__(name, kind, Jobs(options), overwrite=options.overwrite)
        self.options = options
        self.sounds = audio.find_sounds(options)
        self.release: migration.Release | None = None
        self.shown_settings: dict[str, str] = {}

    @contextlib.contextmanager
    def begun(self, kind: Kind) -> Iterator[None]:
        """Reads the list, and takes up the work folder. That is not yet entered."""
        options = self.options
        with self.claimed():
            if release := migration.find_release(self.folder):
                self.release = release
                migration.take_options(release, options)
            normalize = options.texts["--normalize"] == "true"
            self.take_audio(
                read_training_list(self.list_name, kind, self.destination, normalize=normalize)
            )
            settings = Settings(options)
            self.add_list(settings, self.list_name)
            if encoder := options.texts.get("--from"):
                self.add_original(settings, encoder)
            if release:
                migration.convert(release, self, settings)
            self.begin(settings)
            if encoder:
                self.link_original(encoder)
            self.record_options(options)
            self.shown_settings = settings.options
            if layers := options.texts.get("--network"):
                self.import_file(layers, network.USERS_LAYERS.name)
            yield

    def select_files(self, choose: HoldOut, percent: int, *, labelled: bool) -> None:
        """Leaves out the bad ones, and holds out some of the others."""
        listing = Path(f"{self.destination}.left-out.txt")
        selection.leave_out(self.entries, listing, labelled=labelled)
        held = set(self.release.held_out) if self.release else None
        selection.split(self.entries, lambda each: choose(each, percent) if held is None else held)

    def store_audio(self, rate: int, remark: str = "") -> None:
        tell(f"Preparing the audio of {len(tables.read_keys(tables.USABLE))} files{remark}")
        audio.store_sounds(self, self.sounds, rate)
        selection.warn_of_missing_band(self.entries, rate)
        audio.store_speech(self, rate)

    def training_in(self, name: str) -> Training:
        if self.release:
            self.release.check_outputs(self.folder)
        return Training(
            Path(name), self.jobs, self.options, self.destination.name, self.shown_settings
        )

    def keep_report(self, training: Training) -> None:
        training.copy_report(MODEL, logs_to=MODEL / "log")
