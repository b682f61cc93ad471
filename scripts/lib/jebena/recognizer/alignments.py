"""Aligns the audio of a work folder with its transcripts, with any recognizer."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from jebena.lists import entries
from jebena.model.work import MODEL, Work
from jebena.recognizer import decoding
from jebena.script import files
from jebena.script.jobs import PART

Alignment = dict[str, Any]  # As align-text writes it.


def align(work: Work, rivals: bytes | None = None) -> Iterator[tuple[int, Alignment]]:
    """`rivals` is a table with a second text for each recording."""
    beside = {".text": files.read_lines(entries.TEXT)}
    options = decoding.search_options(work)
    if rivals is not None:
        beside[".rivals"] = files.split_lines(rivals)
        options.append(f"--rivals=ark,o:{PART}.rivals")
    tables = f"ark,o:{PART}.text", f"scp:{PART}", f"{PART}.json"
    command = "align-text", *options, str(MODEL), *tables
    audio = files.read_lines(entries.SCRIPT)
    parts = work.jobs.launch_parts("align", audio, *command, beside=beside, on_device=True)
    if rivals is None:  # Or else recognition has told of the same audio.
        work.jobs.pass_on_warnings_of("align")
    for part in parts:
        with part.with_suffix(".json").open("rb") as lines:
            yield from ((int(record.pop("key")), record) for record in map(json.loads, lines))
