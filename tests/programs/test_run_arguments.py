"""The audio that `jebena run` takes: files, folders and lists."""

import pytest
from tones import tone


@pytest.fixture
def user(shell):
    """An untrained classifier, and some audio."""
    shell.run("mkdir -p model clips/deep/er clips/.hidden 'clips/not.wav'")
    shell.write("model/format", "jebena-classifier 1\n")
    shell.write("model/cmvn.conf", "")
    shell.write("model/compute.conf", "")
    shell.write("model/mfcc.conf", "--sample-frequency=8000\n")
    shell.write("model/labels.txt", "yes\nno\n")
    shell.write("xconfig", "input name=input dim=13\noutput-layer name=output dim=2\n")
    shell.run("nnet-init xconfig model/final.raw")
    for name in ("b c.wav", "a.WAV", "deep/er/é.wav", ".hidden/x.wav"):
        shell.write(f"clips/{name}", tone(400, seconds=0.05))
    for name in ("._a.WAV", "notes.txt"):
        shell.write(f"clips/{name}", "no audio")
    return shell


def names(shell, command):
    return [line.split("\t")[0] for line in shell.run(command).stdout.splitlines()]


def test_a_folder_gives_its_audio_in_order_and_once(user):
    user.run("ln -s .. clips/deep/up")
    expected = ["clips/a.WAV", "clips/b c.wav", "clips/deep/er/é.wav"]
    assert names(user, "jebena run model clips/") == expected


@pytest.mark.parametrize(
    "command",
    [
        "jebena run --list=list model",
        "jebena run --list list model",
        "jebena run model --list list",
        "jebena run --list - model <list",
        "cat list | jebena run --list=- model",
    ],
)
def test_a_list_is_read_as_people_save_it(user, command):
    lines = ['\ufeff"clips/b c.wav"\tthe words\tann', "", " clips/a.WAV dog", "clips/b c.wav"]
    user.write("list", "\r\n".join(lines))
    assert names(user, command) == ["clips/b c.wav", "clips/a.WAV", "clips/b c.wav"]


def test_files_folders_and_lists_mix(user):
    user.write("list", "clips/b c.wav\n")
    command = "echo clips/a.WAV | jebena run --list list --list - model clips/deep clips/.hidden/*"
    expected = ["clips/deep/er/é.wav", "clips/.hidden/x.wav", "clips/b c.wav", "clips/a.WAV"]
    assert names(user, command) == expected


def test_a_list_may_be_longer_than_a_command_line(user):
    path = "./" * 1500 + "clips/a.WAV"
    user.write("list", f"{path}\n" * 200)
    limit = "ulimit -s 1024;"  # Arguments get a quarter of the stack.
    assert "too long" in user.attempt(f"{limit} jebena run model $(cat list)").stderr
    assert names(user, f"{limit} jebena run --list=list model") == [path] * 200


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("jebena run model", ["wrong number of arguments"]),
        ("jebena run model clips/not.wav", ["clips/not.wav: no file in it ends in", ".flac"]),
        ("jebena run --list=absent model", ["absent: no such file"]),
        ("jebena run --list=- model clips", ["standard input: the list is empty"]),
        ("echo x.wav | jebena run --list - model", ["standard input:1: x.wav: no such file"]),
        ("ls clips/*.txt | jebena run --list - model clips", ["input:1: clips/notes.txt: cannot"]),
    ],
)
def test_audio_that_cannot_be_had_is_named(user, command, words):
    user.stops(command, *words)
