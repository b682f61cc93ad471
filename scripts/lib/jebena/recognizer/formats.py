"""The formats in which timed words are written."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from jebena.recognizer import subtitles
from jebena.recognizer.words import Word, text_of
from jebena.text import visible

SUBTITLES = "srt", "vtt"


def ctm_lines(name: str, words: Sequence[Word]) -> Iterator[str]:
    """A recording goes by its file's stem, as one word."""
    recording = re.sub(r"\s", "_", PurePath(name).stem)
    for text, start, end, confidence, _ in words:
        yield f"{recording} 1 {start:.2f} {end - start:.2f} {text} {confidence:.2f}"


def json_line(record: object) -> str:
    """Bytes of a name that are not UTF-8 become U+FFFD."""
    return re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(record, ensure_ascii=False))


class Document:
    """One file or stream of output. "times" is tsv without the confidences."""

    def __init__(self, format_: str) -> None:
        self.format, self.numbers = format_, itertools.count(1)

    def header(self) -> list[str]:
        return ["WEBVTT", ""] if self.format == "vtt" else []

    def lines(self, name: str, words: Sequence[Word]) -> Iterator[str]:
        """Of a recording, or of the next utterance of a stream."""
        if self.format == "text":
            yield text_of(words)
        elif self.format == "ctm":
            yield from ctm_lines(name, words)
        elif self.format == "json":
            records = [
                {"word": text, "start": round(a, 2), "end": round(b, 2), "confidence": round(p, 2)}
                for text, a, b, p, _ in words
            ]
            yield json_line({"file": name, "text": text_of(words), "words": records})
        elif self.format in SUBTITLES:
            for cue in subtitles.cues_of(words):
                is_srt = self.format == "srt"
                yield from (
                    subtitles.srt_lines(next(self.numbers), cue)
                    if is_srt
                    else subtitles.vtt_lines(cue)
                )
        else:
            for text, start, end, confidence, _ in words:
                cells = f"{start:.2f}\t{end - start:.2f}\t{text}"
                if self.format == "times":
                    yield f"{name}\t{cells}"
                else:
                    yield f"{visible(name)}\t{cells}\t{confidence:.2f}"
