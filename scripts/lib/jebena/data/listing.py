"""From a data directory to the list of files that the training scripts take."""

from __future__ import annotations

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from jebena.command import Failure
from jebena.data import programs
from jebena.data.directory import Directory, render
from jebena.data.inspection import Inspection, file_in
from jebena.data.writing import new_folder
from jebena.tabular.sheet import format_row
from jebena.text import quote


def list_audio(options: Namespace) -> None:
    """Prints the list that jebena train takes, with transcripts or with labels."""
    inspection = Inspection(options.directory)
    data = inspection.valid()
    has_only_labels = "utt2label" in data.tables and "text" not in data.tables
    labels = options.labels or ("utt2label" if has_only_labels else None)
    names = [labels] if labels else ["text", "utt2spk"]
    for name in "wav.scp", *names:
        if name not in data.tables:
            raise Failure(f"{options.directory}: it has no table {name}")
    paths = (
        cut_clips(data, options.directory, options.clips) if options.clips else whole(inspection)
    )
    rows = ([path, *(data.tables[name][key] for name in names)] for key, path in paths.items())
    lines = (format_row(text.replace("\t", " ") for text in row) for row in rows)
    sys.stdout.buffer.write("".join(lines).encode())


def whole(inspection: Inspection) -> dict[str, str]:
    advice = "--clips=FOLDER makes a file of each utterance"
    if "segments" in inspection.files:
        raise Failure(f"{inspection.folder / 'segments'}: the list takes whole files; {advice}")
    audio = inspection.files["wav.scp"]
    for key, value in audio.table.items():
        if file_in(value) != value:
            raise Failure(f"{audio.place(key)}: it is no plain file; {advice}")
    return audio.table


def cut_clips(data: Directory, source: Path, target: Path) -> dict[str, str]:
    if target.exists():
        raise Failure(f"{target}: it exists; name a new folder")
    names = {key: f"{number}.wav" for number, key in enumerate(data.speakers, 1)}
    recordings = f"scp:{source / 'wav.scp'}"
    words = programs.command("wav-copy", recordings)
    if "segments" in data.tables:
        options = "--mix-channels=true", "--min-segment-length=0"
        words = programs.command("extract-segments", *options, recordings, str(source / "segments"))
    with new_folder(target) as folder:
        files = render({key: str(folder / name) for key, name in names.items()})
        subprocess.run([*words, "scp:-"], input=files.encode(), check=False)
        for key, name in names.items():
            if not (folder / name).exists():
                raise Failure(f"{source}: there is no audio for {quote(key)}; the cause is above")
    return {key: os.path.abspath(target / name) for key, name in names.items()}
