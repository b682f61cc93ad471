"""Trains a model that tells voices apart, also those that it has never heard.

Usage: train-speaker.sh [options] LIST MODEL

Example:
  jebena train speaker list.txt voices

Each line of LIST has an audio file, a tab and its speaker; a recognizer's list will do. It takes
dozens of speakers, and more are better. If the training stops, the same command goes on with it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

from jebena.command import Failure, warn
from jebena.corpus import hold_out, selection, tables
from jebena.corpus.sample_rate import common_sample_rate
from jebena.lists.reading import Kind
from jebena.model import audio, features, front_end, network
from jebena.model.from_audio import ModelFromAudio
from jebena.model.new_model import Hopeless
from jebena.script import files
from jebena.script.options import (
    COUNT,
    COUNTS,
    HERTZ,
    NUMBER,
    PERCENT,
    RATE,
    SPEEDS,
    SWITCH,
    Option,
    optional,
)
from jebena.script.status import tell
from jebena.speaker.embeddings import NETWORK, SPEAKER, THRESHOLD, VECTORS, compute_vectors, embed
from jebena.speaker.trials import Trials
from jebena.training.options import AudioTrainingOptions
from jebena.training.training import Schedule, Training

LAYER_OPTIONS = "max-change=0.75 l2-regularize=0.2"
# From longer clips a network learns its few speakers by heart.
CLIP_SECONDS = 0.6
AUGMENTATION = "--speed-jitter=0", "--max-silence=0.3"
MOST_WHITENING_FILES = 20_000
FEWEST_HELD_OUT, FEWEST_TRAINED, MANY_SPEAKERS = 2, 2, 30
CHANCE = 0.4  # An equal error rate near 50% is guessing.
PAIRS_TO_JUDGE = 30  # Of one speaker.


class SpeakerOptions(AudioTrainingOptions):
    epochs = Option(COUNT, "10", "Passes over the data at all speeds", is_common=True)
    dim = Option(COUNT, "192", "Width of the layers", is_common=True)
    embedding_dim = Option(COUNT, "128", "Numbers in a voice's vector", is_common=True)
    strides = Option(
        COUNTS, "3", "One TDNN-F layer per number; 3 adds 3 frames of context on each side"
    )
    margin = Option(NUMBER, "0.2", "By which the cosine to the right speaker is to lead")
    speeds = Option(
        SPEEDS, "0.8,0.9,1,1.1,1.2", "At each of these, a speaker counts as another one"
    )
    normalize = Option(SWITCH, "true", "Speakers that differ only in case or spacing are one")
    sample_rate = Option(
        optional(HERTZ), "", "All audio is resampled to this; by default its own, but at most 16000"
    )
    subtract_mean = Option(
        SWITCH,
        "false",
        "Remove the features' running mean: the channel, but also some of the voice",
    )
    learning_rate = Option(RATE, "0.002", "At the start; it falls to a tenth of this")
    minibatch_size = Option(COUNT, "32", "Files, or parts of long ones, in each job's minibatch")
    valid_percent = Option(
        PERCENT, "10", "Percentage of the speakers who are held out, to choose the threshold"
    )


def feature_dim(sample_rate: int) -> int:
    """So many that the low filters resolve the pitch."""
    return min(sample_rate // 200, 80)


def hold_out_voices(utterances: hold_out.Group, percent: int) -> set[int]:
    """Whole speakers, each with a pair of files."""
    speakers = hold_out.group_by(utterances, lambda utterance: utterance.entry.label)
    paired = hold_out.spread([group for group in speakers if len(group) > 1])
    if len(paired) < FEWEST_HELD_OUT or len(speakers) < FEWEST_HELD_OUT + FEWEST_TRAINED:
        raise Failure(
            f"it takes at least {FEWEST_HELD_OUT + FEWEST_TRAINED} speakers, {FEWEST_HELD_OUT} of"
            f" them with several files; the list has {len(speakers)} and {len(paired)}"
        )
    if len(speakers) < MANY_SPEAKERS:
        warn(f"{len(speakers)} speakers teach little about other voices; it takes dozens")
    count = max(round(len(speakers) * percent / 100), FEWEST_HELD_OUT)
    return {utterance.key for group in paired[:count] for utterance in group}


def check_corpus(model: ModelFromAudio, options: SpeakerOptions) -> None:
    selection.probe_audio(model.jobs)
    model.select_files(hold_out_voices, options.valid_percent, labelled=False)
    probed = tables.read_audio(tables.AUDIO)
    usable = [probed[key] for key in tables.read_keys(tables.USABLE)]
    rate = options.sample_rate or common_sample_rate(usable)
    selection.check_space(rate * len({1, *options.speeds}))
    dims = f"num-mel-bins={feature_dim(rate)}"
    features.write_settings("fbank", rate, dims, subtract_mean=options.subtract_mean)


def prepare_audio(model: ModelFromAudio, options: SpeakerOptions) -> None:
    model.store_audio(rate := front_end.sample_rate())
    lines = tables.select_lines(audio.SCRIPT, tables.read_keys(tables.TRAIN))
    for speed in set(options.speeds) - {1}:
        audio.resample(model, audio.script_at(speed).stem, lines, rate, f"--speed={speed}")


def layers(options: SpeakerOptions, classes: int) -> Iterator[str]:
    dim, step = options.dim, front_end.SUBSAMPLING
    yield from network.input_layers(feature_dim(front_end.sample_rate()))
    yield from network.tdnnf_layers(
        "-2,-1,0,1,2", dim, dim // 3 + 1, options.strides, LAYER_OPTIONS
    )
    yield f"relu-batchnorm-layer name=wide dim={2 * dim} {LAYER_OPTIONS}"
    yield f"stats-layer name=pooled config=mean+stddev(0:{step}:{step}:{step * 3000})"
    yield f"linear-component name=projection dim={options.embedding_dim} {LAYER_OPTIONS}"
    yield "batchnorm-component name=embedding"
    yield f"margin-softmax-layer name=output dim={classes} margin={options.margin}"


def train(model: ModelFromAudio, options: SpeakerOptions, training: Training) -> None:
    probed, keys = tables.read_audio(tables.AUDIO), tables.read_keys(tables.TRAIN)
    classes: dict[tuple[str, float], int] = {}
    rows = []
    for speed in options.speeds:
        examples = []
        for key in keys:
            number = classes.setdefault((model.entries[key].label, speed), len(classes))
            count = math.ceil(probed[key].seconds / CLIP_SECONDS)
            edges = [probed[key].seconds * (i / count) for i in range(count + 1)]
            examples += [
                audio.Example(f"{key}.{i}.{speed}", key, start, end, f"[ {number} 1 ]")
                for i, (start, end) in enumerate(zip(edges, edges[1:]))
            ]
        rows += audio.index_rows(examples, speed)
    files.write_lines(network.XCONFIG, layers(options, len(classes)))
    training.initialize(str(network.XCONFIG))
    training.index_table("train", rows, front_end.index_options())
    rate = options.learning_rate
    training.fit(
        Schedule(options.epochs, options.minibatch_size, rate, rate / 10, "0,0.1,0"),
        [*audio.fit_options(options), *AUGMENTATION],
    )


def replace_head(model: ModelFromAudio, trained: Path) -> None:
    """The classes were only the means. In their place comes a whitening within speakers."""

    def edit(source: Path, config: str, result: Path) -> None:
        options = "--nnet-config=-", "--edits=remove-orphans"
        model.jobs.run("nnet-copy", *options, str(source), str(result), data=config.encode())

    edit(trained, "output-node name=output input=embedding\n", headless := Path("headless.raw"))
    keys = tables.read_keys(tables.TRAIN)
    keys = keys[:: 1 + len(keys) // MOST_WHITENING_FILES]
    compute_vectors(model, tables.select_lines(audio.SCRIPT, keys), headless)
    numbers: dict[str, int] = {}
    classes = ""
    for piece in (line.partition(" ")[0] for line in files.read_lines(VECTORS)):
        speaker = model.entries[int(features.split_piece(piece)[0])].label
        classes += f"{piece} {numbers.setdefault(speaker, len(numbers))}\n"
    model.jobs.run("estimate-wccn", f"ark:{VECTORS}", "ark:-", "wccn.mat", data=classes.encode())
    config = (
        "component name=whitening type=FixedAffineComponent matrix=wccn.mat\n"
        "component-node name=whitening component=whitening input=embedding\n"
        "output-node name=output input=whitening\n"
    )
    edit(headless, config, NETWORK)


def choose_threshold(model: ModelFromAudio) -> None:
    keys = tables.read_keys(tables.VALID)
    speakers = {key: model.entries[key].label for key in keys}
    trials = Trials.of(embed(model, tables.select_lines(audio.SCRIPT, keys)), speakers)
    rate, threshold = trials.equal_error_rate(), trials.equal_error_threshold
    figures = f"{rate:.1%} on {len(set(speakers.values()))} held-out speakers"
    if rate >= CHANCE and len(trials.same) >= PAIRS_TO_JUDGE:
        raise Hopeless(
            f"the model is no better than guessing: its equal error rate is {figures}; check that"
            " each name is one voice, or try more --epochs"
        )
    tell(f"Equal error rate: {figures}, at the threshold {threshold:.3f}")
    files.write_lines(THRESHOLD, [f"{threshold:.4f}"])


def main() -> None:
    options = SpeakerOptions(__doc__)
    model = ModelFromAudio(options, SPEAKER, *options.take_arguments(2))
    with model.begun(Kind.SPEAKERS), model.entered():
        model.once("corpus", lambda: check_corpus(model, options))
        model.once("audio", lambda: prepare_audio(model, options))
        model.keep()

        training = model.training_in("train")
        if not training.final.exists():
            train(model, options, training)
        replace_head(model, training.final)
        model.keep_report(training)
        choose_threshold(model)
        model.publish()
