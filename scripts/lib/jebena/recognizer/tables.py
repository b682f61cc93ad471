"""The tables of the work folder."""

from __future__ import annotations

import bisect
import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from jebena.corpus.tables import read_audio, write_lines
from jebena.recognizer.utterances import SECONDS_PER_UNIT, AlignedWord, Segment, Utterance


def read_table(path: Path) -> dict[str, list[str]]:
    rows = (
        [os.fsdecode(field) for field in line.split()] for line in path.read_bytes().splitlines()
    )
    return {key: fields for key, *fields in rows}


def read_utterances(keys: Path | None = None) -> list[Utterance]:
    """Those of the keys, or else all that have both audio and a transcript."""
    audio = read_audio(Path("audio.tsv"))
    words, units = read_table(Path("text.int")), read_table(Path("units.int"))
    return [
        Utterance(int(key), audio[int(key)].seconds, len(units[key]), tuple(words[key]))
        for key in (read_table(keys) if keys else words)
        if int(key) in audio
    ]


def read_ctm(path: Path) -> Iterator[tuple[int, AlignedWord]]:
    with path.open() as lines:
        for key, _, start, duration, label in map(str.split, lines):
            yield int(key), AlignedWord(float(start), float(start) + float(duration), label)


def read_aligned_words(keys: Container[int]) -> dict[int, list[AlignedWord]]:
    """A word ends with the first frame of its last phone: the blanks after that may be a pause."""
    onsets, words = defaultdict(list), defaultdict(list)
    for key, phone in read_ctm(Path("phones.ctm")):
        if key in keys:
            onsets[key].append(phone.start)
    for key, word in read_ctm(Path("words.ctm")):
        if key in keys:
            last = bisect.bisect(onsets[key], word.end - SECONDS_PER_UNIT / 2) - 1
            words[key].append(word._replace(end=onsets[key][last] + SECONDS_PER_UNIT))
    return words


def write_stage(folder: Path, segments: Sequence[Segment], speeds: Sequence[str]) -> None:
    """Writes transcripts.int, and feats.scp with the key 7x0.9 for segment 7 at that speed."""
    folder.mkdir(exist_ok=True)
    write_lines(folder / "transcripts.int", (" ".join((s.name, *s.words)) for s in segments))
    lines = []
    for speed in speeds:
        places, frames = read_table(Path(f"x{speed}.scp")), read_table(Path(f"x{speed}.frames"))
        for segment in segments:
            key = str(segment.utterance.key)
            if key in places and segment.utterance.fits(float(speed)):
                rows = segment.rows(int(frames[key][0]))
                lines.append(f"{segment.name}x{speed} {places[key][0]}{rows}")
    write_lines(folder / "feats.scp", lines)
