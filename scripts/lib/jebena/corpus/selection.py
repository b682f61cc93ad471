"""Probes the audio of a training list, leaves out the bad files, and splits the rest.

All runs in the work folder. A table faults/NAME.tsv has lines of a key, a tab and a cause.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from jebena.command import Failure, warn
from jebena.corpus import faults, hold_out, tables
from jebena.corpus.tables import AUDIO, TRAIN, USABLE, VALID
from jebena.lists import entries
from jebena.lists.entries import Entry
from jebena.script.files import join_results, read_lines, write_lines
from jebena.script.jobs import PART, Jobs
from jebena.script.launcher_choice import CALLED_FROM
from jebena.text import quote, some_of

MIN_SECONDS = 0.005  # Half a frame shift makes a frame.
NEARLY_THE_RATE = 0.85


def as_the_user_names(path: Path) -> str:
    home = os.path.realpath(CALLED_FROM)
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


def probe_audio(jobs: Jobs) -> None:
    """Writes the key, seconds, sample rate and peak of each good file, and the faults of others."""
    outputs = f"{PART}.audio", f"{PART}.faults"
    command = "wav-probe", f"--min-duration={MIN_SECONDS}", PART, *outputs
    parts = jobs.launch_parts("probe", read_lines(entries.SCRIPT), *command)
    Path("faults").mkdir(exist_ok=True)
    join_results(AUDIO, parts, ".audio")
    join_results(Path("faults/audio.tsv"), parts, ".faults")


def leave_out(listed: Sequence[Entry], listing: Path, *, labelled: bool) -> None:
    """Writes the usable keys, and the others to `listing`. Too many of those are a failure."""
    silent = faults.silent_files(tables.read_audio(AUDIO), listed, labelled=labelled)
    lines = (f"{key}\tthe audio is digital silence" for key in silent)
    write_lines(Path("faults/silence.tsv"), lines)
    by_key = faults.read_faults(Path("faults"), listed)
    found = list(by_key.values())
    usable = [key for key in range(len(listed)) if key not in by_key]
    if not found:
        listing.unlink(missing_ok=True)
        write_lines(USABLE, usable)
        return

    name = as_the_user_names(listing)
    amount, summary = f"{len(found)} of {len(listed)} files", faults.summarize(found, name)
    limit = faults.exceeded_limit(found, len(listed))
    labels = {listed[key].label for key in usable}
    if not limit and labelled and len(labels) < 2:
        limit = "so fewer than 2 labels are left"
    if len(found) > 1 or not limit:  # An error line has all that there is to say about one.
        write_lines(listing, found)
    if limit:
        raise Failure(f"{amount} cannot be used, {limit}: {summary}")
    write_lines(USABLE, usable)
    warn(f"left out {amount}: {summary}" + (f"; see {name}" if len(found) == 1 else ""))
    if labelled and (lost := sorted({entry.label for entry in listed} - labels)):
        warn(f"no file is left of the label {some_of(list(map(quote, lost)))}")


def split(listed: Sequence[Entry], choose: Callable[[list[hold_out.Utterance]], set[int]]) -> None:
    """Divides the usable keys into those to train on, and those that are chosen to be held out."""
    audio, usable = tables.read_audio(AUDIO), tables.read_keys(USABLE)
    held = choose([hold_out.Utterance(key, audio[key].seconds, listed[key]) for key in usable])
    write_lines(TRAIN, (key for key in usable if key not in held))
    write_lines(VALID, (key for key in usable if key in held))


def check_space(sample_rate: int, feature_dim: int = 0) -> None:
    """Audio of 16 bits is the bulk of a work folder, with the features if all files get them."""
    audio = tables.read_audio(AUDIO)
    seconds = sum(audio[key].seconds for key in tables.read_keys(USABLE))
    needed, disk = seconds * (2 * sample_rate + 4 * 100 * feature_dim), shutil.disk_usage(".")
    if disk.total and needed > disk.free:  # Some network file systems tell no size.
        raise Failure(
            f"{as_the_user_names(Path.cwd())}: No space left on device: the training's copy of the"
            f" audio takes {needed / 1e6:,.1f} MB, and {disk.free / 1e6:,.1f} MB are free"
        )


def warn_of_missing_band(listed: Sequence[Entry], sample_rate: int) -> None:
    audio, usable = tables.read_audio(AUDIO), tables.read_keys(USABLE)
    if low := [key for key in usable if audio[key].sample_rate < NEARLY_THE_RATE * sample_rate]:
        others = f"; so do {len(low) - 1} more files" if len(low) > 1 else ""
        warn(
            f"{listed[low[0]].place}: the audio is sampled at {audio[low[0]].sample_rate} Hz, so it"
            f" lacks the upper band of features at {sample_rate} Hz{others}"
        )
