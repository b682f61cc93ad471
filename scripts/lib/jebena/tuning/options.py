"""The options of fine-tune-model.sh."""

from __future__ import annotations

from jebena.recognizer.additions import AdditionOptions
from jebena.script.options import COUNT, FILE, NUMBER, RATE, Kind, Option, optional
from jebena.training.options import AudioTrainingOptions

PERCENT = Kind("[1-9]|[1-4][0-9]|50", "a whole number from 1 to 50", int)


class TuningOptions(AdditionOptions, AudioTrainingOptions):
    keep = Option(
        FILE, "", "A list of the old kind of audio, to train on too and to check the model against"
    )
    epochs = Option(
        optional(COUNT), "", "Passes over the data at all speeds; by default fewer for more data"
    )
    learning_rate = Option(RATE, "0.002", "At the start; it falls to a tenth of this")
    distillation = Option(
        NUMBER, "2", "How firmly the model is held to what it knew; 0 lets it forget"
    )
    minibatch_size = Option(
        COUNT, "8", "Files, or segments of long ones, in the minibatch of each job"
    )
    valid_percent = Option(
        PERCENT, "10", "Percentage of the audio that is held out to measure the model"
    )
