"""The inputs and commands of the folders in tests/release. The recorded outputs depend on every
detail here, so nothing is shared with other tests."""

import io
import math
import random
import struct
import wave

from conftest import ROOT

RELEASE = ROOT / "tests" / "release"

# Each letter is a tone. The release takes capitals and commas for letters too.
PITCHES = {"A": 400, "é": 900, "b": 1600, ",": 2600}
WORDS = ["Aé", "bA,", "éb", ",é"]
LABELS = {"Low": "AAA", "mid tone": "ééé", "high!": "bbb"}
NEW_SENTENCES = [[",é", "Aé", "bA,"], ["éb", "Aé"]]

ARPA = """\\data\\
ngram 1=5

\\1-grams:
-99 <s>
-0.6 </s>
-0.6 Aé
-0.6 éb
-0.6 ,é
\\end\\
"""

SMALL = "--sample-rate=8000 --subtract-mean=false --dim=16 --strides=3 --minibatch-size=4"
RECOGNIZER = f"jebena train recognizer {SMALL} --epochs=20 --speeds=1 --valid-percent=5"
PHONES = {"A": "LOW", "é": "MID", "b": "HIGH", ",": "TOP"}
# The trainings that were stopped, and left NAME.partial.
STOPPED = {
    "stopped-classifier": f"jebena train classifier {SMALL} labels.txt",
    "stopped-recognizer": f"{RECOGNIZER} sentences.txt",
}

RECOGNIZER_COMMANDS = {
    "run": "jebena run {model} new0.wav new1.wav",
    "times": "jebena run --times=true {model} new0.wav new1.wav",
    "evaluate": "jebena evaluate {model} test.txt",
    "arpa": "jebena change-language-model {model} new.arpa {model}-arpa"
    " && jebena run {model}-arpa new0.wav new1.wav",
    "word-list": "jebena change-language-model --word-list=true {model} new.words {model}-words"
    " && jebena run {model}-words new0.wav new1.wav",
    "pronunciation": "jebena score-pronunciation {model} new0.wav ,é éb bA,",
}
COMMANDS = {
    "classifier": {
        "run": "jebena run {model} label0.wav label1.wav label2.wav",
        "evaluate": "jebena evaluate {model} labels-test.txt",
    },
    "letters": RECOGNIZER_COMMANDS,
    "lexicon": RECOGNIZER_COMMANDS,
}


def experiment_command(folder, options=""):
    return (
        "jebena train-network --epochs=2 --jobs=2 --num-frames=8 --minibatch-size=2"
        f" --valid=feats.scp {options} config feats.scp ark:targets {folder}"
    )


def speech(words, seed):
    noise = random.Random(seed)
    parts = [(0, 1680)]
    for word in words:
        parts += [(PITCHES[letter], 960) for letter in word] + [(0, 1680)]
    samples = [
        round(8000 * math.sin(2 * math.pi * pitch * i / 8000) + 1000 * (noise.random() - 0.5))
        for pitch, count in parts
        for i in range(count)
    ]
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{len(samples)}h", *samples))
    return data.getvalue()


def write_test_inputs(shell):
    for n, words in enumerate(NEW_SENTENCES):
        shell.write(f"new{n}.wav", speech(words, 100 + n))
    for n, letters in enumerate(LABELS.values()):
        shell.write(f"label{n}.wav", speech([letters], 200 + n))
    # "aé" and "bA" are errors only for as long as references are not normalised.
    shell.write("test.txt", "new0.wav\t,é aé bA\nnew1.wav\téb Aé\n")
    shell.write("labels-test.txt", "label0.wav\tLow\nlabel1.wav\tLow\nlabel2.wav\thigh!\n")
    shell.write("new.arpa", ARPA)
    shell.write("new.words", "Aé\néb\n")


def write_training_inputs(shell):
    chance = random.Random(1)
    sentences, labels = [], []
    for take in range(40):
        words = chance.choices(WORDS, k=chance.randint(1, 4))
        shell.write(f"take{take}.wav", speech(words, take))
        sentences.append(f"take{take}.wav\t{' '.join(words)}\n")
        label = list(LABELS)[take % len(LABELS)]
        shell.write(f"tone{take}.wav", speech([LABELS[label]], take))
        labels.append(f"tone{take}.wav\t{label}\n")
    shell.write("sentences.txt", "".join(sentences))
    shell.write("labels.txt", "".join(labels))
    shell.write("words.dict", "".join(f"{w} {' '.join(PHONES[c] for c in w)}\n" for w in WORDS))
