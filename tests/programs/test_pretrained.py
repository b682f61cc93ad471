"""All that works on an imported model. The encoder is random, and learns the language of tones."""

import random
import re
import shutil
from difflib import SequenceMatcher

import pytest
import wav2vec2
from conftest import shared_folder
from processes import Family, wait_until
from tone_language import LETTER, PAUSE, PITCHES, WORDS, speech, write_list
from tones import tone

LEARN = "--learning-rate=0.004 --epochs=20 --augment=false --minibatch-size=2 --num-threads=1"
QUICK = "--epochs=1 --augment=false"


@shared_folder
def models(shell):
    """imported/ and its fine-tuning tuned/; and encoder/, which has no head."""
    write_list(shell, "train", 50)
    write_list(shell, "test", 10)
    wav2vec2.write_folder(shell.folder / "with-head", wav2vec2.KINDS["layer"])
    wav2vec2.write_folder(shell.folder / "headless", wav2vec2.KINDS["layer"], head=False)
    shell.run("jebena import with-head imported && jebena import headless encoder")
    shell.run(f"jebena fine-tune {LEARN} imported train.txt tuned")


@pytest.fixture
def user(shell, models):
    shutil.copytree(models, shell.folder, dirs_exist_ok=True)
    return shell


def error_rate(shell, model, test="test.txt"):
    """Of the letters. Without a lexicon, a tiny model is unsure which pauses are spaces."""
    rows = (line.split("\t") for line in shell.read(test).decode().splitlines())
    files, texts = zip(*rows, strict=True)
    lines = shell.run(f"jebena run {model} {' '.join(files)}").stdout.splitlines()
    heard = "".join(line.split("\t")[1] for line in lines).replace(" ", "")
    return 100 - 100 * SequenceMatcher(None, "".join(texts).replace(" ", ""), heard, False).ratio()


def layer(shell, model, name):
    text = shell.run(f"nnet-am-copy --binary=false {model}/final.mdl -").stdout
    return re.search(
        rf"<ComponentName> {re.escape(name)} .*?<LinearParams>(.*?)]", text, re.DOTALL
    )[1]


def test_greedy_decoding_merges_repeats_and_splits_at_spaces(shell):
    tokens = ["a", "<space>", "<blank>", "<unused>", "ch"]
    best = [2, 0, 0, 2, 0, 3, 1, 1, 2, 1, 4, 4, 2]
    rows = "\n".join(" ".join("0" if i == b else "-5" for i in range(5)) for b in best)
    shell.write("tokens.txt", "\ufeff" + "\r\n".join(tokens))
    shell.write("scores", f"one [ {rows} ]\nquiet [ -5 -5 0 -5 -5 ]\n")
    result = shell.run("ctc-greedy-decode --frame-shift=0.1 tokens.txt ark:scores ark,t:- ctm")
    assert [line.split() for line in result.stdout.splitlines()] == [["one", "aa", "ch"], ["quiet"]]
    times = [line.split()[2:5] for line in shell.read("ctm").decode().splitlines()]
    assert times == [["0.10", "0.40", "aa"], ["1.00", "0.20", "ch"]]
    shell.write("tokens.txt", "a\n<blank>\n")
    shell.stops("ctc-greedy-decode tokens.txt ark:scores ark,t:-", "one", "2", "5")


def test_fine_tuning_teaches_it_in_every_precision(user):
    assert error_rate(user, "imported") > 40
    for precision in "f32", "bf16", "int8":
        assert error_rate(user, f"--precision={precision} tuned") < 10


def test_the_kind_with_group_norm_trains_too(user):
    wav2vec2.write_folder(user.folder / "base", wav2vec2.KINDS["group"])
    user.run("jebena import base other")
    log = user.run(f"jebena fine-tune {LEARN} other train.txt new").stderr
    first, *_, last = map(float, re.findall(r"  train (\S+)", log))
    assert first / 2 < last < 0


def test_a_long_recording_is_transcribed_and_with_a_graph_has_its_words_at_their_times(user):
    said = random.Random(2).choices(WORDS, k=130)
    user.write("long.wav", speech(said))
    user.write("long.txt", f"long.wav\t{' '.join(said)}\n")
    assert error_rate(user, "tuned", "long.txt") < 10
    user.write("words.txt", "\n".join(WORDS))
    user.run("jebena change-language-model --word-list --overwrite tuned words.txt tuned")
    assert float(user.run("jebena evaluate tuned long.txt").stdout.split()[1]) < 10
    rows = [
        line.split("\t")
        for line in user.run("jebena run --times tuned long.wav").stdout.splitlines()
    ]
    right, start = 0, PAUSE
    for word in said:
        end = start + LETTER * len(word)
        right += [w for _, t, length, w in rows if start < float(t) + float(length) / 2 < end] == [
            word
        ]
        start = end + PAUSE
    assert right > 0.9 * len(said)


def test_a_language_model_decides_what_can_be_heard(user):
    user.write("said.wav", speech(["ab", "cdab"]))
    user.write("words.txt", "ab\ncdb\n")
    user.run("jebena change-language-model --word-list tuned words.txt few")
    assert set(user.run("jebena run few said.wav").stdout.split()[1:]) == {"ab", "cdb"}
    user.run(f"jebena fine-tune {QUICK} few train.txt again")
    assert error_rate(user, "again") < 10


@pytest.mark.parametrize("units", ["letters", "phones"])
def test_an_encoder_gets_a_head_for_another_alphabet(user, units):
    greek = str.maketrans("abcd", "αβγδ")
    for name in "train.txt", "test.txt":
        rows = (line.split("\t") for line in user.read(name).decode().splitlines())
        user.write(name, "".join(f"{file}\t{text.translate(greek)}\n" for file, text in rows))
    user.write(
        "lexicon.txt", "".join(f"{w.translate(greek)} {' '.join(w.upper())}\n" for w in WORDS)
    )
    lexicon = "--lexicon=lexicon.txt" if units == "phones" else ""
    user.run(f"jebena train recognizer --from=encoder {LEARN} {lexicon} train.txt new")
    assert error_rate(user, "new") < 10


def test_an_encoder_gets_a_head_for_labels_and_that_can_be_tuned(user):
    def write_clips(name, labels, takes):
        for label in labels:
            for take in takes:
                user.write(f"{label}{take}.wav", speech([label * (1 + take % 3)], take))
        user.write(name, "".join(f"{x}{take}.wav\t{x}\n" for x in labels for take in takes))

    def guesses(model, labels):
        lines = user.run(f"jebena run {model} {' '.join(f'{x}20.wav' for x in labels)}").stdout
        return "".join(line.split("\t")[1] for line in lines.splitlines())

    write_clips("three.txt", "abc", range(10))
    write_clips("four.txt", PITCHES, range(10))
    write_clips("new.txt", PITCHES, [20])
    user.run(f"jebena train classifier --from=encoder {LEARN} three.txt three")
    assert guesses("three", "abc") == "abc"
    user.run(f"jebena fine-tune {LEARN} three four.txt four")
    assert guesses("four", "abcd") == "abcd"


@pytest.mark.parametrize("option", ["", "--noise=noises"])
def test_frozen_layers_stay_and_are_computed_once_unless_the_audio_varies(user, option):
    user.run("mkdir noises")
    user.write("noises/hum.wav", tone(50, 2))
    frozen = f"--epochs=5 --frozen-layers=1 {option}"
    result = user.run(f"jebena train recognizer --from=tuned {LEARN} {frozen} train.txt new")
    assert ("Computing the frozen layers" in result.stderr) == (not option)
    for name, stays in (
        ("layer0.conv2", True),
        ("layer1.attention.in", True),
        ("layer2.attention.in", False),
    ):
        assert (layer(user, "new", name) == layer(user, "tuned", name)) == stays


@pytest.mark.parametrize("command", ["fine-tune {} tuned", "train recognizer --from=tuned {}"])
def test_a_long_file_is_aligned_and_cut(user, command):
    said = WORDS * 12
    for name in "long", "longer":
        user.write(f"{name}.wav", speech(said))
        user.write("train.txt", f"{name}.wav\t{' '.join(said)}\n".encode() + user.read("train.txt"))
    result = user.run(f"jebena {command.format(f'{LEARN} --epochs=8')} train.txt new")
    assert "warning" not in result.stderr
    assert error_rate(user, "new") < 10


def test_it_resumes_with_the_bytes_of_an_undisturbed_run(user):
    with Family(user, f"jebena fine-tune {LEARN} imported train.txt resumed") as family:
        wait_until((user.folder / "resumed.partial/train/checkpoint/state").exists)
        family.kill_all()
    user.run(f"jebena fine-tune {LEARN} imported train.txt resumed")
    assert user.read("resumed/final.mdl") == user.read("tuned/final.mdl")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run encoder test-0.wav", "--from"),
        ("fine-tune encoder train.txt new", "--from"),
        ("train recognizer --from=with-head train.txt new", "jebena import"),
        ("train recognizer --from=encoder --dim=8 train.txt new", "--dim"),
        ("train recognizer --frozen-layers=1 train.txt new", "pretrained"),
        ("train recognizer --model=conformer --network=test.txt train.txt new", "not both"),
        ("export vosk tuned new", "pretrained"),
        ("score-pronunciation tuned test-0.wav ab", "CTC"),
        ("run tuned click.wav", "too short"),
    ],
)
def test_what_cannot_work_is_refused(user, command, cause):
    user.write("click.wav", tone(400, 0.004))
    user.stops(f"jebena {command}", cause)


def test_a_conformer_learns_from_scratch(user):
    options = "--dim=32 --layers=1 --minibatch-size=2 --epochs=16 --subtract-mean=false --jobs=1"
    user.run(f"jebena train recognizer --model=conformer {options} train.txt conformer")
    assert error_rate(user, "conformer") < 10
    assert "SelfAttention" in user.run("nnet-am-info conformer/final.mdl").stdout
    user.run("jebena fine-tune --epochs=1 conformer train.txt again")
    assert error_rate(user, "again") < 10
