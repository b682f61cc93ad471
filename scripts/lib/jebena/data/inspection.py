"""Reads a whole data directory: all that is sound in it, and all that is wrong with it."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from itertools import filterfalse
from pathlib import Path

from jebena.command import NAME, Failure, warn
from jebena.data.directory import (
    SETTINGS,
    Directory,
    Key,
    Table,
    is_optional,
    key_of,
    out_of_speaker_order,
)
from jebena.data.reading import Fault, TableFile, is_positive
from jebena.text import lines_of, quote, read_text


class Inspection:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        paths = [path for path in sorted(folder.iterdir()) if not path.is_dir()]
        self.files = {path.name: TableFile(path) for path in paths if key_of(path.name)}
        self.faults = [fault for file in self.files.values() for fault in file.faults.values()]
        self.others = [p.name for p in paths if not key_of(p.name) and p.name not in SETTINGS]
        tables = {name: file.table for name, file in self.files.items() if name != "spk2utt"}
        tables["utt2spk"] = self.find_speakers()
        self.whole = Directory(tables, self.read_settings())
        self.check_spk2utt()
        self.removed: set[str] = set()
        self.sound = self.match_keys()

    def find_speakers(self) -> Table:
        """Also notes which file they are from."""
        for name in "utt2spk", "spk2utt", "segments", "wav.scp", "feats.scp", "text":
            if name in self.files:
                self.index = self.files[name]
                break
        else:
            raise Failure(f"{self.folder}: not a data directory: it has no utt2spk and no wav.scp")
        if name == "utt2spk":
            return self.index.table
        if name == "spk2utt":
            self.note_missing("utt2spk", "made it from spk2utt")
            return {key: who for who, keys in self.index.table.items() for key in keys.split()}
        self.note_missing("utt2spk", "made each utterance its own speaker")
        return {key: key for key in self.index.table}

    def note_missing(self, name: str, remedy: str) -> None:
        self.faults.append(Fault(str(self.folder / name), "the file is missing", remedy))

    def read_settings(self) -> dict[str, str]:
        settings = {}
        for name in SETTINGS:
            if (path := self.folder / name).exists():
                settings[name] = "".join(f"{line.strip()}\n" for line in lines_of(read_text(path)))
        if not is_positive(shift := settings.get("frame_shift", "1").strip()):
            cause = f"expected seconds above 0, found {quote(shift)}"
            self.faults.append(Fault(f"{self.folder / 'frame_shift'}:1", cause, None))
        return settings

    def check_spk2utt(self) -> None:
        if (file := self.files.get("spk2utt")) is None:
            return self.note_missing("spk2utt", "made it")
        inverse = self.whole.spk2utt()
        if file.table != inverse:
            wrong = [
                speaker
                for speaker in sorted({*file.table, *inverse})
                if file.table.get(speaker, "").split() != inverse.get(speaker, "").split()
            ]
            self.note(file, wrong, "utt2spk gives the speaker {} other utterances", "made it anew")
        return None

    def note(self, file: TableFile, keys: Collection[str], cause: str, remedy: str | None) -> None:
        if keys:
            first = min(keys)
            self.faults.append(
                Fault(file.place(first), cause.format(quote(first)), remedy, len(keys))
            )

    def match_keys(self) -> Directory:
        """Keeps the utterances that every file knows."""
        everyone = utterances = sorted(self.whole.speakers)
        is_whole = True
        for kind in Key:
            owners = self.whole.keys(kind, utterances)
            wanted = owners if owners is utterances else sorted(set(owners))
            for name, file in self.files.items():
                if key_of(name) is kind and name != "spk2utt" and sorted(file.table) != wanted:
                    self.note_mismatch(file, kind, utterances, owners)
                    is_whole = False
            if self.removed:
                utterances = list(filterfalse(self.removed.__contains__, everyone))
        return self.whole if is_whole else self.whole.only(utterances)

    def note_mismatch(
        self, file: TableFile, kind: Key, utterances: list[str], owners: list[str]
    ) -> None:
        """`owners` has the key under which the file should know each of the utterances."""
        source = self.files.get("segments", self.index) if kind is Key.RECORDING else self.index
        lost = [key for key, owner in zip(utterances, owners) if owner not in file.table]
        what = "it" if owners is utterances else f"its {kind.value}"
        if not is_optional(file.path.name):
            self.note(source, lost, f"utterance {{}}: {file.path.name} lacks {what}", "removed")
            self.removed.update(lost)
        elif absent := sorted(set(owners) - file.table.keys()):
            cause = f"Kaldi needs a line for the speaker {quote(absent[0])}"
            self.faults.append(Fault(str(file.path), cause, None, len(absent), harmless=True))
        if owners is utterances:
            strays = [key for key in file.table if key not in self.whole.speakers]
            self.note(file, strays, f"utterance {{}}: {self.index.path.name} lacks it", "removed")
            self.removed.update(strays)
        else:
            unused = file.table.keys() - owners
            self.note(file, unused, f"the {kind.value} {{}} has no complete utterance", "removed")

    def check_utterances(self) -> None:
        """That there are some, and that they sort as their speakers do."""
        if not self.sound.speakers:
            self.faults.append(Fault(str(self.folder), "no utterance is in all of its files", None))
        if pair := out_of_speaker_order(self.sound.speakers):
            cause = (
                f"{quote(pair[1])} sorts after {quote(pair[0])}, but its speaker sorts before;"
                " fix --prefix-speakers=true renames the utterances"
            )
            self.faults.append(Fault(self.index.place(pair[1]), cause, None))

    def check_paths(self) -> None:
        """That the files which the scp files name exist. No command is run."""
        for name, file in self.files.items():
            if name.endswith(".scp"):
                paths = {key: file_in(value) for key, value in file.table.items()}
                absent = {path for path in set(paths.values()) if path and not os.path.isfile(path)}
                keys = [key for key, path in paths.items() if path in absent]
                self.note(file, keys, "the file of {} does not exist", None)

    def valid(self) -> Directory:
        """Fails with a line for each fault that does harm."""
        self.check_utterances()
        for fault in self.faults:
            if fault.harmless:
                warn(str(fault))
        fail_with([fault for fault in self.faults if not fault.harmless])
        return self.sound


def file_in(value: str) -> str | None:
    """Without its offset and range. A command has none."""
    return None if value.endswith("|") else re.sub(r"(:[0-9]+)?(\[[0-9:, ]*\])?$", "", value)


def fail_with(faults: list[Fault]) -> None:
    if faults:
        raise Failure(f"\n{NAME}: error: ".join(map(str, faults)))
