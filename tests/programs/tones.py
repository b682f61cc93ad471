"""Synthetic audio for the scripts and recipes, and an awkward name for its folder."""

import io
import math
import random
import struct
import wave

ODD_FOLDER = 'it\'s a "$HOME", JOB a|b \\n [x]'


def tone(pitch, seconds=0.4, rate=8000, channels=1, seed=0):
    """The bytes of a WAV file with a noisy tone."""
    noise = random.Random(seed)
    samples = [
        round(
            8000 * math.sin(2 * math.pi * pitch * i / rate)
            + noise.gauss(0, 300 * (rate / 8000) ** 0.5)
        )
        for i in range(round(seconds * rate))
    ]
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((channels, 2, rate, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", sample) * channels for sample in samples))
    return data.getvalue()


def write_two_speakers(shell):
    (shell.folder / "recordings").mkdir()
    for speaker, pitch in (("ann", 500), ("bob", 520)):
        for digit in range(10):
            for take in (0, 5, 10):
                audio = tone(pitch + 300 * digit, 0.1 + take / 100, seed=digit + take)
                shell.write(f"recordings/{digit}_{speaker}_{take}.wav", audio)
