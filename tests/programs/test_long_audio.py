"""--cut-after reads a recording a little at a time, and cuts it at pauses."""

import array
import random

import pytest
from conftest import file_size_cap, shared_folder
from test_audio_formats import cases

RATE = 16000
SECONDS = 36
FBANK = "compute-fbank-feats --dither=0 --allow-downsample --mix-channels"
# Most are over a megabyte, and so are not copied into memory.
FORMATS = {
    "a.wav": "",
    "float.wav": "-c:a pcm_f32le",
    "stereo.aiff": "-ac 2",
    "a.flac": "-ar 32000",
    "a.mp3": "-ar 32000 -b:a 320k",
    "a.ogg": "",
    "a.m4a": "",
    "a.mkv": "-c:a pcm_s16le",
    "tracks.ogg": "-map 0",
    "tracks.m4a": "-map 0",
}


def is_pause(seconds):
    return seconds % 2.5 >= 2.2


@shared_folder
def recordings(shell):
    noise = random.Random(0)
    levels = (30 if is_pause(i / RATE) else 3000 for i in range(SECONDS * RATE))
    samples = array.array("h", (round(noise.uniform(-1, 1) * level) for level in levels))
    shell.write("raw", samples.tobytes())
    outputs = " ".join(f"-map 0 {options} {name}" for name, options in FORMATS.items())
    shell.run(f"ffmpeg -v error -f s16le -ar {RATE} -i raw {outputs}")
    whole = shell.read("a.wav")
    shell.write("joined.wav", whole * 2)
    shell.write("cut-short.wav", whole[:-10001])
    shell.write("chained.ogg", shell.read("a.ogg") * 2)


@pytest.mark.parametrize("name", cases(*FORMATS, "joined.wav", "cut-short.wav", "chained.ogg"))
def test_audio_that_needs_no_cut_gives_the_same_features_and_warnings(shell, recordings, name):
    shell.write("scp", f"u {recordings / name}\n")
    whole = shell.run(f"{FBANK} --print-args=false scp:scp ark:whole")
    parts = shell.run(f"{FBANK} --print-args=false --cut-after=100 scp:scp ark:parts")
    assert shell.read("parts") == shell.read("whole")
    assert parts.stderr == whole.stderr


@pytest.mark.parametrize("source", ["{}/a.wav", "{}/a.mp3", "cat {}/a.flac |"])
def test_the_cuts_fall_in_pauses_and_lose_nothing(shell, recordings, source):
    shell.write("scp", f"u {source.format(recordings)}\n")
    shell.run(f"{FBANK} --cut-after=10 --write-utt2dur=ark,t:durations scp:scp ark:feats")
    end = 0
    for key, seconds in map(str.split, shell.read("durations").decode().splitlines()):
        assert key == (f"u.{round(end * 1000)}" if end else "u")
        assert end == 0 or is_pause(end)
        assert 0 < float(seconds) <= 10
        end += float(seconds)
    assert end == pytest.approx(SECONDS)


def test_a_full_disk_is_not_blamed_on_the_audio(shell, recordings):
    shell.write("scp", f"u {recordings}/a.wav\n")
    line = shell.stops(f"{file_size_cap(20)} {FBANK} --cut-after=3 scp:scp ark:feats", "feats")
    assert "audio" not in line


def test_a_piece_must_have_room_for_a_pause(shell):
    shell.stops(f"{FBANK} --cut-after=1 scp:scp ark:feats", "--cut-after", "3 or more")


def test_choose_class_weighs_the_pieces_of_a_recording_by_their_frames(shell):
    shell.write("scores", "a [ 0 -1 ]\na.500 [ -1 0\n -1 0 ]\nb.500 [ 0 -1 ]\n")
    joined = shell.run("choose-class --join-pieces ark:scores -").stdout
    assert [line.split()[:2] for line in joined.splitlines()] == [["a", "1"], ["b.500", "0"]]
    assert len(shell.run("choose-class ark:scores -").stdout.splitlines()) == 3
