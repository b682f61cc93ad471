"""Files that appear whole or not at all, and folders that one run uses at a time."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from jebena.command import Failure

LOCK_PATIENCE = 3  # Seconds. A run that was just killed needs a moment to end.


def write_bytes(path: Path, data: bytes, *, durable: bool = False) -> None:
    temporary = path.with_name(f".{path.name}.new")
    try:
        temporary.write_bytes(data)
        if durable:
            flush(temporary)
        temporary.replace(path)
    except OSError as error:
        raise Failure(f"{path.absolute()}: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def write_lines(path: Path, lines: Iterable[object], *, durable: bool = False) -> None:
    write_bytes(path, os.fsencode("".join(f"{line}\n" for line in lines)), durable=durable)


def read_lines(path: Path) -> list[str]:
    return split_lines(path.read_bytes())


def split_lines(data: bytes) -> list[str]:
    return list(map(os.fsdecode, data.splitlines()))


def join_files(path: Path, parts: Iterable[Path]) -> None:
    with path.open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                shutil.copyfileobj(file, whole)


def join_results(path: Path, parts: Iterable[Path], suffix: str) -> None:
    """Of the jobs, each of which has written one beside its part."""
    join_files(path, (part.with_suffix(suffix) for part in parts))


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def flush(path: Path) -> None:
    """Waits until the file, or all in the folder, would survive a loss of power."""
    below = (Path(folder, name) for folder, _, names in os.walk(path) for name in names)
    for file in below if path.is_dir() else [path]:
        if not file.is_symlink():
            with file.open("rb") as opened:
                os.fsync(opened.fileno())


def publish(path: Path, name: Path) -> None:
    """Gives a finished file or folder its name, in one step."""
    flush(path)
    path.replace(name)


def remove(*paths: Path) -> None:
    """Files and folders, if they are there. A job that outlives its run may still be writing."""
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


def is_at(descriptor: int, path: Path) -> bool:
    return path.exists() and os.path.samestat(os.fstat(descriptor), path.stat())


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Makes the folder if need be. The lock is the kernel's, so it ends with this process."""
    path, deadline = folder.absolute() / "lock", time.monotonic() + LOCK_PATIENCE
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    owner = path.read_text().strip()
                    raise Failure(f"{folder}: another run is using it: {owner}") from None
                time.sleep(0.05)
                continue
            if not is_at(file.fileno(), path):  # The last owner has removed it.
                continue
            try:
                with contextlib.suppress(OSError):  # A full disk shows where it matters.
                    path.write_text(f"process {os.getpid()} on {os.uname().nodename}\n")
                yield
            finally:
                if is_at(file.fileno(), path):
                    path.unlink()
            return
