"""From a description of each clip of audio to a data directory."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from jebena.audio_files import audio_in
from jebena.command import Failure, warn
from jebena.data.directory import Directory, Table, out_of_speaker_order, speaker_prefixes
from jebena.labels import merge_spellings
from jebena.lists.entries import UNFIT_FOR_SCP
from jebena.text import CONTROL, lines_of, quote, read_text, tidy, tidy_name, visible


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
    for path, transcript in audio_in(str(folder)).items():
        within = Path(path).relative_to(folder).parent.parts
        top = within[0] if within else ""
        clip = Clip(visible(path), os.path.abspath(path))
        if subfolders == "speaker":
            clip.speaker = top
        elif subfolders == "label":
            clip.label = top
        if transcript:
            clip.text = " ".join(lines_of(read_text(Path(transcript))))
        clips.append(clip)
    if any(clip.text is not None for clip in clips):
        for clip in clips:
            if clip.text is None:
                raise Failure(f"{clip.place}: others have a .txt or .lab file, but this has none")
    for clip in clips:
        check(clip)
    return clips


def as_key(text: str) -> str:
    return tidy_name(text).replace(" ", "_")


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
        raise Failure(f"{clip.place}: there is no file {visible(clip.path)}")
    if clip.label is not None and not tidy_name(clip.label):
        raise Failure(f"{clip.place}: it has no label")
    if CONTROL.search(
        fields := f"{clip.name or ''} {clip.speaker} {clip.label or ''} {clip.text or ''}"
    ):
        raise Failure(f"{clip.place}: there is a control character in {quote(fields.strip())}")


def warn_of_near_misses(names: list[str], clips: list[Clip], what: str) -> None:
    """They may be meant, or not."""
    seen: set[str] = set()
    firsts: dict[str, tuple[str, str]] = {}
    for name, clip in zip(names, clips):
        if name not in seen:
            seen.add(name)
            plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".,;")
            other, place = firsts.setdefault(plain, (name, clip.place))
            if other != name:
                like = f"{quote(other)} at {place}"
                warn(f"{clip.place}: the {what} {quote(name)} is kept apart from {like}")


def unify_names(clips: list[Clip], *, merge_labels: bool) -> None:
    for clip in clips:
        clip.speaker = tidy_name(clip.speaker)
    warn_of_near_misses([clip.speaker for clip in clips], clips, "speaker")
    if clips[0].label is not None:
        labels = [tidy_name(clip.label or "") for clip in clips]
        if merge_labels:
            labels = merge_spellings(labels, [clip.place for clip in clips])
            warn_of_near_misses(labels, clips, "label")
        for clip, label in zip(clips, labels):
            clip.label = label


def directory_of(clips: list[Clip], *, merge_labels: bool) -> Directory:
    """The clips have been checked."""
    unify_names(clips, merge_labels=merge_labels)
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
                tables.setdefault(file, {})[name] = tidy(value)
    if silent := [name for name, words in tables.get("text", {}).items() if not words]:
        warn(f"{places[silent[0]]}: the transcript is empty ({len(silent)} in all)")
    return Directory(tables)
