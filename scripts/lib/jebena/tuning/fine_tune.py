"""Adapts a Vosk model, a recognizer or a classifier to your own audio, and keeps what it knew.

Usage: fine-tune-model.sh [options] MODEL LIST NEW-MODEL

Example:
  jebena fine-tune my-model list.txt adapted

Each line of LIST has an audio file, a tab and its transcript or label. New words and labels are
added. Some files are held out, and the result is never worse on those than MODEL. If the training
stops, the same command goes on with it.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from jebena.classifier.decisions import CLASSIFIER
from jebena.command import Failure, warn
from jebena.corpus import selection, tables
from jebena.lists.entries import Entry
from jebena.lists.reading import Kind, read_list
from jebena.lists.sources import check_outside, with_merged_labels
from jebena.model import front_end
from jebena.model.from_audio import ModelFromAudio
from jebena.model.work import MODEL, ModelKind
from jebena.recognizer.decoding import RECOGNIZER
from jebena.recognizer.tuning import publish_recognizer
from jebena.script import files
from jebena.script.settings import Settings
from jebena.script.status import tell
from jebena.training.training import Training
from jebena.tuning.classifier import ClassifierTask
from jebena.tuning.options import TuningOptions
from jebena.tuning.pretrained import CtcTask, EncoderClassifierTask
from jebena.tuning.recognizers import RecognizerTask, VoskTask
from jebena.tuning.task import EXTENDED, Errors, Task
from jebena.vosk.folder import VOSK, is_vosk

TASKS: dict[ModelKind, type[Task]] = {
    VOSK: VoskTask,
    RECOGNIZER: RecognizerTask,
    CLASSIFIER: ClassifierTask,
}
ON_ENCODER: dict[ModelKind, type[Task]] = {RECOGNIZER: CtcTask, CLASSIFIER: EncoderClassifierTask}
BEFORE = Path("before.json")
WEIGHTS = 1, 0.75, 0.5, 0.25, 0  # Of the trained network against the original.


def kind_of(folder: str) -> ModelKind:
    return VOSK if is_vosk(folder) else CLASSIFIER if CLASSIFIER.holds(Path(folder)) else RECOGNIZER


def begin(model: ModelFromAudio, options: TuningOptions, old: str) -> int:
    """Reads the lists, and takes up the work folder. Returns the number of files in LIST."""
    labelled = model.kind is CLASSIFIER
    lists: list[list[Entry]] = []
    for name in filter(None, (model.list_name, options.keep)):
        lists.append(read_list(name, Kind.LABELS if labelled else Kind.TRANSCRIPTS))
        check_outside(model.destination, name, lists[-1])
    listed = [entry for one in lists for entry in one]
    model.take_audio(with_merged_labels(listed) if labelled else listed)
    settings = Settings(options)
    model.add_list(settings, model.list_name)
    model.begin_from(old, settings)
    model.shown_settings = settings.options
    options.import_lexicon(model)
    return len(lists[0])


def held_out(task: Task) -> list[list[int]]:
    """The keys of LIST, and then those of --keep if there are any."""
    keys = tables.read_keys(tables.VALID)
    own = [key for key in keys if key < task.own_files]
    if not own:
        raise Failure(f"{task.model.list_name}: it has too few files to hold one out")
    return [own, keys[len(own) :]] if len(own) < len(keys) else [own]


def check_corpus(task: Task) -> None:
    selection.probe_audio(task.jobs)
    task.select_files()
    held_out(task)
    selection.check_space(task.sample_rate())


def measure(task: Task) -> list[Errors]:
    return [task.errors(keys) for keys in held_out(task)]


def measure_original(task: Task) -> None:
    task.prepare_audio()
    files.write_lines(BEFORE, [json.dumps(measure(task))])


def install(task: Task, trained: Path, weight: float) -> None:
    mixed = task.jobs.scratch / "mixed.raw"
    task.jobs.run("nnet-interpolate", f"--weight={weight}", str(EXTENDED), str(trained), str(mixed))
    task.install(mixed)


def install_best(task: Task, trained: Path, before: Sequence[Errors]) -> list[Errors] | None:
    """Goes back toward the original while that is better. None if all are worse than it."""
    best: tuple[float, list[Errors]] | None = None
    for weight in WEIGHTS:
        install(task, trained, weight)
        after = measure(task)
        if best and sum(each.errors for each in after) >= sum(each.errors for each in best[1]):
            break
        if after[0].errors <= before[0].errors:
            best = weight, after
    if best is None:
        return None
    install(task, trained, best[0])
    if best[0] < 1:
        tell(
            f"The weights do best at {best[0]:.0%} of the way from the original to the trained ones"
        )
    return best[1]


def conclude(task: Task, training: Training) -> None:
    before = [Errors(*each) for each in json.loads(BEFORE.read_bytes())]
    if after := install_best(task, training.final, before):
        task.finish()
    else:
        warn(
            "every fine-tuned model is worse on the held-out files, so the result is an unchanged"
            " copy; check the list, or try more audio or a lower --learning-rate"
        )
        task.model.copy_original()
    for name, old, new in zip(("", f" of {task.options.keep}"), before, after or before):
        tell(f"Held-out {task.measure}{name}: {old} before, {new} after")
    log = MODEL / "log/fine-tune"
    training.copy_report(log, logs_to=log)


def main() -> None:
    options = TuningOptions(__doc__)
    old, list_name, new = options.take_arguments(3)
    (kind := kind_of(old)).check(old)
    if has_encoder := front_end.is_waveform(Path(old)):
        options.suit_to_encoder(["--distillation"])
    else:
        options.refuse_frozen_layers()
    model = ModelFromAudio(options, kind, list_name, new)

    # 1. Read the lists, and copy the model to a folder beside the new one's place.
    with model.claimed():
        own_files = begin(model, options, old)
        with model.entered():
            if not Path("extended.done").exists():
                model.copy_original()
            task = (ON_ENCODER if has_encoder else TASKS)[kind](model, options, own_files)

            # 2. Leave out bad files, hold out some others, and measure the model on those.
            model.once("corpus", lambda: check_corpus(task))
            model.once("before", lambda: measure_original(task))

            # 3. Add the new words or labels.
            model.once("extended", lambda: task.extend(EXTENDED))
            model.keep()

            # 4. Train.
            training = model.training_in("train")
            if not training.final.exists():
                task.train(training)

            # 5. Keep as much of the change as does best on the held-out files.
            conclude(task, training)
            if kind is RECOGNIZER:
                publish_recognizer(model, tables.read_keys(tables.VALID))
            else:
                model.publish()
