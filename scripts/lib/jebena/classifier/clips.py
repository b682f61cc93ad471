"""The examples of a classifier: files, or parts of long ones, each with its file's label."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from jebena.classifier.decisions import read_labels
from jebena.corpus import tables
from jebena.model import audio
from jebena.model.work import Work
from jebena.programs import as_name
from jebena.script.jobs import PART
from jebena.training.training import Training


class Clips:
    def __init__(self, work: Work, sample_rate: int, max_seconds: float) -> None:
        self.work, self.sample_rate, self.max_seconds = work, sample_rate, max_seconds
        probed = tables.read_audio(tables.AUDIO)
        self.seconds = {key: probed[key].seconds for key in tables.read_keys(tables.USABLE)}

    def count(self, key: int) -> int:
        return math.ceil(self.seconds[key] / self.max_seconds)

    def lines(self, keys: Sequence[int]) -> Iterator[tuple[str, str]]:
        """Of the tables of audio and of posteriors.

        A file weighs as the square root of its length, so that a few long ones do not drown the
        short ones, which are the hardest.
        """
        locations = tables.read_script(audio.SCRIPT)
        classes = {label: number for number, label in enumerate(read_labels())}
        mean = sum(self.seconds.values()) / len(self.seconds)
        for key in keys:
            seconds, count = self.seconds[key], self.count(key)
            target = f"[ {classes[self.work.entries[key].label]} {math.sqrt(mean / seconds):g} ]"
            for i in range(count):
                start, end = i * seconds / count, (i + 1) * seconds / count
                part = audio.sample_range(start, end, self.sample_rate) if count > 1 else ""
                yield f"{key}.{i} {locations[key]}{part}", f"{key}.{i} {target}"

    def index(self, training: Training, name: str, keys: Path) -> None:
        def launch(job: str) -> list[Path]:
            lines = list(self.lines(tables.read_keys(keys)))
            command = "index-data.sh", as_name(training.initial), PART, f"ark,o:{PART}.targets"
            return self.work.jobs.launch_parts(
                job,
                [clip for clip, _ in lines],
                *command,
                *audio.index_options("mfcc"),
                beside={".targets": [target for _, target in lines]},
            )

        training.tell_of_unusable(name, training.index(name, launch))
