"""A recognizer's vocabulary and language model.

The language models to choose from are the folders `open`, with lm.arpa and letters.arpa, and
`closed`, with lm.arpa or lm.words. The first is there only if new words can be spelled.
"""

from __future__ import annotations

from pathlib import Path

from jebena.model import front_end
from jebena.model.work import MODEL, Work
from jebena.recognizer.decoding import ACOUSTIC_MODEL, TOKENS, TREE, WORDS
from jebena.script import files

OPEN, CLOSED = Path("open"), Path("closed")
LEXICON, LANG = f"{MODEL}/lexicon.txt", f"{MODEL}/lang"
MORE_WORDS = Path("lm.words")  # Those of the user's text or language model.
LETTER_ORDER = 5


def can_spell() -> bool:
    return any(line.startswith("#spelling ") for line in files.read_lines(Path(WORDS)))


def candidates() -> list[Path]:
    return [OPEN, CLOSED] if OPEN.exists() else [CLOSED]


def make_lang(work: Work, *options: str, warns: bool = True) -> None:
    """Of the model's lexicon. With CTC, silence is the token that nearly always follows a word."""
    if front_end.is_waveform():
        options += ("--topology=ctc", "--silence-probability=0.98")
    work.jobs.run("make-lang", *options, LEXICON, LANG, warns=warns)


def make_letter_lang(work: Work, transcripts: str, spelling: bool | None = None) -> None:
    """Writes the model's lexicon.txt and lang/."""
    letters = f"--tokens={TOKENS}" if TOKENS.exists() else "--sounding-only=true"
    options = letters, f"--extra-text={MORE_WORDS}"
    work.jobs.run("make-letter-lexicon", *options, f"ark:{transcripts}", LEXICON, warns=True)
    if spelling is None:  # Where most words are one character, as in Chinese, there is none.
        lines = files.read_lines(Path(LEXICON))
        spelling = 2 * sum(line.count(" ") > 1 for line in lines) >= len(lines)
    make_lang(work, f"--spelling={str(spelling).lower()}")


def write_units(work: Work, lang: str, *, warns: bool = False) -> None:
    """Writes units.int: the phones or letters of the words in text.int, without silence."""
    no_silence = "--edge-silence-probability=0", "--between-silence-probability=0"
    work.jobs.run(
        "text-to-phones", *no_silence, lang, "ark:text.int", "ark,t:units.int", warns=warns
    )


def estimate_letters(work: Work, text: Path, folder: Path) -> None:
    options = f"--order={LETTER_ORDER}", "--smoothing=kneser-ney", f"--letters-of={LEXICON}"
    work.jobs.run("estimate-arpa", *options, str(text), f"{folder}/letters.arpa")


def estimate(work: Work, kind: Path, text: Path, folder: Path, *options: str) -> None:
    """The kind is OPEN or CLOSED, and the options are for estimate-arpa."""
    folder.mkdir(exist_ok=True)
    if kind == OPEN:
        options += ("--smoothing=kneser-ney", "--open-vocabulary=true")
        estimate_letters(work, text, folder)
    work.jobs.run("estimate-arpa", *options, str(text), f"{folder}/lm.arpa")


def offer(work: Work, name: str) -> None:
    """Makes the candidates of the user's model/NAME, whose words are in MORE_WORDS."""
    files.remove(OPEN, CLOSED)
    is_open = name == "lm.arpa" and can_spell() and "<unk>" in files.read_lines(MORE_WORDS)
    for folder in (OPEN, CLOSED) if is_open else (CLOSED,):
        folder.mkdir()
        (folder / name).symlink_to(Path("..", MODEL, name))
    if is_open:
        estimate_letters(work, MORE_WORDS, OPEN)


def make_graph(work: Work, source: Path, stage: Path | None = None) -> None:
    """Writes HCLG.fst beside the language model in `source`, or for a stage into its folder."""
    tree, transitions = (f"{stage}/tree", f"{stage}/0.mdl") if stage else (TREE, ACOUSTIC_MODEL)
    names = {"--arpa": "lm.arpa", "--letters-arpa": "letters.arpa", "--word-list": "lm.words"}
    options = [
        f"{flag}={source}/{name}" for flag, name in names.items() if (source / name).exists()
    ]
    graph = work.jobs.scratch / "HCLG.fst"
    work.jobs.launch("graph", "make-graph", *options, LANG, tree, transitions, str(graph))
    graph.replace((stage or source) / "HCLG.fst")


def tell_of_missing_words(work: Work) -> None:
    work.jobs.pass_on_warnings_of("graph", "make-graph")
