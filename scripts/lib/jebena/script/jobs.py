"""Runs programs and steps: light ones here, and heavy ones through the launcher that --cmd names.

A launcher may be Kaldi's, which takes words apart in its own way. So a job is written out as a bash
file. The launcher runs in the scratch folder, beside that file, and sees plain relative names only.
That folder is new in each run, and the script moves results from there, so a job that has outlived
its run can spoil nothing.
"""

from __future__ import annotations

import contextlib
import dataclasses
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from jebena import processes, programs
from jebena.command import Failure, warn
from jebena.script import files, logs
from jebena.script.launcher_choice import CALLED_FROM, LOCAL, SLURM, LaunchOptions, choose_launcher
from jebena.script.status import StatusLine, tell

PART = "\0"  # Within the words of launch_parts(), it stands for the file of each job's part.
# The libraries' variables choose their kernels, and with those the last bits of a model.
PASSED_ON = ("JEBENA_", "OPENBLAS_", "ONEDNN_", "DNNL_", "LD_LIBRARY_PATH")
CHECKPOINT_SECONDS = 30  # For workers that are told to stop. It is Slurm's default too.
POLL_SECONDS = 0.1


class JobFailure(Failure):
    def __init__(self, cause: str, log: Path) -> None:
        super().__init__(f"{cause}; job {log.stem} failed, and its log is {log}")
        self.cause, self.log = cause, log


def environment_for(name: str) -> dict[str, str]:
    """What a program or a step needs beyond ours. Text is bytes, wherever the user lives."""
    steps = {"PATH": f"{programs.FOLDER}:{os.environ.get('PATH', os.defpath)}"}
    return {"LC_ALL": "C", **(steps if name.endswith(".sh") else {})}


def job_text(words: Sequence[str], parts: Path | None, *, on_device: bool) -> str:
    def quoted(word: str) -> str:
        return '"$part"'.join(shlex.quote(piece) if piece else "" for piece in word.split(PART))

    name, *rest = words
    variables = {key: value for key, value in os.environ.items() if key.startswith(PASSED_ON)}
    variables |= {"LC_ALL": "C"} | ({} if on_device else {"JEBENA_DEVICE": "cpu"})
    lines = ["set -eu", f"cd {shlex.quote(os.getcwd())}"]
    lines += [f"export {key}={shlex.quote(value)}" for key, value in variables.items()]
    if "/" in name or name.endswith(".sh"):
        lines.append(f"export PATH={shlex.quote(str(programs.FOLDER))}:$PATH")
    if parts:
        lines += [f"part={shlex.quote(programs.as_name(parts))}/$1", "export JEBENA_PROGRESS=$part"]
    start = shlex.join(["exec", "-a", os.path.basename(name), programs.file_of(name)])
    return "\n".join([*lines, " ".join([start, *(quoted(word) or "''" for word in rest)])])


class Jobs:
    def __init__(self, options: LaunchOptions) -> None:
        self.options, self.launcher = options, choose_launcher(options)
        self.log = self.scratch = Path()
        self.explain: Callable[[str], str] = str  # Puts a program's message in the user's terms.
        self.told: set[str] = set()
        programs.program("nnet-compute")  # So that a missing build shows before any work.

    @property
    def device(self) -> list[str]:
        """The options of a program that runs the network."""
        return [*self.launcher.device_options(), *self.options.precision_options()]

    @contextlib.contextmanager
    def with_threads(self, count: int) -> Iterator[None]:
        before, self.launcher = self.launcher, dataclasses.replace(self.launcher, threads=count)
        try:
            yield
        finally:
            self.launcher = before

    @contextlib.contextmanager
    def scratch_in(self, folder: Path) -> Iterator[None]:
        """It replaces those of earlier runs. Launchers find the user's conf/ and path.sh there."""
        files.remove(*folder.glob("jobs.????????"))
        self.scratch = folder / Path(tempfile.mkdtemp(prefix="jobs.", dir=folder)).name
        place = self.scratch.absolute()
        try:
            (place / "log").mkdir()
            (place / "conf").symlink_to(Path(CALLED_FROM, "conf"))
            source = f"cd {shlex.quote(CALLED_FROM)} && if [ -f path.sh ]; then . ./path.sh; fi"
            files.write_lines(place / "path.sh", [source, f"cd {shlex.quote(str(place))}"])
            yield
        except (Failure, OSError) as error:
            # On a full disk, the log that would say so may be empty.
            disk = shutil.disk_usage(place if place.exists() else ".")
            if disk.total and disk.free < 1 << 16:
                raise Failure(
                    f"{place.parent}: No space left on device; make room, and run the same command"
                    " again"
                ) from error
            raise
        finally:
            files.remove(place)

    @contextlib.contextmanager
    def using(self, log: Path, explain: Callable[[str], str] | None = None) -> Iterator[None]:
        before = self.log, self.explain
        self.log, self.explain = log, explain or self.explain
        try:
            yield
        finally:
            self.log, self.explain = before

    def attempt(self, words: Sequence[str], log: Path, data: bytes = b"") -> tuple[int, bytes]:
        """Runs a command here, with `data` as its input. Gives its status and its output."""
        name, *rest = words
        with log.open("wb") as messages:
            group = processes.Group(
                [programs.file_of(name), *rest],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=messages,
                env=os.environ | environment_for(name),
            )
        try:
            output = group.process.communicate(data)[0]
        except BaseException:
            processes.cancel([group])
            raise
        return group.finish(), output

    def run(self, *words: str, data: bytes = b"", warns: bool = False) -> bytes:
        """The same for a program or a step that must succeed. It may pass its warnings on."""
        log = self.scratch / f"{Path(words[0]).stem}.log"
        status, output = self.attempt(words, log, data)
        if status:
            raise Failure(self.explain(logs.cause_of_failure(log, status)))
        if warns:
            self.pass_on(logs.warnings_of([log]))
        return output

    def launch(self, name: str, *words: str, on_device: bool = False) -> None:
        """Runs a program or a step as one job."""
        request = self.launcher.device_request(1) if on_device else []
        self.submit(name, job_text(words, None, on_device=on_device), request)

    def launch_parts(
        self,
        name: str,
        lines: Sequence[str],
        *words: str,
        beside: Mapping[str, Sequence[str]] | None = None,
        on_device: bool = False,
    ) -> list[Path]:
        """Cuts the lines into up to --data-jobs files, which it returns, and runs a job on each.

        `beside` has further lines to cut alike, by their files' suffix. Results belong there too.
        """
        folder = self.scratch / name
        files.remove(folder)
        folder.mkdir()
        count = min(self.options.data_jobs or len(os.sched_getaffinity(0)), len(lines))
        parts = [folder / str(number + 1) for number in range(count)]
        for number, part in enumerate(parts):
            shard = slice(number * len(lines) // count, (number + 1) * len(lines) // count)
            for suffix, table in {"": lines, **(beside or {})}.items():
                files.write_lines(part.with_suffix(suffix), table[shard])
        request = self.launcher.device_request(1) if on_device else []
        if parts:
            self.submit(name, job_text(words, folder, on_device=on_device), request, parts)
        return parts

    def launch_workers(
        self, name: str, count: int, words: Sequence[str], watch: Callable[[], None]
    ) -> None:
        """Runs nnet-fit as one job of so many workers, and calls `watch` meanwhile."""
        if self.launcher.own_name == SLURM and count > 1:
            option = "--mpi=true"
            request = ["--tasks", str(count), *self.launcher.device_request(1)]
        else:
            option, request = f"--workers={count}", self.launcher.device_request(count)
        if self.launcher.own_name == LOCAL:
            request += ["--kill-wait", str(CHECKPOINT_SECONDS)]
        text = job_text([words[0], option, *words[1:]], None, on_device=True)
        self.submit(name, text, request, watch=watch)

    def submit(
        self,
        name: str,
        text: str,
        request: Sequence[str],
        parts: Sequence[Path] = (),
        watch: Callable[[], None] | None = None,
    ) -> None:
        """The logs end up in the folder `log`, as NAME.NUMBER.log or as NAME.log."""
        files.write_lines(self.scratch / f"{name}.sh", [text])
        memory = ["--mem", self.options.mem] if self.options.mem else []
        job = [f"log/{name}.log", "bash", f"{name}.sh"]
        if parts:
            job = [f"JOB=1:{len(parts)}", f"log/{name}.JOB.log", "bash", f"{name}.sh", "JOB"]
        try:
            status, last_message = self.await_launcher(
                [*self.launcher.words, *memory, *request, *job], StatusLine(name, parts), watch
            )
        finally:
            files.remove(*self.log.glob(f"{name}.*log"))  # An earlier run may have had more jobs.
            with contextlib.suppress(OSError):
                for log in (self.scratch / "log").glob(f"{name}.*"):
                    shutil.move(log, self.log / log.name)
        if status == 0:
            return self.tell_of_devices(self.logs_of(name))
        for log in self.logs_of(name):
            if cause := logs.failure_of_job(log):
                raise JobFailure(self.explain(cause), log)
        cause = last_message or f"{self.launcher.words[0]} ended with status {status}"
        raise Failure(f"the jobs {name} failed: {cause}")

    def await_launcher(
        self, words: Sequence[str], line: StatusLine, watch: Callable[[], None] | None
    ) -> tuple[int, str]:
        """Gives its status and its last line. Its warnings are passed on as they come."""
        path, last = self.scratch / "launcher.txt", ""
        with path.open("wb") as output, path.open("rb") as messages:
            group = processes.Group(
                words, cwd=self.scratch, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            try:
                is_over = False
                while not is_over:
                    is_over = group.is_over_within(POLL_SECONDS)
                    for last in files.split_lines(messages.read()):
                        if ": warning: " in last:
                            tell(self.explain_launcher(last))
                    if watch:
                        watch()
                    line.update()
            except BaseException:
                processes.cancel([group], CHECKPOINT_SECONDS + 1)
                raise
            finally:
                line.erase()
        return group.finish(), last

    def explain_launcher(self, message: str) -> str:
        return message.replace(" as log/", f" as {self.log.absolute()}/")

    def logs_of(self, name: str) -> list[Path]:
        return sorted(self.log.glob(f"{name}.*log"), key=lambda log: (len(log.name), log))

    def pass_on(self, warnings: Sequence[str]) -> None:
        for warning in warnings:
            warn(self.explain(warning))

    def pass_on_warnings_of(self, name: str, program: str = "") -> None:
        """Of the jobs of that name, each once. Those of devices have been told."""
        warnings = logs.distinct(logs.warnings_of(self.logs_of(name), program))
        self.pass_on([warning for warning in warnings if warning not in self.told])

    def tell_of_devices(self, paths: Sequence[Path]) -> None:
        """Once in a run, of each GPU or vendor's path that is not used."""
        for warning in logs.device_warnings(paths):
            if warning not in self.told:
                self.told.add(warning)
                warn(warning)
