"""What every program does with its command line."""

import pytest
from conftest import BIN

PROGRAMS = sorted(path.name for path in BIN.iterdir())
every_program = pytest.mark.parametrize("program", PROGRAMS)


def section(help_text, title):
    return help_text.split(f"\n{title}:\n")[1].split("\n\n")[0].strip()


@every_program
def test_help_has_a_usage_and_an_example(shell, program):
    result = shell.run(f"{program} --help")
    assert result.stdout == ""
    assert section(result.stderr, "Usage").startswith(f"{program} [options] ")
    assert f"{program} " in section(result.stderr, "Example")
    assert "--allow-commands" in section(result.stderr, "Options")


@every_program
def test_an_unknown_option_is_rejected(shell, program):
    shell.stops(f"{program} --no-such-option=1 a b", "--no-such-option")


def test_no_arguments_give_the_help_and_status_1(shell):
    result = shell.attempt("copy-feats")
    assert (result.returncode, result.stderr) == (1, shell.run("copy-feats --help").stderr)


@pytest.mark.parametrize("arguments", ["ark:a", "ark:a ark:b ark:c"])
def test_a_wrong_number_of_arguments_gives_the_usage_and_status_1(shell, arguments):
    shell.stops(f"copy-feats {arguments}", "usage: copy-feats")
    assert shell.attempt(f"copy-feats {arguments}").returncode == 1


def test_an_option_after_the_arguments_is_pointed_out(shell):
    shell.stops("copy-feats ark:a ark:b --compress=true", "move", "--compress=true")


def test_the_command_is_echoed_as_a_shell_would_read_it(shell):
    echo = shell.run("feat-to-len 'ark:true |'").stderr
    assert echo == "feat-to-len 'ark:true |' \n"
    assert shell.run("feat-to-len --print-args=false 'ark:true |'").stderr == ""


def test_the_command_line_wins_over_a_config_file(shell):
    shell.write("conf", "--scale=2  # doubled\n--change_dim=3\n")
    shell.write("v", "[ 1 2 ]\n")
    result = shell.run("copy-vector --scale=3 --config=conf --binary=false v -")
    assert result.stdout == " [ 3 6 0 ]\n"
