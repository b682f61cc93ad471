"""What train-recognizer.sh does by itself: text as people type it, new words, honest figures."""

import itertools
import json
import random
import re
import shutil

import pytest
from conftest import shared_folder
from test_recognizer import CHANGE, EVALUATE, TRAIN, TRANSCRIBE, held_out
from tone_language import LETTER, PAUSE, speech

PITCHES = {"a": 400, "é": 800, "ж": 1500, "k": 2600}
WORDS = [
    "".join(letters)
    for length in (2, 3, 4)
    for letters in itertools.product(PITCHES, repeat=length)
    if all(a != b for a, b in itertools.pairwise(letters))
]
NEW_WORD = WORDS.pop(WORDS.index("kéжa"))
SMALL = f"{TRAIN} --subtract-mean=false --dim=32 --strides=3 --minibatch-size=4 --speeds=1"
QUICK = f"{SMALL} --epochs=1"


def typed(words, chance):
    marks = ["{}", "{},", "„{}“", "{} –"]
    text = " ".join(chance.choice(marks).format(word) for word in words)
    return (text.capitalize() + "!").replace("é", chance.choice(["é", "e\u0301"]))


def write_corpus(shell, vocabulary, files):
    chance = random.Random(2)
    lines = []
    for take in range(files):
        words = chance.choices(vocabulary, k=40 if take == 1 else chance.randint(1, 4))
        shell.write(f"{take}.wav", speech(words, take, PITCHES))
        lines.append(f"{take}.wav\t{typed(words, chance)}\n")
    shell.write("list.txt", "".join(lines))


@shared_folder
def open_task(shell):
    """Most words occur once or twice. One file is long, and one has a numeral."""
    write_corpus(shell, WORDS, 70)
    shell.write("list.txt", shell.read("list.txt") + b"0.wav\tak 47\n")
    shell.write(
        "messages", shell.run(f"{SMALL} --epochs=10 --valid-percent=20 list.txt model").stderr
    )


@pytest.fixture
def user(shell, open_task):
    shutil.copytree(open_task, shell.folder, dirs_exist_ok=True)
    shell.write("new.wav", speech(["aé", NEW_WORD, "kж"], 99, PITCHES))
    return shell


def heard(shell, model, audio="new.wav"):
    return shell.run(f"{TRANSCRIBE} {model} {audio}").stdout.split()[1:]


def test_the_units_are_the_letters_without_case_or_punctuation(user):
    phones = re.findall(r"(?m)^([^<#]\S*) ", user.read("model/lang/phones.txt").decode())
    assert sorted(phones) == sorted(["SIL", *PITCHES])
    assert re.fullmatch(r'list.txt:71: 0.wav: "47" .*\n', user.read("model.left-out.txt").decode())


def test_a_word_that_no_transcript_has_is_spelled_and_has_one_time(user):
    assert heard(user, "model") == ["aé", NEW_WORD, "kж"]
    output = user.run(f"{TRANSCRIBE} --times=true model new.wav").stdout
    _, start, duration, word = output.splitlines()[1].split("\t")
    assert word == NEW_WORD
    assert float(start) == pytest.approx(2 * PAUSE + 2 * LETTER, abs=0.15)
    assert float(duration) == pytest.approx(len(NEW_WORD) * LETTER, abs=0.25)


def test_evaluate_normalises_references_and_counts_new_words(user):
    user.write("test.txt", f"new.wav\tAÉ, {NEW_WORD.upper()} – kk?\n")
    report = user.run(f"{EVALUATE} model test.txt").stdout
    assert re.findall(r"%(WER|CER|OOV) \S+ \[ (\d+ / \d+)", report) == [
        ("WER", "1 / 3"),
        ("CER", "1 / 10"),
        ("OOV", "2 / 3"),
    ]


def test_what_was_chosen_is_printed_and_options_are_not(user):
    (chosen,) = re.findall(
        r"(?m)^For .* of speech and 4 units: (.*)", user.read("messages").decode()
    )
    assert chosen.split() == user.read("model/log/chosen.txt").decode().split()
    assert "--sample-rate=8000" in chosen
    assert "--pdfs=" in chosen
    assert not re.search("--(dim|strides|epochs|minibatch-size)=", chosen)
    assert b"--sample-frequency=8000\n" in user.read("model/fbank.conf")


def test_progress_and_report_follow_the_held_out_error_rates(user):
    shown = re.findall(r"CER (\S+)%  WER (\S+)%", user.read("messages").decode())
    records = map(json.loads, user.read("model/report.jsonl").splitlines())
    reported = [each["monitor"] for each in records if "monitor" in each]
    assert len(reported) == 3
    assert [{"CER": float(c), "WER": float(w)} for c, w in shown[-3:]] == reported
    assert reported[-1]["CER"] < 10
    assert b"<h2>CER and WER</h2>" in user.read("model/report.html")


def test_a_long_file_is_trained_on_in_segments(user):
    first, second = re.findall(
        r"on (\d+) utterances \((\d+) frames", user.read("messages").decode()
    )
    assert 1 not in held_out(user, "model")
    seconds = (len(user.read("1.wav")) - 44) / 16000
    assert seconds > 24
    assert int(second[0]) - int(first[0]) >= 3
    assert int(second[1]) - int(first[1]) == pytest.approx(100 * seconds, abs=1)


def test_held_out_words_are_unknown_while_they_are_measured(user):
    """With --normalize=false nothing is spelled, so only a leak could get a new word right."""
    lines = []
    for take, word in enumerate(WORDS[:60]):
        user.write(f"{take}.wav", speech([word], take, PITCHES))
        lines.append(f"{take}.wav\t{word}\n")
    user.write("list.txt", "".join(lines))
    messages = user.run(f"{SMALL} --normalize=false --epochs=10 list.txt new").stderr
    assert float(re.search(r"word error rate: (\S+)%", messages)[1]) >= 100
    key, word = held_out(user, "new").popitem()
    assert heard(user, "new", f"{key}.wav") == [word]


def test_a_closed_task_keeps_a_closed_vocabulary(shell):
    write_corpus(shell, WORDS[10:14], 40)
    messages = shell.run(f"{SMALL} --epochs=8 --valid-percent=20 list.txt model").stderr
    assert "word error rate: 0.00%" in messages
    assert not (shell.folder / "model/letters.arpa").exists()
    assert b"<unk>" not in shell.read("model/lm.arpa")
    shell.write("sentences", " ".join(WORDS[10:14]))
    shell.run(f"estimate-arpa --open-vocabulary=true sentences lm && {CHANGE} model lm new")
    assert not (shell.folder / "new/letters.arpa").exists()


def test_more_text_adds_its_words(user):
    user.write("my text", f"\ufeff{NEW_WORD.upper()}, aé!\r\n\r\n7 aé\r\nzz aé\r\n")
    messages = user.run(f"{QUICK} --text='my text' list.txt new").stderr
    assert f"\t{NEW_WORD} aé" in user.read("new/lm.arpa").decode()
    assert re.search(r'warning: my text: lines left out: 1; the first is line 3: "7"', messages)
    assert len(re.findall(r'warning: .*"zz"', messages)) == 1
    assert re.search(r'warning: my text: .*"zz"', messages)
    user.stops(f"{QUICK} --text='my text' --arpa=model/lm.arpa list.txt other", "--text", "--arpa")


def test_another_language_model_brings_its_own_words(user):
    user.write("sentences", f"AÉ {NEW_WORD.upper()} KЖ\n")
    user.run(f"estimate-arpa sentences closed.arpa && {CHANGE} model closed.arpa closed")
    assert heard(user, "closed") == ["AÉ", NEW_WORD.upper(), "KЖ"]
    user.write("test.txt", f"new.wav\t{NEW_WORD} {WORDS[0]} {WORDS[20]}\n")
    assert "%OOV 33.33 [ 1 / 3 ]" in user.run(f"{EVALUATE} closed test.txt").stdout
    user.write("sentences", "\n".join(WORDS[20:40]))
    user.run("estimate-arpa --open-vocabulary=true sentences open.arpa")
    user.run(f"{CHANGE} closed open.arpa open")
    assert heard(user, "open") == ["aé", NEW_WORD, "kж"]


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ("--arpa", "\\data\\\nngram 1=3\n\n\\1-grams:\n-1 </s>\n-1 aé\n\\end\\\n", "my file"),
        ("--arpa", "\\data\\\nngram 1=2\n\n\\1-grams:\n-1 </s>\n-1 zz\n\\end\\\n", '"zz"'),
        ("--text", b"a\xff\n", "my file:1"),
        ("--network", "no-such-layer name=x\n", "my file:1"),
    ],
)
def test_a_bad_input_is_refused_before_any_training(user, option, content, cause):
    user.write("my file", content)
    result = user.attempt(f"{QUICK} {option}='my file' list.txt new")
    assert result.returncode == 1
    assert cause in result.stderr.splitlines()[-1]
    assert "Training" not in result.stderr
    assert not (user.folder / "new.partial").exists()


def test_transcripts_of_other_files_stop_the_training_after_its_flat_start(shell):
    chance = random.Random(4)
    lines = []
    for take in range(200):
        said, written = (chance.choices(WORDS[12:48], k=3) for _ in range(2))
        shell.write(f"{take}.wav", speech(said, take, PITCHES))
        lines.append(f"{take}.wav\t{' '.join(written)}\n")
    shell.write("list.txt", "".join(lines))
    result = shell.attempt(f"{SMALL} --minibatch-size=2 --valid-percent=30 list.txt model")
    assert result.returncode == 1
    assert re.search(r"error: the recognizer is not learning.*transcript", result.stderr)
    assert "Stage 1" in result.stderr
    assert "Stage 2" not in result.stderr
    assert not list(shell.folder.glob("model*"))


def test_a_script_without_spaces_is_learnt_and_scored_by_character(shell):
    pitches = dict(zip("山川天人", PITCHES.values(), strict=True))
    chance = random.Random(5)
    lines = []
    for take in range(40):
        text = "".join(chance.sample(list(pitches), chance.randint(2, 4)))
        shell.write(f"{take}.wav", speech([text], take, pitches))
        lines.append(f"{take}.wav\t{text}。\n")
    shell.write("list.txt", "".join(lines))
    shell.run(f"{SMALL} --epochs=10 list.txt model")
    shell.write("new.wav", speech(["人山天川山"], 99, pitches))
    assert heard(shell, "model") == ["人山天川山"]
    shell.write("test.txt", "new.wav\t人山，天川人。\n")
    assert "%CER 20.00 [ 1 / 5," in shell.run(f"{EVALUATE} model test.txt").stdout


@pytest.mark.parametrize(
    ("option", "pdfs"), [("--pdfs=16", 16), ("--min-biphone-count=1000000", 20)]
)
def test_options_choose_the_tree(user, option, pdfs):
    """With a count that nothing reaches, a phone has pdfs at a beginning and pdfs elsewhere."""
    user.run(f"{QUICK} {option} --valid-percent=0 list.txt new")
    assert user.run("tree-info new/tree").stdout.startswith(f"num-pdfs {pdfs}\n")
