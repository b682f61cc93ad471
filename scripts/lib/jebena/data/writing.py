"""Writes data directories, whole or not at all."""

from __future__ import annotations

import itertools
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jebena.command import Failure


@contextmanager
def scratch_in(folder: Path, result: Path) -> Iterator[Path]:
    """A hidden folder. Errors name the `result`, since the user knows nothing of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
            yield Path(scratch)
    except OSError as error:
        raise Failure(f"{result}: {error.strerror}") from error


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which then takes the place of `target`."""
    place = target.resolve()
    with scratch_in(place.parent, target) as scratch:
        (scratch / "new").mkdir()
        yield scratch / "new"
        try:
            if place.exists():
                place.rename(scratch / "old")
            (scratch / "new").rename(place)
        finally:
            if (scratch / "old").exists() and not place.exists():
                (scratch / "old").rename(place)


def check_target(target: Path, sources: Iterable[Path], *, overwrite: bool) -> None:
    for source in [*sources, Path.cwd()]:
        if source.resolve().is_relative_to(target.resolve()):
            raise Failure(f"{target}: writing it would remove {source}; name another folder")
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    if not (target / "utt2spk").exists():
        raise Failure(f"{target}: it exists, and is no data directory")
    if not overwrite:
        raise Failure(f"{target}: it exists; --overwrite=true replaces it, with all that is in it")


def write_files(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    folder.mkdir(exist_ok=True)
    for name, text in files:
        (folder / name).write_bytes(text.encode())


def replace_files(folder: Path, files: dict[str, str], removed: list[str]) -> Path:
    """Returns a new folder with the old files, and a list of the utterances that were removed."""
    backups = (folder / ".backup" / str(number) for number in itertools.count(1))
    backup = next(path for path in backups if not path.exists())
    with scratch_in(folder, folder) as scratch:
        write_files(scratch, files.items())
        with new_folder(backup) as copies:
            for name in files:
                if (folder / name).exists():
                    shutil.copy2(folder / name, copies)
                    shutil.copymode(folder / name, scratch / name)
            if removed:
                write_files(copies, [("removed", "".join(f"{key}\n" for key in removed))])
        for name in files:
            os.replace(scratch / name, folder / name)
    return backup
