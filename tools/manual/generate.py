"""Asks each program, script and recipe for its --help, and writes what the build derives from it:
commands.tsv, from which jebena lists and starts them; manual pages; and completion for bash.

Usage: generate.py BUILD-FOLDER VERSION
"""

from __future__ import annotations

import gzip
import shlex
import shutil
import sys
from pathlib import Path

import man_page
from command_list import Command, ask, ask_actions, ask_all
from help_text import Help

HERE = Path(__file__).resolve().parent

# The commands of jebena itself, and those whose options they take.
FRONTS = {
    "train": ["train-classifier", "train-recognizer", "train-speaker"],
    "train speaker": ["train-speaker"],
    "train classifier": ["train-classifier"],
    "train recognizer": ["train-recognizer"],
    "run": ["classify", "transcribe", "embed"],
    "evaluate": ["evaluate-classifier", "evaluate-recognizer", "evaluate-speaker"],
    "fine-tune": ["fine-tune-model"],
    "import": ["import-model"],
    "export": ["export-model"],
    "demo": ["recipe-langid"],
}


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
    helps = ask_all(build)

    names = [f"jebena-{command.name}" for command in helps]
    pages = {"jebena": man_page.render(["jebena"], front, {}, sorted(names), version)}
    by_words = {}
    for name, (command, text) in zip(names, helps.items()):
        actions = ask_actions(build, command, text)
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
