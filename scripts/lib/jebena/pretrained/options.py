"""The options of a training that starts from a pretrained encoder."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from jebena.classifier.decisions import CLASSIFIER
from jebena.command import Failure
from jebena.model import front_end
from jebena.model.work import ENCODER
from jebena.recognizer.decoding import RECOGNIZER
from jebena.script.options import FOLDER, WHOLE, Option
from jebena.training.options import AudioTrainingOptions


class EncoderOptions(AudioTrainingOptions):
    frozen_layers = Option(
        WHOLE,
        "0",
        "Of a pretrained encoder: so many of its lowest Transformer layers are not trained",
    )

    def suit_to_encoder(self, pointless: Iterable[str]) -> None:
        """Each worker holds the weights four times over, so threads serve better than workers."""
        for flag in pointless:
            if self.given[flag]:
                raise Failure(f"{flag} has no meaning for a pretrained encoder")
        self.change_defaults({"--jobs": "1", "--learning-rate": "0.0001"})

    def refuse_frozen_layers(self) -> None:
        if self.frozen_layers:
            raise Failure("--frozen-layers needs a pretrained encoder")


class NewHeadOptions(EncoderOptions):
    from_ = Option(
        FOLDER, "", "A model from jebena import, whose encoder gets a new head", is_common=True
    )

    def check_encoder(self, pointless: Iterable[str]) -> None:
        if not self.from_:
            return self.refuse_frozen_layers()
        folder = Path(self.from_)
        if not front_end.is_waveform(folder):
            raise Failure(
                f"--from: {self.from_} has no pretrained encoder; jebena import reads one, and"
                " jebena fine-tune adapts other models"
            )
        kinds = (kind for kind in (RECOGNIZER, CLASSIFIER) if kind.holds(folder))
        next(kinds, ENCODER).check(self.from_)
        shared = "--network", "--dim", "--strides", "--dropout", "--sample-rate", "--subtract-mean"
        self.suit_to_encoder([*shared, *pointless])
