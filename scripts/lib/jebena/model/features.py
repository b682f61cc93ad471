"""From audio to features, by the settings in model/."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from jebena.command import Failure
from jebena.model import front_end
from jebena.model.config import write_config
from jebena.model.work import MODEL, Work
from jebena.programs import as_name
from jebena.script import files
from jebena.script.jobs import PART

FEATURES = Path("feats.scp")


def write_settings(kind: str, sample_rate: int, *settings: str, subtract_mean: bool) -> None:
    """The kind is mfcc or fbank."""
    write_config(
        MODEL / f"{kind}.conf",
        f"sample-frequency={sample_rate}",
        *("allow-upsample=true", "allow-downsample=true", "mix-channels=true"),
        "dither=1",  # Or digital silence gives features so extreme that they outvote the speech.
        *("snip-edges=false", "use-energy=false", "high-freq=-300"),
        *settings,
    )
    write_config(MODEL / "cmvn.conf", *(["center=true", "cmn-window=300"] if subtract_mean else []))


def gather_archives(name: str, parts: Sequence[Path]) -> None:
    """Makes the folder NAME of the jobs' parts, and NAME.scp of their indexes."""
    lines = [line for part in parts for line in files.read_lines(part.with_suffix(".scp"))]
    files.remove(Path(name))
    for folder in {part.parent for part in parts}:
        folder.rename(name)
        lines = [line.replace(f" {as_name(folder)}/", f" {name}/", 1) for line in lines]
    files.write_lines(Path(f"{name}.scp"), lines)


def split_piece(key: str) -> tuple[str, float]:
    """The key of its recording, and its start there in seconds."""
    recording, _, milliseconds = key.partition(".")
    return recording, int(milliseconds or 0) / 1000


def by_recording(table: Iterable[str]) -> dict[str, list[str]]:
    """The lines of each recording's pieces."""
    recordings: dict[str, list[str]] = {}
    for line in table:
        recordings.setdefault(split_piece(line.partition(" ")[0])[0], []).append(line)
    return recordings


def make_features(
    work: Work, audio: Sequence[str], *, warns: bool = True, cutting: Sequence[str] = ()
) -> list[str]:
    """Takes the lines of an scp file. Writes FEATURES, and returns its lines."""
    kind = front_end.kind()
    parts = work.jobs.launch_parts("feats", audio, "make-features.sh", kind, PART, *cutting)
    least = front_end.least_frames()
    lengths = (line for part in parts for line in files.read_lines(part.with_suffix(".frames")))
    good = {key for key, frames in map(str.split, lengths) if int(frames) >= least}
    gather_archives(FEATURES.stem, parts)
    if warns:
        work.jobs.pass_on_warnings_of("feats", f"compute-{kind}-feats")
    for line in audio:
        if (key := line.partition(" ")[0]) not in good:
            raise Failure(work.explain(f'key "{key}": the audio is too short or not finite'))
    return files.read_lines(FEATURES)
