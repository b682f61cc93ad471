"""Which files of a training list are left out, and which are held out."""

import math
import os
import re
import shutil
import struct

import pytest
from steps import STEP, write_entries
from tones import tone

TRAIN = "jebena train --dim=8 --strides=3 --epochs=1"


def float_wav(samples):
    data = struct.pack(f"<{len(samples)}f", *samples)
    head = b"WAVEfmt " + struct.pack("<IHHIIHH", 16, 3, 1, 8000, 32000, 4, 32)
    body = head + b"data" + struct.pack("<I", len(data)) + data
    return b"RIFF" + struct.pack("<I", len(body)) + body


BAD_FILES = {
    "empty.wav": (b"", "the file is empty"),
    "header.wav": (tone(400)[:44], "no samples"),
    "text.wav": (b"not audio at all", "cannot read audio"),
    "click.wav": (tone(400, seconds=0.001), "too short"),
    "nan.wav": (float_wav([0.1, math.nan] * 400), "NaN"),
    "huge.wav": (float_wav([1e30, -1e30] * 400), "out of range"),
}


def write_list(shell, good, bad=()):
    shell.write("low.wav", tone(400, seconds=0.1))
    shell.write("high.wav", tone(1400, seconds=0.1))
    lines = [f"{name}.wav\t{name}\n" for name in ["low", "high"] * (good // 2)]
    shell.write("list", "".join(lines + [f"{name}\tlow\n" for name in bad]))


def test_wav_probe_sorts_good_audio_from_bad(shell):
    shell.write("good.wav", tone(400, seconds=0.25, rate=11025, channels=2))
    for name, (content, _) in BAD_FILES.items():
        shell.write(name, content)
    shell.write("wav.scp", "".join(f"{name} {name}\n" for name in [*BAD_FILES, "good.wav", "no"]))
    shell.run("wav-probe --min-duration=0.005 wav.scp good bad")
    assert shell.read("good").split()[:-1] == [b"good.wav", b"0.2500", b"11025"]
    causes = dict(line.split("\t") for line in shell.read("bad").decode().splitlines())
    assert "No such file" in causes.pop("no")
    assert list(causes) == list(BAD_FILES)
    assert all(words in causes[name] for name, (_, words) in BAD_FILES.items())


def test_bad_files_are_left_out_listed_and_summed_up_until_they_are_mended(shell):
    for name, (content, _) in BAD_FILES.items():
        shell.write(name, content)
    os.mkfifo(shell.folder / "pipe")
    bad = ["gone.wav", *BAD_FILES, "pipe", "lost.wav"]
    write_list(shell, 36, bad)
    shell.write("list", shell.read("list") + b"gone.wav\tonly here\n" + b"low.wav\tlow\n" * 4)

    messages = shell.run(f"{TRAIN} list out/model/").stderr

    (warning,) = [line for line in messages.splitlines() if "left out" in line]
    assert warning.startswith(
        "train-classifier: warning: left out 10 of 50 files: no such file (3)"
    )
    assert warning.endswith("list:37: gone.wav: no such file; see out/model.left-out.txt")
    listed = [
        line.split(": ") for line in shell.read("out/model.left-out.txt").decode().splitlines()
    ]
    assert [row[:2] for row in listed] == [
        [f"list:{line}", name] for line, name in enumerate([*bad, "gone.wav"], 37)
    ]
    assert shell.read("out/model/labels.txt") == b"high\nlow\n"
    assert 'no file is left of the label "only here"' in messages
    assert "audio of 40 files" in messages

    write_list(shell, 4)
    shell.run(f"{TRAIN} --overwrite list out/model")
    assert os.listdir(shell.folder / "out") == ["model"]


def test_too_many_bad_files_stop_the_training_and_are_listed(shell):
    write_list(shell, 10, ["a.wav", "b.wav", "c.wav"])
    result = shell.attempt(f"{TRAIN} list model")
    assert result.returncode == 1
    assert re.fullmatch(r".*: error: 3 of 13 files .* 20%.*model.left-out.txt\n", result.stderr)
    assert [path.name for path in shell.folder.glob("model*")] == ["model.left-out.txt"]


def test_digital_silence_is_left_out_unless_a_label_stands_for_it(shell):
    shell.write("mute.wav", float_wav([0.25] * 800))
    write_list(shell, 10, ["mute.wav"])
    shell.write("list", shell.read("list") + b"mute.wav\tnothing\n" * 2)
    shell.run(f"{TRAIN} list model")
    assert shell.read("model.left-out.txt") == b"list:11: mute.wav: the audio is digital silence\n"
    assert shell.read("model/labels.txt") == b"high\nlow\nnothing\n"
    assert re.search(r"warning: mute.wav: .*silence", shell.run("jebena run model mute.wav").stderr)


def test_a_list_whose_paths_are_all_wrong_gets_advice(shell):
    shell.write("list", "a.wav\tx\nb.wav\ty\n")
    shell.stops(f"{TRAIN} list model", "list:1: a.wav: no such file", "current folder")


def step(shell, command, rows):
    """Runs a step on (path, label, speaker, seconds, sample rate) for each file."""
    write_entries(shell, rows)
    shell.write("audio.tsv", "".join(f"{n}\t{r[3]}\t{r[4]}\t1\n" for n, r in enumerate(rows)))
    shell.write("usable.keys", "".join(f"{n}\n" for n in range(len(rows))))
    return shell.attempt(f"{STEP} {command}")


def files(count, label="", speaker=None, seconds=3, rate=16000):
    paths = [f"{label}{speaker}{n}.wav" for n in range(count)]
    return [(path, label, speaker or path, seconds, rate) for path in paths]


@pytest.mark.parametrize(
    ("rows", "rate"),
    [
        (files(5, rate=8000), 8000),
        (files(5, rate=11025), 11025),
        (files(1000, rate=44100) + files(1, rate=8000), 16000),
        (files(70, rate=16000) + files(30, rate=8000), 8000),
        (files(99, rate=48000) + files(1, seconds=300, rate=8000), 8000),
        (files(80, rate=48000) + files(18, rate=11025) + files(2, rate=8000), 11025),
    ],
)
def test_the_sample_rate_is_one_that_nearly_all_speech_reaches(shell, rows, rate):
    assert step(shell, "sample_rate", rows).stdout == f"{rate}\n"


@pytest.mark.parametrize(
    ("total", "audio", "text", "goes_on"),
    [
        (100, 20, 0, True),
        (100, 21, 0, False),
        (100, 20, 30, True),
        (100, 1, 50, False),
        (3, 2, 0, True),
        (2, 1, 1, False),
    ],
)
def test_the_limits_on_faults(shell, total, audio, text, goes_on):
    shell.run("mkdir faults")
    shell.write("faults/audio.tsv", "".join(f"{n}\tdamaged: at {n}\n" for n in range(audio)))
    lines = (f'{audio + n}\t"{n}:00" has no spelling\n' for n in range(text))
    shell.write("faults/text.tsv", "".join(lines))
    result = step(shell, "leave_out left", files(total))
    assert (result.returncode == 0) == goes_on
    assert f"damaged ({audio})" in result.stdout + result.stderr
    assert not text or f"has no spelling ({text})" in result.stdout + result.stderr
    assert not goes_on or int(shell.read("usable.keys").split()[0]) == audio + text


def split(shell, command, rows):
    """Returns the rows that are trained on, and those that are held out."""
    result = step(shell, f"split {command}", rows)
    assert result.returncode == 0, result.stderr
    keys = [list(map(int, shell.read(f"{part}.keys").split())) for part in ("train", "valid")]
    assert sorted(keys[0] + keys[1]) == list(range(len(rows)))
    return [[rows[key] for key in part] for part in keys]


def speakers(*sizes, **settings):
    return [row for n, size in enumerate(sizes) for row in files(size, speaker=f"{n}", **settings)]


def seconds(rows):
    return sum(row[3] for row in rows)


@pytest.mark.parametrize(
    ("rows", "fewest"),
    [
        (speakers(*[10] * 50), 5),
        (speakers(300, 300, *[30, 5, 12] * 8), 3),
        (speakers(*[50] * 6), 1),
        (speakers(3, 15, 82), 1),
        (files(200), 20),
    ],
)
def test_whole_speakers_are_held_out_by_amount_of_speech(shell, rows, fewest):
    train, valid = split(shell, "speakers 10", rows)
    assert 0.06 <= seconds(valid) / seconds(rows) <= 0.175
    assert len({row[2] for row in valid}) >= fewest
    assert not {row[2] for row in train} & {row[2] for row in valid}


@pytest.mark.parametrize(
    "rows", [speakers(100), speakers(2, 98), speakers(50, 50), files(2) * 50, files(1) * 100]
)
def test_files_are_held_out_where_no_speakers_come_near(shell, rows):
    assert len(split(shell, "speakers 10", rows)[1]) == 10


def test_a_speaker_in_two_spellings_is_not_on_both_sides(shell):
    rows = [row for n in range(10) for case in "sS" for row in files(5, speaker=f"{case}{n}")]
    train, valid = split(shell, "speakers 5", rows[:80] + files(90, speaker="host"))
    assert valid
    assert not {row[2].lower() for row in train} & {row[2].lower() for row in valid}


def test_audio_and_features_that_would_not_fit_the_disk_are_not_begun(shell):
    free = shutil.disk_usage(shell.folder).free
    rows = files(1, seconds=free / 40000)
    assert step(shell, "check_space 16000", rows).returncode == 0
    assert "No space left on device" in step(shell, "check_space 16000 40", rows).stderr


def test_what_is_held_out_is_spread_over_the_list(shell):
    _, valid = split(shell, "speakers 10", speakers(*[2] * 100))
    assert {int(row[2]) // 20 for row in valid} == set(range(5))


def test_at_most_about_an_hour_is_held_out(shell):
    _, valid = split(shell, "speakers 10", speakers(*[20] * 500, seconds=30))
    assert seconds(valid) == 3600


@pytest.mark.parametrize("by", ["speakers", "labels"])
@pytest.mark.parametrize(("count", "percent", "held"), [(9, 0, 0), (1, 50, 0), (2, 1, 1)])
def test_one_file_of_several_is_held_out_unless_none_is_wanted(shell, by, count, percent, held):
    assert len(split(shell, f"{by} {percent}", files(count))[1]) == held


def test_every_label_with_several_files_is_held_out_and_trained_on(shell):
    rows = files(200, "common") + files(3, "rare") + files(1, "single")
    _, valid = split(shell, "labels 5", rows)
    assert [row[1] for row in valid] == ["common"] * 10 + ["rare"]


def test_a_file_that_is_listed_twice_is_not_on_both_sides(shell):
    train, valid = split(shell, "labels 10", files(50, "dog") * 2)
    assert len(valid) == 10
    assert not set(train) & set(valid)
