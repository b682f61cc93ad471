"""Every program, script and recipe of a build, with its --help."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import help_text
from help_text import Help

SOURCE = Path(__file__).resolve().parents[2]

# By folder of src/bin, in the order of the work. Any other folder comes last, under its own name.
SUBJECTS = {
    "table": "Tables",
    "feat": "Audio and features",
    "egs": "Training examples",
    "model": "Models",
    "compute": "Training and running networks",
    "fit": "A whole training",
    "hmm": "Trees and transition models",
    "text": "Transcripts and other text",
    "lang": "Lexicons, language models and graphs",
    "chain-prepare": "LF-MMI: graphs, supervision and examples",
    "chain-egs": "LF-MMI: rearranging examples",
    "chain": "LF-MMI: training",
    "decode": "Decoding and alignment",
    "score": "Lattices, alignments and scores",
    "rescore": "Rescoring lattices",
    "vosk": "Vosk models",
    "speech": "Live audio and long transcripts",
    "hugging-face": "Hugging Face models",
    "exchange": "Other toolkits",
}


class Command(NamedTuple):
    name: str
    file: str  # Within the build folder, and so within an installed tree.
    subject: str


def commands(build: Path) -> Iterator[Command]:
    for script in sorted(SOURCE.glob("scripts/*.*"), key=lambda s: (s.stem[:4] == "run-", s.stem)):
        name = "train-network" if script.stem == "train" else script.stem
        subject = "Launchers" if name.startswith("run-") else "Scripts"
        if os.access(script, os.X_OK):
            yield Command(name, f"scripts/{script.name}", subject)
    recipes = [script for script in SOURCE.glob("egs/*/*.sh") if os.access(script, os.X_OK)]
    yield from sorted(
        Command(
            f"recipe-{script.parent.name}-{script.stem}".removesuffix("-run"),
            str(script.relative_to(SOURCE)),
            "Recipes",
        )
        for script in recipes
    )
    folders = {path.parent.name for path in SOURCE.glob("src/bin/*/*.cc")}
    for folder in [*SUBJECTS, *sorted(folders - SUBJECTS.keys())]:
        for name in sorted(path.stem for path in SOURCE.glob(f"src/bin/{folder}/*.cc")):
            if (build / "bin" / name).exists():  # A missing library may have left it out.
                yield Command(name, f"bin/{name}", SUBJECTS.get(folder, folder.capitalize()))


def ask(build: Path, file: str, *words: str) -> Help:
    # Defaults must not show this shell's settings, or the place of this checkout.
    environment = {name: value for name, value in os.environ.items() if name[:7] != "JEBENA_"}
    environment |= {"JEBENA_BIN": str(build / "bin"), "JEBENA_FRONT": "jebena", "COLUMNS": "1000"}
    result = subprocess.run(
        [build / file, *words, "--help"], env=environment, capture_output=True, encoding="utf-8"
    )
    text = help_text.parse(result.stdout or result.stderr)
    if result.returncode != 0 or not text.usage or not text.paragraphs:
        sys.exit(f"{file} --help gives no usage or no description:\n{result.stderr}")
    text.usage = text.usage.split(maxsplit=len(words))[-1]
    return text


def ask_all(build: Path) -> dict[Command, Help]:
    everything = list(commands(build))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(everything, pool.map(lambda each: ask(build, each.file), everything)))


def ask_actions(build: Path, command: Command, text: Help) -> dict[str, Help]:
    """Its subcommands, if `text` lists any."""
    return {action: ask(build, command.file, action) for action, _ in text.commands}
