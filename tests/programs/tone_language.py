"""A language in which each letter is a tone, and Vosk models of it."""

import io
import math
import random
import re
import shutil
import struct
import wave

PITCHES = {"a": 400, "b": 800, "c": 1500, "d": 2600}
VOICE = {"a": 1100, "b": 2000, "c": 3200, "d": 570}
# Scrambled tones are tones too, so full distillation would hold the model back.
LEARN = "jebena fine-tune --epochs=20 --distillation=0.2"
WORDS = ["ab", "cad", "bc", "dbd", "da", "acb"]
NEW_WORD = "cdab"
LETTER, PAUSE = 0.12, 0.21  # Seconds.


def speech(words, seed=0, pitches=PITCHES):
    noise = random.Random(seed)
    parts = [(0, PAUSE)]
    for word in words:
        parts += [(pitches[letter], LETTER) for letter in word] + [(0, PAUSE)]
    samples = [
        round(8000 * math.sin(2 * math.pi * pitch * i / 8000) + noise.gauss(0, 300))
        for pitch, seconds in parts
        for i in range(round(seconds * 8000))
    ]
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{len(samples)}h", *samples))
    return data.getvalue()


def write_list(shell, name, count, words=WORDS, pitches=PITCHES):
    """Returns the transcripts."""
    chance = random.Random(name)
    transcripts = [chance.choices(words, k=chance.randint(1, 4)) for _ in range(count)]
    for take, said in enumerate(transcripts):
        shell.write(f"{name}-{take}.wav", speech(said, take, pitches))
    lines = (f"{name}-{take}.wav\t{' '.join(said)}\n" for take, said in enumerate(transcripts))
    shell.write(f"{name}.txt", "".join(lines))
    return transcripts


def make_models(shell):
    """ours/, its export pair/, and that in other forms: ivectors/, old/ and rescoring/."""
    write_list(shell, "train", 60)
    write_list(shell, "test", 10)
    shell.write("lexicon.txt", "".join(f"{w.upper()} {' '.join(w.upper())}\n" for w in WORDS))
    shell.run(
        "jebena train recognizer --lexicon=lexicon.txt --dim=32 --strides=3 --minibatch-size=4"
        " --epochs=10 --speeds=0.95,1.05 train.txt ours && jebena export vosk ours pair"
    )
    add_ivectors(shell, "pair", "ivectors")
    make_old_layout(shell, "ivectors", "old")
    add_rescoring(shell, "pair", "rescoring")


def matrix(rows):
    return "[\n" + "\n".join(" ".join(f"{x:g}" for x in row) for row in rows) + " ]\n"


def write_extractor(folder, dim, level):
    """Of two Gaussians, on the mean and the slope of features around that level."""
    folder.mkdir()
    slope = [(2 * i / dim - 1) / dim for i in range(dim)]
    transform = [[1 / dim] * dim + [-level], [*slope, 0]]
    means = "".join(matrix([[sign / 10, 1, 0], [0, 0.2, 1]]) for sign in (-1, 1))
    files = {
        "global_cmvn.stats": matrix([[level] * dim + [1], [level**2 + 4] * dim + [0]]),
        "online_cmvn.conf": "# None.\n",
        "splice.conf": "--left-context=0\n--right-context=0\n",
        "final.mat": matrix(transform),
        "final.dubm": "<DiagGMM>\n<WEIGHTS> [ 0.5 0.5 ]\n"
        f"<MEANS_INVVARS> {matrix([[-1, 0], [1, 0]])}"
        f"<INV_VARS> {matrix([[1, 1], [1, 1]])}</DiagGMM>\n",
        "final.ie": f"<IvectorExtractor> <w> [ ]\n<w_vec> [ 0.5 0.5 ]\n<M> 2 {means}"
        f"<SigmaInv> {matrix([[1], [0, 1]]) * 2}<IvectorOffset> 10 </IvectorExtractor>\n",
    }
    for name, text in files.items():
        (folder / name).write_text(text)


def before_the_network(shell, source, name, lines, new_input):
    """Copies a model, whose nodes then read `new_input` in place of its features."""
    shutil.copytree(shell.folder / source, shell.folder / name)
    text = shell.run(f"nnet-am-copy --raw=true --binary=false {source}/am/final.mdl -").stdout
    readers = [x for x in text.splitlines() if x.startswith(("component-node", "dim-range-node"))]
    rewired = [re.sub(r"(?<=[=( ])input(?=[,) ]|$)", new_input, line) for line in readers]
    lines += [new for new, old in zip(rewired, readers, strict=False) if new != old]
    shell.write("more.config", "\n".join(lines))
    shell.run(f"nnet-am-copy --nnet-config=more.config {source}/am/final.mdl {name}/am/final.mdl")


def add_ivectors(shell, source, name):
    """The i-vector shifts the features a little."""
    lines = [
        "input-node name=ivector dim=3",
        "component name=shift type=AffineComponent input-dim=3 output-dim=40 param-stddev=0.1",
        "component-node name=shift component=shift input=ReplaceIndex(ivector, t, 0)",
        "component name=shifted type=NoOpComponent dim=40",
        "component-node name=shifted component=shifted input=Sum(input, shift)",
    ]
    before_the_network(shell, source, name, lines, "shifted")
    write_extractor(shell.folder / name / "ivector", 40, level=15)


def make_old_layout(shell, source, name):
    """It has MFCCs, HCLG.fst and words.txt, and neither a tree nor the names of phones."""
    idct = [
        [
            math.sqrt((2 if q else 1) / 40) * math.cos(math.pi * q * (i + 0.5) / 40)
            for q in range(40)
        ]
        for i in range(40)
    ]
    shell.write("idct.mat", matrix([[*row, 0] for row in idct]))
    lines = [
        "component name=idct type=FixedAffineComponent matrix=idct.mat",
        "component-node name=idct component=idct input=input",
    ]
    before_the_network(shell, source, name, lines, "idct")
    shell.run(f"rm -r {name}/ivector && vosk-to-lang {source} {name}-lang")
    write_extractor(shell.folder / name / "ivector", 40, level=2)
    shell.run(
        f"cp {name}-lang/L.fst {name}-lang/L_disambig.fst && : >{name}-lang/phones/disambig.int"
        f" && cut -d ' ' -f 1 lexicon.txt >words.list && make-graph --word-list=words.list"
        f" {name}-lang {name}-lang/tree {name}/am/final.mdl {name}/HCLG.fst"
        f" && cd {name} && mv ../{name}-lang/words.txt am/final.mdl graph/phones/* ."
        " && mv conf/fbank.conf mfcc.conf && printf -- '--num-ceps=40\\n--cepstral-lifter=0\\n'"
        " >>mfcc.conf && rm -r am conf graph log"
    )


def add_rescoring(shell, source, name):
    """Its G.carpa rules out the first of WORDS."""
    shutil.copytree(shell.folder / source, shell.folder / name)
    shell.run(f"mkdir {name}/rescore && vosk-to-lang {source} {name}-lang")
    ids = dict(line.split() for line in shell.read(f"{name}-lang/words.txt").decode().splitlines())
    costs = {word.upper(): -1 for word in WORDS} | {"<s>": -99, "</s>": -1, WORDS[0].upper(): -90}
    grams = "".join(f"{cost} {ids[word]}\n" for word, cost in costs.items())
    bigram = f"\\2-grams:\n-1 {ids['<s>']} {ids['</s>']}\n"
    header = f"\\data\\\nngram 1={len(costs)}\nngram 2=1\n"
    shell.write("ids.arpa", f"{header}\\1-grams:\n{grams}{bigram}\\end\\\n")
    shell.run(
        f"arpa-to-const-arpa --bos-symbol={ids['<s>']} --eos-symbol={ids['</s>']} ids.arpa"
        f" {name}/rescore/G.carpa && (printf 'G ' && cat {source}/graph/Gr.fst)"
        f" | copy-graphs ark:- ark:- | tail -c +3 >{name}/rescore/G.fst"
    )
