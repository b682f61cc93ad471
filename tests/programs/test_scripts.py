"""The training loop, the classifier scripts and the recipes, on synthetic tones."""

import io
import json
import math
import os
import random
import re
import shlex
import shutil
import signal
import struct
import wave
import zlib
from pathlib import Path

import pytest
from conftest import BIN, HAS_ADDRESS_SANITIZER, ROOT, file_size_cap, shared_folder
from processes import Family, wait_until
from training_data import PLAIN_LAUNCHER, launcher_that_first, write_frames, write_program

TRAIN, TRAIN_CLASSIFIER, CLASSIFY, EVALUATE = (
    shlex.quote(str(ROOT / "scripts" / f"{name}.sh"))
    for name in ("train", "train-classifier", "classify", "evaluate-classifier")
)
TRAIN_SMALL = f"{TRAIN_CLASSIFIER} --dim=16 --strides=3 --epochs=4 --subtract-mean=false"

# Labels that a careless script would split, expand, run or take for equal numbers.
PITCHES = {"-n $(touch pwned) *": 400, "1": 900, "1.0": 1600, "français \\n 'x\"": 2700}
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
    assert "Making features" not in user.attempt(command).stderr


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
        ("echo jebena-classifier 2 >model/format", ["model/format", "jebena-classifier 2"]),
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
        wait_until(lambda: "nnet-train" in family.members().values())
        family.process.send_signal(interruption)
        assert family.finish()[0] == -interruption
        wait_until(lambda: not family.members())
    assert user.read("model/final.raw") == old


def test_a_killed_training_goes_on_from_its_features_and_iterations(user):
    command = f"{TRAIN_SMALL} --valid-percent=10 list.txt new"
    with Family(user, command) as family:
        wait_until((user.folder / "new.partial/train/log/iteration.3.json").exists)
        family.kill_all()
    assert '--dim was "16" and is now "8"' in user.attempt(f"{command} --dim=8").stderr
    audio = user.read("clips/900 5.wav")
    user.write("clips/900 5.wav", audio[:-1] + bytes([audio[-1] ^ 1]))
    assert "clips/900 5.wav has changed" in user.attempt(command).stderr
    user.write("clips/900 5.wav", audio)

    messages = user.run(f"{command} --data-jobs=3").stderr

    assert "Resuming after iteration" in messages
    assert "Making features" not in messages
    assert user.read("new/final.raw") == user.read("model/final.raw")
    assert user.run(command).stderr == "new is already made from these files and options\n"
    assert not (user.folder / "new.partial").exists()


@pytest.fixture
def frames(shell):
    write_frames(shell, range(1, 26))
    return shell


def trained_frames(shell):
    logs = "".join(log.read_text() for log in shell.folder.glob("exp/log/train.*.log"))
    return sum(map(float, re.findall(r"Overall average .* over (\S+) frames", logs)))


def test_train_learns_from_every_frame_of_every_epoch(frames):
    # Chunks of 2 and 3 frames tile every utterance but the one of a single frame.
    result = frames.run(
        f"{TRAIN} --epochs=3 --jobs=3 --num-frames=3,2 --minibatch-size=7 --valid=feats.scp "
        "--initial-learning-rate=0.1 --final-learning-rate=0.01 config feats.scp ark:targets exp"
    )
    assert trained_frames(frames) == pytest.approx(3 * sum(range(1, 26)), rel=0.05)
    logs = "".join(log.read_text() for log in frames.folder.glob("exp/log/*"))
    assert "WARNING" not in logs
    assert re.search(r"final model +valid \S+, 100.0% of frames", result.stderr)
    for name, text in [
        ("compute_prob_train", "Overall accuracy"),
        ("compute_prob_valid", "Overall accuracy"),
        ("progress", "Relative parameter differences"),
    ]:
        assert all(text.encode() in frames.read(f"exp/log/{name}.{i}.log") for i in range(1, 11))


def test_jobs_ramp_up_and_the_rate_follows_the_data(frames):
    frames.run(
        f"{TRAIN} --epochs=2 --initial-jobs=1 --jobs=5 --initial-learning-rate=0.1 "
        "--final-learning-rate=0.001 config feats.scp ark:targets exp"
    )
    records = [json.loads(frames.read(f"exp/log/iteration.{i}.json")) for i in range(1, 11)]
    jobs = [record["jobs"] for record in records]
    assert jobs == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert len(list(frames.folder.glob("exp/log/train.*.log"))) == sum(jobs)
    assert [record["learning_rate"] for record in records] == pytest.approx(
        [jobs[i] * 0.1 * 0.01 ** (sum(jobs[:i]) / sum(jobs[:-1])) for i in range(10)], rel=1e-4
    )
    assert sum(record["frames"] for record in records) == trained_frames(frames) == 2 * 325


def test_a_job_reads_only_its_own_shard(frames):
    """Once the data is sharded, every other utterance's files go."""
    frames.run(
        "mkdir own && for kind in feats targets; do "
        'awk -v k=$kind \'{ print $1, "own/" $1 "." k }\' feats.scp >$kind.own; done && '
        "copy-feats scp:feats.scp scp:feats.own && copy-post ark:targets scp:targets.own"
    )
    keep = "cut -f 3 exp/checkpoint/plan/train.1 | sed 's,.*,own/&.,'"
    remove = f'(cd {frames.folder}; ls own/* | grep -vF "$({keep})" | xargs rm; rm *.own)'
    option = launcher_that_first(frames, "train.1", remove)
    result = frames.attempt(f"{TRAIN} --epochs=1 {option} config feats.own scp:targets.own exp")
    assert (frames.folder / "exp/checkpoint/1.raw").exists()
    assert "No such file" in result.stderr


def test_train_sends_plain_words_and_its_needs_to_any_launcher(frames):
    write_program(frames, "utils/plain", PLAIN_LAUNCHER)
    frames.write("path.sh", 'echo "$PWD" >sourced\n')
    frames.run("head -n 12 feats.scp | tail -n 4 >few.scp")
    command = f"{TRAIN} --epochs=1 --jobs=2 --num-threads=2 config few.scp 'ark:cat targets |'"
    frames.run(f"{command} local; {command} other --mem=2G --cmd='utils/plain -q all'")
    assert frames.read("other/final.raw") == frames.read("local/final.raw")
    assert frames.read("sourced").decode() == f"{frames.folder}\n"
    call = b"-q all --mem 2G --num-threads 2 JOB=1:2 log/train.2.JOB.log bash train.2.sh JOB\n"
    assert call in frames.read("utils/calls")
    refuse = launcher_that_first(frames, "train.1", 'echo "$*"; exit 1')
    assert "--gpu 1 JOB=1:1" in frames.attempt(f"{command} gpu --gpu=1 {refuse}").stderr
    frames.stops(f"{command} none --cmd=absent", "--cmd", '"absent"')


def test_every_script_and_recipe_takes_a_launcher(shell):
    scripts = [*ROOT.glob("scripts/*.sh"), *ROOT.glob("egs/*/*.sh")]
    scripts = [shlex.quote(str(path)) for path in scripts if os.access(path, os.X_OK)]
    assert len(scripts) >= 14
    for script in scripts:
        assert "--cmd=mine " in shell.run(f"{script} --cmd mine --help").stdout, script


@pytest.mark.skipif(HAS_ADDRESS_SANITIZER, reason="it holds freed memory back")
def test_averaging_needs_no_more_memory_for_more_jobs(shell):
    shell.write("xconfig", "input name=input dim=1000\noutput-layer name=output dim=1000\n")
    shell.run("nnet-init xconfig 0.raw")

    def peak_bytes(count):
        """Through a small process, as a child's peak starts at its parent's size."""
        measure = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = f"python3 -c '{measure}' nnet-average {'0.raw ' * count} average.raw"
        return 1024 * int(shell.run(command).stdout)

    assert peak_bytes(64) < peak_bytes(2) + 2 * len(shell.read("0.raw"))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: f"\ufeff{text}\r\nalone\r\n", "bad.scp:27: expected a key and a file"),
        (lambda text: text.replace("\n", "\r"), "bad.scp:1: lines must end with LF or CRLF"),
        (lambda text: text.encode("utf-16"), "bad.scp: save it as UTF-8"),
    ],
)
def test_train_names_a_bad_line_of_an_scp_file(frames, spoil, cause):
    frames.write("bad.scp", spoil(frames.read("feats.scp").decode()))
    result = frames.attempt(f"{TRAIN} config bad.scp ark:targets exp")
    assert cause in result.stderr.splitlines()[-1]


def test_train_takes_odd_paths_everywhere(frames):
    name = 'it\'s a "$HOME", JOB \\n `x` [y] a=b'
    odd = shlex.quote(name)
    frames.run(
        f"mkdir {odd} && cp -r config targets feats.ark {shlex.quote(str(ROOT / 'scripts'))} {odd}"
        f" && ln -s {shlex.quote(str(BIN))} {odd}/bin && grep '^u2[0-3] ' feats.scp >few.scp"
    )
    frames.write(f"{name}/scp", frames.read("few.scp").decode().replace(" ", f" {name}/"))
    frames.run(f"{TRAIN} --epochs=1 --valid=few.scp config few.scp ark:targets plain")
    frames.run(
        f"JEBENA_BIN={odd}/bin {odd}/scripts/train.sh --epochs=1 --valid={odd}/scp {odd}/config"
        f" {odd}/scp ark:{odd}/targets {odd}/{odd}"
    )
    assert frames.read(f"{name}/{name}/final.raw") == frames.read("plain/final.raw")
    assert f"<h1>{name}</h1>".encode() in frames.read(f"{name}/{name}/report.html")


def test_train_follows_its_schedules(frames):
    result = frames.run(
        f"{TRAIN} --epochs=1 --jobs=2 --frames-per-job=16 --initial-learning-rate=0.1 "
        "--final-learning-rate=1e-3 --dropout-schedule=0,0@0.2,0.4@0.6,0 "
        "config feats.scp ark:targets exp"
    )
    copies = [frames.read(f"exp/log/copy.{i}.log").decode() for i in range(1, 12)]
    rates = [float(re.search(r"--learning-rate=([-.\de]+)", log)[1]) for log in copies]
    dropouts = [float(re.search(r"proportion=([-.\de]+)", log)[1]) for log in copies]
    assert rates == pytest.approx([0.1] + [0.2 * 0.01 ** (i / 10) for i in range(1, 11)], rel=1e-4)
    assert dropouts == pytest.approx([0, 0, 0, 0.1, 0.2, 0.3, 0.4, 0.3, 0.2, 0.1, 0])
    assert len(re.findall(r"^iteration +\d+/11 .* \d+:\d\d left$", result.stderr, re.M)) == 11
    assert trained_frames(frames) == sum(range(1, 26))


def test_train_does_not_count_the_jobs_of_an_earlier_run(frames):
    frames.run("mkdir -p exp/log")
    earlier = "Overall average objective function for 'output' is -99 ."
    frames.write("exp/log/train.2.7.log", earlier)
    result = frames.run(f"{TRAIN} --epochs=1 config feats.scp ark:targets exp")
    assert -5 < float(re.search(r"iteration +2/.* train (\S+)", result.stderr)[1]) < 0


def test_train_reports_utterances_that_it_cannot_use(frames):
    frames.run("sed -i '/^u20 /d' labels.txt; ali-to-post ark:labels.txt ark:targets")
    result = frames.run(f"{TRAIN} --epochs=1 config feats.scp ark:targets exp")
    assert len(re.findall(r"^train: warning: .*u20", result.stderr, re.M)) == 1
    assert trained_frames(frames) == sum(range(1, 26)) - 20


def test_train_says_why_it_can_use_no_utterance(frames):
    frames.run("grep '^u2[0-9] ' feats.scp >long.scp")
    result = frames.attempt(f"{TRAIN} --frame-subsampling-factor=2 config long.scp ark:targets exp")
    assert result.returncode == 1
    assert result.stderr.endswith("there are targets for 20 frames, and the features need 10\n")


def test_train_stops_with_the_cause_of_a_failed_job(frames):
    frames.stops(f"{TRAIN} config feats.scp ark:targets 'a|b'", "a|b: ", "choose another")
    frames.stops(f"{TRAIN} --dropout-schedule=0,2,0 config feats.scp ark:targets exp", '"2"')
    frames.run("sed -i 's/dim=1$/dim=3/; s/input-dim=2/input-dim=6/' config")
    result = frames.attempt(f"{TRAIN} config feats.scp ark:targets exp")
    assert result.returncode == 1
    assert re.match(r"train: error: nnet-train: .*\binput\b", result.stderr.splitlines()[-1])
    assert result.stderr.endswith("job train.1.1 failed, and its log is ./exp/log/train.1.1.log\n")
    assert b"error" in frames.read("exp/log/train.1.1.log.attempt2")


def run_recipe(shell, name, options):
    result = shell.run(f"{shlex.quote(str(ROOT / 'egs' / name / 'run.sh'))} {options}")
    lists = [shell.read(f"my exp/{part}.txt").decode().splitlines() for part in ("train", "test")]
    return result.stdout, *([Path(line.split("\t")[0]) for line in lines] for lines in lists)


def test_langid_splits_by_crc_and_ends_with_a_command_that_works(shell):
    voices = [
        "en_US_f_Allison",
        "es_MX_f_Allison",
        "fr_CA_f_June",
        "it_IT_m_Carlo",
        "ru_RU_f_IvrvoiceRU",
    ]
    spoken = ["tt-monkeysintro", *(f"digits/{n}" for n in range(9))]
    for number, voice in enumerate(voices):
        for folder in ("digits", "silence"):
            (shell.folder / "sounds" / voice / folder).mkdir(parents=True)
        for name in [*spoken, "silence/1", "beep", "beeperr", "ascending-2tone", "tt-monkeys"]:
            shell.write(f"sounds/{voice}/{name}.wav", tone(500 + 500 * number, seconds=0.15))
        shell.write(f"sounds/{voice}/short.wav", tone(500, seconds=0.09))
        shell.write(f"sounds/{voice}/empty.wav", tone(500, seconds=0))

    output, train, test = run_recipe(shell, "langid", "--corpus sounds --dir 'my exp'")

    def paths(names):
        return {shell.folder / "sounds" / v / f"{name}.wav" for v in voices for name in names}

    held_out = {name for name in spoken if zlib.crc32(name.encode()) % 5 == 0}
    assert set(test) == paths(held_out)
    assert set(train) == paths(set(spoken) - held_out)
    assert re.search(rf"^Accuracy: .* of {len(test)}\)$", output, re.M)
    shell.write("my.wav", tone(500))
    assert shell.run(output.splitlines()[-1]).stdout.startswith("my.wav\t")


def test_fsdd_downloads_and_holds_out_the_first_five_takes(shell):
    (shell.folder / "archive" / "recordings").mkdir(parents=True)
    for digit in (0, 7):
        for take in (0, 4, 5, 40):
            shell.write(f"archive/recordings/{digit}_ann_{take}.wav", tone(500 + 200 * digit, 0.15))
    shell.write("curl", f"#!/bin/sh\ntar -C '{shell.folder}' -cz archive\n")
    (shell.folder / "curl").chmod(0o755)
    shell.env["PATH"] = f"{shell.folder}{os.pathsep}{shell.env['PATH']}"

    output, train, test = run_recipe(shell, "fsdd", "--dir 'my exp'")

    assert {path.stem for path in test} == {"0_ann_0", "0_ann_4", "7_ann_0", "7_ann_4"}
    assert {path.stem for path in train} == {"0_ann_5", "0_ann_40", "7_ann_5", "7_ann_40"}
    assert re.search(r"^Accuracy: .* of 4\)$", output, re.M)


@pytest.mark.parametrize("model", ["xvector", "lstm", "blstm", "cnn", "attention"])
def test_each_network_of_fsdd_learns_to_tell_tones_apart(shell, model):
    (shell.folder / "recordings").mkdir()
    for digit in (0, 7):
        for take in range(3, 13):
            audio = tone(500 + 200 * digit, 0.15, seed=digit + take)
            shell.write(f"recordings/{digit}_ann_{take}.wav", audio)

    output, _, _ = run_recipe(shell, "fsdd", f"--corpus . --dir 'my exp' --model {model}")

    assert "Accuracy: 100.0% (4 of 4)" in output
    layers = (ROOT / "egs" / "fsdd" / "models" / f"{model}.xconfig").read_bytes()
    assert shell.read("my exp/model/network.xconfig").startswith(layers)


def test_fsdd_names_a_network_that_it_lacks(shell):
    shell.stops(f"{shlex.quote(str(ROOT / 'egs' / 'fsdd' / 'run.sh'))} --model=rnn", "rnn.xconfig")


def write_two_speakers(shell):
    (shell.folder / "recordings").mkdir()
    for speaker, pitch in (("ann", 500), ("bob", 520)):
        for digit in range(10):
            for take in (0, 5, 10):
                audio = tone(pitch + 300 * digit, 0.1 + take / 100, seed=digit + take)
                shell.write(f"recordings/{digit}_{speaker}_{take}.wav", audio)


def fsdd_script(name):
    return shlex.join([str(ROOT / "egs" / "fsdd" / name), "--corpus", ".", "--dir", ODD_FOLDER])


def test_the_bound_of_the_autoencoder_rises_with_training(shell):
    write_two_speakers(shell)

    def bound(epochs):
        output = shell.run(f"{fsdd_script('vae.sh')} --epochs={epochs}").stdout
        total, fit, divergence = map(float, re.findall(r"-?\d+\.\d+", output))
        assert total == pytest.approx(fit - divergence, abs=0.02)
        assert divergence > 0
        return total

    assert bound(8) > bound(1)


def test_adaptation_moves_only_the_upper_layers(shell):
    write_two_speakers(shell)
    output = shell.run(f"{fsdd_script('adapt.sh')} --speaker=bob").stdout
    assert re.fullmatch(r"base: Accuracy: .* of 10\)\nadapted: Accuracy: .* of 10\)\n", output)
    assert b"_bob_" not in shell.read(f"{ODD_FOLDER}/others.txt")
    log = shell.run("cd it* && nnet-show-progress {base,adapted}/final.raw").stderr
    changes = dict(re.findall(r"(\S+):(\S+)", re.search(r"per layer are \[(.*)\]", log)[1]))
    assert float(changes["tdnn1.affine"]) == float(changes["tdnnf3.affine"]) == 0
    assert float(changes["tdnnf4.affine"]) > 0
    shell.stops(f"{fsdd_script('adapt.sh')} --speaker=eve", "eve")
