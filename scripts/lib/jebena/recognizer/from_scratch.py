"""The stages of a recognizer's training from scratch, with LF-MMI."""

from __future__ import annotations

import dataclasses
import shutil
from collections.abc import Sequence
from pathlib import Path

from jebena.corpus import tables
from jebena.corpus.sample_rate import common_sample_rate
from jebena.model import audio, features, front_end, network
from jebena.model.from_audio import ModelFromAudio
from jebena.model.work import MODEL
from jebena.recognizer import check, decoding, language, layers, sizes, stages, utterances
from jebena.recognizer.options import RecognizerOptions
from jebena.recognizer.stages import CHAIN, FLAT
from jebena.recognizer.tables import count_units, read_segments, read_utterances
from jebena.recognizer.utterances import Segment
from jebena.script import files
from jebena.script.options import flag_of
from jebena.script.status import tell
from jebena.training.training import Schedule, Training

# The graphs have silence of their own, so a little of it is enough.
AUGMENTATION = "--silence-probability=0.1", "--max-silence=0.75"


def sample_rate_of(options: RecognizerOptions) -> int:
    return options.sample_rate or common_sample_rate(tables.read_audio(tables.AUDIO).values())


def choose_sizes(options: RecognizerOptions, sample_rate: int) -> sizes.Sizes:
    """Gives a value to each option that has none, and says which."""
    train, units = read_utterances(tables.TRAIN), count_units()
    speeds = len(options.distinct_speeds())
    given = sizes.Given(
        speeds,
        options.epochs,
        options.flat_start_epochs,
        options.minibatch_size,
        options.is_conformer(),
    )
    chosen = sizes.choose(train, units, given)

    values = {"sample_rate": sample_rate, **dataclasses.asdict(chosen)}
    values["strides"] = ",".join(map(str, chosen.strides))
    unused = ["strides" if options.is_conformer() else "layers"]
    unused += ["dim", "strides", "layers"] if options.network else []
    unused += ["pdfs"] if options.min_biphone_count is not None else []
    told = [
        f"{flag_of(name)}={value}"
        for name, value in values.items()
        if options.texts.get(flag_of(name)) == "" and name not in unused
    ]
    files.write_lines(MODEL / "log/chosen.txt", told)
    if told:
        minutes = utterances.total_seconds(train) / 60
        tell(f"For {minutes:,.1f} minutes of speech and {units} units: {' '.join(told)}")
    return dataclasses.replace(
        chosen,
        dim=options.dim or chosen.dim,
        strides=options.strides or chosen.strides,
        layers=options.layers or chosen.layers,
        pdfs=options.pdfs or chosen.pdfs,
        phone_order=options.phone_order or chosen.phone_order,
    )


class TrainingFromScratch:
    """A flat start, alignments and a tree; then it trains on, with new output layers."""

    def __init__(self, model: ModelFromAudio, options: RecognizerOptions) -> None:
        self.model, self.options = model, options
        self.sample_rate = sample_rate_of(options)
        self.sizes = choose_sizes(options, self.sample_rate)
        # Attention can put a word anywhere, so it joins once the layers below have learnt to align.
        self.added: list[str] = []
        if options.network:
            self.hidden = network.users_layers()
        elif options.is_conformer():
            self.hidden = layers.conformer_front(self.sizes)
            self.added = layers.conformer_layers(self.sizes.dim, self.sizes.layers)
        else:
            self.hidden = layers.own_layers(self.sizes)
        self.write_settings()

    def write_settings(self) -> None:
        bins, subtract_mean = f"num-mel-bins={layers.FEATURE_DIM}", self.options.subtract_mean
        features.write_settings("fbank", self.sample_rate, bins, subtract_mean=subtract_mean)
        if self.options.network:
            files.write_lines(network.XCONFIG, layers.whole_network(self.hidden, 1))
            network.check_users_layers(self.model, self.options.network, layers.FEATURE_DIM)

    def prepare_audio(self) -> None:
        """Alignment and decoding take plain features; the training makes its own."""
        self.model.store_audio(self.sample_rate)
        features.make_features(self.model, files.read_lines(audio.SCRIPT), warns=False)
        check.prepare()

    def index(
        self, training: Training, name: str, stage: Path, segments: Sequence[Segment]
    ) -> None:
        stages.index(training, name, stage, segments, self.sample_rate, front_end.index_options())

    def fit(
        self,
        training: Training,
        stage: Path,
        segments: Sequence[Segment],
        schedule: Schedule,
        monitor: check.Check,
    ) -> None:
        self.index(training, "train", stage, segments)
        speeds = f"--speeds={','.join(map(str, self.options.distinct_speeds()))}"
        chain = f"--chain={stage}", *stages.OBJECTIVE
        words = [*audio.fit_options(self.options), speeds, *chain, *AUGMENTATION]
        training.fit(schedule, words, monitor)

    def flat_start(self, training: Training) -> None:
        """It has a blank, as CTC does. Without one it often settles on wrong alignments."""
        model, sizes, rate = self.model, self.sizes, self.options.learning_rate
        chosen = [*map(utterances.whole, utterances.for_flat_start(read_utterances(tables.TRAIN)))]
        seed = self.options.srand
        text = stages.word_ids(chosen)
        model.once(
            "flat", lambda: stages.make_denominator(model, FLAT, text, 2, seed, "monophones")
        )
        model.once("flat-graph", lambda: stages.make_graph(model, FLAT))
        if self.options.lexicon:
            language.tell_of_missing_words(model)
        files.write_lines(
            FLAT / "xconfig", layers.whole_network(self.hidden, stages.count_pdfs(model, FLAT))
        )
        model.keep()

        tell("Stage 1 of 2: a flat start, to align the transcripts")
        training.initialize(f"{FLAT}/xconfig")
        schedule = Schedule(
            sizes.flat_start_epochs, sizes.minibatch_size, rate, rate / 2, max_models_combine=1
        )
        monitor = check.Check(model, FLAT, 2, may_stop_from=1 if sizes.may_stop_early else None)
        self.fit(training, FLAT, chosen, schedule, monitor)

    def make_tree(self, flat_start: Training) -> None:
        model, count = self.model, self.options.min_biphone_count
        model.once("alignments", lambda: stages.align_flat_start(model, flat_start.final))
        tree = (
            ["clustered", self.sizes.pdfs, front_end.SUBSAMPLING]
            if count is None
            else ["biphones", count]
        )
        text = stages.word_ids(read_segments(read_utterances(tables.TRAIN)))
        stages.make_denominator(
            model, CHAIN, text, self.sizes.phone_order, self.options.srand, *tree
        )
        pdfs = stages.count_pdfs(model, CHAIN)
        added = layers.whole_network(self.added, pdfs) if self.added else layers.output_layers(pdfs)
        files.write_lines(CHAIN / "xconfig", added)

    def main_training(self, training: Training, segments: Sequence[Segment]) -> None:
        """A short training is judged only at its end, and a longer one from a third on."""
        sizes, rate = self.sizes, self.options.learning_rate
        self.index(training, "valid", CHAIN, utterances.short_ones(read_utterances(tables.VALID)))
        dropout = f"0,0@0.2,{self.options.dropout},0"
        epochs = sizes.epochs if self.model.release else sizes.main_epochs
        schedule = Schedule(epochs, sizes.minibatch_size, rate, rate / 10, dropout)
        passes = epochs * len(self.options.distinct_speeds())
        times = check.affordable_times(passes * sum(each.end - each.start for each in segments))
        monitor = check.Check(
            self.model, CHAIN, times, may_stop_from=1 / 3 if sizes.may_stop_early else 1
        )
        self.fit(training, CHAIN, segments, schedule, monitor)

    def train(self) -> None:
        """One that version 0.1.0 began has its tree, and trains on whole files."""
        model, training = self.model, self.model.training_in("train")
        if model.release:
            segments = [*map(utterances.whole, read_utterances(tables.TRAIN))]
        else:
            flat_start = model.training_in("flat-start")
            if not flat_start.final.exists():
                self.flat_start(flat_start)
            model.once("chain", lambda: self.make_tree(flat_start))
            pdfs = stages.count_pdfs(model, CHAIN)
            files.write_lines(network.XCONFIG, layers.whole_network(self.hidden + self.added, pdfs))
            shutil.copytree(flat_start.log, MODEL / "log/flat-start", dirs_exist_ok=True)
            training.initialize(f"{CHAIN}/xconfig", str(flat_start.final))
            segments = read_segments(read_utterances(tables.TRAIN))
        model.once("chain-graph", lambda: stages.make_graph(model, CHAIN))
        if not training.final.exists():
            tell("Stage 2 of 2: the main training")
            self.main_training(training, segments)
        self.assemble(training)

    def assemble(self, training: Training) -> None:
        self.model.jobs.run(
            "nnet-am-init", f"{CHAIN}/0.mdl", str(training.final), decoding.ACOUSTIC_MODEL
        )
        shutil.copyfile(CHAIN / "tree", MODEL / "tree")
        shutil.copyfile(CHAIN / "HCLG.fst", language.candidates()[0] / "HCLG.fst")
        decoding.write_decoder_settings(MODEL, 1)
        self.model.keep_report(training)
