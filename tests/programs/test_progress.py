"""Long work shows its progress on a terminal, and nowhere else."""

import contextlib
import os
import pty
import re
import subprocess

import pytest
from conftest import ROOT

# Each entry takes a while, whatever the machine.
SLOW_TABLE = "".join(f"key{n} sleep 0.2; echo [ {n} ] |\n" for n in range(10))


def on_terminal(shell, command):
    """Returns all that the terminal was sent."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=shell.folder,
        env={**shell.env, "TERM": "xterm"},
        stdin=subprocess.DEVNULL,
        stdout=theirs,
        stderr=theirs,
    ) as process:
        os.close(theirs)
        sent = b""
        with contextlib.suppress(OSError):  # That is how a terminal ends.
            while piece := os.read(ours, 4096):
                sent += piece
    os.close(ours)
    assert process.returncode == 0, sent
    return sent.decode()


def left_on_screen(sent):
    """Each line, after all overwriting and erasing."""
    lines = []
    for line in re.sub(r"\033\[\?7[hl]", "", sent).split("\n"):
        shown = ""
        for text in line.split("\r"):
            shown = text.replace("\033[K", "") + ("" if "\033[K" in text else shown[len(text) :])
        lines.append(shown)
    return lines


@pytest.fixture
def slow(shell):
    shell.write("slow.scp", SLOW_TABLE)
    return shell


def test_one_program_of_a_pipe_shows_its_progress_and_leaves_no_trace(slow):
    command = "copy-vector scp:slow.scp ark,f:- | copy-vector ark:- ark:out"
    sent = on_terminal(slow, command)
    percents = re.findall(r"copy-vector: (\d+)%, \d+:\d\d left, \d+ entries from slow.scp", sent)
    assert percents
    assert percents == sorted(percents, key=int)
    assert "from standard input" not in sent[: sent.rindex("from slow.scp")]
    assert sorted(left_on_screen(sent)) == sorted(slow.run(command).stderr.split("\n"))


@pytest.mark.parametrize("ending", ["ark,t:-", "ark:out 2>log; cat log"])
def test_neither_data_nor_a_log_is_mixed_with_progress(slow, ending):
    sent = on_terminal(slow, f"copy-vector scp:slow.scp {ending}")
    assert "Done 10 entries" in sent
    assert "\033" not in sent


def test_a_script_shows_how_far_its_jobs_have_come(slow):
    slow.write("slow.scp", SLOW_TABLE.replace("0.2", "0.35"))
    slow.write(
        "script.py",
        f"""if True:
        import sys
        from pathlib import Path
        sys.path.insert(0, "{ROOT}/scripts/lib")
        from jebena.script.jobs import PART, Jobs, LaunchOptions
        jobs = Jobs(LaunchOptions(""))
        with jobs.scratch_in(Path()):
            lines = Path("slow.scp").read_text().splitlines()
            jobs.launch_parts("copying", lines, "copy-vector", "scp:" + PART, "ark:/dev/null")
        print("ok")""",
    )
    sent = on_terminal(slow, "python3 -B script.py --data-jobs=1")
    assert re.search(r"copying \d+% \d+:\d\d\r", sent)
    assert left_on_screen(sent) == ["ok", ""]
