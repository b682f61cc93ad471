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
        optional(HERTZ), "", "All audio is resampled to this; by default its own, but at most 16000"
    )
    subtract_mean = Option(
        SWITCH, "true", "Remove the features' running mean, and with it level and channel"
    )
    speeds = Option(SPEEDS, "0.9,1,1.1", "The audio is trained on at each of these")
    epochs = Option(optional(COUNT), "", "Passes over the data at all speeds", is_common=True)
    flat_start_epochs = Option(
        optional(COUNT), "", "Those of them that are the flat start, which learns to align"
    )
    learning_rate = Option(RATE, "0.002", "At the start; by default 0.0001 with --from")
    dropout = Option(
        DROPOUT, "0.1", "Its proportion half way through; 0 in the first fifth and at the end"
    )
    dim = Option(optional(COUNT), "", "Width of the layers")
    strides = Option(
        optional(WHOLES), "", "One TDNN-F layer per number; 3 adds 3 frames of context on each side"
    )
    layers = Option(optional(COUNT), "", "Of a Conformer")
    network = Option(FILE, "", "An xconfig of all but the output layers, in place of those")
    pdfs = Option(optional(COUNT), "", "Outputs of the network: the most leaves of the tree")
    min_biphone_count = Option(
        optional(WHOLE),
        "",
        "Instead, a phone has outputs of its own after any that it follows this often",
    )
    phone_order = Option(
        optional(PHONE_ORDER), "", "Of the phone n-gram that the right transcript competes against"
    )
    minibatch_size = Option(
        optional(COUNT), "", "Files, or segments of long ones, in the minibatch of each job"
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
