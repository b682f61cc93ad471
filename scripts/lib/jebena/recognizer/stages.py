"""What each stage of the training needs for LF-MMI.

A stage's folder gets tree, 0.mdl, den.fst, normalization.fst and a graph to decode with.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from jebena.corpus import tables
from jebena.model import audio, front_end
from jebena.model.features import FEATURES
from jebena.model.work import Work
from jebena.programs import as_name
from jebena.recognizer import decoding, language
from jebena.recognizer.tables import read_utterances
from jebena.recognizer.utterances import Segment, Utterance
from jebena.script import files
from jebena.script.jobs import PART
from jebena.training.training import Training

FLAT, CHAIN = Path("flat"), Path("chain")
OBJECTIVE = "--leaky-hmm-coefficient=0.1", "--xent-regularize=0.1", "--l2-regularize=5e-5"


def word_ids(segments: Sequence[Segment]) -> list[str]:
    return [" ".join((segment.name, *segment.words)) for segment in segments]


def make_denominator(
    work: Work,
    stage: Path,
    sentences: Sequence[str],
    order: int,
    seed: int,
    *tree: object,
    lang: str = language.LANG,
) -> None:
    """Takes a table of word ids. `tree` has the last words of make-denominator.sh."""
    (folder := work.jobs.scratch / stage).mkdir()
    files.write_lines(transcripts := folder / "transcripts.int", sentences)
    words = lang, transcripts, order, seed, folder, *tree
    work.jobs.launch(stage.name, "make-denominator.sh", *map(str, words))
    files.remove(stage)
    folder.rename(stage)


def make_graph(work: Work, stage: Path) -> None:
    language.make_graph(work, language.candidates()[0], stage)


def count_pdfs(work: Work, stage: Path) -> int:
    return int(re.findall(rb"num-pdfs (\d+)", work.jobs.run("tree-info", f"{stage}/tree"))[0])


def index(
    training: Training,
    name: str,
    stage: Path,
    segments: Sequence[Segment],
    sample_rate: int,
    options: Sequence[str],
    lang: str = language.LANG,
) -> None:
    """It warns only of the training's segments that cannot be used. A held-out one may have phones
    in an order that no training transcript has, through no fault of its own.
    """

    def launch(job: str) -> list[Path]:
        locations, clips = tables.read_script(audio.SCRIPT), []
        for each in segments:
            part = "" if each.is_whole() else audio.sample_range(each.start, each.end, sample_rate)
            clips.append(f"{each.name} {locations[each.utterance.key]}{part}")
        command = "index-transcripts.sh", lang, str(stage), as_name(training.initial), PART
        words = {".words": word_ids(segments)}
        return training.jobs.launch_parts(job, clips, *command, *options, beside=words)

    unusable = training.index(name, launch)
    if name == "train":
        training.tell_of_unusable(name, unusable)


def feature_aligner(work: Work, model: str) -> list[str]:
    """The last words of align.sh, for the features of a recognizer of ours."""
    options = *decoding.search_options(work), *front_end.long_utterance_options()
    return [f"scp:{FEATURES}", "nnet-align-compiled", *options, "--acoustic-scale=1", model]


def align_flat_start(work: Work, network: Path) -> None:
    model = f"{FLAT}/final.mdl"
    work.jobs.run("nnet-am-init", f"{FLAT}/0.mdl", str(network), model)
    sources = language.LANG, f"{FLAT}/tree", model
    align(work, read_utterances(tables.TRAIN), sources, feature_aligner(work, model))


def align(
    work: Work, utterances: Sequence[Utterance], sources: Sequence[str], aligner: Sequence[str]
) -> None:
    """Writes alignments.ark, words.ctm and phones.ctm. align.sh takes `sources` first."""
    jobs, lines = work.jobs, [" ".join((str(u.key), *u.words)) for u in utterances]
    command = "align.sh", *sources, f"{front_end.frame_shift():g}", PART, *aligner
    parts = jobs.launch_parts("align", lines, *command, on_device=True)
    jobs.pass_on_warnings_of("align", aligner[1])
    results = {".ali": "alignments.ark", ".words": "words.ctm", ".phones": "phones.ctm"}
    for suffix, name in results.items():
        files.join_results(Path(name), parts, suffix)
