"""How the training of a classifier finds out whether it has learnt anything."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from jebena.classifier.chance import Decisions, Verdict
from jebena.classifier.decisions import Decision, classify_features, read_decisions
from jebena.command import warn
from jebena.corpus import tables
from jebena.lists.entries import Entry
from jebena.model import audio
from jebena.model.features import FEATURES, make_features
from jebena.model.new_model import Hopeless
from jebena.model.work import Work
from jebena.report.figures import ByName
from jebena.script.files import read_lines, write_lines
from jebena.script.status import tell

FEW_FILES = 20  # Fewer held-out files cannot show that a model is guessing.
TRAINING_SAMPLE = 500  # So many training files are then looked at too.
MIN_MINIBATCHES = 300  # A shorter training may not have begun to learn after a third.
CAUSES = (
    "check that each label belongs to its file and can be heard in it; or try more --epochs or"
    " another --learning-rate"
)


def make_judged_features(work: Work) -> None:
    train, keys = tables.read_keys(tables.TRAIN), tables.read_keys(tables.VALID)
    if len(keys) < FEW_FILES:
        keys += train[:: 1 + len(train) // TRAINING_SAMPLE]
    lines = tables.select_lines(audio.SCRIPT, keys)
    make_features(work, lines, warns=False)


def may_stop_early(minibatches: float) -> bool:
    return minibatches >= MIN_MINIBATCHES and len(tables.read_keys(tables.VALID)) >= FEW_FILES


def check_iteration(work: Work, network: Path, number: int, count: int) -> ByName:
    """Judges after one third and after two. It runs beside the workers, outside the launcher."""
    if number < count and 3 * number // count > 3 * (number - 1) // count:
        write_lines(part := work.jobs.scratch / "check", read_lines(FEATURES))
        work.jobs.run("classify.sh", str(network), str(part), "--use-gpu=no")
        chosen = read_decisions([part], work.model_name)
        when = f"after iteration {number} of {count}"
        judge(work.entries, chosen, tables.read_keys(tables.VALID), when)
    return {}


def check_final_model(work: Work) -> None:
    chosen = classify_features(work, read_lines(FEATURES))
    judge(work.entries, chosen, tables.read_keys(tables.VALID))


def describe(decisions: Decisions, which: str) -> str:
    return (
        f"{decisions.right} of {len(decisions.truths)} {which} files are right, with a mean recall"
        f" of {decisions.mean_recall(decisions.choices):.0%} where chance has"
        f" {decisions.chance():.0%}"
    )


def judge(
    listed: Sequence[Entry],
    chosen: Mapping[int, Decision],
    held_out: Collection[int],
    when: str = "",
) -> None:
    """Fails if the model is no better than guessing. `when` is for one that is still being trained.

    Files that it was trained on can only cast doubt, and that is told only of the final model.
    """
    model = f"{when}, the model" if when else "the model"
    for which, keys in (
        ("held-out", sorted(held_out)),
        ("training", sorted(chosen.keys() - set(held_out))),
    ):
        if not keys:
            continue
        decisions = Decisions([listed[k].label for k in keys], [chosen[k].label for k in keys])
        if which == "held-out" and not when:
            tell(f"Held-out files labelled right: {decisions.right} of {len(keys)}")
        verdict, figures = decisions.verdict(), describe(decisions, which)
        if verdict is Verdict.GUESSING and which == "held-out":
            raise Hopeless(f"{model} is no better than guessing: {figures}; {CAUSES}")
        if verdict is not Verdict.LEARNT and not when:
            warn(f"{model} may be no better than guessing: {figures}; too few are held out to tell")
            return
