"""jebena fine-tune, on a voice whose tones lie between those that the model knows."""

import json
import math
import re

import pytest
from processes import Family, wait_until
from test_vosk import NEW, error_rate, user  # noqa: F401
from tone_language import LEARN, NEW_WORD, VOICE, WORDS, speech, write_list
from tones import tone

TUNE = "jebena fine-tune --epochs=8"


@pytest.fixture
def voice(user):  # noqa: F811
    write_list(user, "voice", 30, [*WORDS, NEW_WORD], VOICE)
    write_list(user, "voice-test", 10, [*WORDS, NEW_WORD], VOICE)
    return user


def held_out_errors(result):
    return [
        tuple(map(float, x)) for x in re.findall(r"(\S+)% \(.*?\) before, (\S+)%", result.stderr)
    ]


def scores_of_old_speech(shell, model):
    text = shell.run(
        "echo 'a test-0.wav' | compute-fbank-feats --config=ours/fbank.conf scp:- ark:-"
        " | apply-cmvn-sliding --config=ours/cmvn.conf ark:- ark:-"
        f" | nnet-compute {model}/final.mdl ark:- ark,t:-"
    ).stdout
    return [*map(float, text.split()[2:-1])]


def files_of(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {str(path) for path in paths if path.parts[0] != "log"}


@pytest.mark.parametrize("model", ["ivectors", "old", "ours"])
def test_it_learns_a_voice_and_a_word_and_keeps_the_layout(voice, model):
    [(before, after)] = held_out_errors(voice.run(f"{LEARN} {model} voice.txt tuned"))
    assert before > 50
    assert after < 15
    assert error_rate(voice, "tuned", "voice-test.txt") < 15
    assert voice.read("tuned.guesses.txt").decode().startswith(NEW)
    assert files_of(voice.folder / "tuned") - {"tree"} == files_of(voice.folder / model) - {"tree"}


def test_it_forgets_less_than_without_distillation_and_nothing_of_what_it_keeps(voice):
    for name, weight in ("free", 0), ("held", 4):
        voice.run(f"{TUNE} --distillation={weight} ours voice.txt {name}")
    old, free, held = (scores_of_old_speech(voice, name) for name in ("ours", "free", "held"))
    assert math.dist(held, old) < math.dist(free, old) / 2
    assert len(held_out_errors(voice.run(f"{TUNE} --keep=train.txt ours voice.txt kept"))) == 2
    assert error_rate(voice, "kept") == 0


def test_only_parameters_change_in_the_network(voice):
    voice.run(f"{TUNE} --epochs=1 ivectors voice.txt tuned")
    old, new = (
        voice.run(f"nnet-am-copy --binary=false {name}/am/final.mdl -").stdout
        for name in ("ivectors", "tuned")
    )
    parameters = re.compile(r"<(LinearParams|BiasParams|Params)> +\[[^]]*]")
    assert old != new
    assert parameters.sub("", old) == parameters.sub("", new)


def test_a_training_that_goes_wrong_does_no_harm(user):  # noqa: F811
    lines = user.read("train.txt").decode().splitlines()
    user.write("short.txt", "\n".join(lines[:20]))
    result = user.run(
        f"{TUNE} --epochs=2 --learning-rate=0.1 --distillation=0 pair short.txt tuned"
    )
    assert held_out_errors(result) == [(0, 0)]
    assert "weights do best" in result.stderr


def test_a_long_recording_is_aligned_and_cut(voice):
    said = WORDS * 5
    voice.write("long.wav", speech(said))
    voice.write("list.txt", f"long.wav\t{' '.join(said)}\n".encode() + voice.read("test.txt"))
    for model in "old", "ours":
        result = voice.run(f"{TUNE} --epochs=1 {model} list.txt tuned-{model}")
        [held_out] = re.findall(r"\(\d+ of (\d+)\) before", result.stderr)
        assert int(held_out) < len(said)
        assert "warning" not in result.stderr
        assert int(re.search(r"on (\d+) utterances", result.stderr)[1]) >= 2 + 10 - int(held_out)


def test_it_resumes_with_the_bytes_of_an_undisturbed_run(voice):
    command = f"{TUNE} --epochs=20 old voice.txt"
    with Family(voice, f"{command} resumed") as family:
        wait_until((voice.folder / "resumed.partial/train/checkpoint/state").exists)
        family.kill_all()
    assert not (voice.folder / "resumed").exists()
    voice.run(f"{command} resumed && {command} whole")
    for name in "final.mdl", "HCLG.fst":
        assert voice.read(f"resumed/{name}") == voice.read(f"whole/{name}")


@pytest.mark.parametrize("model", ["pair", "ours"])
def test_a_word_with_digits_is_learnt_if_the_lexicon_has_it(user, model):  # noqa: F811
    write_list(user, "robot", 20, [*WORDS, NEW_WORD])
    user.write("robot.txt", user.read("robot.txt").decode().replace(NEW_WORD, "r2-d2"))
    user.write("words.txt", f"R2-D2 {' '.join(NEW)}\n")
    user.write("list.txt", user.read("robot.txt") + b"test-0.wav\t...\n")
    result = user.run(f"{TUNE} --lexicon words.txt {model} list.txt tuned")
    assert result.stderr.count("warning") == 1
    assert "list.txt:21" in result.stderr
    assert error_rate(user, "tuned", "robot.txt") == 0


def test_one_file_is_too_few(voice):
    voice.write("one.txt", voice.read("voice.txt").splitlines()[0])
    voice.stops("jebena fine-tune pair one.txt tuned", "one.txt", "too few")


def test_a_model_without_word_boundaries_is_refused_at_once(voice):
    voice.run("rm old/word_boundary.int")
    voice.stops("jebena fine-tune old voice.txt tuned", "old", "word_boundary.int")


def test_an_lstms_peepholes_keep_the_common_learning_rate(shell):
    shell.write(
        "x",
        "input name=input dim=4\nfast-lstm-layer name=a cell-dim=64\n"
        "output-layer name=output dim=2\n",
    )
    text = shell.run(
        "nnet-init x - | nnet-prepare-tuning --teacher=false --binary=false - -"
    ).stdout
    assert all(float(factor) < 3 for factor in re.findall(r"<LearningRateFactor> (\S+)", text))


def test_a_classifier_learns_a_new_label_and_keeps_the_others(shell):
    def write(name, pitches):
        for label, pitch in pitches.items():
            for take in range(20):
                shell.write(f"{label}{take}.wav", tone(pitch + take, seed=take))
        shell.write(name, "".join(f"{x}{take}.wav\t{x}\n" for x in pitches for take in range(20)))

    write("old.txt", {"low": 400, "high": 2500})
    write("new.txt", {"Low": 500, "middle": 1200})
    shell.run(
        "jebena train --subtract-mean=false --dim=16 --strides=3 --minibatch-size=4 old.txt old"
    )
    result = shell.run("jebena fine-tune old new.txt new")
    [(before, after)] = held_out_errors(result)
    assert before >= 50
    assert after == 0
    assert 'no file has "high"' in result.stderr
    assert shell.read("new/labels.txt") == b"high\nlow\nmiddle\n"
    labels = shell.run("jebena run new high0.wav low0.wav middle0.wav").stdout.splitlines()
    assert [line.split("\t")[1] for line in labels] == ["high", "low", "middle"]


def test_long_files_and_large_minibatches_do_not_make_it_forget(user):  # noqa: F811
    """The gradient of such a step is far too long."""
    user.run(f"{TUNE} --minibatch-size=64 --distillation=20 pair train.txt tuned")
    lines = user.read("tuned/log/fine-tune/report.jsonl").splitlines()
    assert json.loads(lines[-2])["objective"]["output-distill"]["jobs"] > -0.1


def test_a_layers_step_does_not_depend_on_what_is_merged_into_it(shell):
    """A scale of 8 before a layer, or within its weights."""
    rates = []
    for weight in 0.5, 4:
        shell.write("layer.mat", f"[ {weight} 0 0\n 0 {weight} 0 ]")
        shell.write(
            "config",
            "input-node name=input dim=2\ncomponent name=a type=AffineComponent matrix=layer.mat\n"
            "component-node name=a component=a input=input\noutput-node name=output input=a\n",
        )
        text = shell.run(
            "nnet-init config - | nnet-prepare-tuning --teacher=false --binary=false - -"
        ).stdout
        assert "<NaturalGradientAffineComponent>" in text
        rates.append(
            [
                float(re.search(rf"<{x}> (\S+)", text)[1])
                for x in ("LearningRateFactor", "MaxChange")
            ]
        )
    assert [b / a for a, b in zip(*rates, strict=False)] == pytest.approx([8**2, 8])
