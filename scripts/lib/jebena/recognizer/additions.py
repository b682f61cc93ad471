"""Adds the user's words and sentences to the language of a trained recognizer."""

from __future__ import annotations

from pathlib import Path

from jebena.command import Failure
from jebena.corpus.selection import as_the_user_names
from jebena.model.new_model import NewModel
from jebena.model.work import MODEL, ORIGINAL, Work
from jebena.recognizer import decoding, language
from jebena.recognizer.language import LEXICON, MORE_WORDS
from jebena.script import files
from jebena.script.options import FILE, Kind, Option, Options
from jebena.script.status import tell

TEXT, PRONUNCIATIONS, GUESSES = Path("added.text"), Path("added.lexicon"), Path("guesses.txt")
FRACTION = Kind(r"0?\.0*[1-9][0-9]*", "a number above 0 and below 1", float)


class AdditionOptions(Options):
    lexicon = Option(
        FILE, "", "Pronunciations of new words; the others get guesses", is_common=True
    )
    text_weight = Option(FRACTION, "0.3", "The share of the new sentences in the language model")

    def import_lexicon(self, work: Work) -> None:
        if self.lexicon:
            work.import_file(self.lexicon, str(PRONUNCIATIONS))

    def lexicon_option(self) -> str:
        return f"--lexicon={PRONUNCIATIONS if self.lexicon else ''}"

    def for_vosk(self) -> list[str]:
        return [f"--text={TEXT}", f"--text-weight={self.text_weight}", self.lexicon_option()]


def learn_letter_words(work: Work) -> None:
    """Any word of MORE_WORDS can be added, if it has no other letters. The phones stay the same."""
    known = (line.partition(" ")[0] for line in files.read_lines(Path(LEXICON)))
    files.write_lines(Path("known.text"), (f"{n} {word}" for n, word in enumerate(known)))
    language.make_letter_lang(work, "known.text", language.can_spell())


def learn_words(work: Work, options: AdditionOptions) -> None:
    """Of TEXT, which MORE_WORDS then has in the lexicon's spelling."""
    run = work.jobs.run
    if decoding.has_letters():
        if options.lexicon:
            raise Failure("--lexicon: the model's units are letters, so it needs no pronunciations")
        rule = f"--rule-file={decoding.TEXT_RULE}"
        run("normalize-text", rule, str(TEXT), str(MORE_WORDS), warns=True)
        return learn_letter_words(work)
    how = f"--normalize={str(decoding.TEXT_RULE.exists()).lower()}", f"--guesses={GUESSES}"
    inputs = f"{ORIGINAL}/lang", f"{ORIGINAL}/lexicon.txt", str(TEXT)
    run(
        "extend-lexicon",
        options.lexicon_option(),
        *how,
        *inputs,
        LEXICON,
        str(MORE_WORDS),
        warns=True,
    )
    language.make_lang(work, warns=False)


def add_text(work: Work, options: AdditionOptions) -> None:
    """Makes the lexicon and the graph of model/, which is a copy of the original, with TEXT."""
    learn_words(work, options)
    if decoding.is_greedy(ORIGINAL):
        language.estimate(work, language.OPEN, MORE_WORDS, MODEL)
    elif (ORIGINAL / "lm.words").exists():
        files.write_lines(
            MODEL / "lm.words",
            [*files.read_lines(ORIGINAL / "lm.words"), *files.read_lines(MORE_WORDS)],
        )
    else:
        work.jobs.run("estimate-arpa", str(MORE_WORDS), "added.arpa")
        weight = f"--weight={options.text_weight}"
        work.jobs.run("mix-arpa", weight, f"{ORIGINAL}/lm.arpa", "added.arpa", f"{MODEL}/lm.arpa")
    language.make_graph(work, MODEL)


def publish_guesses(model: NewModel) -> None:
    """They lie beside the model's folder."""
    path = Path(f"{model.destination}.guesses.txt")
    if not files.has_content(GUESSES):
        return files.remove(path)
    files.write_bytes(path, GUESSES.read_bytes())
    count = len(files.read_lines(GUESSES))
    tell(
        f"Guessed the pronunciation of {count} new word{'s' * (count > 1)}: see"
        f" {as_the_user_names(path)}, which --lexicon takes once it is corrected"
    )
