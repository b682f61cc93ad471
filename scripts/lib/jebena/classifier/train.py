"""Trains a classifier on labelled audio files, and writes a model folder for jebena run.

Usage: train-classifier.sh [options] LIST MODEL

Example:
  jebena train list.txt my-model

Each line of LIST has an audio file, a tab and its label. If the training stops, the same command
goes on with it.
"""

from __future__ import annotations

import functools
import shutil

from jebena.classifier import check
from jebena.classifier.clips import Clips
from jebena.classifier.decisions import CLASSIFIER, LABELS, NETWORK, read_labels
from jebena.corpus import selection, tables
from jebena.corpus.hold_out import hold_out_labels
from jebena.lists.reading import Kind
from jebena.model import audio, features, front_end, network
from jebena.model.config import write_config
from jebena.model.from_audio import ModelFromAudio
from jebena.model.work import MODEL
from jebena.pretrained import encoder
from jebena.pretrained.new_head import WITH_HEAD, add_head
from jebena.pretrained.options import NewHeadOptions
from jebena.script import files
from jebena.script.options import COUNT, COUNTS, DROPOUT, FILE, HERTZ, PERCENT, RATE, SWITCH, Option
from jebena.training.training import Schedule, Training

FEATURE_DIM = 23
LAYER_OPTIONS = "max-change=0.75 l2-regularize=0.05"
# Clips come with any amount of quiet around them, and are often shorter than that.
AUGMENTATION = "--silence-probability=0.3", "--max-silence=1.5"


class ClassifierOptions(NewHeadOptions):
    normalize = Option(SWITCH, "true", "Labels that differ only in case or spacing are one")
    sample_rate = Option(
        HERTZ,
        "8000",
        "All audio is resampled to this; 16000 if none is telephone speech",
        is_common=True,
    )
    subtract_mean = Option(
        SWITCH, "true", "Remove the features' running mean, and with it level and channel"
    )
    epochs = Option(COUNT, "10", "Passes over the data", is_common=True)
    learning_rate = Option(RATE, "0.001", "At the start; it falls to a tenth of this")
    dropout = Option(DROPOUT, "0.2", "Its proportion half way through; 0 at both ends")
    dim = Option(COUNT, "128", "Width of the layers", is_common=True)
    strides = Option(
        COUNTS, "3,3,6,6", "One TDNN-F layer per number; 3 adds 3 frames of context on each side"
    )
    network = Option(FILE, "", "An xconfig of all but the output layer, in place of those two")
    num_frames = Option(
        COUNTS, "300", "Longer files are trained on in parts of at most this many frames of 10 ms"
    )
    minibatch_size = Option(COUNT, "32", "Files, or parts, in the minibatch of each job")
    valid_percent = Option(
        PERCENT, "5", "Percentage of each label's audio that is held out to measure the model"
    )

    def check(self) -> None:
        super().check()
        self.check_encoder([])


def check_corpus(model: ModelFromAudio, options: ClassifierOptions) -> None:
    """A label may go with its files."""
    selection.probe_audio(model.jobs)
    model.select_files(hold_out_labels, options.valid_percent, labelled=True)
    selection.check_space(options.sample_rate)
    usable = tables.read_keys(tables.USABLE)
    files.write_lines(LABELS, sorted({model.entries[key].label for key in usable}))


def write_settings(model: ModelFromAudio, options: ClassifierOptions) -> None:
    if options.from_:
        return encoder.take_front_end()
    if options.network:
        hidden = network.users_layers()
    else:
        sizes = options.dim, (options.dim + 2) // 3, options.strides
        hidden = network.input_layers(FEATURE_DIM)
        hidden += network.tdnnf_layers("-2,-1,0,1,2", *sizes, LAYER_OPTIONS)
    output = f"output-layer name=output dim={len(read_labels())} {LAYER_OPTIONS}"
    files.write_lines(network.XCONFIG, [*hidden, "", output])
    if options.network:
        network.check_users_layers(model, options.network, FEATURE_DIM)

    dims = f"num-mel-bins={FEATURE_DIM}", f"num-ceps={FEATURE_DIM}"
    features.write_settings("mfcc", options.sample_rate, *dims, subtract_mean=options.subtract_mean)
    write_config(MODEL / "compute.conf", *front_end.frame_settings())


def prepare_audio(model: ModelFromAudio) -> None:
    model.store_audio(front_end.sample_rate(), f" with {len(read_labels())} labels")
    check.make_judged_features(model)


def train_on_encoder(model: ModelFromAudio, options: ClassifierOptions, training: Training) -> None:
    run = encoder.EncoderTraining(model, options, training)
    if not training.final.exists():
        clips = Clips(model, options.num_frames[0] / 100)
        train, valid = ([*clips.examples(keys)] for keys in (tables.TRAIN, tables.VALID))
        model.once("head", lambda: add_head(model, options, len(read_labels()), train))
        run.fit(WITH_HEAD, train, valid)
    run.merge(WITH_HEAD, NETWORK)


def train(model: ModelFromAudio, options: ClassifierOptions, training: Training) -> None:
    training.initialize(str(network.XCONFIG))
    clips = Clips(model, options.num_frames[0] / 100)
    clips.index(training, "train", tables.TRAIN)
    clips.index(training, "valid", tables.VALID)

    rate, size = options.learning_rate, options.minibatch_size
    minibatches = options.epochs * sum(map(clips.count, clips.seconds)) / size
    monitor = functools.partial(check.check_iteration, model)
    training.fit(
        Schedule(options.epochs, size, rate, rate / 10, f"0,{options.dropout},0"),
        [*audio.fit_options(options), *AUGMENTATION],
        monitor if check.may_stop_early(minibatches) else None,
    )


def main() -> None:
    options = ClassifierOptions(__doc__)
    model = ModelFromAudio(options, CLASSIFIER, *options.take_arguments(2))

    # 1. Read the list, in a folder beside the model's place.
    with model.begun(Kind.LABELS), model.entered():
        # 2. Leave out bad files, and hold out some others.
        model.once("corpus", lambda: check_corpus(model, options))

        # 3. Describe the network and its features, and decode the audio.
        write_settings(model, options)
        model.once("audio", lambda: prepare_audio(model))
        model.keep()

        # 4. Train, and keep the model unless it is guessing.
        training = model.training_in("train")
        if options.from_:
            train_on_encoder(model, options, training)
        else:
            if not training.final.exists():
                train(model, options, training)
            shutil.copyfile(training.final, NETWORK)
        model.keep_report(training)
        check.check_final_model(model)
        model.publish()
