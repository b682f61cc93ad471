"""Tells a Vosk model from ours, and finds out what it has."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from jebena.model.work import MODEL, ModelKind, Work, forbid_commands

WORDS = Path("words.txt")


class VoskKind(ModelKind):
    def holds(self, folder: Path) -> bool:
        layouts = ("am/final.mdl", "conf/model.conf"), ("final.mdl", "mfcc.conf")
        return is_vosk(folder) and any(
            all((folder / name).is_file() for name in names) for names in layouts
        )

    def mark(self, folder: Path) -> None:
        """Its files show what it is."""

    def check(self, _folder: str) -> None:
        """The programs name a file that is missing."""
        forbid_commands()


VOSK = VoskKind("", "", ())


def is_vosk(folder: str | Path) -> bool:
    """Whether it is meant as one, whole or not. The command jebena has the same rule."""
    signs = "am", "conf/model.conf", "ivector", "word_boundary.int", "Gr.fst"
    has = Path(folder).joinpath
    return not has("format").exists() and (
        any(has(sign).exists() for sign in signs)
        or (has("mfcc.conf").exists() and not has("final.raw").exists())
    )


@dataclass(frozen=True)
class Info:
    """Of vosk-info. Files are named within the folder."""

    sample_rate: int
    frame_subsampling_factor: int
    frame_shift_ms: float
    words: int
    features: str
    features_config: str
    global_cmvn: str | None
    ivector_folder: str | None
    acoustic_model: str
    grammar: str
    has_word_boundaries: bool
    const_arpa: str | None
    rnnlm: str | None


def read_info(work: Work, folder: Path = MODEL) -> Info:
    """Checks all files, and writes WORDS."""
    return Info(**json.loads(work.jobs.run("vosk-info", f"--words={WORDS}", str(folder))))
