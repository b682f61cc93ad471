"""Fine-tunes a classifier. A label that it lacks becomes one more class."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from jebena.classifier.clips import Clips
from jebena.classifier.decisions import LABELS, NETWORK, classify_features, read_labels
from jebena.classifier.train import AUGMENTATION
from jebena.command import warn
from jebena.corpus import tables
from jebena.corpus.hold_out import hold_out_labels
from jebena.labels import match_labels
from jebena.model import audio, features, front_end
from jebena.model.from_audio import ModelFromAudio
from jebena.script import files
from jebena.script.status import tell
from jebena.text import quote, some_of
from jebena.training.training import Training
from jebena.tuning.options import TuningOptions
from jebena.tuning.task import Errors, Task


class ClassifierTask(Task):
    measure = "error rate"
    example_seconds = 3
    learning_rate, distillation = 0.00025, 0.5

    def __init__(self, model: ModelFromAudio, options: TuningOptions, own_files: int) -> None:
        super().__init__(model, options, own_files)
        labels = match_labels([entry.label for entry in model.entries], read_labels())
        model.entries = [entry._replace(label=label) for entry, label in zip(model.entries, labels)]

    def select_files(self) -> None:
        self.model.select_files(hold_out_labels, self.options.valid_percent, labelled=False)

    def prepare_audio(self) -> None:
        super().prepare_audio()
        lines = tables.select_lines(audio.SCRIPT, tables.read_keys(tables.VALID))
        features.make_features(self.model, lines, warns=False)

    def errors(self, keys: Sequence[int]) -> Errors:
        lines = tables.select_lines(features.FEATURES, keys)
        chosen = classify_features(self.model, lines)
        return Errors(sum(chosen[k].label != self.model.entries[k].label for k in keys), len(keys))

    def extend(self, network: Path) -> None:
        labels = read_labels()
        listed = {self.model.entries[key].label for key in tables.read_keys(tables.USABLE)}
        edits = ""
        if new := sorted(listed - set(labels)):
            tell(f"New labels: {some_of(list(map(quote, new)))}")
            edits = f"add-classes count={len(new)}"
            if absent := [label for label in labels if label not in listed]:
                warn(
                    f"no file has {some_of(list(map(quote, absent)))}, so a new label may take some"
                    " of their audio; a few files of each, in --keep, prevent that"
                )
        self.jobs.run("nnet-copy", f"--edits={edits}", str(NETWORK), str(network))
        files.write_lines(LABELS, labels + new)

    def train(self, training: Training) -> None:
        self.prepare(training)
        clips = Clips(self.model, self.example_seconds)
        clips.index(training, "train", tables.TRAIN)
        clips.index(training, "valid", tables.VALID)
        self.fit(training, *front_end.index_options(), audio.cmvn_option(), *AUGMENTATION)

    def install(self, network: Path) -> None:
        shutil.copyfile(network, NETWORK)
