"""The options of train-recognizer.sh."""

from __future__ import annotations

from jebena.command import Failure
from jebena.pretrained.options import NewHeadOptions
from jebena.recognizer.layers import CONFORMER_HEADS
from jebena.script.options import (
    COUNT,
    DROPOUT,
    FILE,
    HERTZ,
    PERCENT,
    RATE,
    SPEEDS,
    SWITCH,
    WHOLE,
    WHOLES,
    Kind,
    Option,
    one_of,
    optional,
)

PHONE_ORDER = Kind("[2-9]|1[0-9]|20", "a whole number from 2 to 20", int)


class RecognizerOptions(NewHeadOptions):
    model = Option(
        one_of("tdnnf", "conformer"), "tdnnf", "The network: tdnnf or conformer", is_common=True
    )
    lexicon = Option(
        FILE, "", "Lines of a word and its phones; by default the units are letters", is_common=True
    )
    normalize = Option(
        SWITCH, "true", "Disregard letter case and punctuation; with false, words count as written"
    )
    text = Option(
        FILE, "", "More text for the language model, with a sentence on each line", is_common=True
    )
    arpa = Option(FILE, "", "A language model; by default one is estimated from the transcripts")
    order = Option(COUNT, "3", "Of that estimate")
    sample_rate = Option(
        optional(HERTZ),
        "",
        "All audio is resampled to this; by default the highest that 90% reaches, up to 16000",
    )
    subtract_mean = Option(
        SWITCH, "true", "Remove the features' running mean, and with it level and channel"
    )
    speeds = Option(SPEEDS, "0.9,1,1.1", "The audio is trained on at each of these")
    epochs = Option(
        optional(COUNT),
        "",
        "Passes over the data at all speeds, with the flat start; by default fewer for more data",
        is_common=True,
    )
    flat_start_epochs = Option(
        optional(COUNT),
        "",
        "Those of --epochs that are the flat start, which learns to align; by default enough for"
        " 1,000 minibatches, but at most 10, and a quarter of a given --epochs",
    )
    learning_rate = Option(RATE, "0.002", "At the start; by default 0.0001 with --from")
    dropout = Option(
        DROPOUT, "0.1", "Its proportion half way through; 0 in the first fifth and at the end"
    )
    dim = Option(
        optional(COUNT),
        "",
        "Width of the layers; by default 192 for minutes of speech, 256 for an hour, 576 for 100",
    )
    strides = Option(
        optional(WHOLES),
        "",
        "One TDNN-F layer per number; 3 adds 3 frames of context on each side. By default 4 to 12"
        " times 3. Unless all are multiples of 3, the two convolutions are left out, for speed",
    )
    layers = Option(optional(COUNT), "", "Of a Conformer; by default 2 to 12")
    network = Option(
        FILE, "", "In place of those, an xconfig from an input of dim 40 to the last hidden layer"
    )
    pdfs = Option(
        optional(COUNT),
        "",
        "The most leaves of the tree; by default 40 an hour, up to 3000, and at least 2 a phone",
    )
    min_biphone_count = Option(
        optional(WHOLE),
        "",
        "Instead, a phone has outputs of its own after any that it follows this often",
    )
    phone_order = Option(
        optional(PHONE_ORDER),
        "",
        "Of the denominator's n-gram; by default 2 to 4. With 2, the network learns less grammar",
    )
    minibatch_size = Option(
        optional(COUNT),
        "",
        "Files, or segments of long ones, in the minibatch of each job; by default 8 to 64",
    )
    valid_percent = Option(
        PERCENT, "10", "Percentage of the speech that is held out to measure the model"
    )

    def check(self) -> None:
        if self.texts["--arpa"] and self.texts["--text"]:
            raise Failure("--text adds to an estimated language model, so not to --arpa")
        if self.texts["--pdfs"] and self.texts["--min-biphone-count"]:
            raise Failure("give --pdfs or --min-biphone-count, not both")
        if self.texts["--network"] and self.texts["--model"] == "conformer":
            raise Failure("give --network or --model=conformer, not both")
        super().check()
        tree = "--pdfs", "--min-biphone-count", "--phone-order", "--flat-start-epochs"
        self.check_encoder(["--model", "--layers", *tree])
        if self.given[other := "--strides" if self.is_conformer() else "--layers"]:
            raise Failure(f"{other} has no meaning with --model={self.model}")
        if self.is_conformer() and (self.dim or 0) % (multiple := 2 * CONFORMER_HEADS):
            raise Failure(f"--dim: a Conformer's is a multiple of {multiple}, found {self.dim}")

    def is_conformer(self) -> bool:
        return self.model == "conformer"

    def distinct_speeds(self) -> list[float]:
        return sorted(set(self.speeds))
