"""Divides words into cues that can be read in their time, and writes those as SubRip or WebVTT."""

from __future__ import annotations

import html
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jebena.recognizer.words import Word, text_of
from jebena.text import width_of

# As broadcasters have them.
LINE_WIDTH, MOST_SECONDS, LEAST_SECONDS = 42, 7, 1
LONG_PAUSE = 0.7  # No cue spans one.
WORD_JOINER = "\u2060"


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def lines_of(words: Sequence[Word]) -> list[str]:
    """One, or else the two that are most alike in width."""
    if len(words) == 1 or width_of(text_of(words)) <= LINE_WIDTH:
        return [text_of(words)]
    pairs = ([text_of(words[:i]), text_of(words[i:])] for i in range(1, len(words)))
    return min(pairs, key=lambda pair: max(map(width_of, pair)))


def fits(words: Sequence[Word]) -> bool:
    if len(words) > 2 * LINE_WIDTH or words[-1].end - words[0].start > MOST_SECONDS:
        return len(words) == 1
    return len(words) == 1 or max(map(width_of, lines_of(words))) <= LINE_WIDTH


def divided(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """At the longest pause of the middle half, again and again."""
    if fits(words):
        yield words
        return
    middle = len(words) / 2
    places = (i for i in range(1, len(words)) if abs(i - middle) <= middle / 2)
    cut = max(places, key=lambda i: (round(words[i].start - words[i - 1].end, 2), -abs(i - middle)))
    yield from itertools.chain(divided(words[:cut]), divided(words[cut:]))


def cues_of(words: Sequence[Word]) -> Iterator[Cue]:
    pauses = (i for i in range(1, len(words)) if words[i].start - words[i - 1].end >= LONG_PAUSE)
    edges = [0, *pauses, len(words)] if words else []
    groups = [group for a, b in zip(edges, edges[1:]) for group in divided(words[a:b])]
    for group, following in itertools.zip_longest(groups, groups[1:]):
        start = group[0].start
        end = max(group[-1].end, start + LEAST_SECONDS)
        yield Cue(start, min(end, following[0].start) if following else end, lines_of(group))


def clock(seconds: float, point: str) -> str:
    whole, milliseconds = divmod(round(1000 * seconds), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"


def srt_lines(number: int, cue: Cue) -> list[str]:
    """SubRip has no escapes, so an invisible character keeps a player from seeing markup."""
    lines = (re.sub(r"[<{&\\]|--(?=>)", rf"\g<0>{WORD_JOINER}", line) for line in cue.lines)
    return [str(number), f"{clock(cue.start, ',')} --> {clock(cue.end, ',')}", *lines, ""]


def vtt_lines(cue: Cue) -> list[str]:
    lines = (html.escape(line, quote=False) for line in cue.lines)
    return [f"{clock(cue.start, '.')} --> {clock(cue.end, '.')}", *lines, ""]
