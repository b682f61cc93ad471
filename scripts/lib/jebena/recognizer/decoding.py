"""The way from features to words, which all scripts for speech recognition share."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from jebena.lists import entries
from jebena.model.features import (
    FRAME_SHIFT,
    SUBSAMPLING,
    by_recording,
    make_features,
    split_piece,
    write_config,
)
from jebena.model.work import MODEL, ModelKind, Work
from jebena.recognizer.verdict import Score
from jebena.script import files
from jebena.script.jobs import PART

RECOGNIZER = ModelKind(
    "jebena-recognizer 1",
    "train-recognizer.sh",
    ("final.mdl", "tree", "HCLG.fst", "lang/words.txt", "fbank.conf", "cmvn.conf", "decode.conf"),
)
ACOUSTIC_MODEL, WORDS = f"{MODEL}/final.mdl", f"{MODEL}/lang/words.txt"
TEXT_RULE = MODEL / "text.conf"


def has_letters() -> bool:
    """Whether the model's units are the letters of normalised words."""
    return TEXT_RULE.exists() and b"--rule=letters" in TEXT_RULE.read_bytes()


def write_decoder_settings(folder: Path, weight: float, lattice_beam: int = 8) -> None:
    """The decoder scales the network's scores, so a low weight needs a wide beam."""
    write_config(
        folder / "decode.conf",
        *(f"acoustic-scale={1 / weight:g}", "max-active=7000", f"lattice-beam={lattice_beam}"),
        *(f"beam={15 / min(weight, 1):g}", "allow-partial=true"),
        *(f"frame-subsampling-factor={SUBSAMPLING}", "frames-per-chunk=1500"),
    )


def features_of_audio(work: Work, *, cuts: bool = False) -> list[str]:
    return make_features(work, "fbank", files.read_lines(entries.SCRIPT), cuts=cuts)


def decode(work: Work, features: Sequence[str], folder: Path = MODEL) -> None:
    """With the folder's graph and settings. Writes lattices.ark, words.ark and alignments.ark."""
    tables = "lattices", "words", "alignments"
    # The search is on the CPU, so a GPU is used only on request.
    options = "--use-gpu=no", *work.jobs.device, f"--config={folder}/decode.conf"
    inputs = ACOUSTIC_MODEL, f"{folder}/HCLG.fst", f"scp:{PART}"
    command = "nnet-latgen-faster", *options, *inputs, *(f"ark:{PART}.{name}" for name in tables)
    parts = work.jobs.launch_parts("decode", features, *command, on_device=True)
    for name in tables:
        files.join_files(Path(f"{name}.ark"), (part.with_suffix(f".{name}") for part in parts))


def word_times(work: Work) -> list[list[str]]:
    """Of alignments.ark and words.ark: the key, start, duration and word of each."""
    options = f"--frame-shift={FRAME_SHIFT:g}", f"--word-symbol-table={WORDS}"
    lexicon = f"{MODEL}/lang/phones/align_lexicon.int"
    tables = "ark:alignments.ark", "ark:words.ark", "-"
    ctm = work.jobs.run("ali-to-ctm", *options, lexicon, ACOUSTIC_MODEL, *tables)
    rows = []
    for piece, _, start, *rest in (line.split(" ") for line in files.split_lines(ctm)):
        key, offset = split_piece(piece)
        rows.append([key, f"{offset + float(start):.2f}" if offset else start, *rest[:2]])
    return rows


def word_ids(work: Work) -> bytes:
    """Of words.ark, as a table with a line for each recording."""
    pieces = files.split_lines(work.jobs.run("copy-int-vector", "ark:words.ark", "ark,t:-"))
    return "".join(
        " ".join([key, *(word for line in lines for word in line.split()[1:])]) + "\n"
        for key, lines in by_recording(pieces).items()
    ).encode()


def as_scored(work: Work, table: bytes) -> bytes:
    return work.jobs.run("normalize.sh", "--keep-all=true", data=table)


def score(work: Work, heard: bytes, references: Path) -> Score:
    counts = work.jobs.run("score.sh", str(references), "--json=true", data=heard)
    return Score.from_counts(json.loads(counts))
