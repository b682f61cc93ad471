"""jebena run on a stream."""

import json
import os
import pty
import select
import subprocess

import pytest
from conftest import HANG_SECONDS
from tone_language import PAUSE
from tone_models import RATE, as_wav, quiet, talk

SENTENCES = [["ab", "cad"], ["dbd"], ["da", "bc", "acb"]]
LINES = [" ".join(words).upper() for words in SENTENCES]


def words_in(output):
    return [word for line in output.splitlines() for word in json.loads(line)["words"]]


def start(shell, *words, **streams):
    return subprocess.Popen(
        ["jebena", "run", *words, "-"],
        cwd=shell.folder,
        env=shell.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        **streams,
    )


@pytest.mark.parametrize("model", ["ours", "ivectors", "imported"])
def test_a_stream_gives_the_words_of_the_file(with_models, model):
    with_models.write("a.wav", as_wav(talk(SENTENCES, pause=1.5)))
    run = f"jebena run --format=json {model}"
    of_file = words_in(with_models.run(f"{run} a.wav").stdout)
    assert of_file
    for source in "cat a.wav", "tail -c +45 a.wav", "ffmpeg -v error -i a.wav -f wav -":
        heard = words_in(with_models.run(f"{source} | {run} -").stdout)
        assert [word["word"] for word in heard] == [word["word"] for word in of_file]
        assert [w["start"] for w in heard] == pytest.approx([w["start"] for w in of_file], abs=0.02)


def test_each_utterance_needs_no_audio_beyond_its_pause(with_models):
    with start(with_models, "ours") as process:
        for sentence, line in zip(SENTENCES, LINES, strict=True):
            process.stdin.write(talk([sentence]) + quiet(0.6 + 0.1 - PAUSE))
            assert select.select([process.stdout], [], [], HANG_SECONDS)[0]
            assert process.stdout.readline().decode() == f"{line}\n"
        assert process.communicate()[0] == b""
    assert process.returncode == 0


@pytest.mark.parametrize("model", ["ours", "pair"])
def test_a_terminal_shows_the_words_so_far(with_models, model):
    ours, theirs = pty.openpty()
    with_models.env["TERM"] = "xterm"
    with start(with_models, model, stderr=theirs) as process:
        process.stdin.write(talk([["cad", *["ab", "da"] * 8]]))
        shown = b""
        while b"CAD" not in shown and select.select([ours], [], [], HANG_SECONDS)[0]:
            shown += os.read(ours, 4096)
        assert b"CAD" in shown
        assert b"\033" not in process.communicate()[0]
    os.close(ours)
    os.close(theirs)


def test_other_rates_and_channels(with_models):
    with_models.write("a.wav", as_wav(talk(SENTENCES, pause=1)))
    convert = "ffmpeg -v error -i a.wav"
    for command in (
        f"{convert} -ar 44100 -ac 2 -c:a pcm_f32le -f wav - | jebena run ours -",
        f"{convert} -ar {2 * RATE} -f s16le - | jebena run --sample-rate={2 * RATE} ours -",
    ):
        assert with_models.run(command).stdout.splitlines() == LINES


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("jebena run ours - </dev/null", "standard input: expected audio, found no data"),
        ("jebena run ours - <a.flac", "must be WAV or raw, found FLAC"),
        ("head -c 30 a.wav | jebena run ours -", "ends inside its header"),
        ("jebena run ours - a.wav <a.wav", "no other audio"),
    ],
)
def test_a_bad_stream(with_models, command, cause):
    with_models.write("a.wav", as_wav(quiet(1)))
    with_models.run("ffmpeg -v error -i a.wav a.flac")
    with_models.stops(command, cause)
