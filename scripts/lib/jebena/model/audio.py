"""The audio that nnet-fit reads: decoded once, at the model's sample rate, in the work folder."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jebena.corpus import tables
from jebena.lists import entries, messages
from jebena.lists.entries import Entry
from jebena.lists.sources import gather
from jebena.model import front_end
from jebena.model.features import gather_archives
from jebena.model.work import MODEL, Work
from jebena.script import files
from jebena.script.jobs import PART
from jebena.training.options import AudioTrainingOptions

SCRIPT = Path("audio.scp")


def find_sounds(options: AudioTrainingOptions) -> dict[str, list[Entry]]:
    """The user's noises and impulse responses, by the name of their option."""
    folders = {"noise": options.noise, "reverb": options.reverb}
    return {name: gather([folder]) for name, folder in folders.items() if folder}


def resample(work: Work, name: str, lines: Sequence[str], rate: int, *words: str) -> None:
    arguments = f"scp:{PART}", f"ark,scp:{PART}.ark,{PART}.scp"
    command = "wav-resample", f"--sample-frequency={rate}", *words, *arguments
    gather_archives(name, work.jobs.launch_parts(name, lines, *command))


def store_sounds(work: Work, sounds: Mapping[str, Sequence[Entry]], rate: int) -> None:
    """Writes noise.scp and reverb.scp. Their own levels do not count, so they get all 16 bits."""
    for name, listed in sounds.items():
        links = Path(f"{name}-links")
        files.remove(links)
        links.mkdir()
        explain = functools.partial(messages.explain, entries=listed, imported={}, model="")
        with work.jobs.using(work.jobs.log, explain):
            lines = list(entries.script_lines(listed, links))
            resample(work, name, lines, rate, "--normalize=true")
            work.jobs.pass_on_warnings_of(name)


def store_speech(work: Work, rate: int) -> None:
    """Writes SCRIPT, of the usable files."""
    lines = tables.select_lines(entries.SCRIPT, tables.read_keys(tables.USABLE))
    resample(work, SCRIPT.stem, lines, rate)


def script_at(speed: float) -> Path:
    """Of the audio that is stored at that speed."""
    return SCRIPT if speed == 1 else Path(f"audio-{round(1000 * speed)}.scp")


def sample_range(start: float, end: float, rate: int) -> str:
    """As an scp file writes it, from seconds."""
    return f"[{round(start * rate)}:{round(end * rate) - 1}]"


class Example(NamedTuple):
    """A file, or a part of one."""

    name: str
    key: int
    start: float
    end: float
    target: str  # As a table in text form has it.


def index_rows(examples: Iterable[Example], speed: float = 1) -> list[tuple[str, str, str]]:
    """For Training.index_table(). Their times are those at the natural speed."""
    places, probed = tables.read_script(script_at(speed)), tables.read_audio(tables.AUDIO)
    rows, rate = [], math.floor(front_end.sample_rate() / speed)
    for name, key, start, end, target in examples:
        is_whole = start == 0 and end == probed[key].seconds
        rows.append(
            (name, places[key] + ("" if is_whole else sample_range(start, end, rate)), target)
        )
    return rows


def augmentation_options(options: AudioTrainingOptions) -> list[str]:
    return [
        f"--augment={options.texts['--augment']}",
        f"--noise={'noise.scp' if options.noise else ''}",
        f"--reverb={'reverb.scp' if options.reverb else ''}",
    ]


def cmvn_option(folder: Path = MODEL) -> str:
    config = folder / "cmvn.conf"
    return f"--cmvn-config={config if files.has_content(config) else ''}"


def fit_options(options: AudioTrainingOptions) -> list[str]:
    # The last is the scale of l2-regularize that these scripts have, whatever their number of jobs.
    own = cmvn_option(), *augmentation_options(options), "--l2-regularize-factor=0.5"
    return [*front_end.index_options(), *own]
