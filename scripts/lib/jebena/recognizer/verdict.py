"""Tells a recognizer that hears from one that guesses.

No error rate is bad in itself: that depends on the task. So the hypotheses are scored twice,
against their own references and against those of other utterances of about the same length. A model
that has learnt nothing from the audio does as well on both.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from jebena.recognizer.utterances import Utterance

# Where transcripts are much alike, chance does well too.
SURELY_LEARNING_CER = 40
MAX_RATIO_TO_CHANCE = 0.9
MIN_UTTERANCES = 10
ENOUGH = ((MIN_UTTERANCES, 300), (2, 1000))  # Utterances and characters to judge by.

CAUSES = (
    "check that each transcript belongs to its file and says all that is spoken in it, that the "
    "files hold clear speech, and that there are at least some minutes of it; or try more --epochs"
)


def control_keys(utterances: Sequence[Utterance]) -> dict[int, int]:
    """For each key, that of another transcript of nearly the same length, if there is another."""
    ranked = sorted(utterances, key=lambda u: (u.units, u.words))
    groups = [[u.key for u in same] for _, same in itertools.groupby(ranked, lambda u: u.words)]
    # Neighbours make pairs. A last one that is left over takes the one before it.
    partners = [n ^ 1 if n ^ 1 < len(groups) else n - 1 for n in range(len(groups))]
    return {key: groups[partner][0] for keys, partner in zip(groups, partners) for key in keys}


@dataclass(frozen=True)
class Score:
    """Of compute-wer --characters=true --json=true."""

    character_errors: int
    characters: int
    word_errors: int
    words: int
    utterances: int

    @staticmethod
    def from_counts(counts: dict[str, dict[str, int]]) -> Score:
        characters, words, sentences = counts["characters"], counts["words"], counts["sentences"]
        return Score(
            characters["errors"],
            characters["total"],
            words["errors"],
            words["total"],
            sentences["total"],
        )

    @property
    def cer(self) -> float:
        return 100 * self.character_errors / max(self.characters, 1)

    @property
    def wer(self) -> float:
        return 100 * self.word_errors / max(self.words, 1)

    def is_conclusive(self) -> bool:
        return any(self.utterances >= files and self.characters >= size for files, size in ENOUGH)


def complaint(score: Score, chance: Score) -> str | None:
    if score.cer < max(SURELY_LEARNING_CER, MAX_RATIO_TO_CHANCE * chance.cer):
        return None
    doubt = "may not be learning, though too little speech was measured to tell"
    finding = "is not learning" if score.is_conclusive() else doubt
    return (
        f"the recognizer {finding}: its character error rate is {score.cer:.0f}%, and "
        f"{chance.cer:.0f}% against the transcripts of other files; {CAUSES}"
    )
