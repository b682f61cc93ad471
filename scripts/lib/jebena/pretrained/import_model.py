"""Makes a model folder of a pretrained wav2vec 2.0, such as XLS-R, from Hugging Face's files.

Usage: import-model.sh [options] FOLDER MODEL

Example:
  jebena import facebook/wav2vec2-base-960h english

FOLDER has config.json and model.safetensors, or is a name on the Hugging Face Hub, such as
facebook/wav2vec2-base-960h. With a CTC head the result is a recognizer. Without one it is an
encoder, for jebena train --from.
"""

from __future__ import annotations

import os
from pathlib import Path

from jebena.command import Failure
from jebena.model.new_model import NewModel
from jebena.model.work import ENCODER, MODEL, forbid_commands
from jebena.pretrained import hub
from jebena.recognizer import ctc, decoding, language
from jebena.script import files
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import LaunchOptions
from jebena.script.options import Kind, Option, overwrite_option
from jebena.script.settings import Settings
from jebena.script.status import tell

SOURCE = Path("source")


class ImportOptions(LaunchOptions):
    revision = Option(
        Kind(r"\w[\w./-]*", "a branch, a tag or a commit", str),
        "main",
        "Of a model on the Hub",
        is_common=True,
    )
    overwrite = overwrite_option("MODEL if it is a model folder")


def read_network(model: NewModel, name: str, folder: Path) -> None:
    files.remove(SOURCE)
    SOURCE.symlink_to(folder)

    def explain(message: str) -> str:
        cause = message.removeprefix("nnet-import-wav2vec2: ")
        return (
            name.rstrip("/") + cause.removeprefix(str(SOURCE))
            if cause.startswith(str(SOURCE))
            else cause
        )

    with model.jobs.using(model.jobs.log, explain):
        model.jobs.run("nnet-import-wav2vec2", str(SOURCE), str(MODEL))


def make_recognizer(model: NewModel, name: str) -> None:
    """It has no language model, and so decodes greedily. Its only words are its letters."""
    files.write_lines(decoding.TEXT_RULE, ["--rule=letters"])
    language.MORE_WORDS.touch()
    if not (letters := [token for token in files.read_lines(decoding.TOKENS) if len(token) == 1]):
        raise Failure(f"{name}: its vocabulary has no single letter")
    files.write_lines(Path("letters.text"), [f"0 {max(letters, key=str.isalpha)}"])
    language.make_letter_lang(model, "letters.text", spelling=True)
    network = (MODEL / "final.raw").rename("final.raw")
    ctc.assemble(model, network)


def main() -> None:
    options = ImportOptions(__doc__)
    name, new = options.take_arguments(2)
    is_local = os.path.isdir(name)
    if not is_local and (os.path.exists(name) or not hub.NAME.fullmatch(name)):
        raise Failure(f"{name}: expected a folder, or a name on the Hugging Face Hub")
    forbid_commands()
    kind = ENCODER if ENCODER.holds(Path(new)) else decoding.RECOGNIZER
    model = NewModel(new, kind, Jobs(options), overwrite=options.overwrite)
    with model.claimed():
        settings = Settings(options)
        settings.options["FOLDER"] = name
        for path in sorted(Path(name).glob("*.*")) if is_local else []:
            if path.suffix in (".json", ".safetensors") and path.is_file():
                settings.add_file(path.name, str(path))
        model.begin(settings)
        files.remove(download := model.folder / "download")
        folder = Path(name) if is_local else hub.obtain(name, options.revision, download)
        folder = folder.resolve()
        with model.entered():
            read_network(model, name, folder)
            model.kind = decoding.RECOGNIZER if decoding.TOKENS.exists() else ENCODER
            if model.kind is ENCODER:
                tell("It has no CTC head, so it is an encoder; jebena train --from gives it one")
            else:
                make_recognizer(model, name)
            model.publish()
