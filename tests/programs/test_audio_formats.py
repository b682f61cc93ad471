"""Audio is read whole or its loss is named, in each container. The ffmpeg command makes them."""

import array
import math
import shutil
import struct

import pytest
from conftest import BIN, shared_folder
from test_audio import chunk, format_chunk, pcm, riff

RATE = 16000
SECONDS = 3
SAMPLES = [round(9000 * math.sin(i * (0.05 + i / 400_000))) for i in range(SECONDS * RATE)]
PICTURE = "-map 1 -vf trim=end_frame=1 -c:v png -disposition:v attached_pic"

# The options of each file. These formats keep the exact length and timing.
EXACT = {
    "a.wav": "",
    "rf64.wav": "-rf64 always",
    "a.w64": "",
    "a.aiff": "",
    "a.au": "",
    "a.caf": "",
    "a.flac": "",
    "a.mp3": "-q:a 4",
    "cover.mp3": PICTURE,
    "a.ogg": "",
    "a.opus": "",
    "video.ogv": "-map 1",
}
EXACT_BY_PLUG_IN = {
    "a.m4a": "",
    "fast-start.m4a": "-movflags +faststart",
    "cover.m4a": PICTURE,
    "lossless.m4a": "-c:a alac",
    "video.mp4": "-map 1 -c:v mpeg4",
    "a.mov": "-c:a pcm_s24le",
    "a.3gp": "-c:a aac",
    "a.webm": "-ar 48000",
    "a.mkv": "-c:a flac",
    "flac.oga": "",
}
# These do not say how much the encoder added.
PADDED = {"no-xing.mp3": "-q:a 4 -write_xing 0", "a.mp2": "", "mp3.wav": "-c:a libmp3lame"}
PADDED_BY_PLUG_IN = {
    "a.aac": "",
    "tagged.aac": "-write_id3v2 1 -write_apetag 1 -metadata title=x",
    "fragments.mp4": "-movflags empty_moov -frag_duration 700000",
    "browser.webm": "-live 1 -cluster_time_limit 500",
    "a.wma": "",
    "g722.wav": "-c:a g722",
}
PIPED = {f"piped.{kind}": kind for kind in ("wav", "aiff", "au", "caf", "flac")}
OTHERS = {
    f"{name}.{kind}": options
    for kind in ("mp3", "ogg", "aac")
    for name, options in (("narrow", "-ar 8000"), ("stereo", "-ac 2"))
} | {
    "tracks.m4a": "-map 0 -filter:a:0 volume=0",
    "tracks.ogg": "-map 0 -filter:a:0 volume=0",
    "a.avi": "",
    "a.wv": "",
    "a.spx": "",
}

needs_plug_in = pytest.mark.skipif(
    not (BIN.parent / "lib" / "libjebena-ffmpeg.so").exists(), reason="built without FFmpeg"
)


def cases(*names):
    by_plug_in = (*EXACT_BY_PLUG_IN, *PADDED_BY_PLUG_IN, "piped.caf", "tracks.m4a")
    return [pytest.param(name, marks=needs_plug_in if name in by_plug_in else ()) for name in names]


ALL = cases(*EXACT, *EXACT_BY_PLUG_IN, *PADDED, *PADDED_BY_PLUG_IN)


@shared_folder
def recordings(shell):
    shell.write("raw", pcm(SAMPLES))
    source = f"ffmpeg -v error -f s16le -ar {RATE} -i raw"
    files = EXACT | EXACT_BY_PLUG_IN | PADDED | PADDED_BY_PLUG_IN | OTHERS
    outputs = " ".join(f"-map 0 {options} {name}" for name, options in files.items())
    shell.run(f"{source} -f lavfi -i color=size=16x16:rate=1:duration={SECONDS} {outputs}")
    pipes = " ".join(f"-f {kind} pipe:{3 + n}" for n, kind in enumerate(PIPED.values()))
    shell.run(f"{source} {pipes} " + " ".join(f"{3 + n}>{name}" for n, name in enumerate(PIPED)))


@pytest.fixture
def recording(recordings):
    return lambda name: (recordings / name).read_bytes()


def read(shell, audio, *warning):
    """The rate and the first channel. Only that warning is printed."""
    shell.write("in", audio)
    lines = shell.run("cat in | wav-copy --print-args=false - out.wav").stderr.splitlines()
    lines = [line for line in lines if not line.startswith("LOG")]
    assert len(lines) == bool(warning), lines
    assert all(word in lines[0] for word in warning)
    copy = shell.read("out.wav")
    channels, rate = struct.unpack_from("<HI", copy, 22)
    samples = array.array("h", copy[44:])[::channels]
    if audio.startswith(b"RIFF"):  # Its duration takes a path of its own.
        duration = shell.run("wav-to-duration 'scp:echo u in|' ark,t:-").stdout.split()[1]
        assert float(duration) == pytest.approx(len(samples) / rate)
    return rate, samples


def seconds(shell, audio, *warning):
    rate, samples = read(shell, audio, *warning)
    return len(samples) / rate


def assert_is_the_signal(rate, samples):
    assert len(samples) == SECONDS * rate
    pairs = zip(samples[:: rate // RATE], SAMPLES, strict=True)
    assert math.sqrt(sum((a - b) ** 2 for a, b in pairs) / len(SAMPLES)) < 1000


def fault(shell, audio):
    shell.write("in", audio)
    shell.run("echo u in | wav-probe - good bad")
    assert shell.read("good") == b""
    return shell.read("bad").decode()


@pytest.mark.parametrize("name", cases(*EXACT, *EXACT_BY_PLUG_IN, *PIPED))
def test_the_signal_comes_back_in_time_and_to_its_last_sample(shell, recording, name):
    assert_is_the_signal(*read(shell, recording(name)))


@pytest.mark.parametrize("name", cases(*PADDED, *PADDED_BY_PLUG_IN))
def test_a_format_that_keeps_no_length_is_read_to_its_end(shell, recording, name):
    assert seconds(shell, recording(name)) == pytest.approx(SECONDS + 0.05, abs=0.1)


@pytest.mark.parametrize("name", [*ALL, *cases("piped.flac")])
def test_a_file_that_is_cut_short_is_named(shell, recording, name):
    whole = recording(name)
    for size in (len(whole) // 2 + 7, len(whole) * 4 // 5 + 7):
        assert "cut short" in fault(shell, whole[:size])
    assert "cut short" in shell.attempt("wav-to-duration 'scp:echo u in|' ark,t:-").stderr


@pytest.mark.parametrize(
    "name", cases("a.flac", "a.mp3", "no-xing.mp3", "a.ogg", "a.opus", "a.aac")
)
def test_a_hole_is_named(shell, recording, name):
    whole = recording(name)
    middle = len(whole) * 2 // 3
    cause = fault(shell, whole[:middle] + bytes(600) + whole[middle + 600 :])
    assert "damaged" in cause or "cut short" in cause


def test_a_recorded_stream_may_start_inside_a_frame(shell, recording):
    whole = recording("no-xing.mp3")
    rest = seconds(shell, whole[len(whole) // 4 + 1 :])
    assert rest == pytest.approx(0.75 * seconds(shell, whole), abs=0.4)


@pytest.mark.parametrize("name", ALL)
def test_an_unfinished_download_that_ends_in_zeros_is_named(shell, recording, name):
    whole = recording(name)
    shell.write("in", whole[: len(whole) // 2].ljust(max(len(whole), 8000), b"\0"))
    result = shell.run("echo u in | wav-probe - good bad")
    is_whole = shell.read("good") and float(shell.read("good").split()[1]) > SECONDS - 0.3
    assert is_whole or shell.read("bad") or "WARNING" in result.stderr


@pytest.mark.parametrize("name", ALL)
def test_files_that_were_joined_are_all_read(shell, recording, name):
    one = seconds(shell, recording(name))
    warning = ["joined"] if recording(name).startswith(b"RIFF") else []
    both = seconds(shell, 2 * recording(name), *warning)
    assert both == pytest.approx(2 * one, abs=0.01)


@pytest.mark.parametrize("change", ["narrow", "stereo"])
@pytest.mark.parametrize("name", cases("a.mp3", "no-xing.mp3", "a.ogg", "a.aac"))
def test_the_rate_and_the_channels_may_change_on_the_way(shell, recording, name, change):
    parts = [recording(name), recording(f"{change}.{name[-3:]}"), recording(name)]
    rate, samples = read(shell, b"".join(parts))
    assert rate == RATE
    assert len(samples) / rate == pytest.approx(sum(seconds(shell, x) for x in parts), abs=0.25)


@pytest.mark.parametrize("name", cases("tracks.m4a", "tracks.ogg"))
def test_several_tracks_are_channels(shell, recording, name):
    assert not any(read(shell, recording(name), "2 audio tracks")[1])
    shell.write("segments", "u r 0 -1\n")
    shell.run("extract-segments --mix-channels 'scp:echo r in|' segments ark:mixed")
    assert_is_the_signal(RATE, array.array("h", shell.read("mixed")[2 + 44 :]))


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.flac", "a.mp3", "no-xing.mp3", "a.ogg"])
@pytest.mark.parametrize(
    "trailer",
    [b"TAG" + bytes(125), b"ID3\3\0\0\0\0\x10\0" + b"\xff\xf3\x48\xc0" * 512, bytes(3000)],
    ids=["id3v1", "id3v2", "zeros"],
)
def test_a_tag_or_padding_after_the_audio_changes_nothing(shell, recording, name, trailer):
    may_be_unfinished = name == "no-xing.mp3" and not any(trailer)
    warning = ["unfinished download"] if may_be_unfinished else []
    assert read(shell, recording(name) + trailer, *warning) == read(shell, recording(name))


def test_a_first_frame_does_not_decide_the_length_of_an_mp3(shell):
    def frame(index, kbits):
        return bytes([0xFF, 0xF3, index << 4 | 8, 0xC0]).ljust(72 * kbits // 16, b"\0")

    assert seconds(shell, frame(14, 160) + 100 * frame(1, 8)) == 101 * 576 / RATE


def test_an_mp3_may_have_rubbish_before_its_first_frame(shell, recording):
    whole = recording("a.mp3")
    assert_is_the_signal(*read(shell, whole.replace(b"\xff\xf3", b"rubbish\xff\xf3", 1)))


def test_a_flac_file_with_too_low_a_total_is_read_whole(shell, recording):
    whole = recording("a.flac")
    assert_is_the_signal(*read(shell, whole[:22] + struct.pack(">I", 5000) + whole[26:]))


def test_an_ogg_file_that_ends_between_two_pages_draws_a_warning(shell, recording):
    whole = recording("a.opus")
    assert seconds(shell, whole[: whole.rindex(b"OggS")], "no end mark") < SECONDS


def test_an_au_file_that_claims_less_than_it_has_is_named(shell, recording):
    whole = recording("a.au")
    assert "damaged" in fault(shell, whole[:8] + struct.pack(">I", 5000) + whole[12:])


@needs_plug_in
def test_amr_is_read_and_a_cut_is_named(shell):
    whole = b"#!AMR\n" + 150 * b"\x3c".ljust(32, b"\0")
    assert seconds(shell, whole) == SECONDS
    assert "cut short" in fault(shell, whole[:-5])


def shortened(samples):
    """SPHERE with shorten's simplest stream: blocks of 256 samples without prediction."""

    def rice(value, bits):
        return "0" * (value >> bits) + format(1 << bits | value & (1 << bits) - 1, "b")

    def number(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    # Signed little-endian 16 bits, a channel, the block's size; no LPC, means or skipped bytes.
    bits = "".join(map(number, [5, 1, 256, 0, 0, 0]))
    for start in range(0, len(samples), 256):
        bits += rice(0, 2) + rice(12, 3)
        bits += "".join(rice(2 * x if x >= 0 else ~(2 * x), 13) for x in samples[start:][:256])
    bits += rice(4, 2)  # The end.
    bits += "0" * (-len(bits) % 32)
    header = (
        f"NIST_1A\n   1024\nsample_count -i {len(samples)}\nsample_n_bytes -i 2\n"
        f"channel_count -i 1\nsample_byte_format -s2 01\nsample_rate -i {RATE}\n"
        "sample_coding -s26 pcm,embedded-shorten-v2.00\nend_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg\2" + int(bits, 2).to_bytes(len(bits) // 8, "big")


@needs_plug_in
def test_shorten_is_read_and_a_cut_is_named(shell):
    samples = SAMPLES[: 256 * 40]
    assert list(read(shell, shortened(samples))[1]) == samples
    assert "cut short" in fault(shell, shortened(samples)[:9000])


@pytest.mark.parametrize(
    ("audio", "name"),
    [
        ("a.avi", "AVI"),
        ("a.wv", "WavPack"),
        pytest.param("a.spx", "Speex", marks=needs_plug_in),
        (b"\0\0\0\x18ftypM4A \0\0\0\0M4A isom" + bytes(4000), "M4A"),
        (b"\x1a\x45\xdf\xa3" + bytes(4000), "WebM"),
        (b"\2#!SILK_V3" + bytes(4000), "SILK"),
        (b"#EXTM3U\n#EXTINF:3,\nother.wav\n", "playlist"),
        (b"ffconcat version 1.0\nfile other.wav\n", "playlist"),
        (b"\xff\xfb" + pcm(SAMPLES), "MP3"),
        (riff(format_chunk(tag=0x1234), chunk(b"data", bytes(400))), "0x1234"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named_on_one_line(shell, recording, audio, name):
    shell.write("other.wav", recording("a.wav"))
    shell.write("in.wav", recording(audio) if isinstance(audio, str) else audio)
    command = "wav-copy --print-args=false in.wav out.wav"
    assert shell.stops(command, "in.wav", name) + "\n" == shell.attempt(command).stderr


def test_without_the_plug_in_only_its_formats_are_refused(shell, recordings):
    shutil.copytree(
        BIN.parent / "lib",
        shell.folder / "lib",
        ignore=lambda _, names: [n for n in names if "-feat" not in n and "-base" not in n],
    )
    shell.run(f"mkdir bin && cp {BIN}/wav-copy bin && bin/wav-copy {recordings}/a.mp3 out.wav")
    shell.stops(f"bin/wav-copy {recordings}/a.m4a out.wav", "M4A", "FFmpeg plug-in")
