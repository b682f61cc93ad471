"""Reading audio: formats, archives, pipes and segments."""

import math
import struct

import pytest
from conftest import memory_cap

RATE = 8000
# Multiples of 256, which 8 bits hold exactly.
SAMPLES = [256 * round(60 * math.sin(i * i / 900)) for i in range(4000)]
COPY = "wav-copy scp:wav.scp ark:out.ark"


def pcm(samples, order="<"):
    return struct.pack(f"{order}{len(samples)}h", *samples)


def chunk(name, body, size=None, order="<"):
    heading = name + struct.pack(f"{order}I", len(body) if size is None else size)
    return heading + body + bytes(len(body) % 2)


def format_chunk(tag=1, bits=16, channels=1, extension=b"", order="<"):
    block = channels * bits // 8
    fields = struct.pack(f"{order}HHIIHH", tag, channels, RATE, RATE * block, block, bits)
    return chunk(b"fmt ", fields + extension, order=order)


def riff(*chunks, size=None):
    body = b"WAVE" + b"".join(chunks)
    return b"RIFF" + struct.pack("<I", len(body) if size is None else size) + body


def wav(samples, channels=1):
    return riff(format_chunk(channels=channels), chunk(b"data", pcm(samples)))


def stereo(left, right):
    return wav([sample for pair in zip(left, right, strict=True) for sample in pair], channels=2)


def sphere(coding="pcm"):
    header = (
        f"NIST_1A\n   1024\nsample_count -i {len(SAMPLES)}\nsample_n_bytes -i 2\n"
        f"channel_count -i 1\nsample_byte_format -s2 01\nsample_rate -i {RATE}\n"
        f"sample_coding -s{len(coding)} {coding}\nend_head\n"
    )
    return header.encode().ljust(1024) + pcm(SAMPLES)


def with_crc(data, polynomial, bits):
    crc = 0
    for byte in data:
        crc ^= byte << (bits - 8)
        for _ in range(8):
            crc = crc << 1 ^ (polynomial if crc >> (bits - 1) else 0)
    return data + crc.to_bytes(bits // 8, "big")


def flac():
    """One uncompressed frame of 16-bit mono."""
    count = len(SAMPLES)
    info = struct.pack(">HH6xQ16x", count, count, RATE << 44 | 15 << 36 | count)
    heading = with_crc(b"\xff\xf8\x70\x08\x00" + struct.pack(">H", count - 1), 0x107, 8)
    frame = with_crc(heading + b"\x02" + pcm(SAMPLES, ">"), 0x18005, 16)
    return b"fLaC\x80\x00\x00\x22" + info + frame


CLEAN = wav(SAMPLES)
DATA = chunk(b"data", pcm(SAMPLES))
LIST = chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"a recorder"))


def put(shell, audio, name="a.wav"):
    shell.write("a.wav", audio)
    shell.write("wav.scp", f"utt {name}\n")


def assert_reads_as(shell, audio, expected):
    """From a file and from a pipe, without a warning."""
    for name in ("a.wav", "cat a.wav |"):
        put(shell, audio, name)
        assert "WARNING" not in shell.run(COPY).stderr
        assert shell.read("out.ark") == b"utt " + wav(expected)
        duration = shell.run("wav-to-duration scp:wav.scp ark,t:-").stdout.split()[1]
        assert float(duration) == len(expected) / RATE


@pytest.mark.parametrize(
    ("tag", "bits", "encode"),
    [
        (1, 8, lambda sample: bytes([sample // 256 + 128])),
        (1, 24, lambda sample: (sample << 8).to_bytes(3, "little", signed=True)),
        (1, 32, lambda sample: struct.pack("<i", sample << 16)),
        (3, 32, lambda sample: struct.pack("<f", sample / 32768)),
    ],
)
def test_other_sample_formats_are_scaled_to_16_bits(shell, tag, bits, encode):
    """Row 15."""
    samples = SAMPLES[:-1]  # An odd number of bytes, for 8 and 24 bits.
    data = chunk(b"data", b"".join(map(encode, samples)))
    assert_reads_as(shell, riff(format_chunk(tag, bits), data, LIST), samples)


def test_mu_law_is_expanded_to_16_bits(shell):
    """Row 15."""
    audio = riff(format_chunk(tag=7, bits=8), chunk(b"data", b"\x00\x80\xff\xfe"))
    assert_reads_as(shell, audio, [-32124, 32124, 0, 8])


def test_a_sample_that_is_nan_stops(shell):
    put(shell, riff(format_chunk(3, 32), chunk(b"data", struct.pack("<2f", 0, math.nan))))
    shell.stops(COPY, "a.wav", '"utt"', "NaN")


def floats(samples):
    data = chunk(b"data", struct.pack(f"<{len(samples)}f", *samples))
    return riff(format_chunk(3, 32), data)


def test_floats_may_overshoot_a_little(shell):
    assert_reads_as(shell, floats([0.5, 1.3, -1.9, 0]), [16384, 32767, -32768, 0])
    put(shell, floats([0.5, 7]))
    shell.warns(COPY, '"utt"', "7 times full scale")


def test_floats_on_the_scale_of_16_bits_are_taken_as_that(shell):
    put(shell, floats(SAMPLES))
    shell.warns(COPY, '"utt"', "32768")
    assert shell.read("out.ark") == b"utt " + CLEAN


@pytest.mark.parametrize(
    "samples",
    [[x / 256 for x in SAMPLES], [x * 256 for x in SAMPLES], [0.1] * 999 + [9000]],
    ids=["8-bits", "24-bits", "glitch"],
)
def test_floats_on_another_scale_stop(shell, samples):
    put(shell, floats(samples))
    shell.stops(COPY, "a.wav", '"utt"', "out of range")


def test_stereo_gives_channel_0_with_a_warning_unless_one_is_chosen(shell):
    """Row 16."""
    command = f"compute-mfcc-feats --sample-frequency={RATE} {{}} scp:wav.scp ark,t:-"
    expected = []
    for samples in (SAMPLES, SAMPLES[::-1]):
        put(shell, wav(samples))
        expected.append(shell.run(command.format("")).stdout)
    put(shell, stereo(SAMPLES, SAMPLES[::-1]))
    assert shell.warns(command.format(""), '"utt"', "2 channels").stdout == expected[0]
    assert shell.run(command.format("--channel=1")).stdout == expected[1]
    shell.stops(command.format("--channel=2"), "skipped")


@pytest.mark.parametrize("program", ["compute-mfcc-feats", "compute-fbank-feats"])
def test_mixing_finds_the_speech_whatever_the_channel_option_says(shell, program):
    command = f"{program} --sample-frequency={RATE} --channel=0 {{}} scp:wav.scp ark,t:-"
    put(shell, CLEAN)
    expected = shell.run(command.format("")).stdout
    put(shell, stereo([7] * len(SAMPLES), SAMPLES))
    shell.warns(command.format(""), '"utt"', "digital silence")
    mixed = shell.run(command.format("--mix-channels"))
    assert mixed.stdout == expected
    assert "WARNING" not in mixed.stderr


def test_the_peak_of_a_probe_leaves_out_the_offset_of_each_channel(shell):
    shell.write("silent.wav", stereo([7] * 80, [-300] * 80))
    shell.write("right.wav", stereo([7] * 80, [1100, 900] * 40))
    shell.write("wav.scp", "a silent.wav\nb right.wav\n")
    shell.run("wav-probe wav.scp good bad")
    assert shell.read("good") == b"a\t0.0100\t8000\t0\nb\t0.0100\t8000\t100\n"


def test_the_extensible_format_is_read(shell):
    """Row 17."""
    pcm_guid = bytes.fromhex("0100000000001000800000aa00389b71")
    extension = struct.pack("<HHI", 22, 16, 4) + pcm_guid
    assert_reads_as(shell, riff(format_chunk(0xFFFE, extension=extension), DATA), SAMPLES)


def test_big_endian_wav_is_read(shell):
    body = b"WAVE" + format_chunk(order=">") + chunk(b"data", pcm(SAMPLES, ">"), order=">")
    assert_reads_as(shell, chunk(b"RIFX", body, order=">"), SAMPLES)


@pytest.mark.parametrize(
    ("riff_size", "data_size"),
    [(0, 0), (0, 100), (36, 0), (0xFFFFFFFF, 0xFFFFFFFF), (0x7FFFF024, 0x7FFFF000)],
)
def test_a_streamed_header_means_read_to_the_end(shell, riff_size, data_size):
    """Row 18."""
    data = chunk(b"data", pcm(SAMPLES), data_size)
    assert_reads_as(shell, riff(format_chunk(), data, size=riff_size), SAMPLES)


def test_other_chunks_are_passed_over(shell):
    """Row 19."""
    audio = riff(chunk(b"bext", bytes(602)), format_chunk(), LIST, DATA, LIST)
    assert_reads_as(shell, audio, SAMPLES)


@pytest.mark.parametrize("odd", [chunk(b"note", b"abc"), chunk(b"note", b"abc")[:-1]])
def test_a_chunk_of_odd_size_is_passed_over_with_or_without_its_padding(shell, odd):
    """Row 20."""
    assert_reads_as(shell, riff(format_chunk(), odd, DATA), SAMPLES)


@pytest.mark.parametrize("make", [flac, sphere])
def test_flac_and_sphere_are_read(shell, make):
    """Row 21."""
    assert_reads_as(shell, make(), SAMPLES)


def test_sphere_that_is_cut_short_is_named(shell):
    put(shell, sphere()[:5024])
    shell.warns(COPY, "a.wav", '"utt"', "cut short")
    assert shell.read("out.ark") == b"utt " + wav(SAMPLES[:2000])


def test_compressed_sphere_that_cannot_be_decoded_stops_and_names_the_format(shell):
    """Row 21."""
    put(shell, sphere("pcm,embedded-shorten-v2.00"))
    shell.stops(COPY, "a.wav", "SPHERE", "shorten")


def test_flac_in_an_archive_stops_rather_than_swallow_later_entries(shell):
    shell.write("in.ark", b"a " + flac() + b"b " + CLEAN)
    shell.stops("wav-copy ark:in.ark ark:out.ark", "in.ark", "must be WAV", "fLaC")


@pytest.mark.parametrize("program", ["wav-copy", "wav-to-duration"])
@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (wav([]), "no samples"),
        (CLEAN[:44], "no samples"),
        (b"", "no data"),
        (CLEAN[:30], "ends inside its header"),
        (riff(chunk(b"junk", b"", size=0xFFFFFFF0), format_chunk()), "ends inside its header"),
        (riff(DATA), "no format chunk"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ],
    ids=["no-samples", "header-only", "empty", "half-a-header", "huge-chunk", "no-format", "text"],
)
def test_a_file_without_audio_stops(shell, program, audio, cause):
    """Row 23."""
    put(shell, audio)
    shell.stops(f"{program} scp:wav.scp ark:out.ark", "wav.scp:1", "a.wav", '"utt"', cause)


def test_a_truncated_wav_gives_what_is_there_and_names_the_key(shell):
    """Row 25."""
    put(shell, CLEAN[: 44 + 4001])
    shell.warns(COPY, "a.wav", '"utt"', "cut short")
    assert shell.read("out.ark") == b"utt " + wav(SAMPLES[:2000])
    for flag in ("", "--read-entire-file"):
        result = shell.warns(f"wav-to-duration {flag} scp:wav.scp ark,t:-", '"utt"', "cut short")
        assert result.stdout.split() == ["utt", "0.25"]


@pytest.mark.parametrize("riff_size", [None, 36 + 1000])
def test_a_wav_whose_header_claims_too_little_is_read_whole(shell, riff_size):
    put(shell, riff(format_chunk(), chunk(b"data", pcm(SAMPLES), 1000), size=riff_size))
    shell.warns(COPY, '"utt"', "leaves out 7000 bytes")
    assert shell.read("out.ark") == b"utt " + CLEAN
    assert shell.run("wav-to-duration scp:wav.scp ark,t:-").stdout.split() == ["utt", "0.5"]


def test_long_chunks_after_the_samples_are_not_taken_for_more(shell):
    notes = chunk(b"iXML", b"<a>note</a>" * 300)
    assert_reads_as(shell, riff(format_chunk(), DATA, notes, notes), SAMPLES)
    assert_reads_as(shell, CLEAN + notes, SAMPLES)


def test_a_header_that_claims_gigabytes_takes_no_memory(shell):
    put(shell, riff(format_chunk(), chunk(b"data", pcm(SAMPLES), 0xF0000000)), "cat a.wav |")
    shell.warns(f"{memory_cap(500)} {COPY}", "cut short")
    assert shell.read("out.ark") == b"utt " + CLEAN


def test_a_command_that_is_not_found_stops(shell):
    """Row 43."""
    put(shell, CLEAN, "no-such-decoder a.wav |")
    shell.stops(COPY, "wav.scp:1", "no-such-decoder", "not found")


@pytest.mark.parametrize("command", ["head -c 4000 a.wav; exit 3 |", "(cat a.wav; exit 3) | cat |"])
def test_a_command_that_fails_after_writing_stops(shell, command):
    """Row 44."""
    put(shell, CLEAN, command)
    shell.stops(COPY, "wav.scp:1", '"utt"', "status 3")


def test_a_missing_file_stops_unless_the_table_is_permissive(shell):
    """Row 14."""
    shell.write("a.wav", CLEAN)
    shell.write("wav.scp", "one gone.wav\ntwo a.wav\n")
    shell.stops(COPY, "wav.scp:1", "gone.wav", "No such file")
    shell.warns("wav-copy scp,p:wav.scp ark:out.ark", "gone.wav")
    assert shell.read("out.ark") == b"two " + CLEAN


def test_a_path_may_have_spaces(shell):
    """Row 13."""
    shell.write("my take 2.wav", CLEAN)
    shell.write("wav.scp", "utt my take 2.wav\n")
    shell.run(COPY)
    assert shell.read("out.ark") == b"utt " + CLEAN


def test_a_repeated_key_keeps_both_and_warns(shell):
    """Row 12."""
    shell.write("a.wav", CLEAN)
    shell.write("wav.scp", "utt a.wav\nutt a.wav\n")
    shell.warns(COPY, "wav.scp:2", "repeated")
    assert shell.read("out.ark") == 2 * (b"utt " + CLEAN)


def test_entries_of_an_archive_end_where_their_chunks_do(shell):
    entries = {
        b"a": riff(format_chunk(), DATA, LIST, chunk(b"note", b"odd")),
        b"b": riff(format_chunk(), DATA, size=len(CLEAN)),  # A common slip: 8 too many.
        b"c": CLEAN,
    }
    shell.write("in.ark", b"".join(key + b" " + audio for key, audio in entries.items()))
    shell.run("cat in.ark | wav-copy ark:- ark,scp:out.ark,out.scp")
    assert shell.read("out.ark") == b"".join(key + b" " + CLEAN for key in entries)
    for table in ("ark:in.ark", "scp:out.scp"):
        durations = shell.run(f"wav-to-duration {table} ark,t:-").stdout
        assert durations.split() == ["a", "0.5", "b", "0.5", "c", "0.5"]


def test_a_single_file_is_copied_out_of_an_archive(shell):
    shell.write("in.ark", b"a " + CLEAN + b"b " + wav([1, 2]))
    shell.run("wav-copy in.ark:2 out.wav")
    assert shell.read("out.wav") == CLEAN
    shell.stops("wav-copy ark:in.ark out.wav", "both be tables")


CUT = "extract-segments scp:wav.scp segments ark:out.ark"


def test_segments_are_rounded_to_samples_and_clipped_to_the_recording(shell):
    put(shell, CLEAN)
    shell.write("segments", "a utt 0.01007 0.2\nb utt 0.25 -1\nc utt 0.3 0.9\n")
    shell.run(CUT)
    pieces = {b"a ": SAMPLES[81:1600], b"b ": SAMPLES[2000:], b"c ": SAMPLES[2400:]}
    assert shell.read("out.ark") == b"".join(key + wav(piece) for key, piece in pieces.items())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("utt 0", "expected a recording"),
        ("utt 0,1 0,4", '"0,1"'),
        ("utt 0 nan", '"nan"'),
        ("utt 0.4 0.2", "not a stretch"),
        ("utt -0.1 0.2", "not a stretch"),
        ("utt 0 0.05", "--min-segment-length"),
        ("utt 0 1.1", "--max-overshoot"),
        ("utt 0.6 0.8", "starts at 0.6"),
        ("utt 0 0.3 A", '"A"'),
        ("utt 0 0.3 1", "channel 1"),
        ("other 0 0.3", '"other"'),
    ],
)
def test_a_bad_segment_is_skipped_with_its_cause(shell, fields, cause):
    put(shell, CLEAN)
    shell.write("segments", f"bad {fields}\ngood utt 0 -1\n")
    shell.warns(CUT, "segments", '"bad"', cause)
    assert shell.read("out.ark") == b"good " + CLEAN


def test_segments_of_stereo_need_a_channel(shell):
    put(shell, stereo(SAMPLES, SAMPLES[::-1]))
    shell.write("segments", "a utt 0 -1 1\n")
    shell.run(CUT)
    assert shell.read("out.ark") == b"a " + wav(SAMPLES[::-1])
    shell.write("segments", "a utt 0 -1\n")
    shell.stops(CUT, "segments", '"a"', "2 channels")


def test_segments_are_mixed_only_where_they_name_no_channel(shell):
    silence = [0] * len(SAMPLES)
    put(shell, stereo(silence, SAMPLES))
    shell.write("segments", "a utt 0.25 -1\nb utt 0 -1 0\n")
    shell.run(CUT.replace(" ", " --mix-channels ", 1))
    assert shell.read("out.ark") == b"a " + wav(SAMPLES[2000:]) + b"b " + wav(silence)


def test_a_repeated_segment_keeps_both_and_warns(shell):
    """Row 12."""
    put(shell, CLEAN)
    shell.write("segments", "a utt 0 -1\na utt 0.25 -1\n")
    shell.warns(CUT, "segments:2", "repeated")
    assert shell.read("out.ark") == b"a " + CLEAN + b"a " + wav(SAMPLES[2000:])
