"""From a launcher's options to the command that submits jobs, by a file like conf/slurm.conf."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from jebena.command import Failure
from jebena.launcher import Request
from jebena.text import lines_of, read_text

DEFAULT_FILE = "conf/slurm.conf"
OWN_OPTIONS = ("config", "retries", "max_jobs_run", "tasks")

# No partition is named, since every site has its own.
BUILT_IN = """
command sbatch --ntasks-per-node=1
option time=* --time $0
option mem=* --mem-per-cpu $0
option mem=0
option num_threads=* --cpus-per-task $0
option gpu=* --gres=gpu:$0
option gpu=0
"""
# Tasks may share a node, and --gres counts for each node.
BUILT_IN_FOR_TASKS = BUILT_IN.replace(" --ntasks-per-node=1", "").replace(
    "--gres=gpu:$0", "--gpus-per-task=$0"
)


def read_config(request: Request) -> tuple[str, str]:
    """Returns a name for messages, and the text."""
    name = request.options.get("config", DEFAULT_FILE)
    if "config" not in request.options and not os.path.exists(name):
        text = BUILT_IN_FOR_TASKS if "tasks" in request.options else BUILT_IN
        return f"without {DEFAULT_FILE}", text
    return name, read_text(Path(name))


def submit_command(request: Request) -> str:
    """For a shell, as a config's lines may have quotes and variables."""
    file, text = read_config(request)
    submit = None
    values = {name: value for name, value in request.options.items() if name not in OWN_OPTIONS}
    rules: dict[tuple[str, str], str] = {}
    for number, whole_line in enumerate(lines_of(text), 1):
        line = whole_line.partition("#")[0].strip()
        if match := re.fullmatch(r"command\s+(.+)", line):
            submit = match[1]
        elif match := re.fullmatch(r"option\s+([\w-]+)=(\S+)\s*(.*)", line):
            rules[match[1].replace("-", "_"), match[2]] = match[3]
        elif match := re.fullmatch(r"default\s+([\w-]+)=(\S+)", line):
            values.setdefault(match[1].replace("-", "_"), match[2])
        elif line:
            raise Failure(
                f'{file}:{number}: expected "command TEXT", "option NAME=VALUE TEXT" or '
                f'"default NAME=VALUE", found "{line}"'
            )
    if submit is None:
        raise Failure(f'{file}: it needs a line such as "command sbatch"')

    words = [submit, *map(shlex.quote, request.flags)]
    if tasks := request.number_option("tasks", 0):
        words.append(f"--ntasks={tasks}")
    for name, value in values.items():
        rule = rules.get((name, value), rules.get((name, "*")))
        if rule is None:
            raise Failure(
                f'{file}: there is no line "option {name}=* ..." for '
                f"--{name.replace('_', '-')} {value}"
            )
        words.append(rule.replace("$0", shlex.quote(value)))
    return " ".join(words)
