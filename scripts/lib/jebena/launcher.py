"""What both launchers share: Kaldi's command line, the jobs' logs, and the count of attempts."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from jebena import command
from jebena.command import Failure

USAGE = "[options] [JOB=1:N] [options] LOG WORD..."
DEFAULT_RETRIES = 2
VALUES_OF_FLAG = {"-V": 0, "-pe": 2}  # Every other option has one.
# An indented line is a detail of another message, as in the warning of a peer of a dead MPI worker.
ERROR_LINE = re.compile(r"^ERROR|^(?!\s).*\Werror:", re.IGNORECASE)
FRAME_LINE = re.compile(r"# (Started at|Running on|Accounting:|Ended|Finished at) |#?\s*$")


class Request(NamedTuple):
    options: dict[str, str]  # Those with two dashes, named as in a config file: num_threads.
    flags: list[str]  # Those with one dash, word by word.
    variable: str | None  # What stands for a job's number, if this is an array.
    numbers: range
    log: str
    text: str  # For bash.

    def number_option(self, name: str, default: int) -> int:
        value = self.options.get(name, str(default))
        if not re.fullmatch("[0-9]+", value):
            raise Failure(f'--{name.replace("_", "-")}: expected a whole number, found "{value}"')
        return int(value)

    def jobs(self) -> list[Job]:
        def filled(text: str, number: int) -> str:
            return text.replace(self.variable, str(number)) if self.variable else text

        retries = self.number_option("retries", DEFAULT_RETRIES)
        return [Job(n, filled(self.log, n), filled(self.text, n), retries) for n in self.numbers]


class Job:
    def __init__(self, number: int, log: str, text: str, retries: int) -> None:
        self.number, self.log, self.text, self.retries = number, log, text, retries
        self.attempts = 0
        self.failure: str | None = None  # How the last attempt ended, unless well.

    def begin_attempt(self) -> None:
        """Clears the log's name, so that whatever still writes to an old log cannot reach it."""
        os.makedirs(os.path.dirname(self.log) or ".", exist_ok=True)
        if os.path.isfile(self.log):
            if self.attempts > 0:
                os.replace(self.log, self.kept_log())
            else:
                os.remove(self.log)
        self.attempts += 1

    def kept_log(self) -> str:
        return f"{self.log}.attempt{self.attempts}"

    def end_attempt(self, failure: str | None) -> bool:
        """Returns whether the job is to run again."""
        self.failure = failure
        if failure is None or self.attempts > self.retries:
            return False
        kept = f", and keeping its log as {self.kept_log()}" if os.path.isfile(self.log) else ""
        cause = f" ({errors[0]})" if (errors := self.errors()) else ""
        command.warn(f"job {self.number} {failure}{cause}; trying it again{kept}")
        return True

    def last_lines(self) -> list[str]:
        try:
            with open(self.log, "rb") as file:
                file.seek(max(0, os.path.getsize(self.log) - 65536))
                return file.read().decode(errors="replace").splitlines()
        except FileNotFoundError:
            return []

    def own_lines(self) -> list[str]:
        header = f"# {self.text}".splitlines()
        return [x for x in self.last_lines() if x not in header and not FRAME_LINE.match(x)]

    def errors(self) -> list[str]:
        return [line for line in self.own_lines() if ERROR_LINE.search(line)]

    def last_error(self) -> str:
        return (self.errors() or self.own_lines() or ["it printed nothing"])[-1]


def failure_of(status: int) -> str | None:
    return f"ended with status {status}" if status else None


def quoted(word: str) -> str:
    """Kaldi's rule, which leaves | and $ to bash."""
    if word and not re.search(r"\s", word, re.ASCII):
        return word
    return f"'{word}'" if '"' in word else f'"{word}"'


def parse(words: list[str]) -> Request:
    options: dict[str, str] = {}
    flags: list[str] = []
    variable, numbers = None, range(1, 2)
    while words:
        word, *rest = words
        if array := re.fullmatch(r"([A-Za-z_]\w*)=([^/]*)", word):
            ends = re.fullmatch(r"([0-9]+)(?::([0-9]+))?", array[2])
            if variable or not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]):
                raise Failure(f'expected one range such as JOB=1:4, from 1 up, found "{word}"')
            variable, numbers = array[1], range(int(ends[1]), int(ends[2] or ends[1]) + 1)
        elif word.startswith("--") and "=" in word:
            rest = word.split("=", 1) + rest
        elif word.startswith("-"):
            count = VALUES_OF_FLAG.get(word, 1)
            if len(rest) < count:
                raise Failure(f"{word} needs a value")
            if word.startswith("--"):
                options[word[2:].replace("-", "_")] = rest[0]
            else:
                flags += [word, *rest[:count]]
            rest = rest[count:]
        else:
            break
        words = rest
    if len(words) < 2:
        raise Failure(f"expected a log and a command; usage: {USAGE}")
    if variable and len(numbers) > 1 and variable not in words[0]:
        raise Failure(f"{words[0]}: the jobs would share this log; put {variable} in its name")
    return Request(options, flags, variable, numbers, words[0], " ".join(map(quoted, words[1:])))


def report_failures(jobs: list[Job]) -> None:
    failed = [job for job in jobs if job.failure]
    if failed:
        job = failed[0]
        prefix = f"{len(failed)} of {len(jobs)} jobs failed; " if len(jobs) > 1 else ""
        raise Failure(
            f"{prefix}job {job.number} {job.failure} in attempt {job.attempts} of {job.attempts}; "
            f"{job.log}: {job.last_error()}"
        )


def run(description: str | None, run_jobs: Callable[[Request, list[Job]], None]) -> NoReturn:
    """The whole of a launcher. A signal unwinds `run_jobs`, which must then cancel its jobs."""

    def main() -> None:
        if sys.argv[1:] == ["--help"]:
            print(description, end="")
            return
        request = parse(sys.argv[1:])
        jobs = request.jobs()
        command.unwind_on_signals()
        run_jobs(request, jobs)
        report_failures(jobs)

    command.run(main)
