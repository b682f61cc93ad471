"""The way from features to words, which all scripts for speech recognition share."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path

from jebena.lists import entries
from jebena.model import front_end
from jebena.model.config import number_in, read_config, write_config
from jebena.model.features import by_recording, make_features
from jebena.model.work import MODEL, WAVEFORM, ModelKind, Work
from jebena.recognizer.verdict import Score
from jebena.script import files
from jebena.script.jobs import PART

RECOGNIZER = ModelKind(
    "jebena-recognizer 1",
    "train-recognizer.sh",
    ("final.mdl", "tree", "HCLG.fst", "lang/words.txt", "fbank.conf", "cmvn.conf", "decode.conf"),
    ("final.mdl", "tree", "tokens.txt", "lang/words.txt", WAVEFORM, "compute.conf", "decode.conf"),
)
ACOUSTIC_MODEL, TREE, WORDS = f"{MODEL}/final.mdl", f"{MODEL}/tree", f"{MODEL}/lang/words.txt"
PRONUNCIATIONS = f"{MODEL}/lang/phones/align_lexicon.int"
TEXT_RULE, TOKENS = MODEL / "text.conf", MODEL / "tokens.txt"


def is_greedy(folder: Path = MODEL) -> bool:
    """Whether it is a CTC model without a language model."""
    return (folder / TOKENS.name).exists() and not (folder / "HCLG.fst").exists()


def has_letters() -> bool:
    """Whether the model's units are the letters of normalised words."""
    return TEXT_RULE.exists() and read_config(TEXT_RULE).get("--rule", "").startswith("letters")


def write_decoder_settings(folder: Path, weight: float, lattice_beam: int = 8) -> None:
    """The decoder scales the network's scores, so a low weight needs a wide beam."""
    write_config(
        folder / "decode.conf",
        *(f"acoustic-scale={1 / weight:g}", "max-active=7000", f"lattice-beam={lattice_beam}"),
        *(f"beam={15 / min(weight, 1):g}", "allow-partial=true"),
        *front_end.frame_settings(),
    )


def features_of_audio(work: Work, cutting: Sequence[str] = ()) -> list[str]:
    return make_features(work, files.read_lines(entries.SCRIPT), cutting=cutting)


def search_options(work: Work) -> list[str]:
    """The search is on the CPU, so a GPU is used only on request."""
    return ["--use-gpu=no", *work.jobs.device]


def decode(work: Work, features: Sequence[str], folder: Path = MODEL) -> None:
    """With the folder's graph and settings. Writes lattices.ark and words.ark."""
    tables = "lattices", "words"
    options = *search_options(work), f"--config={folder}/decode.conf"
    inputs = ACOUSTIC_MODEL, f"{folder}/HCLG.fst", f"scp:{PART}"
    command = "nnet-latgen-faster", *options, *inputs, *(f"ark:{PART}.{name}" for name in tables)
    parts = work.jobs.launch_parts("decode", features, *command, on_device=True)
    for name in tables:
        files.join_results(Path(f"{name}.ark"), parts, f".{name}")


def recognize(work: Work, features: Sequence[str]) -> None:
    """With the model's graph, if it has one. The next two functions give the results."""
    if not is_greedy():
        return decode(work, features)
    command = "decode-greedily.sh", f"{front_end.frame_shift():g}", PART, *search_options(work)
    parts = work.jobs.launch_parts("decode", features, *command, on_device=True)
    for suffix in (".text", ".ctm"):
        files.join_results(Path(f"greedy{suffix}"), parts, suffix)


def timed_words(work: Work) -> bytes:
    """A CTM file with confidences, whose keys are those of the pieces."""
    if is_greedy():
        return Path("greedy.ctm").read_bytes()
    scale = number_in(MODEL / "decode.conf", "--acoustic-scale", 0.1)
    options = f"--frame-shift={front_end.frame_shift():g}", f"--acoustic-scale={scale}"
    inputs = PRONUNCIATIONS, WORDS, ACOUSTIC_MODEL, "ark:lattices.ark"
    return work.jobs.run("lattice-best-ctm", *options, *inputs, "-")


def words_heard(work: Work) -> bytes:
    """A table with a line for each recording."""
    greedy = Path("greedy.text")
    pieces = greedy.read_bytes() if is_greedy() else as_words(work, Path("words.ark").read_bytes())
    return os.fsencode(
        "".join(
            " ".join([key, *filter(None, (line.partition(" ")[2].rstrip(" ") for line in lines))])
            + "\n"
            for key, lines in by_recording(files.split_lines(pieces)).items()
        )
    )


def as_words(work: Work, ids: bytes) -> bytes:
    """Of a table."""
    return work.jobs.run("ids-to-words", WORDS, "ark:-", "ark,t:-", data=ids)


def as_scored(work: Work, table: bytes) -> bytes:
    return work.jobs.run("normalize.sh", "--keep-all=true", data=table)


def score(work: Work, heard: bytes, references: Path) -> Score:
    counts = work.jobs.run("score.sh", str(references), "--json=true", data=heard)
    return Score.from_counts(json.loads(counts))
