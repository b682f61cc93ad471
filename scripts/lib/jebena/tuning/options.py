"""The options of fine-tune-model.sh."""

from __future__ import annotations

from jebena.pretrained.options import EncoderOptions
from jebena.recognizer.additions import AdditionOptions
from jebena.script.options import (
    COUNT,
    FILE,
    NUMBER,
    RATE,
    Kind,
    Option,
    optional,
    overwrite_option,
)

PERCENT = Kind("[1-9]|[1-4][0-9]|50", "a whole number from 1 to 50", int)


class TuningOptions(AdditionOptions, EncoderOptions):
    keep = Option(
        FILE,
        "",
        "A list of the old kind of audio, to train on too and to check the model against",
        is_common=True,
    )
    epochs = Option(
        optional(COUNT),
        "",
        "Passes over the data at all speeds; by default fewer for more data",
        is_common=True,
    )
    learning_rate = Option(
        optional(RATE),
        "",
        "By default 0.002; 0.00025 for a classifier, and 0.0001 for a pretrained encoder",
    )
    distillation = Option(
        optional(NUMBER),
        "",
        "How firmly the model is held to what it knew; by default 4 for a Vosk model with i-vectors"
        " or CMVN, 0.5 for a classifier, and else 1",
    )
    minibatch_size = Option(
        optional(COUNT), "", "Files or segments in each job's minibatch; by default by their length"
    )
    valid_percent = Option(
        PERCENT, "10", "Percentage of the audio that is held out to measure the model"
    )
    overwrite = overwrite_option("NEW-MODEL if it is a model folder")
