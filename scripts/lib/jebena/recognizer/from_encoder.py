"""The stages of a recognizer's training that starts from a pretrained encoder."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from jebena.corpus import tables
from jebena.model import audio, features, front_end
from jebena.model.from_audio import ModelFromAudio
from jebena.pretrained import encoder
from jebena.pretrained.new_head import WITH_HEAD, add_head
from jebena.recognizer import check, ctc, decoding, language, stages, utterances
from jebena.recognizer.options import RecognizerOptions
from jebena.recognizer.tables import read_segments, read_utterances
from jebena.recognizer.utterances import Segment
from jebena.script.status import tell
from jebena.training.training import Training

MAX_WHOLE_SECONDS = 30
TRAINED = Path("trained.raw")


class TrainingFromEncoder:
    def __init__(self, model: ModelFromAudio, options: RecognizerOptions) -> None:
        self.model, self.options = model, options
        self.utterances = read_utterances(tables.TRAIN)
        self.must_cut = any(each.seconds > MAX_WHOLE_SECONDS for each in self.utterances)

    def prepare_audio(self) -> None:
        """Only alignment and decoding take the stored waveforms."""
        self.model.store_audio(front_end.sample_rate())
        keys = {*tables.read_keys(tables.VALID), *(each.key for each in self.to_cut())}
        keys.update(each.key for each in check.monitored())
        features.make_features(
            self.model, tables.select_lines(audio.SCRIPT, sorted(keys)), warns=False
        )
        check.prepare()

    def to_cut(self) -> list[utterances.Utterance]:
        return [u for u in self.utterances if self.must_cut and u.seconds > utterances.MAX_SECONDS]

    def fit(
        self, training: Training, network: Path, segments: Sequence[Segment], result: Path
    ) -> None:
        run = encoder.EncoderTraining(self.model, self.options, training, ctc.objective())
        if not training.final.exists():
            held_out = utterances.short_ones(read_utterances(tables.VALID), MAX_WHOLE_SECONDS)
            train, valid = (
                ctc.examples(self.model, each, self.options.srand) for each in (segments, held_out)
            )
            run.fit(network, train, valid)
        run.merge(network, result)
        ctc.assemble(self.model, result)

    def shorter(self) -> list[Segment]:
        return [*map(utterances.whole, utterances.for_flat_start(self.utterances))]

    def add_head(self) -> None:
        tokens = ctc.write_tokens()
        examples = ctc.examples(self.model, self.shorter(), self.options.srand)
        add_head(self.model, self.options, tokens, examples, ctc.objective())

    def align(self) -> None:
        """A first training on the shorter files, which then tells where to cut the long ones."""
        tell("Stage 1 of 2: a training on the shorter files, to align the others")
        self.fit(
            self.model.training_in("flat-start"), WITH_HEAD, self.shorter(), Path("aligning.raw")
        )
        sources = language.LANG, decoding.TREE, decoding.ACOUSTIC_MODEL
        aligner = stages.feature_aligner(self.model, decoding.ACOUSTIC_MODEL)
        stages.align(self.model, self.to_cut(), sources, aligner)

    def train(self) -> None:
        """Gives the model its network, and the first candidate its graph."""
        model = self.model
        model.keep()
        model.once("head", self.add_head)
        training = model.training_in("train")
        if self.must_cut:
            model.once("alignments", self.align)
            tell("Stage 2 of 2: the main training")
            self.fit(training, Path("aligning.raw"), read_segments(self.utterances), TRAINED)
        else:
            self.fit(training, WITH_HEAD, [*map(utterances.whole, self.utterances)], TRAINED)
        model.keep_report(training)

        first = language.candidates()[0]
        language.make_graph(model, first)
        if self.options.lexicon:
            language.tell_of_missing_words(model)
        shutil.copyfile(ctc.TRANSITIONS, first / "0.mdl")
        check.Check(model, first, 1, may_stop_from=1)(TRAINED, 1, 1)
