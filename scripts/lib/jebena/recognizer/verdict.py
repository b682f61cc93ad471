"""Tells a recognizer that hears from one that guesses.

No error rate is bad in itself: that depends on the task. So the hypotheses are scored twice,
against their own references and against those of other utterances of about the same length. A model
that has learnt nothing from the audio does as well on both.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from jebena.recognizer.utterances import Utterance

# A task with few different sentences can have the same one as reference and as control.
SURELY_LEARNING_CER = 40
MAX_RATIO_TO_CHANCE = 0.9
MIN_UTTERANCES, MIN_CHARACTERS = 10, 300

CAUSES = (
    "check that each transcript belongs to its file and says all that is spoken in it, that the "
    "files hold clear speech, and that there are at least some minutes of it; or try more --epochs"
)


def control_keys(utterances: Sequence[Utterance]) -> dict[int, int]:
    """For each key, the one whose transcript is the next longest."""
    keys = [utterance.key for utterance in sorted(utterances, key=lambda u: u.units)]
    control = dict(zip(keys, keys))
    for first, second in zip(keys[0::2], keys[1::2]):
        control[first], control[second] = second, first
    if len(keys) % 2 == 1 and len(keys) > 1:
        control[keys[-1]] = keys[-2]
    return control


@dataclass(frozen=True)
class Score:
    """Of compute-wer --characters=true --json=true."""

    cer: float
    wer: float
    utterances: int
    characters: int

    @staticmethod
    def from_counts(counts: dict[str, dict[str, int]]) -> Score:
        cer, wer = (100 * counts[n]["errors"] / counts[n]["total"] for n in ("characters", "words"))
        return Score(cer, wer, counts["sentences"]["total"], counts["characters"]["total"])

    def is_conclusive(self) -> bool:
        return self.utterances >= MIN_UTTERANCES and self.characters >= MIN_CHARACTERS


def complaint(score: Score, chance: Score) -> str | None:
    if score.cer < max(SURELY_LEARNING_CER, MAX_RATIO_TO_CHANCE * chance.cer):
        return None
    doubt = "may not be learning, though too little speech was measured to tell"
    finding = "is not learning" if score.is_conclusive() else doubt
    return (
        f"the recognizer {finding}: its character error rate is {score.cer:.0f}%, and "
        f"{chance.cer:.0f}% against the transcripts of other files; {CAUSES}"
    )
