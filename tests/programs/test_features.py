"""The programs that compute and transform features."""

import io
import math
import random
import re
import struct
import wave

import pytest

MFCC = "compute-mfcc-feats --sample-frequency=8000"
PROGRAMS = [
    "add-deltas",
    "apply-cmvn",
    "apply-cmvn-sliding",
    "compute-cmvn-stats",
    "compute-fbank-feats",
    "compute-mfcc-feats",
    "compute-vad",
    "extract-segments",
    "select-voiced-frames",
    "splice-feats",
    "wav-copy",
    "wav-to-duration",
]
TEXT_FILES = {
    "wav.scp": "a1 a1.wav\na2 a2.wav\nb1 b1.wav\n",
    "segments": "a1 a1 0 0.2\na2 a2 0.05 -1\nb1 b1 0.1 0.25\n",
    "utt2spk": "a1 a\na2 a\nb1 b\n",
    "spk2utt": "a a1 a2\nb b1\n",
    "mfcc.conf": "--sample-frequency=8000 # telephone speech\n--num-ceps=5\n",
}


def wav(samples, rate):
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(struct.pack(f"<{len(samples)}h", *samples))
    return file.getvalue()


def noise(seed, rate=8000, seconds=0.3):
    generator = random.Random(seed)
    return wav([generator.randint(-3000, 3000) for _ in range(round(rate * seconds))], rate)


def tone(hertz, seconds, rate):
    angles = (2 * math.pi * hertz * i / rate for i in range(round(rate * seconds)))
    return wav([round(10000 * math.sin(angle)) for angle in angles], rate)


def matrices(result):
    """The text archive on standard output, as {key: rows}."""
    return {
        key: [[float(word) for word in line.split()] for line in body.splitlines() if line.strip()]
        for key, body in re.findall(r"(\S+)\s+\[([^]]*)]", result.stdout)
    }


@pytest.fixture
def data(shell):
    """A shell in a data directory of three recordings by two speakers."""
    for key in ("a1", "a2", "b1"):
        shell.write(f"{key}.wav", noise(key))
    for name, text in TEXT_FILES.items():
        shell.write(name, text)
    return shell


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_example_in_the_help_works(data, program):
    for key in ("a1", "a2", "b1"):
        data.write(f"{key}.wav", noise(key, rate=16000))
    data.run(
        "compute-mfcc-feats scp:wav.scp ark,scp:made.ark,feats.scp &&"
        "compute-cmvn-stats --spk2utt=ark:spk2utt scp:feats.scp ark,scp:stats.ark,cmvn.scp &&"
        "compute-vad scp:feats.scp ark,scp:voice.ark,vad.scp"
    )
    usage = data.run(f"{program} --help").stderr
    example = re.findall(rf"{program} .*\b(?:ark|scp)[:,].*", usage.split("Example")[1])[0]
    assert "Done 3 entries, skipped 0" in data.run(example).stderr


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\t").replace("\n", "  \n").rstrip("\n"),
        lambda text: "\n" + text.replace("\n", "\n\n"),
        lambda text: "\ufeff" + text,
    ],
    ids=["crlf", "tabs", "blank-lines", "byte-order-mark"],
)
def test_the_way_a_text_file_was_saved_makes_no_difference(data, name, retype):
    """Row 1, Row 2, Row 3, Row 4, Row 7, Row 8."""
    recipe = (
        "extract-segments scp:wav.scp segments ark:- |"
        "compute-mfcc-feats --config=mfcc.conf ark:- ark:feats.ark &&"
        "compute-cmvn-stats --spk2utt=ark:spk2utt ark:feats.ark ark:cmvn.ark &&"
        "apply-cmvn --utt2spk=ark:utt2spk ark:cmvn.ark ark:feats.ark ark,t:-"
    )
    expected = data.run(recipe)
    assert list(matrices(expected)) == ["a1", "a2", "b1"]
    data.write(name, retype(TEXT_FILES[name]))
    found = data.run(recipe)
    assert found.stdout == expected.stdout
    assert "WARNING" not in found.stderr


def test_dither_depends_on_the_key_and_the_seed_but_not_on_the_job(data):
    data.write("wav.scp", "x a1.wav\ny a1.wav\n")
    data.write("part.scp", "y a1.wav\n")
    whole = matrices(data.run(f"{MFCC} scp:wav.scp ark,t:-"))
    assert whole["x"] != whole["y"]
    assert matrices(data.run(f"{MFCC} scp:part.scp ark,t:-"))["y"] == whole["y"]
    assert matrices(data.run(f"{MFCC} --srand=1 scp:part.scp ark,t:-"))["y"] != whole["y"]


@pytest.mark.parametrize(("rate", "flag"), [(16000, "downsample"), (4000, "upsample")])
def test_audio_at_another_rate_is_skipped_unless_resampling_is_allowed(data, rate, flag):
    """Row 22."""
    data.write("a2.wav", noise(0, rate))
    result = data.warns(f"{MFCC} scp:wav.scp ark,t:-", '"a2"', f"{rate} Hz", "8000", flag)
    assert list(matrices(result)) == ["a1", "b1"]
    assert len(matrices(data.run(f"{MFCC} --allow-{flag} scp:wav.scp ark,t:-"))["a2"]) == 28


@pytest.mark.parametrize(("speed", "rate"), [(0.9, 16000), (1.1, 16000), (1.25, 44100)])
def test_speed_makes_a_tone_shorter_and_higher(shell, speed, rate):
    def loudest_filters(audio, flags=""):
        shell.write("a.wav", audio)
        result = shell.run(f"compute-fbank-feats --num-mel-bins=80 {flags} scp:wav.scp ark,t:-")
        return [row.index(max(row)) for row in matrices(result)["a"]]

    shell.write("wav.scp", "a a.wav\n")
    found = loudest_filters(tone(1000, 1, rate), f"--speed={speed} --allow-downsample")
    assert found == loudest_filters(tone(1000 * speed, 1 / speed, 16000))
    assert found[0] != loudest_filters(tone(1000, 1, 16000))[0]


def test_the_status_is_1_if_every_rate_is_wrong(data):
    """Row 22."""
    command = "compute-fbank-feats scp:wav.scp ark:feats.ark"
    data.stops(command, "wav.scp", "all 3")
    assert data.attempt(command).returncode == 1


def test_audio_shorter_than_a_frame_warns_and_stays_out_of_the_statistics(data):
    """Row 24."""
    data.write("a1.wav", noise(0, seconds=0.02))
    data.warns(f"{MFCC} --subtract-mean scp:wav.scp ark:feats.ark", '"a1"', "too short")
    command = "compute-cmvn-stats --spk2utt=ark:spk2utt ark:feats.ark ark,t:-"
    sums = matrices(data.warns(command, '"a1"', "no frames"))["a"][0]
    assert (len(sums), sums[-1]) == (14, 28)


def test_durations_are_written_for_the_utterances_that_are_kept(data):
    data.write("a2.wav", noise(0, seconds=0.1))
    flags = "--min-duration=0.3 --write-utt2dur=ark,t:utt2dur"
    result = data.warns(f"{MFCC} {flags} scp:wav.scp ark,t:-", '"a2"', "--min-duration")
    assert list(matrices(result)) == ["a1", "b1"]
    assert data.read("utt2dur").split() == [b"a1", b"0.3", b"b1", b"0.3"]


def test_subtract_mean_centres_each_column(data):
    rows = matrices(data.run(f"{MFCC} --subtract-mean scp:wav.scp ark,t:-"))["a1"]
    assert [sum(column) for column in zip(*rows, strict=True)] == pytest.approx([0] * 13, abs=1e-3)


def test_a_vtln_map_gives_each_speaker_a_warp(data):
    def mfcc(flags):
        return matrices(data.run(f"{MFCC} {flags} scp:wav.scp ark,t:-"))

    data.write("warps", "a 0.9\nb 1.1\n")
    found = mfcc("--vtln-map=ark:warps --utt2spk=ark:utt2spk")
    assert found["a2"] == mfcc("--vtln-warp=0.9")["a2"]
    assert found["b1"] == mfcc("--vtln-warp=1.1")["b1"]
    assert found["b1"] != mfcc("")["b1"]


def test_htk_output_is_a_big_endian_header_and_the_same_values(data):
    data.write("wav.scp", "a1 a1.wav\n")
    data.write("htk.scp", "a1 a1.htk\n")
    rows = matrices(data.run(f"{MFCC} --frame-shift=20 scp:wav.scp ark,t:-"))["a1"]
    data.run(f"{MFCC} --frame-shift=20 --output-format=htk scp:wav.scp scp:htk.scp")
    fields = struct.unpack(f">iihh{14 * 13}f", data.read("a1.htk"))
    assert fields[:4] == (14, 200000, 4 * 13, 0o106)
    assert fields[4:] == pytest.approx([value for row in rows for value in row], rel=1e-6)


def test_filters_that_cover_no_bin_give_a_warning(data):
    data.warns(f"{MFCC} --num-mel-bins=200 scp:wav.scp ark:feats.ark", "--num-mel-bins")


@pytest.mark.parametrize(
    "flags",
    [
        "--sample-frequency=0",
        "--frame-length=0.025",
        "--frame-shift=nan",
        "--round-to-power-of-two=false --frame-length=25.125",
        "--window-type=hann",
        "--preemphasis-coefficient=97",
        "--num-mel-bins=2",
        "--num-ceps=24",
        "--high-freq=7600",
        "--vtln-low=10 --vtln-warp=0.9",
        "--channel=-2",
        "--speed=0",
        "--output-format=sphinx",
        "--utt2spk=ark:utt2spk",
    ],
)
def test_an_option_that_makes_no_sense_stops_and_is_named(data, flags):
    data.stops(f"{MFCC} {flags} scp:wav.scp ark:feats.ark", flags.split("=")[0])


FEATURES = "a1 [ 1 2\n 3 6 ]\na2 [ 5 10 ]\nb1 [ 20 0\n 40 2 ]\n"
STATS = "[ 4 8 2\n 10 40 0 ]\n"
SPEAKER_STATS = "compute-cmvn-stats --spk2utt=ark:spk2utt ark:feats.ark ark:cmvn.ark"
SPEAKER_CMVN = "apply-cmvn --utt2spk=ark:utt2spk ark:cmvn.ark ark:feats.ark ark,t:-"
TRANSFORMS = [
    "add-deltas {} {}",
    "apply-cmvn stats.mat {} {}",
    "apply-cmvn-sliding {} {}",
    "compute-cmvn-stats {} {}",
    "compute-vad --vad-energy-threshold=0 {} {}",
    "select-voiced-frames {} ark:vad.ark {}",
    "splice-feats {} {}",
]


@pytest.fixture
def features(data):
    data.write("feats.ark", FEATURES)
    data.write("stats.mat", STATS)
    data.write("vad.ark", "a1 [ 0 1 ]\na2 [ 1 ]\nb1 [ 1 1 ]\n")
    return data


@pytest.mark.parametrize("command", TRANSFORMS)
@pytest.mark.parametrize("value", ["nan", "inf"])
def test_features_that_are_not_finite_are_skipped_with_row_and_column(features, command, value):
    """Row 31."""
    features.write("feats.ark", FEATURES.replace("3 6", f"{value} 6"))
    result = features.warns(command.format("ark:feats.ark", "ark,t:-"), '"a1"', "row 1, column 0")
    assert list(matrices(result)) == ["a2", "b1"]


def test_one_nan_does_not_spoil_its_speaker(features):
    """Row 31."""
    features.write("feats.ark", FEATURES.replace("3 6", "3 nan"))
    command = "compute-cmvn-stats --spk2utt=ark:spk2utt ark:feats.ark ark,t:-"
    assert matrices(features.warns(command, "row 1, column 1"))["a"] == [[5, 10, 1], [25, 100, 0]]


@pytest.mark.parametrize("command", TRANSFORMS)
def test_features_without_frames_are_skipped(features, command):
    """Row 24."""
    features.write("feats.ark", FEATURES.replace("5 10", ""))
    result = features.warns(command.format("ark:feats.ark", "ark,t:-"), '"a2"', "no frames")
    assert list(matrices(result)) == ["a1", "b1"]


@pytest.mark.parametrize("command", TRANSFORMS)
def test_the_output_may_be_the_input(features, command):
    """Row 52."""
    features.run(command.format("ark:feats.ark", "ark:other.ark"))
    features.run(command.format("ark:feats.ark", "ark:feats.ark"))
    assert features.read("feats.ark") == features.read("other.ark")


@pytest.mark.parametrize(
    "command",
    [
        *(command.format("ark:gone", "ark:old.ark") for command in TRANSFORMS),
        f"{MFCC} scp:gone ark:old.ark",
        f"{MFCC} --config=gone scp:wav.scp ark:old.ark",
        "extract-segments scp:wav.scp gone ark:old.ark",
        "compute-cmvn-stats --spk2utt=ark:gone ark:feats.ark ark:old.ark",
        "apply-cmvn --utt2spk=ark:gone ark:feats.ark ark:feats.ark ark:old.ark",
    ],
)
def test_a_missing_input_leaves_the_old_output(features, command):
    """Row 54."""
    features.write("old.ark", FEATURES)
    features.stops(command, "gone", "No such file")


def test_speakers_are_normalised_by_their_own_means(features):
    features.run(SPEAKER_STATS)
    found = matrices(features.run(SPEAKER_CMVN))
    assert found == {"a1": [[-2, -4], [0, 0]], "a2": [[2, 4]], "b1": [[-10, -1], [10, 1]]}


def test_a_speaker_without_features_gets_no_statistics_and_is_skipped_later(features):
    features.write("spk2utt", "a a1 a2\nb b7\n")
    features.warns(SPEAKER_STATS, 'speaker "b"')
    assert list(matrices(features.warns(SPEAKER_CMVN, '"b1"', "cmvn.ark"))) == ["a1", "a2"]


def test_global_statistics_sum_the_weighted_frames(features):
    features.run("compute-cmvn-stats --binary=false --weights=ark:vad.ark ark:feats.ark all.mat")
    assert features.read("all.mat").split() == b"[ 68 18 4 2034 140 0 ]".split()


def test_without_means_the_statistics_are_not_opened(features):
    found = matrices(features.run("apply-cmvn --norm-means=false ark:gone ark:feats.ark ark,t:-"))
    assert found["b1"] == [[20, 0], [40, 2]]


@pytest.mark.parametrize(
    ("stats", "flags", "cause"),
    [
        ("[ 1 2 3 4\n 1 2 3 0 ]", "", "2 x 3, found 2 x 4"),
        ("[ 0 0 0\n 0 0 0 ]", "", "count 0 frames"),
        ("[ nan 8 2\n 10 40 0 ]", "", "NaN"),
        (STATS, "--skip-dims=0:2", "column 2"),
        (STATS, "--skip-dims=0,1", "--skip-dims"),
        (STATS, "--norm-means=false --norm-vars=true", "--norm-means"),
        (STATS, "--utt2spk=ark:utt2spk", "needs a table"),
    ],
)
def test_statistics_that_cannot_be_applied_stop(features, stats, flags, cause):
    features.write("stats.mat", stats)
    features.stops(f"apply-cmvn {flags} stats.mat ark:feats.ark ark:out.ark", cause)


def test_features_of_mixed_dimensions_cannot_share_statistics(features):
    features.write("feats.ark", FEATURES.replace("5 10", "5 10 15"))
    features.stops("compute-cmvn-stats ark:feats.ark all.mat", '"a2"', "dimension 3", "have 2")


def test_truncate_keeps_the_first_columns(features):
    found = matrices(features.run("add-deltas --truncate=1 --delta-order=0 ark:feats.ark ark,t:-"))
    assert found["a1"] == [[1], [3]]
    features.stops("add-deltas --truncate=3 ark:feats.ark ark:out.ark", '"a1"', "2 columns")


def test_unvoiced_utterances_are_written_unless_omitted(features):
    features.write("feats.ark", "loud [ 0\n 30 ]\nquiet [ 1\n 2 ]\n")
    for flag, quiet in (("", {"quiet": [[0, 0]]}), ("--omit-unvoiced-utts", {})):
        result = features.warns(f"compute-vad {flag} ark:feats.ark ark,t:-", '"quiet"')
        assert matrices(result) == {"loud": [[0, 1]], **quiet}
