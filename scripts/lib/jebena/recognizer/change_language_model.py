"""Copies a model from train-recognizer.sh with another language model, and chooses its weight on
the files that the training held out, which MODEL.held-out.txt lists.

Usage: change-language-model.sh [options] MODEL ARPA NEW-MODEL
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from jebena.command import Failure, warn
from jebena.lists import entries
from jebena.lists.reading import Kind
from jebena.lists.sources import read_test_list
from jebena.model.new_model import NewModel
from jebena.model.work import MODEL, Work
from jebena.recognizer import decoding, language, tuning
from jebena.script import files
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import LaunchOptions
from jebena.script.options import FILE, SWITCH, Option, check_readable
from jebena.script.settings import Settings

LANGUAGE_MODEL_FILES = "lm.arpa", "lm.words", "letters.arpa"


class ChangeOptions(LaunchOptions):
    word_list = Option(
        SWITCH,
        "false",
        "In place of ARPA there is a list of words, any of which may follow any other",
    )
    valid = Option(
        FILE, "", "A list of transcribed audio to choose the weight on, in place of those files"
    )
    overwrite = Option(
        SWITCH,
        "false",
        "Replace NEW-MODEL if it is a model folder, once the new one is ready",
        matters=False,
    )


def files_in(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder, followlinks=True):
        paths = (os.path.join(parent, name) for name in names)
        yield from (os.path.relpath(path, folder) for path in paths if os.path.isfile(path))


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


def copy_model(model: NewModel, old: str) -> None:
    """The copies can be written to, whatever the originals' modes."""
    for name in files_in(old):
        copy = model.folder / MODEL / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path(old, name), copy)
    files.remove(*(model.folder / MODEL / name for name in LANGUAGE_MODEL_FILES))
    if (options := model.folder / MODEL / "options.txt").exists():
        model.write_options(files.read_lines(options))


def learn_words(work: Work, name: str) -> None:
    """Where the units are letters, any word of them can be added. The phones stay the same."""
    if name == "lm.words":
        shutil.copyfile(MODEL / name, language.MORE_WORDS)
    else:
        work.jobs.run("arpa-to-words", f"{MODEL}/{name}", str(language.MORE_WORDS), warns=True)
    known = (line.partition(" ")[0] for line in files.read_lines(Path(language.LEXICON)))
    files.write_lines(Path("known.text"), (f"{n} {word}" for n, word in enumerate(known)))
    language.make_letter_lang(work, "known.text", language.can_spell())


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


def main() -> None:
    options = ChangeOptions(__doc__)
    old, source, new = options.take_arguments(3)
    decoding.RECOGNIZER.check(old)
    check_readable(source)
    model = NewModel(new, decoding.RECOGNIZER, Jobs(options), overwrite=options.overwrite)
    model.model_name = old
    name = "lm.words" if options.word_list else "lm.arpa"

    with model.claimed():
        settings = Settings(options)
        if held_out := read_held_out(model, old, options.valid):
            model.add_list(settings, held_out)
        settings.add_file("ARPA", source)
        for file in sorted(files_in(old)):
            settings.add_file(file, f"{old}/{file}")
        model.begin(settings)
        copy_model(model, old)
        model.import_file(source, f"{MODEL}/{name}")
        model.imported |= dict.fromkeys(["lm.words", f"open/{name}", f"closed/{name}"], source)

        with model.entered():
            if decoding.has_letters():
                learn_words(model, name)
            language.offer(model, name)
            tuning.adopt_best_candidate(model, held_out_features(model, old))
            if not decoding.has_letters():
                language.tell_of_missing_words(model)
            tuning.publish_recognizer(model, range(len(model.entries)))
