"""The classifier scripts, on synthetic tones."""

import os
import random
import re
import shlex
import shutil
import signal
import struct
import wave

import pytest
from conftest import ROOT, file_size_cap, shared_folder
from processes import Family, wait_until
from tones import ODD_FOLDER, tone
from training_data import PLAIN_LAUNCHER, write_program

TRAIN_CLASSIFIER, CLASSIFY, EVALUATE = (
    shlex.quote(str(ROOT / "scripts" / f"{name}.sh"))
    for name in ("train-classifier", "classify", "evaluate-classifier")
)
TRAIN_SMALL = f"{TRAIN_CLASSIFIER} --dim=16 --strides=3 --epochs=4 --subtract-mean=false"

# Labels that a careless script would split, expand, run or take for equal numbers.
PITCHES = {"-n $(touch pwned) *": 400, "1": 900, "1.0": 1600, "français \\n 'x\"": 2700}


def write_corpus(shell, folder):
    """Writes ten files for each label, and returns the (path, label) pairs."""
    (shell.folder / folder).mkdir()
    entries = []
    for label, pitch in PITCHES.items():
        for take in range(10):
            path = f"{folder}/{pitch} {take}.wav"
            shell.write(path, tone(pitch, seconds=0.02 + 0.08 * take, seed=pitch + take))
            entries.append((path, label))
    return entries


def as_list(entries):
    return "".join(f"{path}\t{label}\n" for path, label in entries)


@shared_folder
def trained(shell):
    """A folder with clips/, list.txt and the model/ trained on them."""
    shell.write("list.txt", as_list(write_corpus(shell, "clips")))
    shell.run(f"{TRAIN_SMALL} --valid-percent=10 list.txt model")


@pytest.fixture
def user(shell, trained):
    """A shell with its own copy of `trained`."""
    shutil.copytree(trained, shell.folder, dirs_exist_ok=True)
    return shell


def test_classify_labels_new_audio_of_any_rate_and_name(user):
    names = ["--a b.wav", "touch pwned |", "take:12", "take[0:3] "]
    formats = [{}, {"rate": 44100}, {"rate": 16000, "channels": 2}, {"rate": 7000}]
    for name, pitch, settings in zip(names, PITCHES.values(), formats, strict=True):
        user.write(name, tone(pitch, **settings))
    before = user.snapshot()

    result = user.run(f"{CLASSIFY} -- model {shlex.join(names)}")

    rows = [line.split("\t") for line in result.stdout.splitlines()]
    assert [tuple(row[:2]) for row in rows] == list(zip(names, PITCHES, strict=True))
    assert all(1 / len(PITCHES) < float(row[2]) <= 1 for row in rows)
    assert result.stderr == ""
    assert user.snapshot() == before


def test_a_long_recording_gets_one_label_from_all_its_pieces(user):
    user.write("first.wav", tone(400, seconds=60))
    user.write("rest.wav", tone(900, seconds=20))
    user.write("long.wav", user.read("first.wav") + 7 * user.read("rest.wav"))
    lines = user.run(f"{CLASSIFY} --data-jobs=3 model long.wav rest.wav").stdout.splitlines()
    assert [line.split("\t")[:2] for line in lines] == [["long.wav", "1"], ["rest.wav", "1"]]


def test_classify_passes_on_a_warning_under_the_name_of_the_file(user):
    user.write("cut.wav", tone(900)[:4000])
    result = user.run(f"{CLASSIFY} model 'clips/400 5.wav' cut.wav")
    assert re.fullmatch(r"classify: warning: cut.wav: .*\n", result.stderr)
    assert result.stdout.splitlines()[1].startswith("cut.wav\t1\t")


def test_audio_that_lacks_the_upper_band_is_named_once(user):
    user.write("low.wav", tone(900, rate=4000))
    messages = user.run(f"{CLASSIFY} --data-jobs=1 model low.wav low.wav").stderr
    assert re.fullmatch(r"classify: warning: low.wav: .* at 4000 Hz.* at 8000 Hz.*\n", messages)


def test_a_list_that_cannot_be_stored_gets_the_systems_reason(user):
    user.write("long", "clips/900 5.wav\t1\n" * 2000)
    command = f"trap '' XFSZ; {file_size_cap(8)} TMPDIR=$PWD {EVALUATE} model long"
    user.stops(command, "/jebena.", "File too large")


def test_classify_names_a_file_that_it_cannot_use(user):
    user.write("fast.wav", tone(900, seconds=0.05, rate=768000))
    user.stops(f"{CLASSIFY} model fast.wav", "error: fast.wav: ", "768000")
    user.stops(f"{CLASSIFY} fast.wav model", "fast.wav: not a model folder")


def test_scripts_ignore_other_programs_of_the_same_name(user):
    user.write("nnet-compute", "#!/bin/sh\nexit 1\n")
    result = user.run(f'chmod +x nnet-compute; PATH=$PWD:$PATH {CLASSIFY} model "clips/900 5.wav"')
    assert result.stdout.split("\t")[1] == "1"
    user.stops(f"JEBENA_BIN=clips {CLASSIFY} model 'clips/900 5.wav'", "is missing", "run make")


def test_a_windows_list_and_odd_paths_give_the_same_model_bytes(shell, trained):
    lines = [f"{path}\t{label} \r\n\r\n" for path, label in write_corpus(shell, ODD_FOLDER)]
    shell.write(f"{ODD_FOLDER}/list", "\ufeff" + "".join(lines).rstrip())
    folder = shlex.quote(ODD_FOLDER)
    write_program(shell, f"{ODD_FOLDER}/plain", PLAIN_LAUNCHER)
    launcher = f"--cmd {shlex.quote(shlex.quote(f'{ODD_FOLDER}/plain'))}"

    result = shell.run(
        f"{TRAIN_SMALL} {launcher} --valid-percent 10 {folder}/list {folder}/new/model"
    )

    assert "Held-out files labelled right: 4 of 4" in result.stderr
    assert os.listdir(shell.folder) == [ODD_FOLDER]
    assert os.listdir(shell.folder / ODD_FOLDER / "new") == ["model"]
    for name in ("final.raw", "labels.txt"):
        assert (
            shell.read(f"{ODD_FOLDER}/new/model/{name}") == (trained / "model" / name).read_bytes()
        )
    result = shell.run(f"{CLASSIFY} {launcher} {folder}/new/model {folder}/900*5.wav")
    assert result.stdout.split("\t")[1] == "1"
    assert shell.run(f"{EVALUATE} {folder}/new/model {folder}/list").stdout.startswith("Accuracy")


def test_a_model_is_replaced_only_on_request_and_another_seed_changes_it(user):
    old = user.read("model/final.raw")
    user.stops(f"{TRAIN_SMALL} list.txt model", "model exists", "--overwrite")
    user.stops(f"{TRAIN_SMALL} --overwrite=true list.txt clips", "not a model folder")
    user.run(f"{TRAIN_SMALL} --valid-percent=10 --overwrite=true --srand=1 list.txt model")
    assert user.read("model/final.raw") != old


def test_the_users_own_layers_are_trained_and_their_mistakes_named(user):
    command = f"{TRAIN_SMALL} --network='my net' list.txt other"
    user.write("my net", "input name=input dim=23\n\nrelu-batchnorm-layer name=mine dims=12")
    user.stops(command, 'error: my net:3: layer "mine"', '"dims"')
    user.run(f"sed -i s/dims/dim/ 'my net' && {command}")
    assert "name=mine.affine" in user.run("nnet-info other/final.raw").stdout
    assert user.run(f"{CLASSIFY} other 'clips/900 5.wav'").stdout.split("\t")[1] == "1"


@pytest.mark.parametrize(
    ("layers", "words"),
    [
        ("input name=input dim=13\nrelu-layer name=a dim=4\n", ["dim=23", "dim=13"]),
        ("input name=ivector dim=4\ninput name=input dim=23\n", ["one input", "ivector"]),
        ("input name=input dim=23\nfixed-affine-layer name=a affine-transform-file=/no\n", ["/no"]),
    ],
)
def test_a_network_that_cannot_run_is_refused_before_any_features(user, layers, words):
    user.write("net", layers)
    command = f"{TRAIN_SMALL} --network=net list.txt other"
    user.stops(command, "error: net", *words)
    assert "Preparing the audio" not in user.attempt(command).stderr


def test_a_model_is_not_replaced_with_the_users_files_in_it(user):
    user.run("cp list.txt model && cp -r clips model && sed s,^,model/, list.txt >inside.txt")
    for name in "model/list.txt", "inside.txt":
        user.stops(f"{TRAIN_SMALL} --overwrite {name} model", name, "lies in the model folder")


def test_the_speech_is_used_in_whichever_channel_it_is(user):
    with wave.open(str(user.folder / "clips/1600 5.wav")) as mono:
        samples = mono.readframes(mono.getnframes())
    with wave.open(str(user.folder / "right.wav"), "wb") as stereo:
        stereo.setparams((2, 2, 8000, 0, "NONE", ""))
        stereo.writeframes(
            b"".join(b"\0\0" + samples[i : i + 2] for i in range(0, len(samples), 2))
        )
    user.run("sed -i s/mix-channels=true/channel=0/ model/mfcc.conf")  # As the release wrote it.
    results = [user.run(f"{CLASSIFY} model {name}") for name in ("'clips/1600 5.wav'", "right.wav")]
    assert results[0].stdout.split("\t")[1:] == results[1].stdout.split("\t")[1:]
    assert results[1].stderr == ""


def test_evaluate_counts_and_tabulates(user):
    user.write("test", "clips/900 5.wav 1\nclips/900 6.wav\tété\nclips/1600 5.wav\t1\n")
    result = user.run(f"{EVALUATE} model test")
    assert re.fullmatch(r'.*: warning: test: the model has no label "été".*\n', result.stderr)
    assert result.stdout.splitlines() == [
        "Accuracy: 33.3% (1 of 3)",
        "",
        "Rows are the true labels, columns the chosen ones.",
        "       1  été  1.0",
        "1      1    .    1",
        "été    1    .    .",
    ]


def test_a_list_may_come_from_a_spreadsheet_or_from_joined_files(user):
    user.write(
        "test",
        '"clips/900 5.wav"\t"1"\t\r\t\t\r\ufeffclips/2700 5.wav\t"français\u00a0\\n \'x"""\r\n',
    )
    result = user.run(f"{EVALUATE} model test")
    assert (result.stdout.splitlines()[0], result.stderr) == ("Accuracy: 100.0% (2 of 2)", "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["bad: the list is empty"]),
        ("a.wav\tx\n\nmissing.wav\ty\n", ["bad:3: missing.wav: no such file"]),
        ("a.wav\n", ["bad:1:", "a tab and a label"]),
        ("a.wav\tx\tspeaker\n", ["bad:1:", "a tab and a label", "jebena train recognizer"]),
        ("PK\x03\x04\x14\x00", ["bad:", "workbook"]),
        ("a.wav\tx\n".encode("utf-16-le"), ["bad:", "UTF-16"]),
        ("a.wav\tx\n".encode("utf-16"), ["bad:", "UTF-16"]),
        ("a.wav\tx\na.wav\tx\n", ["bad:", "two are needed"]),
        ("a.wav\tx\nbad\ty\n", ["bad:2: bad: "]),
        ("a.wav\tx\nclick.wav\ty\n", ["bad:2: click.wav: ", "too short"]),
    ],
)
def test_a_bad_list_stops_training_and_leaves_nothing(shell, text, words):
    shell.write("a.wav", tone(400))
    shell.write("click.wav", tone(400, seconds=0.001))
    shell.write("bad", text)
    shell.stops(f"{TRAIN_SMALL} bad model", *words)
    assert sorted(os.listdir(shell.folder)) == ["a.wav", "bad", "click.wav"]


def test_a_folder_in_place_of_the_list_gets_the_command_that_helps(shell):
    shell.run("mkdir clips data && touch data/wav.scp")
    shell.stops(f"{TRAIN_SMALL} clips model", "clips: ", "jebena data-dir make")
    shell.stops(f"{TRAIN_SMALL} data model", "data: ", "jebena data-dir list")


@pytest.mark.parametrize(("labels", "warns"), [(20, True), (10, False)])
def test_labels_that_look_like_transcripts_are_pointed_out(shell, labels, warns):
    shell.write("a.wav", tone(400))
    shell.write("list", "".join(f"a.wav\tsentence {n % labels}\n" for n in range(20)))
    shell.write("bad.xconfig", "no-such-layer\n")  # It ends the run before the training.
    messages = shell.attempt(f"{TRAIN_SMALL} --network=bad.xconfig list model").stderr
    assert "no-such-layer" in messages
    assert ("jebena train recognizer" in messages) == warns


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--epoch=3", ['unknown option "--epoch"']),
        ("--epochs=0", ["--epochs", '"0"']),
        ("--learning-rate=0,01", ["--learning-rate", '"0,01"']),
        ("--strides=3,", ["--strides"]),
        ("--initial-jobs=3", ["--initial-jobs", "at most --jobs"]),
        ("--dropout=0.7", ["--dropout", "0.5"]),
        ("extra", ["wrong number of arguments (3)", "LIST MODEL"]),
    ],
)
def test_bad_options_are_named(shell, options, words):
    shell.stops(f"{TRAIN_CLASSIFIER} {options} list model", *words)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("rm model/format", ["model: not a model folder"]),
        ("echo jebena-classifier 3 >model/format", ["model/format", "jebena-classifier 3"]),
        ("rm model/cmvn.conf", ["model/cmvn.conf: no such file"]),
        ("truncate --size=500 model/final.raw", ["model/final.raw"]),
        ("sed -i 1d model/labels.txt", ["model/labels.txt", "one line for each output"]),
    ],
)
def test_a_damaged_model_is_named(user, damage, words):
    user.run(f"{damage}; mv model my-model")
    user.stops(f"{CLASSIFY} my-model 'clips/900 5.wav'", *words, "my-model")


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_training_leaves_no_process_and_the_old_model(user, interruption):
    old = user.read("model/final.raw")
    command = f"{TRAIN_CLASSIFIER} --epochs=2000 --overwrite=true list.txt model"
    with Family(user, command) as family:
        wait_until(lambda: "nnet-fit" in family.members().values())
        family.process.send_signal(interruption)
        assert family.finish()[0] == -interruption
        wait_until(lambda: not family.members())
    assert user.read("model/final.raw") == old


def test_a_killed_training_goes_on_from_its_audio_and_checkpoint(user):
    command = f"{TRAIN_SMALL} --epochs=200 list.txt new"
    user.run(command.replace(" new", " calm"))
    with Family(user, command) as family:
        wait_until((user.folder / "new.partial/train/report.html").exists)
        wait_until((user.folder / "new.partial/train/checkpoint/state").exists)
        family.kill_all()
    assert '--dim was "16" and is now "8"' in user.attempt(f"{command} --dim=8").stderr
    audio = user.read("clips/900 5.wav")
    user.write("clips/900 5.wav", audio[:-1] + bytes([audio[-1] ^ 1]))
    assert "clips/900 5.wav has changed" in user.attempt(command).stderr
    user.write("clips/900 5.wav", audio)

    messages = user.run(f"{command} --data-jobs=3").stderr

    assert "Resuming after iteration" in messages
    assert "Preparing the audio" not in messages
    assert user.read("new/final.raw") == user.read("calm/final.raw")
    assert user.run(command).stderr == "new is already made from these files and options\n"
    assert not (user.folder / "new.partial").exists()


def test_quiet_around_a_clip_does_not_change_its_label(user):
    """The clips of the training are at most 0.74 s long, and have none."""
    draw = random.Random(0)
    for pitch in PITCHES.values():
        quiet = struct.pack("<8000h", *(round(draw.gauss(0, 20)) for _ in range(8000)))
        with wave.open(str(user.folder / f"{pitch}.wav"), "wb") as padded:
            padded.setparams((1, 2, 8000, 0, "NONE", ""))
            padded.writeframes(quiet + tone(pitch, seconds=0.2)[44:] + quiet)
    user.write("test", as_list((f"{pitch}.wav", label) for label, pitch in PITCHES.items()))
    user.run(f"{TRAIN_CLASSIFIER} --dim=16 --strides=3 --epochs=60 list.txt new")
    assert user.run(f"{EVALUATE} new test").stdout.startswith("Accuracy: 100.0%")


@pytest.mark.parametrize("option", ["--noise", "--reverb"])
def test_the_users_sounds_are_mixed_in_and_stay_private(user, option):
    command = f"{TRAIN_SMALL} --valid-percent=10 {option} 'private |' list.txt new"
    user.stops(command, option, "no such folder")
    user.run("mkdir -p 'private |/a'")
    user.stops(command, "private |", "no file in it")
    user.write("private |/a/hum.wav", tone(120, seconds=0.3, rate=44100, channels=2))
    user.write("private |/bad.wav", "not audio")
    user.stops(command, "private |/bad.wav: ")

    user.run(f"rm 'private |/bad.wav' && {command}")

    assert user.read("new/final.raw") != user.read("model/final.raw")
    assert user.attempt("grep -rl private new").stdout == ""
    user.write("private |/a/hum.wav", tone(130, seconds=0.3))
    user.stops(command, "new exists")


@pytest.mark.parametrize("option", ["--augment=false", "--precision=bf16-emulated"])
def test_an_option_of_the_engine_changes_the_model(user, option):
    user.run(f"{TRAIN_SMALL} --valid-percent=10 {option} list.txt new")
    assert user.read("new/final.raw") != user.read("model/final.raw")


def test_a_long_file_is_trained_on_whole_in_parts(user):
    messages = user.run(f"{TRAIN_SMALL} --valid-percent=0 --num-frames=20 list.txt new").stderr
    parts, frames = map(int, re.search(r"on (\d+) utterances \((\d+) frames", messages).groups())
    lengths = [2 + 8 * take for take in range(10)] * len(PITCHES)
    assert parts == sum(-(-length // 20) for length in lengths)
    assert frames == pytest.approx(sum(lengths), rel=0.02)
