"""Fine-tunes the models that have a pretrained encoder, with AdamW."""

from __future__ import annotations

from jebena.classifier.clips import Clips
from jebena.corpus import tables
from jebena.model.work import ORIGINAL
from jebena.pretrained.encoder import EncoderTraining
from jebena.recognizer import additions, ctc, decoding
from jebena.recognizer.tables import read_segments
from jebena.training.training import Training
from jebena.tuning.classifier import ClassifierTask
from jebena.tuning.recognizers import RecognizerTask
from jebena.tuning.speech import SAMPLES
from jebena.tuning.task import EXTENDED


class CtcTask(RecognizerTask):
    def add_text(self) -> None:
        """A model without a language model gets none."""
        learn = additions.learn_words if decoding.is_greedy(ORIGINAL) else additions.add_text
        learn(self.model, self.options)

    def sample_sentences(self) -> None:
        """CTC has no denominator."""
        SAMPLES.touch()

    def train(self, training: Training) -> None:
        self.model.once("words", self.number_words)
        self.model.once("alignments", self.align_long_files)
        segments = read_segments(self.utterances_of(tables.TRAIN)), self.held_out_segments()
        train, valid = (ctc.examples(self.model, each, self.options.srand) for each in segments)
        run = EncoderTraining(self.model, self.options, training, ctc.objective())
        run.fit(EXTENDED, train, valid)


class EncoderClassifierTask(ClassifierTask):
    def train(self, training: Training) -> None:
        clips = Clips(self.model, self.example_seconds)
        train, valid = ([*clips.examples(keys)] for keys in (tables.TRAIN, tables.VALID))
        EncoderTraining(self.model, self.options, training).fit(EXTENDED, train, valid)
