"""Asks each program, script and recipe for its --help, and writes what the build derives from it:
commands.tsv, from which jebena lists and starts them; manual pages; and completion for bash.

Usage: generate.py BUILD-FOLDER VERSION
"""

from __future__ import annotations

import gzip
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import help_text
import man_page
from help_text import Help

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]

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
# The commands of jebena itself, and those whose options they take.
FRONTS = {
    "train": ["train-classifier", "train-recognizer", "train-speaker"],
    "train speaker": ["train-speaker"],
    "train classifier": ["train-classifier"],
    "train recognizer": ["train-recognizer"],
    "run": ["classify", "transcribe"],
    "evaluate": ["evaluate-classifier", "evaluate-recognizer"],
    "fine-tune": ["fine-tune-model"],
    "import": ["import-model"],
    "export": ["export-model"],
    "demo": ["recipe-langid"],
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


def write_list(path: Path, front: Help, helps: dict[Command, Help]) -> None:
    """The commands of `front` come first, also those that are scripts."""
    files = {command.name: command.file for command in helps}
    first = {term.split()[0]: meaning for term, meaning in front.commands}
    rows = [(name, files.get(name, ""), "Your own data", text) for name, text in first.items()]
    rows += [
        (*command, text.summary) for command, text in helps.items() if command.name not in first
    ]
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


def write_completion(path: Path, front: Help, helps: dict[str, Help]) -> None:
    """`helps` is by the words that follow `jebena`."""
    words = {name: text.option_words() for name, text in helps.items()}
    words |= {name: [w for script in FRONTS[name] for w in words[script]] for name in FRONTS}
    words = {f"jebena {name}": options for name, options in words.items()}
    words |= {"jebena": front.option_words(), "jebena path": ["kaldi"], "jebena help": ["all"]}
    for name in words:
        parent, _, last = name.rpartition(" ")
        words.get(parent, []).append(last)
    table = (
        f"_jebena_words[{shlex.quote(name)}]={shlex.quote(' '.join(sorted(set(offers))))}\n"
        for name, offers in words.items()
    )
    mark = "# The words, from each command's --help.\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text((HERE / "completion.bash").read_text().replace(mark, mark + "".join(table)))


def main(build: Path, version: str) -> None:
    front = ask(build, "bin/jebena")
    everything = list(commands(build))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        helps = dict(zip(everything, pool.map(lambda each: ask(build, each.file), everything)))

    names = [f"jebena-{command.name}" for command in helps]
    pages = {"jebena": man_page.render(["jebena"], front, {}, sorted(names), version)}
    by_words = {}
    for name, (command, text) in zip(names, helps.items()):
        actions = {action: ask(build, command.file, action) for action, _ in text.commands}
        pages[name] = man_page.render(["jebena", command.name], text, actions, ["jebena"], version)
        by_words[command.name] = text
        by_words |= {f"{command.name} {action}": part for action, part in actions.items()}

    folder = build / "share/man/man1"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, page in pages.items():
        (folder / f"{name}.1.gz").write_bytes(gzip.compress(page.encode(), mtime=0))
    write_completion(build / "share/bash-completion/completions/jebena", front, by_words)
    write_list(build / "commands.tsv", front, helps)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
