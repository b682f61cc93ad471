"""Trains a network on features and their targets, and writes DIR/final.raw and DIR/report.html.

Usage: train.sh [options] CONFIG FEATS.scp TARGETS DIR

Example:
  jebena train-network network.xconfig feats.scp scp:targets.scp exp

CONFIG is the network, as an xconfig or a config. TARGETS is a table of posteriors, one for each
output frame, such as scp:targets.scp; with --chain, of graphs from compile-train-graphs. Examples
are made on the way and never stored. If it stops, the same command goes on from its checkpoint.
"""

from __future__ import annotations

import functools
import json
import os
import subprocess
from pathlib import Path

from jebena.command import Failure
from jebena.programs import as_name, program
from jebena.report import files as report
from jebena.report.figures import ByName
from jebena.script import files, logs
from jebena.script.jobs import Jobs
from jebena.script.options import COUNT, COUNTS, FILE, NUMBER, RATE, TEXT, Option, check_readable
from jebena.script.settings import Settings
from jebena.training import tables
from jebena.training.options import TrainingOptions, jobs_option
from jebena.training.training import Schedule, Training, is_trained

FORMAT = "jebena-experiment 1"
CHAIN_FILES = "den.fst", "normalization.fst", "0.mdl"
CHAIN_OPTIONS = "--leaky-hmm-coefficient", "--xent-regularize", "--output-l2-regularize"


class NetworkOptions(TrainingOptions):
    epochs = Option(COUNT, "4", "Passes over the data", is_common=True)
    jobs = jobs_option(1)
    frames_per_job = Option(COUNT, "400000", "Most frames that a job sees between two measurements")
    initial_learning_rate = Option(RATE, "0.002", "Of the first step, on the sum of all gradients")
    final_learning_rate = Option(RATE, "0.0002", "Of the last step")
    dropout_schedule = Option(TEXT, "", "Such as 0,0@0.2,0.3@0.5,0; by default as in CONFIG")
    num_frames = Option(
        COUNTS, "48", "Chunk sizes, the main one first; shorter utterances stay whole"
    )
    frame_subsampling_factor = Option(COUNT, "1", "Input frames for each output frame")
    minibatch_size = Option(COUNT, "32", "Chunks in the minibatch of each job")
    momentum = Option(NUMBER, "0", "As for nnet-train")
    max_param_change = Option(NUMBER, "2", "As for nnet-train")
    l2_regularize_factor = Option(NUMBER, "1", "As for nnet-train")
    initial_model = Option(
        FILE,
        "",
        "A trained model to start from, to which CONFIG adds or replaces layers",
        is_common=True,
    )
    valid = Option(
        FILE,
        "",
        "An scp file of held-out features, whose targets are in TARGETS too",
        is_common=True,
    )
    monitor = Option(
        TEXT,
        "",
        "A program that measures each iteration's model, and may stop the run",
        matters=False,
    )
    max_models_combine = Option(
        COUNT, "10", "Most of the last models that may be averaged into the final one"
    )
    chain = Option(
        TEXT,
        "",
        "For flat-start LF-MMI: a folder with den.fst, normalization.fst, 0.mdl",
        matters=False,
    )
    leaky_hmm_coefficient = Option(NUMBER, "0.1", "As for nnet-chain-train")
    xent_regularize = Option(NUMBER, "0.1", "As for nnet-chain-train")
    output_l2_regularize = Option(NUMBER, "5e-5", "The --l2-regularize of nnet-chain-train")
    title = Option(TEXT, "", "Of the report; by default the name of DIR", matters=False)

    def check(self) -> None:
        super().check()
        for name in CHAIN_FILES if self.chain else ():
            check_readable(f"{self.chain}/{name}")
        if self.monitor and not (os.path.isfile(self.monitor) and os.access(self.monitor, os.X_OK)):
            raise Failure(f"--monitor: {self.monitor} is not a program")

    def schedule(self) -> Schedule:
        return Schedule(
            self.epochs,
            self.minibatch_size,
            self.initial_learning_rate,
            self.final_learning_rate,
            self.dropout_schedule,
            self.frames_per_job,
            self.max_models_combine,
        )

    def passed_on(self, *flags: str) -> list[str]:
        return [f"{flag}={self.texts[flag]}" for flag in flags]

    def for_index(self) -> list[str]:
        return self.passed_on("--chain", "--frame-subsampling-factor")

    def for_fit(self) -> list[str]:
        own = "--num-frames", "--momentum", "--max-param-change", "--l2-regularize-factor"
        chain = self.passed_on("--leaky-hmm-coefficient", "--xent-regularize")
        chain.append(f"--l2-regularize={self.output_l2_regularize}")
        return self.for_index() + self.passed_on(*own) + (chain if self.chain else [])


def check_with_fit(options: NetworkOptions) -> None:
    """nnet-fit checks its options before its files, so a bad one shows before any work."""
    words = [*options.schedule().as_options(options), *options.for_fit(), "--print-args=false"]
    command = [program("nnet-fit"), *words, "--device=cpu", os.devnull, "index", "folder"]
    message = os.fsdecode(subprocess.run(command, capture_output=True, check=False).stderr)
    if (error := logs.ERROR.search(message)) and error[2].startswith("--"):
        raise Failure(error[2])


def settings_of(options: NetworkOptions, config: str, feats: str, targets: str) -> Settings:
    settings = Settings(options)
    settings.options["--initial-jobs"] = str(options.initial_jobs or options.jobs)
    if not options.chain:  # They mean nothing then.
        settings.options.update(dict.fromkeys(CHAIN_OPTIONS, ""))
    settings.add_file("CONFIG", config)
    settings.add_table("FEATS.scp", f"scp:{feats}")
    settings.add_table("TARGETS", targets)
    if options.valid:
        settings.add_table("--valid", f"scp:{options.valid}")
    for name in CHAIN_FILES if options.chain else ():
        settings.add_file(name, f"{options.chain}/{name}")
    return settings


def check_folder(name: str) -> Path:
    folder = Path(name)
    if not name:
        raise Failure("the name of the folder is empty")
    if "|" in name:
        raise Failure(f"{name}: programs take a name with | for a command; choose another")
    if (folder / "format").exists():
        if (found := (folder / "format").read_text(errors="replace").strip()) != FORMAT:
            raise Failure(
                f'{folder / "format"}: found "{found}", and this version reads "{FORMAT}"'
            )
        return folder
    for other in "final.raw", "0.raw", "settings.json", "checkpoint":
        if (folder / other).exists():
            raise Failure(f"{folder / other} exists; remove it, or choose another folder")
    return folder


def open_experiment(folder: Path, settings: Settings) -> bool:
    """Makes sure that what the folder holds comes from these settings. False if it is finished."""
    if not (folder / "format").exists():
        files.write_lines(folder / "format", [FORMAT], durable=True)
    if is_trained(folder) and not (folder / "settings.json").exists():
        raise Failure(f"{folder}/settings.json is missing; remove {folder} to start anew")
    made = [folder / name for name in ("checkpoint", "0.raw", *report.NAMES)]
    settings.adopt(folder, is_trained=is_trained(folder), clear=lambda: files.remove(*made))
    return not (folder / "final.raw").exists()


def run_monitor(training: Training, monitor: str, model: Path, number: int, count: int) -> ByName:
    """If it fails, its last words are the training's."""
    log = training.log / f"monitor.{number}.log"
    words = [os.path.abspath(monitor), as_name(model), str(number), str(count)]
    status, output = training.jobs.attempt(words, log)
    if status:
        last = "".join(files.read_lines(log)[-1:]) or f"{monitor} ended with status {status}"
        raise Failure(error[2] if (error := logs.ERROR.fullmatch(last)) else last)
    try:
        return {str(name): float(x) for name, x in json.loads(output.strip() or b"{}").items()}
    except (ValueError, TypeError, AttributeError) as cause:
        raise Failure(f"{monitor}: expected it to print a JSON object of numbers") from cause


def train(training: Training, options: NetworkOptions) -> None:
    config, feats, targets, _ = options.arguments

    # 1. Make the first model.
    training.initialize(config, options.initial_model)

    # 2. Find the utterances that can be used, and index them.
    wanted = {"train": feats} | ({"valid": options.valid} if options.valid else {})
    if missing := [name for name in wanted if not (training.checkpoint / name).exists()]:
        lines = tables.read_targets(
            training, targets, "copy-graphs" if options.chain else "copy-post"
        )
        for name in missing:
            tables.index_features(
                training, name, wanted[name], (targets, lines), options.for_index()
            )

    # 3. Train.
    monitor = functools.partial(run_monitor, training, options.monitor)
    training.fit(options.schedule(), options.for_fit(), monitor if options.monitor else None)


def main() -> None:
    options = NetworkOptions(__doc__)
    config, feats, targets, name = options.take_arguments(4)
    jobs = Jobs(options)
    for file in config, feats:
        check_readable(file)
    check_with_fit(options)
    folder = check_folder(name)
    with files.locked(folder):
        settings = settings_of(options, config, feats, targets)
        if open_experiment(folder, settings):
            title = options.title or os.path.basename(os.path.abspath(folder))
            training = Training(folder, jobs, options, title, settings.options)
            with jobs.scratch_in(training.checkpoint):
                train(training, options)
        files.remove(folder / "checkpoint")
