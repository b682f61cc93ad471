"""Divides data directories, and joins them."""

from __future__ import annotations

import bisect
import itertools
import random
from pathlib import Path

from jebena.command import Failure, warn
from jebena.data.directory import Directory, Table, out_of_speaker_order
from jebena.data.inspection import Inspection
from jebena.data.reading import entries
from jebena.text import lines_of, quote, read_text


def split(data: Directory, groups: list[list[str]], count: int) -> list[list[str]]:
    """`count` runs of whole groups of utterances, none empty, and about equally long."""
    lengths = data.lengths()
    sizes = (sum(map(lengths.__getitem__, group)) if lengths else len(group) for group in groups)
    totals = [0, *itertools.accumulate(sizes)]
    cuts = [0]
    for parts_left in range(count, 1, -1):
        ideal = totals[cuts[-1]] + (totals[-1] - totals[cuts[-1]]) / parts_left
        cut = bisect.bisect_left(totals, ideal)
        if ideal - totals[cut - 1] < totals[cut] - ideal:
            cut -= 1
        cuts.append(min(max(cut, cuts[-1] + 1), len(groups) - parts_left + 1))
    ends = [*cuts[1:], len(groups)]
    return [list(itertools.chain.from_iterable(groups[a:b])) for a, b in zip(cuts, ends)]


def pick(
    keys: list[str], count: int, way: str, lengths: dict[str, float], generator: random.Random
) -> list[str]:
    """At most `count` of the keys, which are sorted."""
    if count >= len(keys):
        return keys
    if way == "spread":
        return [keys[(2 * n + 1) * len(keys) // (2 * count)] for n in range(count)]
    if way == "shortest":
        keys = sorted(keys, key=lengths.__getitem__)
    elif way == "random":  # Of the generator's methods, only this is the same in every Python.
        keys = sorted(keys, key=lambda _: generator.random())
    return keys[-count:] if way == "last" else keys[:count]


def listed_in(path: Path, known: Table | dict[str, list[str]], folder: Path) -> list[str]:
    """The first word of each line."""
    keys = [key for key, _ in entries(lines_of(read_text(path)))]
    for number, key in enumerate(keys, 1):
        if key and key not in known:
            raise Failure(f"{path}:{number}: {quote(key)} is not in {folder}")
    return sorted(set(keys) - {""})


def combine(sources: list[Inspection]) -> Directory:
    """A key may be in several, if they agree on it."""
    parts = [source.sound for source in sources]
    if any("segments" in part.tables for part in parts):
        for part in parts:
            part.tables.setdefault("segments", whole_recordings(part))
    combined = Directory({})
    for name in sorted({name for part in parts for name in part.tables}):
        if lacking := [source.folder for source in sources if name not in source.sound.tables]:
            warn(f"leaving out {name}, which {lacking[0]} lacks")
        elif (table := join(name, sources)) is not None:
            combined.tables[name] = table
    for source in sources:
        for name, text in source.sound.settings.items():
            if combined.settings.setdefault(name, text).split() != text.split():
                raise Failure(f"{source.folder / name}:1: it differs from the earlier directories'")
    if repeats := sum(len(part.speakers) for part in parts) - len(combined.speakers):
        warn(f"{repeats} utterances are in more than one directory, and are kept once")
    if pair := out_of_speaker_order(combined.speakers):
        raise Failure(
            f"{place_of(pair[1], 'utt2spk', sources)}: {quote(pair[1])} sorts after"
            f" {quote(pair[0])}, but its speaker sorts before; first give each directory"
            " fix --prefix-speakers=true"
        )
    return combined


def whole_recordings(data: Directory) -> Table:
    """Segments for a directory that has none. An end of -1 is that of the recording."""
    ends = data.tables.get("utt2dur") or data.tables.get("reco2dur", {})
    return {key: f"{key} 0 {ends.get(key, -1)}" for key in data.speakers}


def join(name: str, sources: list[Inspection]) -> Table | None:
    joined: Table = {}
    for number, source in enumerate(sources):
        table = source.sound.tables[name]
        if clashes := [key for key in joined.keys() & table.keys() if joined[key] != table[key]]:
            key = min(clashes)
            places = [place_of(key, name, some) for some in ([source], sources[:number])]
            clash = f"{places[0]}: {quote(key)} has another value at {places[1]}"
            if name != "cmvn.scp":
                raise Failure(clash)
            warn(f"{clash}; leaving out cmvn.scp, which compute-cmvn-stats makes anew")
            return None
        joined.update(table)
    return joined


def place_of(key: str, name: str, sources: list[Inspection]) -> str:
    source = next(source for source in sources if key in source.sound.tables[name])
    return source.files.get(name, source.index).place(key)
