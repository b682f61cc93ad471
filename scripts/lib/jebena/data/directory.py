"""A data directory as a value: tables from keys to the rest of their lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum

from jebena.command import Failure

Table = dict[str, str]


class Key(Enum):
    UTTERANCE = "utterance"
    RECORDING = "recording"
    SPEAKER = "speaker"


NAMES = {
    Key.UTTERANCE: re.compile(r"utt2\w+|text|segments|feats\.scp|vad\.scp"),
    Key.RECORDING: re.compile(r"reco2(?!utt$)\w+|wav\.scp"),
    Key.SPEAKER: re.compile(r"spk2\w+|cmvn\.scp"),
}
SETTINGS = ("frame_shift", "glm")  # Files that hold for all utterances alike.


def key_of(name: str) -> Key | None:
    """What the lines of the file start with, if it is a table."""
    return next((key for key, names in NAMES.items() if names.fullmatch(name)), None)


def is_optional(name: str) -> bool:
    """A table that describes speakers. One that it lacks has lost nothing that a training needs."""
    return name.startswith("spk2")


def render(table: Table) -> str:
    """Python orders text as the C locale orders its UTF-8."""
    lines = map(str.rstrip, map(" ".join, sorted(table.items())))
    return "\n".join([*lines, ""])


@dataclass
class Directory:
    tables: dict[str, Table]  # By file name. There is utt2spk, and no spk2utt.
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def speakers(self) -> Table:
        return self.tables["utt2spk"]

    def by_speaker(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for utterance, speaker in sorted(self.speakers.items()):
            groups.setdefault(speaker, []).append(utterance)
        return groups

    def spk2utt(self) -> Table:
        return {speaker: " ".join(keys) for speaker, keys in self.by_speaker().items()}

    def keys(self, key: Key, utterances: list[str]) -> list[str]:
        """The key of that kind for each of the utterances."""
        if key is Key.SPEAKER:
            return list(map(self.speakers.__getitem__, utterances))
        if key is Key.RECORDING and (segments := self.tables.get("segments")) is not None:
            return [segments[utterance].split(None, 1)[0] for utterance in utterances]
        return utterances

    def only(self, utterances: Iterable[str]) -> Directory:
        kept = list(utterances)
        keys = {kind: self.keys(kind, kept) for kind in Key}
        tables = {}
        for name, table in self.tables.items():
            wanted = keys[key_of(name) or Key.UTTERANCE]
            if is_optional(name):
                wanted = [key for key in wanted if key in table]
            tables[name] = dict(zip(wanted, map(table.__getitem__, wanted)))
        return Directory(tables, self.settings)

    def lengths(self) -> dict[str, float] | None:
        """Of the utterances, in frames or in seconds, if any file tells."""
        for name in "utt2num_frames", "utt2dur":
            if name in self.tables:
                return {key: float(value) for key, value in self.tables[name].items()}
        lengths = {}
        for key, value in self.tables.get("segments", {}).items():
            start, end = value.split()[1:3]
            lengths[key] = float(end) - float(start)
        return lengths if lengths and min(lengths.values()) > 0 else None

    def renamed(self, names: Mapping[str, str]) -> Directory:
        """With new names for the utterances."""
        stay = {Key.SPEAKER, Key.RECORDING} if "segments" in self.tables else {Key.SPEAKER}
        tables = {
            name: table if key_of(name) in stay else {names[k]: v for k, v in table.items()}
            for name, table in self.tables.items()
        }
        return Directory(tables, self.settings)

    def files(self) -> Iterator[tuple[str, str]]:
        for name, table in self.tables.items():
            yield name, render(table)
        yield "spk2utt", render(self.spk2utt())
        yield from self.settings.items()

    def summary(self) -> str:
        counts = {"utterance": len(self.speakers), "speaker": len(set(self.speakers.values()))}
        return " of ".join(f"{n} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items())


def out_of_speaker_order(speakers: Table) -> tuple[str, str] | None:
    """Two utterances that sort one way while their speakers sort the other, if there are any."""
    lines = sorted(speakers.items())
    return next(((a[0], b[0]) for a, b in zip(lines, lines[1:]) if a[1] > b[1]), None)


def speaker_prefixes(speakers: Iterable[str]) -> Table:
    """What each speaker's utterances must start with to sort as the speakers do."""
    names = sorted(set(speakers))
    # With both ann and ann-marie, ann-1 and ann-x would lie on either side of the second.
    limit = min((b[len(a)] for a, b in zip(names, names[1:]) if b.startswith(a)), default="~")
    for separator in "-+!":
        if separator < limit:
            return {name: name + separator for name in names}
    raise Failure("one speaker's name is another's and then \"!\"; rename one of them")
