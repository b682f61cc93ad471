"""A recognizer of each kind, and longer audio for them."""

import io
import random
import struct
import wave

import wav2vec2
from tone_language import make_models, speech

RATE = 8000


def make_all_models(shell):
    make_models(shell)
    wav2vec2.write_folder(shell.folder / "hugging-face", wav2vec2.SMALLEST)
    shell.run("jebena import hugging-face imported")


def samples_of(wav):
    return wav[44:]


def quiet(seconds):
    """With the noise that the speech has."""
    noise, count = random.Random(0), round(seconds * RATE)
    return struct.pack(f"<{count}h", *(round(noise.gauss(0, 300)) for _ in range(count)))


def as_wav(samples, channels=1):
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples)
    return data.getvalue()


def talk(sentences, pause=0):
    return b"".join(samples_of(speech(s, i)) + quiet(pause) for i, s in enumerate(sentences))
