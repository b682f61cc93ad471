"""scripts/train.sh: its data, schedules, launchers and errors."""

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
