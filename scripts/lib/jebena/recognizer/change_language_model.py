"""Copies a recognizer or a Vosk model, with more sentences or with another language model.

Usage: change-language-model.sh [options] MODEL [ARPA] NEW-MODEL

Example:
  jebena change-language-model --text=sentences.txt my-model new-model

With --text, those sentences are mixed into the model's own language model, and their new words
join its lexicon. Otherwise ARPA takes that model's place. A recognizer of ours then chooses its
weight on the files that the training held out, which MODEL.held-out.txt lists.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from jebena.command import Failure, warn
from jebena.lists import entries
from jebena.lists.reading import Kind
from jebena.lists.sources import read_test_list
from jebena.model.new_model import NewModel
from jebena.model.work import MODEL, ORIGINAL, Work
from jebena.recognizer import additions, decoding, language, tuning
from jebena.script import files
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import LaunchOptions
from jebena.script.options import FILE, SWITCH, Option, check_readable, overwrite_option
from jebena.script.settings import Settings
from jebena.vosk.folder import VOSK, is_vosk, read_info
from jebena.vosk.language import change_language

LANGUAGE_MODEL_FILES = "lm.arpa", "lm.words", "letters.arpa"


class ChangeOptions(additions.AdditionOptions, LaunchOptions):
    text = Option(
        FILE, "", "Sentences to add, one on each line; there is then no ARPA", is_common=True
    )
    word_list = Option(
        SWITCH,
        "false",
        "In place of ARPA there is a list of words, any of which may follow any other",
        is_common=True,
    )
    valid = Option(
        FILE, "", "A list of transcribed audio to choose the weight on, in place of those files"
    )
    overwrite = overwrite_option("NEW-MODEL if it is a model folder", is_common=False)

    def check(self) -> None:
        if self.text and (self.word_list or self.valid):
            raise Failure(
                "--text adds to the language model as it is, without --word-list or --valid"
            )
        super().check()


def read_held_out(model: NewModel, old: str, given: str) -> str:
    """Returns the name of the list, if there is one whose audio is still there."""
    name = given or str(tuning.held_out_list(old))
    if not given and not os.path.isfile(name):
        return ""
    try:
        model.take_audio(read_test_list(name, Kind.TRANSCRIPTS))
    except Failure as failure:
        if given:
            raise
        warn(str(failure))
        return ""
    return name


def learn_words(work: Work, name: str) -> None:
    """Of the language model, where the units are letters."""
    if name == "lm.words":
        shutil.copyfile(MODEL / name, language.MORE_WORDS)
    else:
        work.jobs.run("arpa-to-words", f"{MODEL}/{name}", str(language.MORE_WORDS), warns=True)
    additions.learn_letter_words(work)


def held_out_features(work: Work, old: str) -> list[str]:
    """Also writes their references. A folder of version 0.1.0 has both within."""
    archive, text = MODEL / "held-out.ark", MODEL / "held-out.txt"
    features = []
    if work.entries:
        features = decoding.features_of_audio(work)
        files.write_bytes(tuning.REFERENCES, decoding.as_scored(work, entries.TEXT.read_bytes()))
    elif archive.exists():
        work.jobs.run("copy-feats", f"ark:{archive}", "ark,scp:held-out.ark,held-out.scp")
        features = files.read_lines(Path("held-out.scp"))
        shutil.copyfile(text, tuning.REFERENCES)
    else:
        warn(f"{old} has no held-out files, so the language model's weight stays; see --valid")
    files.remove(archive, text)
    return features


def change_ours(model: NewModel, options: ChangeOptions, name: str) -> None:
    if options.text:
        additions.add_text(model, options)
        return
    files.remove(*(MODEL / old for old in LANGUAGE_MODEL_FILES))
    Path(name).rename(MODEL / name)
    if decoding.has_letters():
        learn_words(model, name)
    language.offer(model, name)
    tuning.adopt_best_candidate(model, held_out_features(model, model.model_name))
    if not decoding.has_letters():
        language.tell_of_missing_words(model)


def change_vosk(model: NewModel, options: ChangeOptions, name: str) -> None:
    source = f"--word-list={name}" if options.word_list else f"--arpa={name}"
    words = options.for_vosk() if options.text else [source, options.lexicon_option()]
    change_language(model, read_info(model, ORIGINAL), *words)


def main() -> None:
    options = ChangeOptions(__doc__)
    old, *arpa, new = options.take_arguments(2 if options.text else 3)
    kind = VOSK if is_vosk(old) else decoding.RECOGNIZER
    kind.check(old)
    if kind is VOSK and options.valid:
        raise Failure("--valid: a Vosk model keeps the weight of its language model")
    if kind is not VOSK and options.lexicon and not options.text:
        raise Failure("--lexicon needs --text, unless the model is Vosk's")
    check_readable(source := options.text or arpa[0])
    model = NewModel(new, kind, Jobs(options), overwrite=options.overwrite)
    name = str(additions.TEXT) if options.text else "lm.words" if options.word_list else "lm.arpa"

    with model.claimed():
        settings = Settings(options)
        if kind is not VOSK and (held_out := read_held_out(model, old, options.valid)):
            model.add_list(settings, held_out)
        settings.add_file("ARPA", source)
        model.begin_from(old, settings)
        model.copy_original()
        model.import_file(source, name)
        copies = f"{MODEL}/{name}", "lm.words", f"open/{name}", f"closed/{name}"
        model.imported |= dict.fromkeys(copies, source)
        options.import_lexicon(model)

        with model.entered():
            (change_vosk if kind is VOSK else change_ours)(model, options, name)
            additions.publish_guesses(model)
            tuning.publish_recognizer(model, range(len(model.entries)))
