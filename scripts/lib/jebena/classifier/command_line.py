"""Fails if a classifier is no better than guessing, and prints a warning if it may be.

It runs in the work folder, and reads truth.tsv and valid.keys. Decisions on files that were
trained on can only cast doubt.
"""

from __future__ import annotations

from pathlib import Path

from jebena.classifier.chance import Decisions, Verdict
from jebena.command import Failure, Parser
from jebena.corpus.tables import read_keys, read_rows

CAUSES = (
    "check that each label belongs to its file and can be heard in it, and that the first channel"
    " has the sound; or try more --epochs or another --learning-rate"
)


def describe(decisions: Decisions, which: str) -> str:
    return (
        f"{decisions.right} of {len(decisions.truths)} {which} files are right, with a mean recall"
        f" of {decisions.mean_recall(decisions.choices):.0%} where chance has"
        f" {decisions.chance():.0%}"
    )


def main() -> None:
    parser = Parser(__doc__)
    parser.add_argument("--model", default="the model", help="what messages call it")
    parser.add_argument("--marker", type=Path, required=True, help="is made if it is guessing")
    parser.add_argument("decisions", type=Path, help="lines of a key, a label and a score")
    arguments = parser.parse_args()
    truths, held_out = dict(read_rows(Path("truth.tsv"))), set(read_keys(Path("valid.keys")))
    choices = {key: rest.split("\t")[0] for key, rest in read_rows(arguments.decisions)}

    for which, keys in ("held-out", held_out), ("training", choices.keys() - held_out):
        if not keys:
            continue
        decisions = Decisions(*([labels[k] for k in sorted(keys)] for labels in (truths, choices)))
        verdict, figures = decisions.verdict(), describe(decisions, which)
        if verdict is Verdict.GUESSING and which == "held-out":
            arguments.marker.touch()
            raise Failure(f"{arguments.model} is no better than guessing: {figures}; {CAUSES}")
        if verdict is not Verdict.LEARNT:
            doubt = f"{arguments.model} may be no better than guessing"
            print(f"{doubt}: {figures}; too few are held out to tell")
            return
