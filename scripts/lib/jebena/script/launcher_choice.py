"""The options that say where heavy work runs, and what they ask of a launcher."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from dataclasses import dataclass

from jebena.command import Failure
from jebena.programs import SCRIPTS
from jebena.script.options import COUNT, TEXT, Kind, Option, Options, one_of, optional

# Scripts change their folder and call each other, and --cmd is meant from where the user is.
CALLED_FROM = os.environ.get("JEBENA_CALLED_FROM") or os.getcwd()
LOCAL, SLURM = "run-local.py", "run-slurm.py"


class LaunchOptions(Options):
    cmd = Option(
        TEXT,
        "",
        'The launcher and its options, such as "run-slurm.py -p long"; by default run-local.py',
        matters=False,
    )
    data_jobs = Option(
        optional(COUNT),
        "",
        "Jobs that make features, check data or decode; by default one for each core here",
        matters=False,
    )
    gpu = Option(
        Kind("|0|1", "0 or 1", str),
        "",
        "1 to ask for a GPU for each job that runs the network, 0 to use none",
    )
    num_threads = Option(COUNT, "1", "Threads of each such job")
    mem = Option(
        Kind(f"|{COUNT.pattern}[KMGT]?", "a size such as 500M or 4G", str),
        "",
        "Memory to ask for, such as 4G; Slurm's launchers count it for each thread",
        matters=False,
    )

    def precision_options(self) -> list[str]:
        """For every program that runs the network."""
        return []


class InferenceOptions(LaunchOptions):
    precision = Option(
        one_of("f32", "tf32", "f16", "bf16", "int8"),
        "f32",
        "Of the network's GEMMs: f32, tf32, f16, bf16, or int8, which is the fastest on a CPU",
    )

    def precision_options(self) -> list[str]:
        return [f"--precision={self.precision}"]


@dataclass(frozen=True)
class Launcher:
    words: list[str]
    own_name: str  # LOCAL or SLURM; empty for another's.
    gpus: str  # Of a job that runs the network: "0", "1", or empty for whatever it sees.
    threads: int

    def device_options(self) -> list[str]:
        """For a program that runs the network."""
        use_gpu = {"0": ["--use-gpu=no"], "1": ["--use-gpu=wait"]}.get(self.gpus, [])
        return [f"--num-threads={self.threads}", *use_gpu]

    def device_request(self, workers: int) -> list[str]:
        """For one job with so many such programs."""
        threads = ["--num-threads", str(workers * self.threads)] * (workers * self.threads > 1)
        return threads + ["--gpu", str(workers)] * (self.gpus == "1")


def take_out_gpus(words: list[str]) -> str | None:
    """Left with the launcher, --gpu would be for every job."""
    found = None
    for i in reversed(range(len(words))):
        if words[i] == "--gpu" or words[i].startswith("--gpu="):
            _, has_value, value = words.pop(i).partition("=")
            value = value if has_value or i == len(words) else words.pop(i)
            found = value if found is None else found
    return found


def choose_gpus(option: str, of_launcher: str | None) -> str:
    """Those two and JEBENA_DEVICE all have a say, and a job must hold just what it uses."""
    gpus, device = option, os.environ.get("JEBENA_DEVICE", "")
    if of_launcher is not None:
        if of_launcher not in ("0", "1"):
            raise Failure(
                f'--cmd: a job uses one GPU, so expected --gpu 0 or 1, found "{of_launcher}"'
            )
        if option not in ("", of_launcher):
            raise Failure(f"--gpu={option} disagrees with --gpu {of_launcher} in --cmd")
        gpus = of_launcher
    if gpus == "1" and device == "cpu":
        raise Failure(
            "--gpu=1 would hold GPUs that JEBENA_DEVICE=cpu leaves idle; drop one of the two"
        )
    return "1" if not gpus and device.startswith(("cuda", "opencl")) else gpus


def choose_launcher(options: LaunchOptions) -> Launcher:
    try:
        words = shlex.split(options.cmd)
    except ValueError as error:
        raise Failure("--cmd: a quote is not closed") from error
    gpus = choose_gpus(options.gpu, take_out_gpus(words))
    words = words or [LOCAL]
    for i, word in enumerate(words):
        path = os.path.join(CALLED_FROM, word)
        if os.path.isfile(path) and ("/" in word or words[i - 1] == "--config"):
            words[i] = path
    if words[0] in (LOCAL, SLURM):
        words[0] = str(SCRIPTS / words[0])
    if not (found := shutil.which(words[0])):
        raise Failure(f'--cmd: there is no program "{words[0]}"')
    for name in (LOCAL, SLURM):
        if os.path.samefile(found, SCRIPTS / name):
            return Launcher(
                [sys.executable, "-S", found, *words[1:]], name, gpus, options.num_threads
            )
    return Launcher(words, "", gpus, options.num_threads)
