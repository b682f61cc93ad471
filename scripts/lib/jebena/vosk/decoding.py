"""From audio to words with a Vosk model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from jebena.lists import entries
from jebena.model.work import MODEL, Work
from jebena.script import files
from jebena.script.jobs import PART
from jebena.vosk.folder import WORDS

HEARD, TIMES = Path("heard.text"), Path("heard.ctm")


def decode(work: Work, audio: Sequence[str]) -> None:
    """Takes the lines of an scp file. Writes HEARD and TIMES."""
    tables = f"scp:{PART}", f"ark,t:{PART}.text", f"{PART}.ctm"
    command = "vosk-decode", *work.jobs.device, str(MODEL), *tables
    parts = work.jobs.launch_parts("decode", audio, *command, on_device=True)
    for result in HEARD, TIMES:
        files.join_results(result, parts, result.suffix)


def decode_list(work: Work) -> None:
    decode(work, files.read_lines(entries.SCRIPT))
    work.jobs.pass_on_warnings_of("decode")


def normalize(work: Work, table: bytes, *options: str) -> bytes:
    """As WORDS spells them."""
    rule = "--rule=lexicon", f"--words={WORDS}"
    return work.jobs.run("normalize-text", *rule, *options, "ark:-", "ark,t:-", data=table)


def error_rates(work: Work, references: Path, *options: str) -> bytes:
    """Of HEARD. The options are for compute-wer."""
    tables = f"ark:{references}", f"ark:{HEARD}"
    return work.jobs.run("compute-wer", "--mode=all", "--characters=true", *options, *tables)
