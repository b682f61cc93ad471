"""From a description of each clip of audio to a data directory."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jebena.audio_folder import audio_in
from jebena.command import Failure, warn
from jebena.data.directory import Directory, Table, out_of_speaker_order, speaker_prefixes
from jebena.data.reading import CONTROL
from jebena.text import lines_of, quote, read_text

# Programs would take such a name for a command, an offset or a range.
UNFIT_FOR_SCP = re.compile(r"[|\x00-\x1f\x7f\ud800-\udfff]|(?::[0-9]+|[\]\s])$")


@dataclass
class Clip:
    """A field is None in all clips or in none. Only `speaker` may be empty."""

    place: str
    path: str  # Absolute.
    name: str | None = None
    speaker: str = ""
    text: str | None = None
    label: str | None = None
    span: tuple[float, float] | None = None


def clips_in(folder: Path, subfolders: str) -> list[Clip]:
    """`subfolders` says what the folders directly within it stand for."""
    clips = []
    for path in map(Path, audio_in(str(folder))):
        within = path.relative_to(folder).parent.parts
        top = within[0] if within else ""
        clip = Clip(str(path), os.path.abspath(path))
        if subfolders == "speaker":
            clip.speaker = top
        elif subfolders == "label":
            clip.label = top
        for transcript in path.with_suffix(".txt"), path.with_suffix(".lab"):
            if clip.text is None and os.path.lexists(transcript):
                clip.text = " ".join(lines_of(read_text(transcript)))
        clips.append(clip)
    if any(clip.text is not None for clip in clips):
        for clip in clips:
            if clip.text is None:
                raise Failure(f"{clip.place}: others have a .txt or .lab file, but this has none")
    return clips


def as_key(text: str) -> str:
    return "_".join(text.split())


def recording_names(clips: list[Clip], scope: Callable[[Clip], str]) -> Table:
    """By path: the file's name, with as much of its path as tells it from others of its scope."""
    scopes = {clip.path: scope(clip) for clip in clips}
    names = {path: as_key(os.path.splitext(os.path.basename(path))[0]) for path in scopes}
    if len(set(zip(scopes.values(), names.values()))) == len(names):
        return names
    start = len(os.path.commonpath(list(scopes)).rstrip("/")) + 1
    return {path: as_key(os.path.splitext(path[start:])[0].replace("/", "-")) for path in scopes}


def utterance_names(clips: list[Clip], recordings: Table) -> list[str]:
    names = []
    for clip in clips:
        times = "".join(f"-{round(1000 * seconds):08}" for seconds in clip.span or ())
        names.append(as_key(clip.name) if clip.name else recordings[clip.path] + times)
    speakers = [as_key(clip.speaker) or name for clip, name in zip(clips, names)]
    if clips[0].name:
        if not out_of_speaker_order(dict(zip(names, speakers))):
            return names
        warn("the ids do not sort as their speakers do, so each now starts with its speaker")
    elif speakers == names:
        return names
    prefixes = speaker_prefixes(speakers)
    return [prefixes[who] + name.removeprefix(prefixes[who]) for who, name in zip(speakers, names)]


def check(clip: Clip) -> None:
    if UNFIT_FOR_SCP.search(clip.path):
        raise Failure(f"{clip.place}: wav.scp cannot hold the name {quote(clip.path)}; rename it")
    if not os.path.isfile(clip.path):
        raise Failure(f"{clip.place}: there is no file {clip.path}")
    if clip.label == "":
        raise Failure(f"{clip.place}: it has no label")
    if CONTROL.search(
        fields := f"{clip.name or ''} {clip.speaker} {clip.label or ''} {clip.text or ''}"
    ):
        raise Failure(f"{clip.place}: there is a control character in {quote(fields.strip())}")


def unify_spelling(clips: list[Clip], field: str) -> None:
    """An accent is the same however it is stored. Other near misses may be meant, or not."""
    spellings: dict[str, str] = {}
    firsts: dict[str, Clip] = {}
    for clip in clips:
        if not (name := getattr(clip, field)):
            continue
        if is_new := name not in spellings:
            spellings[name] = unicodedata.normalize("NFC", name)
        setattr(clip, field, name := spellings[name])
        if is_new:
            plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".,;")
            if (other := getattr(first := firsts.setdefault(plain, clip), field)) != name:
                like = f"{quote(other)} at {first.place}"
                warn(f"{clip.place}: the {field} {quote(name)} is kept apart from {like}")


def directory_of(clips: list[Clip]) -> Directory:
    for clip in clips:
        check(clip)
    unify_spelling(clips, "speaker")
    unify_spelling(clips, "label")
    recordings = recording_names(clips, lambda clip: "" if clip.span else clip.speaker)
    tables: dict[str, Table] = {"utt2spk": {}, "wav.scp": {}}
    places: Table = {}
    for clip, name in zip(clips, utterance_names(clips, recordings)):
        if name in places:
            raise Failure(f"{clip.place}: the utterance {quote(name)} is also at {places[name]}")
        places[name] = clip.place
        tables["utt2spk"][name] = as_key(clip.speaker) or name
        recording = recordings[clip.path] if clip.span else name
        if tables["wav.scp"].setdefault(recording, clip.path) != clip.path:
            raise Failure(f"{clip.place}: {tables['wav.scp'][recording]} has the same name")
        if clip.span:
            start, end = clip.span
            tables.setdefault("segments", {})[name] = f"{recording} {start:.12g} {end:.12g}"
        for file, value in ("text", clip.text), ("utt2label", clip.label):
            if value is not None:
                tables.setdefault(file, {})[name] = " ".join(value.split())
    if silent := [name for name, words in tables.get("text", {}).items() if not words]:
        warn(f"{places[silent[0]]}: the transcript is empty ({len(silent)} in all)")
    return Directory(tables)
