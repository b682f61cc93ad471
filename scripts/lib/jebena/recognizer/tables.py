"""The work folder's tables of transcripts and of their alignments."""

from __future__ import annotations

import bisect
import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from jebena.corpus.tables import AUDIO, read_audio
from jebena.recognizer.utterances import (
    MAX_SECONDS,
    SECONDS_PER_UNIT,
    AlignedWord,
    Segment,
    Utterance,
    segments_of,
)


def read_table(path: Path) -> dict[str, list[str]]:
    rows = (
        [os.fsdecode(field) for field in line.split()] for line in path.read_bytes().splitlines()
    )
    return {key: fields for key, *fields in rows}


def read_transcripts() -> dict[int, str]:
    return {int(key): " ".join(words) for key, words in read_table(Path("text")).items()}


def count_units() -> int:
    """The different phones or letters."""
    return len({unit for row in read_table(Path("units.int")).values() for unit in row})


def read_utterances(keys: Path | None = None) -> list[Utterance]:
    """Those of the keys, or else all that have both audio and a transcript."""
    audio = read_audio(AUDIO)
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


def read_segments(train: Sequence[Utterance]) -> list[Segment]:
    """After the alignment of the long ones."""
    alignments = read_aligned_words({each.key for each in train if each.seconds > MAX_SECONDS})
    return [part for each in train for part in segments_of(each, alignments.get(each.key, []))]
