"""Trains a speech recognizer on transcribed audio, and writes a model folder for jebena run.

Usage: train-recognizer.sh [options] LIST MODEL

Example:
  jebena train recognizer list.txt my-model

Each line of LIST has an audio file, its transcript and, if known, its speaker, with tabs between.
Sizes that are not given are chosen from the data. If the training stops, the same command goes on
with it.
"""

from __future__ import annotations

from jebena.corpus import selection, tables
from jebena.corpus.hold_out import hold_out_speakers
from jebena.lists.reading import Kind
from jebena.model import features, front_end
from jebena.model.from_audio import ModelFromAudio
from jebena.pretrained import encoder
from jebena.recognizer import check, decoding, layers, texts, tuning
from jebena.recognizer.from_encoder import TrainingFromEncoder
from jebena.recognizer.from_scratch import TrainingFromScratch, sample_rate_of
from jebena.recognizer.options import RecognizerOptions


def check_corpus(model: ModelFromAudio, options: RecognizerOptions) -> None:
    if options.from_:
        encoder.take_front_end()
    selection.probe_audio(model.jobs)
    texts.make_language(model, options)
    model.select_files(hold_out_speakers, options.valid_percent, labelled=False)
    rate = front_end.sample_rate() if options.from_ else sample_rate_of(options)
    selection.check_space(rate, layers.FEATURE_DIM)


def main() -> None:
    options = RecognizerOptions(__doc__)
    model = ModelFromAudio(options, decoding.RECOGNIZER, *options.take_arguments(2))
    with model.begun(Kind.TRANSCRIPTS):
        texts.import_files(model, options)
        with model.entered():
            # 1. Check the list, the lexicon and the texts, in a folder beside the model's place.
            model.once("corpus", lambda: check_corpus(model, options))
            run = (TrainingFromEncoder if options.from_ else TrainingFromScratch)(model, options)

            # 2. Make the language models for the held-out speech, and decode the audio.
            model.once("candidates", lambda: texts.make_candidates(model, options))
            model.once("audio", run.prepare_audio)

            # 3. Train the network.
            run.train()

            # 4. Choose the language model and its weight, and then let it learn all transcripts.
            held_out = tables.read_keys(tables.VALID)
            lines = tables.select_lines(features.FEATURES, held_out)
            chosen = tuning.adopt_best_candidate(model, lines)
            if not options.arpa:
                texts.learn_all_text(model, options, chosen)
            check.warn_of_doubt()
            tuning.publish_recognizer(model, held_out)
