"""Prints what Vosk hears in each WAV file that standard input names. It needs nothing of Jebena.

Usage: transcribe.py MODEL [WORD...]

With words, Vosk gets a grammar that has only those. The files must have one channel of 16 bits.
"""

import json
import sys
import wave
from collections.abc import Iterator

import vosk  # type: ignore[import-not-found]

PIECES_PER_SECOND = 5


def results(model: vosk.Model, path: str, words: list[str]) -> Iterator[str]:
    """The JSON of each utterance."""
    with wave.open(path) as audio:
        rate, grammar = audio.getframerate(), [json.dumps(words)] if words else []
        recognizer = vosk.KaldiRecognizer(model, rate, *grammar)
        while piece := audio.readframes(rate // PIECES_PER_SECOND):
            if recognizer.AcceptWaveform(piece):
                yield recognizer.Result()
    yield recognizer.FinalResult()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    vosk.SetLogLevel(-1)
    model, words = vosk.Model(sys.argv[1]), sys.argv[2:]
    for path in sys.stdin.read().splitlines():
        print(*(json.loads(result)["text"] for result in results(model, path, words)))


if __name__ == "__main__":
    main()
