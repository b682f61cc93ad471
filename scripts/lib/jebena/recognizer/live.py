"""Transcribes standard input as it arrives."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable

from jebena import processes, programs
from jebena.command import Failure, Interrupted, print_lines
from jebena.lists.entries import Entry
from jebena.model.work import MODEL, Work
from jebena.recognizer import decoding, hearing
from jebena.recognizer.formats import Document
from jebena.recognizer.words import Word
from jebena.script import logs
from jebena.script.jobs import environment_for
from jebena.script.status import has_terminal
from jebena.text import visible, width_of

PROGRAM = "recognize-live"
STREAM = Entry("standard input", "-", "/dev/stdin")


def show(text: str) -> None:
    """On the terminal's last line; of a long text, the end."""
    if has_terminal():
        room = shutil.get_terminal_size().columns - 1
        text = visible(text)[-room:]
        while width_of(text) > room:
            text = text[1:]
        print(f"\033[K\033[2m{text}\033[m", end="\r", file=sys.stderr, flush=True)


def follow(work: Work, lines: Iterable[bytes], document: Document) -> None:
    for record in map(json.loads, lines):
        show(" ".join(record.get("partial", [])))
        if words := [Word(*word.values()) for word in record.get("words", [])]:
            print_lines(document.lines(STREAM.name, hearing.as_written(work, [words])[0]))
            sys.stdout.flush()


def transcribe(work: Work, document: Document, *options: str) -> None:
    """The options are for the program."""
    log = work.jobs.scratch / f"{PROGRAM}.log"
    partial = f"--partial={str(has_terminal()).lower()}"
    command = programs.program(PROGRAM), *decoding.search_options(work), partial, *options
    with log.open("wb") as messages:
        group = processes.Group(
            [*command, str(MODEL), "-"],
            stdout=subprocess.PIPE,
            stderr=messages,
            env=os.environ | environment_for(PROGRAM),
        )
    output = group.process.stdout or ()
    try:
        print_lines(document.header())
        follow(work, output, document)
    except BaseException as stop:
        # Ctrl-C also ends the recorder, and the last utterance is still to come.
        is_by_user = isinstance(stop, Interrupted) and stop.args == (signal.SIGINT,)
        if is_by_user and group.is_over_within(processes.GRACE_SECONDS):
            follow(work, output, document)
        processes.cancel([group])
        raise
    finally:
        show("")
    if status := group.finish():
        raise Failure(work.explain(logs.cause_of_failure(log, status)))
    work.jobs.pass_on(logs.warnings_of([log]))
