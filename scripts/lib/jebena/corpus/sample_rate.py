"""The sample rate that suits a corpus."""

from __future__ import annotations

from collections.abc import Collection

from jebena.corpus.tables import Audio

LOWEST, HIGHEST = 4000, 16000
# Upsampled audio has an empty band. So much of it is not worth everyone else's upper band.
MAX_UPSAMPLED_FRACTION = 0.1


def common_sample_rate(corpus: Collection[Audio]) -> int:
    """The highest rate that nearly all of the speech reaches."""
    allowance = MAX_UPSAMPLED_FRACTION * sum(audio.seconds for audio in corpus)
    for audio in sorted(corpus, key=lambda audio: audio.sample_rate):
        allowance -= audio.seconds
        if allowance < 0:
            return max(LOWEST, min(audio.sample_rate, HIGHEST))
    return HIGHEST
