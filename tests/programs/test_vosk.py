"""Running and changing the folders of Vosk models. tests/exchange has the real Vosk judge them."""

import itertools
import json
import os
import re
import shutil

import pytest
from conftest import sampled
from tone_language import LETTER, NEW_WORD, PAUSE, WORDS, speech

FORMS = ["pair", "ivectors", "old"]
NEW = NEW_WORD.upper()


@pytest.fixture
def user(shell, models):
    shutil.copytree(models, shell.folder, dirs_exist_ok=True)
    shell.write("new.wav", speech([WORDS[1], NEW_WORD, WORDS[2]]))
    shell.write("more.txt", f"{WORDS[1]}, {NEW_WORD.title()}!\r\n")
    return shell


def heard(shell, model, audio="new.wav"):
    return shell.run(f"jebena run {model} {audio}").stdout.rstrip("\n").split("\t")[1].split()


def error_rate(shell, model, name="test.txt"):
    return float(re.search(r"%WER (\S+)", shell.run(f"jebena evaluate {model} {name}").stdout)[1])


@pytest.mark.parametrize("model", FORMS)
def test_a_folder_of_any_form_is_a_model(user, model):
    assert error_rate(user, model) == 0


def test_a_long_recording_keeps_its_times_across_utterances(user):
    said = [*WORDS, *[""] * 16] * 12  # An empty word is one more pause.
    user.write("long.wav", speech(said))
    rows = [
        line.split("\t")
        for line in user.run("jebena run --times ivectors long.wav").stdout.splitlines()
    ]
    assert [row[3] for row in rows] == [word.upper() for word in said if word]
    assert float(rows[-1][1]) > 60
    starts = itertools.accumulate((LETTER * len(word) + PAUSE for word in said), initial=PAUSE)
    expected = [start for word, start in zip(said, starts, strict=False) if word]
    assert [float(row[1]) for row in rows] == pytest.approx(expected, abs=0.15)


def test_rescoring_has_the_last_word(user):
    user.write("first.wav", speech(WORDS[:1]))
    for model in "pair", "rescoring":
        user.run(f"echo '--lattice-beam=200 --beam=200' | xargs -n 1 >>{model}/conf/model.conf")
    assert heard(user, "pair", "first.wav") == ["AB"]
    assert "AB" not in heard(user, "rescoring", "first.wav")


def test_what_is_not_supported_is_named(user):
    user.run("mkdir pair/rnnlm && touch pair/rnnlm/final.raw old/pitch.conf")
    assert user.run("jebena run pair new.wav new.wav").stderr.count("RNNLM") == 1
    user.stops("jebena run old new.wav", "old/pitch.conf", "pitch features")


@pytest.mark.parametrize("model", ["ours", "pair"])
def test_a_low_sample_rate_is_named_once_by_all_jobs(user, model):
    user.write("low.scp", "a new.wav\n")
    user.write("out.scp", "a a.wav\n")
    user.run("wav-resample --sample-frequency=6000 scp:low.scp scp:out.scp && cp a.wav b.wav")
    told = user.run(f"jebena run --data-jobs=2 {model} a.wav b.wav").stderr
    assert re.findall(r"(\S+): the audio is sampled at 6000 Hz", told) == ["a.wav"]


def test_the_scripts_read_a_config_as_the_programs_do(user):
    before = user.run("jebena run --format=tsv ours new.wav").stdout
    user.run("echo '# --acoustic-scale=none' >>ours/decode.conf")
    assert user.run("jebena run --format=tsv ours new.wav").stdout == before


NEEDED = [
    *(
        f"ivectors/{name}"
        for name in ("am/final.mdl", "conf/model.conf", "graph/HCLr.fst", "graph/Gr.fst")
    ),
    *(
        f"ivectors/ivector/{name}"
        for name in ("final.ie", "final.dubm", "final.mat", "global_cmvn.stats")
    ),
    *(f"old/{name}" for name in ("final.mdl", "mfcc.conf", "HCLG.fst", "words.txt")),
    "rescoring/rescore/G.fst",
]


@pytest.mark.parametrize("path", sampled([*NEEDED, "pair/graph/disambig_tid.int"], 6))
def test_a_missing_file_is_named(user, path):
    (user.folder / path).unlink()
    user.stops(f"jebena run {path.split('/')[0]} new.wav", path)


@pytest.mark.parametrize(
    "path", sampled([*NEEDED, "rescoring/rescore/G.carpa", "old/word_boundary.int"], 6)
)
def test_a_file_that_is_cut_short_is_named(user, path):
    os.truncate(user.folder / path, (user.folder / path).stat().st_size * 2 // 5)
    user.stops(f"jebena evaluate {path.split('/')[0]} test.txt", path)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("ours/final.mdl", "pair/am/final.mdl"),
        ("ours/HCLG.fst", "old/HCLG.fst"),
        ("pair/am/final.mdl", "ivectors/am/final.mdl"),
    ],
)
def test_a_file_of_another_model_is_named(user, source, target):
    shutil.copyfile(user.folder / source, user.folder / target)
    user.stops(f"jebena fine-tune {target.split('/')[0]} test.txt new", target, "another model")


@pytest.mark.parametrize("name", ["conf/model.conf", "conf/fbank.conf", "ivector/splice.conf"])
def test_its_files_run_no_command(user, name):
    user.run(f"echo '--config=touch ran |' >>ivectors/{name}")
    user.stops("jebena run ivectors new.wav", f"ivectors/{name}")


@pytest.mark.parametrize("model", [*FORMS, "rescoring", "ours"])
def test_text_adds_a_word_with_a_guessed_pronunciation(user, model):
    assert NEW not in heard(user, model)
    result = user.run(f"jebena change-language-model --text more.txt {model} new")
    assert "new.guesses.txt" in result.stderr
    phones = "p4 p5 p2 p3" if model == "old" else " ".join(NEW)
    assert user.read("new.guesses.txt").decode() == f"{NEW} {phones}\n"
    assert heard(user, "new") == ["CAD", NEW, "BC"]
    assert error_rate(user, "new") == error_rate(user, model)


@pytest.mark.parametrize("model", ["old", "ours"])
def test_a_changed_model_can_be_changed_again_and_a_word_may_sound_like_others(user, model):
    user.write("words.txt", "R2-D2 da dbd\n")
    user.write("robot.txt", "bc r2-d2\n")
    user.write("robot.wav", speech([NEW_WORD, "bc", "dadbd"]))
    user.run(f"jebena change-language-model --text more.txt {model} new")
    user.run("jebena change-language-model --text robot.txt --lexicon words.txt new newer")
    assert heard(user, "newer", "robot.wav") == [NEW, "BC", "R2-D2"]
    assert not (user.folder / "newer.guesses.txt").exists()


def test_words_may_share_a_number(user):
    user.run("echo '<unused> 1' >>old/words.txt")
    assert error_rate(user, "old") == 0


@pytest.mark.parametrize("text", ["", "shifted"])
def test_wrong_names_of_phones_are_not_used(user, text):
    if text:
        names = [
            line.split()[0] for line in user.read("pair/graph/phones.txt").decode().splitlines()
        ]
        names[6:6] = ["X_B", "X_E", "X_I", "X_S"]
        text = "".join(f"{name} {number}\n" for number, name in enumerate(names))
    user.write("pair/graph/phones.txt", text)
    result = user.run("jebena change-language-model --text more.txt pair new")
    assert "go by their numbers" in result.stderr
    assert user.read("new.guesses.txt").decode() == f"{NEW} p4 p5 p2 p3\n"


def test_what_cannot_be_pronounced_is_named(user):
    user.write("words.txt", "ZED Z EH D\n")
    user.write("zed.txt", "zed\n")
    user.stops(
        "jebena change-language-model --text zed.txt pair new", "zed.txt", "ZED", "--lexicon"
    )
    command = "jebena change-language-model --text zed.txt --lexicon words.txt pair new"
    user.stops(command, "words.txt", '"Z" is not a phone')


@pytest.mark.parametrize("model", ["rescoring", "old"])
def test_a_list_of_words_takes_the_place_of_the_language_model(user, model):
    user.write("few.txt", f"cad\n{NEW_WORD}\n")
    user.run(f"jebena change-language-model --word-list {model} few.txt new")
    words = heard(user, "new")
    assert words[:2] == ["CAD", NEW]
    assert "BC" not in words
    assert not json.loads(user.run("vosk-info new").stdout)["const_arpa"]


def test_a_component_that_vosk_lacks_is_not_exported(user):
    pdfs = re.search(r"num-pdfs (\d+)", user.run("tree-info ours/tree").stdout)[1]
    user.write(
        "config",
        f"component name=last type=CosineComponent input-dim=32 output-dim={pdfs}\n"
        "component-node name=last component=last input=top\n"
        "output-node name=output input=last\n",
    )
    user.run("nnet-am-copy --nnet-config=config ours/final.mdl ours/final.mdl")
    user.stops("jebena export vosk ours new", '"last" is a CosineComponent')


def test_a_folder_that_is_no_model_is_never_replaced(user):
    user.run("mkdir -p mine/am && touch mine/am/notes")
    user.stops("jebena export vosk --overwrite ours mine", "mine exists and is not a model")
    user.stops("jebena change-language-model --text more.txt pair pair/new", "within pair")
