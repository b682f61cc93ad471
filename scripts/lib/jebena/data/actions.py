"""What data-dir.py does: a function for each action, whose docstring is its help."""

from __future__ import annotations

import random
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from jebena.command import Failure, warn
from jebena.data import parts
from jebena.data.clips import clips_in, directory_of
from jebena.data.directory import Directory, speaker_prefixes
from jebena.data.inspection import Inspection, fail_with
from jebena.data.manifest import read_manifest
from jebena.data.writing import check_target, new_folder, replace_files, write_files
from jebena.text import quote, read_text, some_of


def make(options: Namespace) -> None:
    """Makes a data directory from a folder of audio, or from a CSV or TSV manifest."""
    source = options.source
    check_target(options.output, [source], overwrite=options.overwrite)
    if source.is_dir():
        clips = clips_in(source, options.subfolders)
    else:
        headers = options.columns and options.columns.split(",")
        clips = read_manifest(source, options.audio_root, headers, has_quotes=options.quotes)
    write({options.output: directory_of(clips, merge_labels=options.normalize)})


def validate(options: Namespace) -> None:
    """Checks each file of a data directory, and that they agree."""
    inspection = Inspection(options.directory)
    if options.check_files:
        inspection.check_paths()
    print(f"{options.directory}: {inspection.valid().summary()}")


def fix(options: Namespace) -> None:
    """Sorts the files, and keeps the utterances that all have. The old files go to .backup/."""
    inspection = Inspection(options.directory)
    removed = sorted(inspection.removed)
    if options.prefix_speakers:
        inspection.sound = with_speaker_prefixes(inspection)
    inspection.check_utterances()
    fail_with([fault for fault in inspection.faults if not (fault.remedy or fault.harmless)])
    old = {name: file.text for name, file in inspection.files.items()}
    old |= {name: read_text(options.directory / name) for name in inspection.sound.settings}
    report = f"{options.directory}: {inspection.sound.summary()}"
    if changed := {name: text for name, text in inspection.sound.files() if text != old.get(name)}:
        backup = replace_files(options.directory, changed, removed)
        report += f"; {len(removed)} were removed, and the old files are in {backup}"
    if lost := sorted(inspection.whole.by_speaker().keys() - inspection.sound.speakers.values()):
        warn(f"{options.directory}: nothing is left of the speaker {some_of([*map(quote, lost)])}")
    for fault in inspection.faults:
        warn(f"{fault}: {fault.remedy or 'left as it is'}")
    print(report)


def with_speaker_prefixes(inspection: Inspection) -> Directory:
    speakers = inspection.sound.speakers
    prefixes = speaker_prefixes(speakers.values())
    names = {key: prefixes[who] + key.removeprefix(prefixes[who]) for key, who in speakers.items()}
    old_names = {new: old for old, new in names.items()}
    for old, new in names.items():
        if old_names[new] != old:
            place = inspection.index.place(old)
            raise Failure(f"{place}: it and {quote(old_names[new])} would both be {quote(new)}")
    return inspection.sound.renamed(names)


def split(options: Namespace) -> None:
    """Divides a data directory into splitN/1 ... splitN/N within it, of about equal lengths."""
    data = Inspection(options.directory).valid()
    groups = list(data.by_speaker().values())
    if options.by == "utterance":
        groups = [[key] for group in groups for key in group]
    if len(groups) < options.parts:
        advice = "; try --by=utterance" if len(data.speakers) >= options.parts else ""
        raise Failure(f"{options.directory}: it has only {len(groups)} {options.by}s{advice}")
    target = options.directory / f"split{options.parts}{'utt' if options.by == 'utterance' else ''}"
    with new_folder(target) as folder:
        for number, keys in enumerate(parts.split(data, groups, options.parts), 1):
            write_files(folder / str(number), data.only(keys).files())
    print(target)


def subset(options: Namespace) -> None:
    """Copies some utterances of a data directory to a new one, and perhaps the rest to another."""
    targets = [target for target in (options.output, options.rest) if target]
    for target in targets:
        others = [other for other in targets if other is not target]
        check_target(target, [options.directory, *others], overwrite=options.overwrite)
    data = read_for_copy(options.directory).sound
    chosen = choose(data, options)
    results = [chosen, sorted(data.speakers.keys() - set(chosen))]
    for target, keys in zip(targets, results):
        if not keys:
            raise Failure(f"{target}: it would have no utterance")
    write({target: data.only(keys) for target, keys in zip(targets, results)})


def choose(data: Directory, options: Namespace) -> list[str]:
    groups = data.by_speaker()
    lengths = (data.lengths() if options.pick == "shortest" else None) or {}
    if options.pick == "shortest" and not lengths:
        raise Failure(f"{options.directory}: --pick=shortest needs utt2num_frames or utt2dur")
    generator = random.Random(options.srand)

    def exactly(wanted: int, keys: list[str], what: str) -> list[str]:
        if wanted > len(keys):
            raise Failure(f"{options.directory}: it has only {len(keys)} {what}")
        return parts.pick(keys, wanted, options.pick, lengths, generator)

    if options.utterance_list:
        return parts.listed_in(options.utterance_list, data.speakers, options.directory)
    if options.utterances:
        return exactly(options.utterances, sorted(data.speakers), "utterances")
    if options.per_speaker:
        return [
            key
            for keys in groups.values()
            for key in parts.pick(keys, options.per_speaker, options.pick, lengths, generator)
        ]
    if options.speaker_list:
        speakers = parts.listed_in(options.speaker_list, groups, options.directory)
    else:
        lengths = {who: sum(lengths.get(key, 0) for key in keys) for who, keys in groups.items()}
        speakers = exactly(options.speakers, list(groups), "speakers")
    return [key for speaker in speakers for key in groups[speaker]]


def combine(options: Namespace) -> None:
    """Joins data directories into a new one, with the files that all of them have."""
    check_target(options.output, options.directories, overwrite=options.overwrite)
    write({options.output: parts.combine(list(map(read_for_copy, options.directories)))})


def read_for_copy(folder: Path) -> Inspection:
    inspection = Inspection(folder)
    inspection.valid()
    if left := [name for name in inspection.others if name[0] != "." and name[-4:] != ".ark"]:
        warn(f"{folder}: not copying {', '.join(left)}")
    return inspection


def write(results: dict[Path, Directory]) -> None:
    with ExitStack() as stack:
        for target, data in results.items():
            write_files(stack.enter_context(new_folder(target)), data.files())
    for target, data in results.items():
        print(f"{target}: {data.summary()}")
