"""The two kinds of speech recognizer that can be fine-tuned."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from jebena.command import Failure
from jebena.corpus import tables
from jebena.lists import entries
from jebena.model import audio, features, front_end
from jebena.model.from_audio import ModelFromAudio
from jebena.model.work import MODEL, ORIGINAL
from jebena.recognizer import additions, decoding, language, stages
from jebena.recognizer.utterances import MAX_SECONDS
from jebena.recognizer.verdict import Score
from jebena.tuning.options import TuningOptions
from jebena.tuning.speech import SpeechTask
from jebena.vosk import decoding as vosk
from jebena.vosk.folder import WORDS, read_info
from jebena.vosk.language import change_language


class RecognizerTask(SpeechTask):
    acoustic_model, grammar = "final.mdl", "HCLG.fst"
    words, lang, tree = decoding.WORDS, language.LANG, decoding.TREE

    def prepare_audio(self) -> None:
        """Decoding and alignment take stored features."""
        super().prepare_audio()
        probed, held_out = tables.read_audio(tables.AUDIO), set(tables.read_keys(tables.VALID))
        usable = tables.read_keys(tables.USABLE)
        keys = (key for key in usable if key in held_out or probed[key].seconds > MAX_SECONDS)
        lines = tables.select_lines(audio.SCRIPT, keys)
        features.make_features(self.model, lines, warns=False)

    def normalize(self, table: bytes, *options: str) -> bytes:
        return self.jobs.run("normalize.sh", *options, data=table)

    def score(self, keys: Sequence[int], references: Path) -> Score:
        decoding.recognize(self.model, tables.select_lines(features.FEATURES, keys))
        return decoding.score(self.model, decoding.words_heard(self.model), references)

    def add_text(self) -> None:
        additions.add_text(self.model, self.options)

    def aligner(self) -> list[str]:
        return stages.feature_aligner(self.model, decoding.ACOUSTIC_MODEL)

    def index_options(self) -> list[str]:
        return front_end.index_options()

    def front_end_options(self) -> list[str]:
        return [audio.cmvn_option()]


class VoskTask(SpeechTask):
    words, lang, tree = str(WORDS), "lang", "lang/tree"

    def __init__(self, model: ModelFromAudio, options: TuningOptions, own_files: int) -> None:
        super().__init__(model, options, own_files)
        self.info = read_info(model)
        self.acoustic_model, self.grammar = self.info.acoustic_model, self.info.grammar
        # With the statistics of its own data, scrambled features lie far from the new speech.
        if options.distillation is None and (self.info.ivector_folder or self.info.global_cmvn):
            self.distillation = 4
        if not self.info.has_word_boundaries:
            raise Failure(
                f"{model.model_name}: it has no word_boundary.int, and the lexicon cannot be"
                " recovered without that"
            )
        frames = self.info.frame_subsampling_factor, self.info.frame_shift_ms
        if frames != (front_end.SUBSAMPLING, 10):
            raise Failure(
                f"{model.model_name}: only a chain model can be fine-tuned, with an output for"
                " every third frame of 10 ms"
            )

    def sample_rate(self) -> int:
        return self.info.sample_rate

    def normalize(self, table: bytes, *options: str) -> bytes:
        return vosk.normalize(self.model, table, *options)

    def score(self, keys: Sequence[int], references: Path) -> Score:
        vosk.decode(self.model, tables.select_lines(entries.SCRIPT, keys))
        return Score.from_counts(
            json.loads(vosk.error_rates(self.model, references, "--json=true"))
        )

    def add_text(self) -> None:
        change_language(self.model, self.info, *self.options.for_vosk())
        read_info(self.model)

    def make_lang(self, sentences: Path) -> None:
        wanted = f"--transcripts=ark:{sentences}"
        self.jobs.launch("lang", "vosk-to-lang", wanted, str(MODEL), self.lang)

    def aligner(self) -> list[str]:
        return [f"scp:{audio.SCRIPT}", "vosk-align", *self.jobs.device, str(MODEL)]

    def index_options(self) -> list[str]:
        config = f"--{self.info.features}-config={ORIGINAL}/{self.info.features_config}"
        return [config, f"--frame-subsampling-factor={front_end.SUBSAMPLING}"]

    def front_end_options(self) -> list[str]:
        names = {
            "--global-cmvn-stats": self.info.global_cmvn,
            "--ivector-dir": self.info.ivector_folder,
        }
        return [f"{flag}={ORIGINAL}/{name}" for flag, name in names.items() if name]
