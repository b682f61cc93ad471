"""The examples of a classifier: files, or parts of long ones, each with its file's label."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

from jebena.classifier.decisions import read_labels
from jebena.corpus import tables
from jebena.model import audio, front_end
from jebena.model.audio import Example
from jebena.model.work import Work
from jebena.training.training import Training


class Clips:
    def __init__(self, work: Work, max_seconds: float) -> None:
        self.work, self.max_seconds = work, max_seconds
        probed = tables.read_audio(tables.AUDIO)
        self.seconds = {key: probed[key].seconds for key in tables.read_keys(tables.USABLE)}

    def count(self, key: int) -> int:
        return math.ceil(self.seconds[key] / self.max_seconds)

    def examples(self, keys: Path) -> Iterator[Example]:
        """A file weighs as the square root of its length, so that a few long ones do not drown the
        short ones, which are the hardest.
        """
        classes = {label: number for number, label in enumerate(read_labels())}
        mean = sum(self.seconds.values()) / len(self.seconds)
        for key in tables.read_keys(keys):
            seconds, count = self.seconds[key], self.count(key)
            target = f"[ {classes[self.work.entries[key].label]} {math.sqrt(mean / seconds):g} ]"
            for i in range(count):
                yield Example(
                    f"{key}.{i}", key, i * seconds / count, (i + 1) * seconds / count, target
                )

    def index(self, training: Training, name: str, keys: Path) -> None:
        training.index_table(name, audio.index_rows(self.examples(keys)), front_end.index_options())
