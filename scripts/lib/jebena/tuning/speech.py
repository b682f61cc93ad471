"""Fine-tunes a speech recognizer of any kind, with LF-MMI on whole utterances."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from jebena.command import Failure, warn
from jebena.corpus import hold_out, tables
from jebena.lists import entries
from jebena.model.work import MODEL, ORIGINAL
from jebena.recognizer import additions, language, stages, utterances
from jebena.recognizer.from_scratch import AUGMENTATION
from jebena.recognizer.stages import CHAIN
from jebena.recognizer.tables import read_segments, read_table, read_utterances
from jebena.recognizer.texts import TEXT, TEXT_FAULTS
from jebena.recognizer.verdict import Score
from jebena.script import files
from jebena.training.training import Training
from jebena.tuning.task import Errors, Task

IDS, SAMPLES, REFERENCES = Path("text.int"), Path("samples.int"), Path("held-out.text")
OBJECTIVE = ("--leaky-hmm-coefficient=0.1",)
PHONE_ORDER = 3
DENOMINATOR_SENTENCES = 1000  # At least so many of the list, and half as many of the model's own.


class SpeechTask(Task):
    measure = "word error rate"
    example_seconds = utterances.MAX_SECONDS
    learning_rate, distillation = 0.002, 1
    # Paths within a model's folder.
    acoustic_model: str
    grammar: str
    # Within the work folder.
    words: str
    lang: str
    tree: str

    @abstractmethod
    def normalize(self, table: bytes, *options: str) -> bytes:
        """The options are for normalize-text."""

    @abstractmethod
    def score(self, keys: Sequence[int], references: Path) -> Score: ...

    @abstractmethod
    def add_text(self) -> None:
        """Makes the model's graphs from those of the original, and additions.TEXT."""

    def make_lang(self, sentences: Path) -> None:
        """For that table of word ids, unless the model has `lang` and `tree`."""

    @abstractmethod
    def aligner(self) -> list[str]:
        """The last words of align.sh."""

    @abstractmethod
    def index_options(self) -> list[str]: ...

    @abstractmethod
    def front_end_options(self) -> list[str]:
        """Those that only nnet-fit takes."""

    def select_files(self) -> None:
        self.normalize(entries.TEXT.read_bytes(), f"--rejects={TEXT_FAULTS}")
        if self.options.lexicon:
            self.allow_words_with_digits()

        def choose(listed: hold_out.Group, percent: int) -> set[int]:
            lists = hold_out.group_by(listed, lambda each: each.key < self.own_files)
            return {key for one in lists for key in hold_out.hold_out_files(one, percent)}

        self.model.select_files(choose, self.options.valid_percent, labelled=False)

    def allow_words_with_digits(self) -> None:
        """--lexicon may have words with digits. If not, number_words() leaves those files out."""
        files.write_bytes(TEXT, self.normalize(entries.TEXT.read_bytes(), "--keep-all=true"))
        words, faults = read_table(TEXT), files.read_lines(TEXT_FAULTS)
        files.write_lines(TEXT_FAULTS, [line for line in faults if not words[line.split()[0]]])

    def transcripts(self, keys: Sequence[int]) -> bytes:
        """As the model now writes their words."""
        files.write_lines(TEXT, (f"{key} {self.model.entries[key].label}" for key in keys))
        return self.normalize(TEXT.read_bytes(), "--keep-all=true")

    def errors(self, keys: Sequence[int]) -> Errors:
        files.write_bytes(REFERENCES, self.transcripts(keys))
        score = self.score(keys, REFERENCES)
        return Errors(score.word_errors, score.words)

    def learn_text(self, keys: Path) -> None:
        own = (key for key in tables.read_keys(keys) if key < self.own_files)
        files.write_lines(additions.TEXT, (self.model.entries[key].label for key in own))
        self.model.imported[str(additions.TEXT)] = self.model.list_name
        self.add_text()

    def known_transcripts(self, keys: Sequence[int]) -> dict[str, list[str]]:
        """Those that have only words of the model."""
        files.write_bytes(TEXT, self.transcripts(keys))
        known = read_table(Path(self.words)).keys()
        return {key: words for key, words in read_table(TEXT).items() if known >= set(words)}

    def extend(self, network: Path) -> None:
        """The held-out transcripts stay out, so that those fare as new speech will."""
        self.learn_text(tables.TRAIN)
        self.jobs.run("nnet-am-copy", "--raw=true", f"{MODEL}/{self.acoustic_model}", str(network))

    def finish(self) -> None:
        held_out = [key for key in tables.read_keys(tables.VALID) if key < self.own_files]
        if len(self.known_transcripts(held_out)) < len(held_out):
            self.learn_text(tables.USABLE)
        additions.publish_guesses(self.model)

    def number_words(self) -> None:
        """Writes IDS, SAMPLES, and the language directory for them."""
        run, train = self.jobs.run, tables.read_keys(tables.TRAIN)
        known = self.known_transcripts(tables.read_keys(tables.USABLE))
        if lost := [key for key in train if str(key) not in known]:
            fault = f"{self.model.entries[lost[0]].place}: the model cannot say one of its words"
            if len(lost) == len(train):
                raise Failure(f"{fault}, and so it is with all files; see --lexicon")
            warn(f"left out {len(lost)} of {len(train)} files; the first is {fault}")
        files.write_lines(TEXT, (" ".join([key, *words]) for key, words in known.items()))
        run("words-to-ids", self.words, f"ark:{TEXT}", f"ark,t:{IDS}")
        self.sample_sentences()
        files.join_files(both := Path("sentences.int"), [IDS, SAMPLES])
        self.make_lang(both)
        language.write_units(self.model, self.lang)

    def sample_sentences(self) -> None:
        count, seed = f"--count={DENOMINATOR_SENTENCES // 2}", f"--srand={self.options.srand}"
        self.jobs.run(
            "sample-sentences", count, seed, f"{MODEL}/{self.grammar}", f"ark,t:{SAMPLES}"
        )

    def utterances_of(self, keys: Path) -> list[utterances.Utterance]:
        wanted = set(tables.read_keys(keys))
        return [each for each in read_utterances() if each.key in wanted]

    def align_long_files(self) -> None:
        long = [u for u in self.utterances_of(tables.TRAIN) if u.seconds > utterances.MAX_SECONDS]
        sources = self.lang, self.tree, f"{MODEL}/{self.acoustic_model}"
        stages.align(self.model, long, sources, self.aligner())

    def held_out_segments(self) -> list[utterances.Segment]:
        return utterances.short_ones(self.utterances_of(tables.VALID))

    def make_denominator(self) -> None:
        """The model's own sentences are in it, so that the new speech learns to beat those too."""
        self.align_long_files()
        own = stages.word_ids(read_segments(self.utterances_of(tables.TRAIN)))
        # Each copy gets other pauses and pronunciations.
        copies = range(1 + DENOMINATOR_SENTENCES // max(len(own), 1))
        sentences = [f"{copy}-{line}" for copy in copies for line in own]
        sentences += files.read_lines(SAMPLES)
        how = PHONE_ORDER, self.options.srand, "given", self.tree, f"{MODEL}/{self.acoustic_model}"
        stages.make_denominator(self.model, CHAIN, sentences, *how, lang=self.lang)

    def train(self, training: Training) -> None:
        self.prepare(training)
        self.model.once("words", self.number_words)
        self.model.once("chain", self.make_denominator)
        how = self.sample_rate(), self.index_options(), self.lang
        stages.index(
            training, "train", CHAIN, read_segments(self.utterances_of(tables.TRAIN)), *how
        )
        stages.index(training, "valid", CHAIN, self.held_out_segments(), *how)
        features = *self.index_options(), *self.front_end_options()
        self.fit(training, *features, f"--chain={CHAIN}", *OBJECTIVE, *AUGMENTATION)

    def install(self, network: Path) -> None:
        old, new = (f"{folder}/{self.acoustic_model}" for folder in (ORIGINAL, MODEL))
        self.jobs.run("nnet-am-copy", f"--set-raw-nnet={network}", old, new)
