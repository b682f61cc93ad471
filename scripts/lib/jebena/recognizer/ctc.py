"""Recognizers that are trained with CTC. Their phones or letters are tokens, as is a word's end."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from jebena.model.audio import Example
from jebena.model.work import MODEL, Work
from jebena.recognizer import decoding, language, stages
from jebena.recognizer.decoding import TOKENS
from jebena.recognizer.utterances import Segment
from jebena.script import files

BLANK, SPACE = "<blank>", "<space>"
SILENCE = "1"  # Its number as a phone.
TRANSITIONS = "ctc.mdl"
LM_WEIGHT = 0.5  # Until held-out speech chooses one.


def phone_names() -> dict[str, str]:
    """By number, without silence and the symbols that are no phones."""
    rows = (line.rsplit(" ", 1) for line in files.read_lines(Path(language.LANG, "phones.txt"))[2:])
    return {number: name for name, number in rows if not name.startswith("#")}


def write_tokens() -> int:
    """Of a new head, from the model's lexicon. Returns their number."""
    files.write_lines(TOKENS, tokens := [BLANK, SPACE, *phone_names().values()])
    return len(tokens)


def objective() -> list[str]:
    return ["--ctc=true", f"--ctc-blank={files.read_lines(TOKENS).index(BLANK)}"]


def examples(work: Work, segments: Sequence[Segment], seed: int) -> list[Example]:
    """A word with several pronunciations gets a random one each time that it is said."""
    outputs = {token: str(number) for number, token in enumerate(files.read_lines(TOKENS))}
    by_phone = {n: outputs.get(name) for n, name in (phone_names() | {SILENCE: SPACE}).items()}
    spaces = "--edge-silence-probability=0", "--between-silence-probability=1"
    words = "".join(f"{line}\n" for line in stages.word_ids(segments)).encode()
    command = "text-to-phones", f"--srand={seed}", *spaces, language.LANG, "ark:-", "ark,t:-"
    table = files.split_lines(work.jobs.run(*command, data=words)) if segments else []
    labels = {
        name: filter(None, map(by_phone.get, phones)) for name, *phones in map(str.split, table)
    }
    return [
        Example(each.name, each.utterance.key, each.start, each.end, " ".join(labels[each.name]))
        for each in segments
    ]


def assemble(work: Work, network: Path) -> None:
    """Writes the model's tree, final.mdl and decode.conf."""
    work.jobs.run("ctc-init-model", str(TOKENS), language.LANG, TRANSITIONS, decoding.TREE)
    work.jobs.run("nnet-am-init", TRANSITIONS, str(network), decoding.ACOUSTIC_MODEL)
    decoding.write_decoder_settings(MODEL, LM_WEIGHT)
