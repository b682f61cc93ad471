"""From the user's texts to the lexicon and the language models of a training."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from jebena.command import warn
from jebena.corpus import tables
from jebena.lists import entries
from jebena.lists.entries import Entry
from jebena.model.work import MODEL, Work
from jebena.recognizer import decoding, language, tuning, utterances
from jebena.recognizer.language import CLOSED, LANG, LEXICON, MORE_WORDS, OPEN
from jebena.recognizer.options import RecognizerOptions
from jebena.recognizer.tables import read_transcripts, read_utterances
from jebena.script import files

TEXT, SENTENCES = Path("text"), Path("written.sentences")
TEXT_FAULTS = Path("faults/text.tsv")
TURKIC_FRACTION = 0.05


def import_files(work: Work, options: RecognizerOptions) -> None:
    names = {
        LEXICON: options.lexicon,
        str(SENTENCES): options.text,
        f"{MODEL}/lm.arpa": options.arpa,
    }
    for name, path in names.items():
        if path:
            work.import_file(path, name)
    if source := options.text or options.arpa:
        work.imported |= dict.fromkeys([str(MORE_WORDS), "closed/lm.arpa", "open/lm.arpa"], source)


def letters_rule(listed: Sequence[Entry]) -> str:
    """A few Turkish names do not make a corpus Turkish."""
    turkic = sum("\u0131" in entry.label or "İ" in entry.label for entry in listed)
    return "letters-turkic" if turkic >= TURKIC_FRACTION * len(listed) else "letters"


def normalize(work: Work, options: RecognizerOptions) -> None:
    """Writes TEXT, the unusable transcripts as faults, and MORE_WORDS."""
    SENTENCES.touch()
    rejects = Path("sentences.rejects")
    if options.normalize:
        rule = "lexicon" if options.lexicon else letters_rule(work.entries)
        files.write_lines(decoding.TEXT_RULE, [f"--rule={rule}"])
        written = entries.TEXT.read_bytes()
        text = work.jobs.run("normalize.sh", f"--rejects={TEXT_FAULTS}", data=written, warns=True)
        files.write_bytes(TEXT, text)
        how = [
            f"--rule-file={decoding.TEXT_RULE}",
            f"--words={decoding.WORDS}",
            f"--rejects={rejects}",
        ]
    else:
        labels = list(enumerate(entry.label for entry in work.entries))
        files.write_lines(
            TEXT_FAULTS, (f"{k}\tthe transcript is empty" for k, x in labels if not x)
        )
        files.write_lines(TEXT, (f"{key} {label}" for key, label in labels if label))
        how = ["--rule=none"]
    work.jobs.run("normalize-text", *how, str(SENTENCES), str(MORE_WORDS), warns=True)
    if files.has_content(rejects):
        lines = files.read_lines(rejects)
        first = lines[0].replace("\t", ": ", 1)
        warn(f"{options.text}: lines left out: {len(lines)}; the first is line {first}")
    if options.arpa:
        work.jobs.run("arpa-to-words", f"{MODEL}/lm.arpa", str(MORE_WORDS), warns=True)


def make_language(work: Work, options: RecognizerOptions) -> None:
    """Makes model/lang, text.int and units.int. A word that the lexicon lacks is a failure."""
    run = work.jobs.run
    if options.lexicon:
        language.make_lang(work)
    normalize(work, options)
    if not files.has_content(TEXT):
        return
    if decoding.has_letters():
        language.make_letter_lang(work, str(TEXT))
    elif not options.lexicon:
        more = f"--extra-text={MORE_WORDS if options.text else ''}"
        run("make-letter-lexicon", more, f"ark:{TEXT}", LEXICON, warns=True)
        language.make_lang(work)
    run("words-to-ids", decoding.WORDS, f"ark:{TEXT}", "ark,t:text.int", warns=True)
    language.write_units(work, LANG, warns=True)
    faults = (
        f"{each.key}\tthe transcript is too long for the audio: its {each.units} phones or letters "
        f"need {each.units * utterances.SECONDS_PER_UNIT:.2f} s, and there are {each.seconds:.2f} s"
        for each in read_utterances()
        if not each.fits()
    )
    files.write_lines(Path("faults/length.tsv"), faults)


def write_sentences(path: Path, keys: Path, withheld: Collection[str] = ()) -> None:
    """The lines of --text that are not withheld, and the transcripts of those keys."""
    transcripts = read_transcripts()
    more = (line for line in files.read_lines(MORE_WORDS) if line not in withheld)
    files.write_lines(path, [*more, *(transcripts[key] for key in tables.read_keys(keys))])


def estimate_options(options: RecognizerOptions) -> list[str]:
    """Only with a lexicon do words that the text lacks get a probability."""
    vocabulary = [f"--vocabulary={decoding.WORDS}"] if options.lexicon else []
    return [f"--order={options.order}", *vocabulary]


def make_candidates(work: Work, options: RecognizerOptions) -> None:
    """They know nothing of the held-out transcripts, so that those fare as new speech will."""
    transcripts, held_out = read_transcripts(), tables.read_keys(tables.VALID)
    files.write_lines(tuning.REFERENCES, tables.script_lines(transcripts, held_out))
    if options.arpa:
        return language.offer(work, "lm.arpa")
    sentences = Path("train.sentences")
    write_sentences(sentences, tables.TRAIN, {transcripts[key] for key in held_out})
    for kind in (CLOSED, OPEN) if language.can_spell() else (CLOSED,):
        language.estimate(work, kind, sentences, kind, *estimate_options(options))


def learn_all_text(work: Work, options: RecognizerOptions, kind: Path) -> None:
    """Estimates the chosen kind of language model anew, with the held-out transcripts too."""
    write_sentences(sentences := Path("all.sentences"), tables.USABLE)
    language.estimate(work, kind, sentences, MODEL, *estimate_options(options))
    language.make_graph(work, MODEL)
