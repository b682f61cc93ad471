"""The scripts for speech recognition, on a language in which each letter is a tone."""

import functools
import itertools
import json
import random
import re
import shlex
import shutil

import pytest
import tone_language
from conftest import ROOT, shared_folder
from processes import Family, wait_until
from tone_language import LETTER, PAUSE
from tones import ODD_FOLDER
from training_data import PLAIN_LAUNCHER, write_program

TRAIN, TRANSCRIBE, EVALUATE, CHANGE, SCORE = (
    shlex.quote(str(ROOT / "scripts" / f"{name}.sh"))
    for name in (
        "train-recognizer",
        "transcribe",
        "evaluate-recognizer",
        "change-language-model",
        "score-pronunciation",
    )
)
# The words are shell syntax, and stay as they are written.
SMALL = "--normalize=false --subtract-mean=false --dim=32 --strides=3 --minibatch-size=4"
QUICK = f"{TRAIN} {SMALL} --epochs=1 --speeds=1"
PITCHES = {"a": 400, "é": 800, "$": 1500, "'": 2600}
WORDS = ["aé", "$a'", "é$", "'é'"]
speech = functools.partial(tone_language.speech, pitches=PITCHES)


@shared_folder
def trained(shell):
    """A folder with audio, list.txt and the model/ trained on them, with letters as units."""
    chance = random.Random(1)
    lines = []
    for take in range(40):
        words = chance.choices(WORDS, k=chance.randint(1, 4))
        shell.write(f"take {take}.wav", speech(words, take))
        lines.append(f"take {take}.wav\t{' '.join(words)}\tspeaker {take % 8}\n")
    shell.write("list.txt", "".join(lines))
    shell.run(f"{TRAIN} {SMALL} --epochs=8 --speeds=0.95,1.05 list.txt model")


@pytest.fixture
def user(shell, trained):
    shutil.copytree(trained, shell.folder, dirs_exist_ok=True)
    shell.write("a|b $(new).wav", speech([WORDS[3], WORDS[0], WORDS[1]], seed=99))
    return shell


def add_to_list(shell, line):
    shell.write("list.txt", shell.read("list.txt") + line.encode())


def held_out(shell, model):
    """The number of each take, and its transcript."""
    _, *rows = (
        line.split("\t") for line in shell.read(f"{model}.held-out.txt").decode().splitlines()
    )
    return {int(re.search(r"(\d+)\.wav$", path)[1]): text for path, text, _ in rows}


def test_transcribe_prints_what_was_said(user):
    before = user.snapshot()
    result = user.run(f"{TRANSCRIBE} model 'a|b $(new).wav'")
    assert (result.stdout, result.stderr) == ("a|b $(new).wav\t'é' aé $a'\n", "")
    assert user.snapshot() == before


def test_each_word_has_its_time(user):
    result = user.run(f"{TRANSCRIBE} --times=true model 'a|b $(new).wav'")
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert [row[3] for row in rows] == [WORDS[3], WORDS[0], WORDS[1]]
    middles = [float(row[1]) + float(row[2]) / 2 for row in rows]
    assert middles == pytest.approx([0.39, 0.90, 1.41], abs=0.15)


def test_a_long_recording_is_cut_at_pauses_and_joined_again(user):
    words = random.Random(2).choices(WORDS, k=250)
    user.write("long.wav", speech(words))
    user.write("test.txt", f"long.wav\t{' '.join(words)}\n")
    assert user.run(f"{TRANSCRIBE} model long.wav").stdout == f"long.wav\t{' '.join(words)}\n"
    assert user.run(f"{EVALUATE} model test.txt").stdout.startswith("%WER 0.00 [ 0 / 250,")
    lines = user.run(f"{TRANSCRIBE} --times=true model long.wav").stdout.splitlines()
    ends = [float(start) + float(length) for _, start, length, _ in map(str.split, lines)]
    expected = itertools.accumulate(PAUSE + LETTER * len(word) for word in words)
    assert ends == pytest.approx(list(expected), abs=0.25)


def test_evaluate_counts_errors_in_a_list_saved_on_windows(user):
    user.write("test.txt", "\ufeffa|b $(new).wav\t'é' unknown $a'\u00a0aé\r\n\r\n")
    assert user.run(f"{EVALUATE} model test.txt").stdout.startswith("%WER 50.00 [ 2 / 4,")


def test_a_model_folder_tells_nothing_of_the_files_and_speakers(user):
    user.run("mkdir private && mv take*.wav private")
    user.run("sed -i 's,^,private/,; s/speaker/private/' list.txt")
    user.write("private.txt", "aé\n")
    user.run(f"{QUICK} --text=private.txt list.txt new")
    assert user.attempt(f"grep -rlF -e private -e {user.folder.name} new").stdout == ""
    assert user.run("find new -name '*.ark' -o -name 'held-out*'").stdout == ""
    assert user.run(f"{EVALUATE} new new.held-out.txt").stdout.startswith("%WER")


def test_whole_speakers_are_held_out(user):
    keys = held_out(user, "model")
    assert len(keys) == 5
    assert len({key % 8 for key in keys}) == 1


def test_the_report_follows_both_outputs_on_training_and_held_out_speakers(user):
    first, *_, last, final = map(json.loads, user.read("model/report.jsonl").splitlines())
    for output in ("output", "output-xent"):
        assert set(last["objective"][output]) == {"jobs", "train", "valid"}
        assert first["objective"][output]["valid"] < final["objective"][output]["valid"]
    assert b"<h1>model</h1>" in user.read("model/report.html")
    assert b"Objective of output-xent" in user.read("model/report.html")


def test_held_out_speech_that_is_unlike_all_training_is_no_fault(user):
    lines = user.read("list.txt").decode().splitlines()
    for key in held_out(user, "model"):
        lines[key] = re.sub(r"\t.*\t", "\tééaa\t", lines[key])
    user.write("list.txt", "\n".join(lines))
    messages = user.run(f"{QUICK} list.txt new").stderr
    assert all("not be learning" in line for line in re.findall("warning.*", messages))
    assert list(held_out(user, "new").values()) == ["ééaa"] * 5
    assert b'"valid"' not in user.read("new/report.jsonl")


def test_a_wrong_word_scores_worse_than_a_right_one(user):
    result = user.run(
        f"{SCORE} model 'a|b $(new).wav' {shlex.join([WORDS[3], WORDS[2], WORDS[1]])}"
    )
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert [row[3] for row in rows] == list(WORDS[3] + WORDS[2] + WORDS[1])
    mean = {
        word: sum(float(row[4]) for row in rows if row[2] == word) / len(word) for word in WORDS[1:]
    }
    assert mean[WORDS[2]] < min(mean[WORDS[1]], mean[WORDS[3]])
    user.stops(f"{SCORE} model 'take 0.wav' aé aa", "take 0.wav", '"aa"', "lexicon")


def test_another_language_model_decides_what_can_be_heard(user):
    user.write("words.txt", "aé\n")
    user.run(f"{CHANGE} --word-list=true model words.txt narrow")
    assert set(user.run(f"{TRANSCRIBE} narrow 'a|b $(new).wav'").stdout.split("\t")[1].split()) == {
        "aé"
    }
    user.write("bad.arpa", "\\data\\\nngram 1=1\n\n\\1-grams:\nlikely aé\n\\end\\\n")
    user.stops(f"{CHANGE} model bad.arpa other", "bad.arpa:5")
    user.stops(f"{CHANGE} model words.txt narrow", "narrow exists")


def test_the_weight_is_chosen_on_the_list_beside_the_model_or_on_another(user):
    arpa = "model/lm.arpa"
    beside = user.run(f"{CHANGE} model {arpa} one").stderr
    assert "Held-out word error rate" in beside
    assert user.read("one.held-out.txt") == user.read("model.held-out.txt")

    user.run("mv model.held-out.txt moved.txt")
    assert "weight stays; see --valid" in user.run(f"{CHANGE} model {arpa} two").stderr
    assert user.read("two/decode.conf") == user.read("model/decode.conf")
    assert user.run(f"{CHANGE} --valid=moved.txt model {arpa} three").stderr == beside.replace(
        "Wrote one", "Wrote three"
    )


@pytest.mark.parametrize("options", ["--phone-order=1", "--speeds=1,3", "--initial-jobs=9"])
def test_an_option_that_a_late_stage_would_refuse_is_refused_at_once(shell, options):
    shell.stops(f"{TRAIN} {options} absent.txt new", options.split("=")[0])


def test_a_word_that_the_lexicon_lacks_is_named_with_its_line(user):
    user.write("my lexicon", "".join(f"{word}\t{' '.join(word)}\r\n" for word in WORDS))
    add_to_list(user, "take 0.wav\taé aaa\n")
    user.stops(f"{QUICK} --lexicon='my lexicon' list.txt new", "list.txt:41: take 0.wav", '"aaa"')
    user.write("my lexicon", "aé a é\nalone\n")
    user.stops(f"{QUICK} --lexicon='my lexicon' list.txt new", "my lexicon:2")


def test_a_line_of_the_lexicon_that_is_left_out_is_named(user):
    user.write("mine", "aé é$\ta é é $\n" + "".join(f"{w}\t{' '.join(w)}\n" for w in WORDS))
    user.write("net", "no-such-layer\n")  # It ends the run before the training.
    messages = user.attempt(f"{QUICK} --lexicon=mine --network=net list.txt new").stderr
    assert re.search(r"warning: mine:1: .*aé é\$", messages)


def test_transcripts_that_cannot_be_used_are_named_and_left_out(user):
    user.write("short.wav", speech([]))
    add_to_list(user, f"short.wav\t{' '.join(WORDS * 2)}\tx\ntake 1.wav\t\tx\n")
    messages = user.run(f"{QUICK} --valid-percent=0 list.txt new").stderr
    assert re.search(r"warning: left out 2 of 42 files.*new.left-out.txt", messages)
    listing = user.read("new.left-out.txt").decode()
    assert re.fullmatch(
        r"list.txt:41: short.wav: .*too long.*\nlist.txt:42: take 1.wav: .*empty\n", listing
    )


def test_one_seed_gives_one_model_despite_a_kill_odd_paths_and_another_launcher(user):
    write_program(user, "utils/plain", PLAIN_LAUNCHER)
    odd = shlex.quote(ODD_FOLDER)
    user.run(f"{QUICK} list.txt one && mkdir {odd} && cp list.txt model/lm.arpa 'take 0.wav' {odd}")
    command = f"{QUICK} --cmd=utils/plain {odd}/list.txt {odd}/two"
    for stage in "flat-start", "train":
        with Family(user, command) as family:
            wait_until((user.folder / ODD_FOLDER / "two.partial" / stage / "report.html").exists)
            family.kill_all()
    assert "Resuming after iteration" in user.run(command).stderr
    for name in ("final.mdl", "HCLG.fst", "decode.conf"):
        assert user.read(f"one/{name}") == user.read(f"{ODD_FOLDER}/two/{name}")
    assert user.read("utils/calls").count(b"audio.JOB") == 1  # It is stored only once.

    user.run(f"{CHANGE} --cmd=utils/plain {odd}/two {odd}/lm.arpa {odd}/three")
    user.run(f"{CHANGE} one model/lm.arpa four")
    for script, rest in (
        (TRANSCRIBE, f"{odd}/take*"),
        (EVALUATE, f"{odd}/list.txt"),
        (SCORE, f"{odd}/take* aé"),
    ):
        output = user.run(f"{script} --cmd=utils/plain --data-jobs=3 {odd}/three {rest}").stdout
        assert output == user.run(f"{script} --data-jobs=1 four {rest}").stdout != ""


def test_a_bad_line_stops_the_training(user):
    add_to_list(user, "take 0.wav aé\n")
    user.stops(f"{QUICK} list.txt new", "list.txt:41", "with tabs between")


def test_many_missing_files_stop_the_training(user):
    add_to_list(user, "absent.wav\taé\n" * 12)
    result = user.attempt(f"{QUICK} list.txt new")
    assert result.returncode == 1
    assert re.fullmatch(r".*error: 12 of 52 files .*list.txt:41: .*no such file.*\n", result.stderr)


def test_the_an4_recipe_reads_the_corpus_layout(user):
    (user.folder / "an4/etc").mkdir(parents=True)
    entries = [line.split("\t") for line in user.read("list.txt").decode().splitlines()]
    for part, chosen in (("train", entries[2:]), ("test", entries[:2])):
        names = [f"{part}/{speaker[-1]}/{path[5:-4]}" for path, _, speaker in chosen]
        for name, (path, _, _) in zip(names, chosen, strict=True):
            (user.folder / "an4/wav" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(user.folder / path, user.folder / "an4/wav" / f"{name}.wav")
        user.write(f"an4/etc/an4_{part}.fileids", "".join(f"{name}\n" for name in names))
        texts = [f"<s> {words} </s> ({path})\n" for path, words, _ in chosen]
        user.write(f"an4/etc/an4_{part}.transcription", "".join(texts))
    user.write("an4/etc/an4.dic", "".join(f"{word} {' '.join(word)}\n" for word in WORDS))
    shutil.copy(user.folder / "model/lm.arpa", user.folder / "an4/etc/an4.lm")

    recipe = shlex.quote(str(ROOT / "egs/an4/run.sh"))
    output = user.run(f"{recipe} --corpus . --dir {shlex.quote(ODD_FOLDER)} --epochs=1").stdout

    words = sum(len(entry[1].split()) for entry in entries[:2])
    assert re.findall(r"%WER \S+ \[ \d+ / (\d+),", output) == [str(words)] * 2
    assert len(re.findall(r"(?m)^\d\.\d\d\t\d\.\d\d\t", output)) == len(
        entries[0][1].replace(" ", "")
    )


def test_the_options_of_the_release_mean_what_its_manual_says(user):
    options = (
        "--order=2 --sample-rate=6000 --subtract-mean=true --speeds=1,1.25 --epochs=4 --jobs=3"
        " --initial-jobs=2 --learning-rate=0.001 --dropout=0.3 --dim=24 --strides=1,0,6"
        " --min-biphone-count=1 --phone-order=2 --minibatch-size=5 --valid-percent=25 --srand=7"
    )
    user.run(f"{TRAIN} --normalize=false --augment=false {options} list.txt new")
    assert re.findall(r"ngram (\d)=", user.read("new/lm.arpa").decode()) == ["1", "2"]
    assert b"--sample-frequency=6000\n" in user.read("new/fbank.conf")
    assert b"--cmn-window=300\n" in user.read("new/cmvn.conf")

    keys = held_out(user, "new")
    assert (len(keys), len({key % 8 for key in keys})) == (10, 2)
    seconds = sum(len(user.read(f"take {k}.wav")) for k in range(40) if k not in keys) / 16000
    *iterations, _ = map(json.loads, user.read("new/report.jsonl").splitlines())
    frames = sum(each["frames"] for each in iterations)
    # The fourth epoch is the flat start.
    assert frames == pytest.approx(3 * 100 * seconds * (1 + 1 / 1.25), rel=0.02)
    assert [iterations[n]["jobs"] for n in (0, -1)] == [2, 3]
    assert iterations[0]["learning_rate"] == pytest.approx(2 * 0.001, rel=0.2)
    assert iterations[-1]["learning_rate"] == pytest.approx(3 * 0.0001)
    assert max(each["dropout"] for each in iterations) == pytest.approx(0.3, abs=0.05)
    assert iterations[-1]["minibatch_size"] == 3 * 5

    layers = re.findall(
        r"time-stride=(\d) .* dim=(\d+) ", user.read("new/network.xconfig").decode()
    )
    assert layers == [("1", "24"), ("0", "24"), ("6", "24")]
    pairs = {pair for word in WORDS for pair in itertools.pairwise(word)}
    pdfs = int(user.run("tree-info new/tree").stdout.split()[1])
    assert pdfs >= 2 * (len(pairs) + len(PITCHES))


def test_a_network_of_ones_own_replaces_the_hidden_layers(user):
    user.write("my net", "input name=input dim=40\nrelu-batchnorm-layer name=mine dim=9\n")
    user.run(f"{QUICK} --network='my net' --valid-percent=0 list.txt new")
    nodes = re.findall(r"component-node name=(\w+)", user.run("nnet-am-info new/final.mdl").stdout)
    assert set(nodes) == {"mine", "top", "output"}
