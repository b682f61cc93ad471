"""Gives a Vosk model more words, or another language model."""

from __future__ import annotations

from jebena.command import warn
from jebena.model.work import MODEL, ORIGINAL, Work
from jebena.recognizer.additions import GUESSES
from jebena.script import files
from jebena.vosk.folder import Info


def change_language(work: Work, info: Info, *options: str) -> None:
    """Makes the graphs of model/, which is a copy of the original. The options say of what."""
    command = "vosk-change-language", f"--guesses={GUESSES}", *options, str(ORIGINAL), str(MODEL)
    work.jobs.launch("graph", *command)
    work.jobs.pass_on_warnings_of("graph")
    mixes = any(option.startswith("--text=") for option in options)
    for name in info.rnnlm, None if mixes else info.const_arpa:
        if name and (folder := (MODEL / name).parent).exists():
            warn(f"{folder.name}/ is left out: it would undo the change of the language model")
            files.remove(folder)
