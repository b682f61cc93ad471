"""The local launcher. cluster/ holds the Slurm one to the same contract."""

import os
import re
import signal

import pytest
from processes import Family, wait_until
from training_data import RUN_LOCAL, RUN_SLURM, SHORT, short_training, write_frames, write_program


class Contract:
    launcher = last_line = None

    def test_words_are_joined_as_by_kaldi_and_the_log_has_its_lines(self, shell):
        words = r"""printf '%s,' 'a  b' '' 'say "$x"' '$[N+1]' xNx \| tr a A \; false \| echo"""
        shell.run(f'{self.launcher} --num-threads 2 N=2:3 --mem 1G "it\'s \\$a/N%j.log" {words}')
        assert sorted(os.listdir(shell.folder / "it's $a")) == ["2%j.log", "3%j.log"]
        lines = shell.read("it's $a/3%j.log").decode().splitlines()
        assert lines[0].startswith('# printf %s, "a  b" "" ')
        assert lines[-5].startswith("# Started at ")
        assert lines[-4:-2] == ["#", 'A  b,,sAy "$x",4,x3x,']
        assert re.fullmatch(r"# Accounting: time=\d+ threads=2", lines[-2])
        assert re.fullmatch(self.last_line, lines[-1])

    def test_only_the_failed_job_is_retried_and_its_log_is_kept(self, shell):
        job = "echo ran '>>runs.JOB;' test JOB = 1 -o -e seen '||' '{' touch seen\\; exit 3\\; '}'"
        result = shell.run(f"{self.launcher} JOB=1:2 log/JOB.log {job}")
        assert (shell.read("runs.1"), shell.read("runs.2")) == (b"ran\n", b"ran\nran\n")
        assert sorted(os.listdir(shell.folder / "log")) == ["1.log", "2.log", "2.log.attempt1"]
        assert re.fullmatch(r".*: warning: job 2 ended with status 3.*attempt1\n", result.stderr)

    def test_the_last_message_has_the_job_its_log_and_its_error(self, shell):
        shell.write("1.ark", "a [ 1 ]\n")
        job = "echo '>>runs.JOB;' feat-to-dim ark:JOB.ark - '||' '{' echo bye\\; exit 7\\; '}'"
        result = shell.attempt(f"{self.launcher} --retries 1 JOB=1:2 log/JOB.log {job}")
        assert result.returncode == 1
        assert re.search(
            r"error: 1 of 2 .*job 2 .*status 7.*log/2.log: feat-to-dim: error: 2.ark",
            result.stderr.splitlines()[-1],
        )
        assert shell.read("runs.2") == b"\n\n"

    def test_a_detail_of_a_warning_is_not_taken_for_the_cause(self, shell):
        shell.write("said", "WARNING: no peer\n  Error: in progress\nsrun: error: task 1: Killed\n")
        result = shell.attempt(f"{self.launcher} --retries 1 log cat said '&&' false")
        assert "(srun: error: task 1: Killed)" in result.stderr

    def test_max_jobs_run_is_a_limit(self, shell):
        job = "mkdir busy '&&' sleep 0.1 '&&' rmdir busy"
        shell.run(f"{self.launcher} --retries 0 --max-jobs-run 1 JOB=1:3 JOB.log {job}")

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
    def test_jobs_end_with_the_launcher_even_if_they_ignore_sigterm(self, shell, number):
        shell.write("job", "trap '' TERM; touch began.$1; sleep 600 | sleep 600")
        command = f"{self.launcher} --max-jobs-run 2 JOB=1:3 JOB.log bash job JOB"
        with Family(shell, command) as family:
            wait_until(lambda: len(list(shell.folder.glob("began.*"))) == 2)
            wait_until(lambda: list(family.members().values()).count("sleep") >= 4)
            family.process.send_signal(number)
            assert family.finish() == (-number, "")
            wait_until(lambda: not family.members())
        assert len(list(shell.folder.glob("began.*"))) == 2

    @pytest.mark.parametrize(
        ("words", "cause"),
        [
            ("log", "a log and a command"),
            ("JOB=1:2 log true", "put JOB in its name"),
            ("JOB=3:2 JOB.log true", '"JOB=3:2"'),
            ("JOB=0:2 JOB.log true", '"JOB=0:2"'),
            ("JOB=1: JOB.log true", '"JOB=1:"'),
            ("--retries many log true", '--retries: expected a whole number, found "many"'),
            ("--mem", "--mem needs a value"),
        ],
    )
    def test_a_bad_command_line_is_named(self, shell, words, cause):
        shell.stops(f"{self.launcher} {words}", cause)


class TestLocal(Contract):
    launcher = RUN_LOCAL
    last_line = r"# Ended \(code 0\) at .*, elapsed time \d+ seconds"

    def test_options_of_schedulers_are_ignored(self, shell):
        shell.run(f"{RUN_LOCAL} -V -pe smp 4 -l arch=x --gpu 1 --config none --odd 1 log touch ran")
        assert (shell.folder / "ran").exists()

    @pytest.mark.parametrize(("pick", "rerun"), [("failed", "23"), ("incomplete", "3")])
    def test_pick_skips_jobs_by_their_logs(self, shell, pick, rerun):
        shell.attempt(f"{RUN_LOCAL} --retries 0 JOB=1:2 JOB.log test JOB = 1")
        shell.run(f"{RUN_LOCAL} --pick {pick} --max-jobs-run 1 JOB=1:3 JOB.log printf JOB '>>ran'")
        assert shell.read("ran").decode() == rerun


def submitted(shell, options):
    """The first words that sbatch gets, from a mock that repeats them and refuses the job."""
    write_program(shell, "bin/sbatch", '#!/bin/sh\necho "$*" >&2; exit 1\n')
    write_program(shell, "bin/scancel", "#!/bin/sh\n")
    line = shell.stops(f"PATH=$PWD/bin:$PATH {RUN_SLURM} {options} log true", "cannot submit")
    return re.search(r"submit: (.*) --parsable", line)[1]


def test_slurm_options_without_a_config(shell):
    assert submitted(shell, "--gpu 0 --mem 0") == "--ntasks-per-node=1"
    assert submitted(shell, "-p long --gpu 1 --mem=4G --num-threads 8 --time 2:00") == (
        "--ntasks-per-node=1 -p long --gres=gpu:1 --mem-per-cpu 4G --cpus-per-task 8 --time 2:00"
    )
    shell.stops(f"{RUN_SLURM} --colour red log true", "conf/slurm.conf", "--colour red")


def test_slurm_options_by_a_config_saved_on_windows(shell):
    lines = [
        "\ufeffcommand sbatch --export=PATH # A comment",
        "",
        "default gpu=0",
        "option gpu=0 -p shared",
        "option gpu=* -p gpu --gres=gpu:$0",
        "option num_threads=* -c $0",
        "option num_threads=1",
    ]
    (shell.folder / "conf").mkdir()
    shell.write("conf/slurm.conf", "\r\n".join(lines))
    assert submitted(shell, "--num-threads 1") == "--export=PATH -p shared"
    assert submitted(shell, "--gpu 2 --num-threads 3") == "--export=PATH -p gpu --gres=gpu:2 -c 3"
    shell.stops(f"{RUN_SLURM} --mem 1G log true", "conf/slurm.conf", "--mem 1G")
    shell.write("other", "command sbatch\noptoin mem=* $0\n")
    shell.stops(f"{RUN_SLURM} --config other log true", "other:2", "optoin")
    shell.stops(f"{RUN_SLURM} --config absent log true", "absent: No such file")


def test_local_jobs_share_out_only_the_gpus_that_are_visible(shell):
    write_program(shell, "bin/nvidia-smi", "#!/bin/sh\nprintf 'GPU 0\\nGPU 1\\nGPU 2\\n'\n")
    job = "mkdir busy '&&' sleep 0.1 '&&' rmdir busy"
    shell.env |= {"PATH": f"{shell.folder}/bin:{shell.env['PATH']}", "CUDA_VISIBLE_DEVICES": "2"}
    shell.run(f"{RUN_LOCAL} --retries 0 --gpu 1 JOB=1:3 JOB.log {job}")


# Records what each launch asks for and the device of its jobs, which it then runs on the CPU.
SPY = f"""#!/bin/bash
file=$(grep -o '[^ ]*[.]sh' <<<"$*")
device=$(eval "$(grep -E '^export JEBENA_DEVICE=' $file)"; echo $JEBENA_DEVICE)
echo "${{file%%.*}} $(grep -c -e --gpu <<<"$*") $device" >>"$(dirname "$0")/launches"
sed -i 's/JEBENA_DEVICE=[a-z]*/JEBENA_DEVICE=cpu/' $file
JEBENA_DEVICE=cpu exec {RUN_LOCAL} "$@"
"""


@pytest.mark.parametrize(
    ("device", "options"), [("cuda", "--cmd=./spy"), ("", "--cmd='./spy --gpu 1'")]
)
def test_just_the_jobs_that_hold_a_gpu_may_use_one(shell, device, options):
    write_frames(shell, SHORT)
    write_program(shell, "spy", SPY)
    shell.run(f"JEBENA_DEVICE={device} {short_training('exp', options)}")
    launches = {tuple(line.split(" ")) for line in shell.read("launches").decode().splitlines()}
    on_gpu = {("train", "1", device)}
    assert on_gpu < launches
    assert {launch[1:] for launch in launches - on_gpu} == {("0", "cpu")}


@pytest.mark.parametrize(
    ("device", "options", "cause"),
    [
        ("cpu", "--gpu=1", "JEBENA_DEVICE=cpu"),
        ("cpu", "--cmd='run-slurm.py --gpu=1'", "JEBENA_DEVICE=cpu"),
        ("", "--gpu=0 --cmd='run-slurm.py --gpu 1'", "disagrees"),
        ("", "--cmd='run-slurm.py --gpu 2'", "a job uses one GPU"),
    ],
)
def test_a_gpu_that_would_stay_idle_is_refused(shell, device, options, cause):
    write_frames(shell, SHORT)
    shell.stops(f"JEBENA_DEVICE={device} {short_training('exp', options)}", cause)
