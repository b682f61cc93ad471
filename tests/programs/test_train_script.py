"""scripts/train.sh: its data, schedules, launchers and errors."""

import itertools
import json
import os
import re
import shlex

import pytest
from conftest import BIN, HAS_ADDRESS_SANITIZER, ROOT
from training_data import PLAIN_LAUNCHER, TRAIN, launcher_that_first, write_frames, write_program


@pytest.fixture
def frames(shell):
    write_frames(shell, range(1, 26))
    return shell


def iterations(shell):
    return [json.loads(line) for line in shell.read("exp/report.jsonl").splitlines()[:-1]]


def trained_frames(shell):
    return sum(each["frames"] for each in iterations(shell))


def test_train_learns_from_every_frame_of_every_epoch(frames):
    # No utterance is longer than a chunk.
    result = frames.run(
        f"{TRAIN} --epochs=3 --jobs=3 --num-frames=25 --minibatch-size=2 --valid=feats.scp "
        "--initial-learning-rate=0.1 --final-learning-rate=0.01 config feats.scp ark:targets exp"
    )
    assert trained_frames(frames) == 3 * sum(range(1, 26))
    logs = "".join(log.read_text() for log in frames.folder.glob("exp/log/*"))
    assert "WARNING" not in logs
    assert re.search(r"final model +valid \S+, 100.0% of frames", result.stderr)
    for each in iterations(frames):
        assert set(each["accuracy"]["output"]) == {"train", "valid"}
        assert each["relative_change"]["a"] > 0


def test_the_minibatch_ramps_up_and_the_rate_follows_the_data(frames):
    frames.run(
        f"{TRAIN} --epochs=20 --initial-jobs=1 --jobs=5 --minibatch-size=1"
        " --initial-learning-rate=0.1 --final-learning-rate=0.001 config feats.scp ark:targets exp"
    )
    records = iterations(frames)
    jobs = [record["jobs"] for record in records]
    assert (jobs, {*jobs}) == (sorted(jobs), {1, 2, 3, 4, 5})
    done = itertools.accumulate(record["frames"] / (20 * 325) for record in records)
    assert [record["learning_rate"] / record["jobs"] for record in records] == pytest.approx(
        [0.1 * 0.01**fraction for fraction in done], rel=0.08
    )
    assert trained_frames(frames) == 20 * 325


def test_train_sends_plain_words_and_its_needs_to_any_launcher(frames):
    write_program(frames, "utils/plain", PLAIN_LAUNCHER)
    frames.write("path.sh", 'echo "$PWD" >sourced\n')
    frames.run("head -n 12 feats.scp | tail -n 4 >few.scp")
    command = f"{TRAIN} --epochs=1 --jobs=2 --num-threads=2 config few.scp 'ark:cat targets |'"
    frames.run(f"{command} local; {command} other --mem=2G --cmd='utils/plain -q all'")
    assert frames.read("other/final.raw") == frames.read("local/final.raw")
    assert frames.read("sourced").decode() == f"{frames.folder}\n"
    call = b"-q all --mem 2G --num-threads 4 log/train.log bash train.sh\n"
    assert call in frames.read("utils/calls")
    refuse = launcher_that_first(frames, "train", 'echo "$*"; exit 1')
    assert "--gpu 2 log/train.log" in frames.attempt(f"{command} gpu --gpu=1 {refuse}").stderr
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
        (lambda text: text + text, 'bad.scp:26: the key "u1" occurs twice'),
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
        f"{TRAIN} --epochs=2 --jobs=2 --minibatch-size=1 --frames-per-job=25"
        " --dropout-schedule=0,0@0.2,0.4@0.6,0 config feats.scp ark:targets exp"
    )
    assert [each["step"] for each in iterations(frames)] == list(range(2, 27, 2))
    fractions = [(each["step"] - 1) / 25 for each in iterations(frames)]
    assert [each["dropout"] for each in iterations(frames)] == pytest.approx(
        [max(0, 0.4 - abs(x - 0.6)) for x in fractions], abs=0.03
    )
    assert len(re.findall(r"^iteration +\d+/13 .* \d+:\d\d left$", result.stderr, re.M)) == 13


def test_train_reports_utterances_that_it_cannot_use(frames):
    frames.run("sed -i '/^u20 /d' labels.txt; ali-to-post ark:labels.txt ark:targets")
    result = frames.run(f"{TRAIN} --epochs=1 config feats.scp ark:targets exp")
    (warning,) = re.findall(r"^train: warning: .*", result.stderr, re.M)
    assert re.search('feats.scp: key "u20": ark:targets has no entry', warning)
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
    assert re.match(
        r"train: error: nnet-index-data: feats.scp: .*input has dim 3",
        result.stderr.splitlines()[-1],
    )
    assert result.stderr.endswith(
        "job index.train.1 failed, and its log is exp/log/index.train.1.log\n"
    )
    assert b"error" in frames.read("exp/log/index.train.1.log.attempt2")


def test_the_scripts_are_short_and_have_no_awk():
    files = [path for path in (ROOT / "scripts").rglob("*") if path.suffix in (".sh", ".awk")]
    texts = [path.read_text() for path in files]
    assert sum(text.count("\n") for text in texts) <= 700
    assert not any("awk" in text for text in texts)
