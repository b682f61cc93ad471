"""nnet-compute and nnet-xvector-compute on many utterances: batches, streams and i-vectors."""

import math
import os
import random
import struct
import subprocess

import pytest
from networks import chain, flat, init, matrix, numbers, table

# Its output is the frame and the i-vector.
SHOW = """input-node name=input dim=1
input-node name=ivector dim=1
output-node name=output input=Append(input, ReplaceIndex(ivector, t, 0))
"""


def ramp(length, start=1):
    return [[start + t] for t in range(length)]


def write_table(shell, name, entries):
    shell.write(name, "".join(f"{key} {matrix(rows)}" for key, rows in entries.items()))


def compute(shell, options):
    return table(shell.run(f"nnet-compute {options} 1.raw ark:feats ark,t:-").stdout)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("batch", [1, 30, 0, 100000])
def test_batches_and_threads_change_neither_the_outputs_nor_their_order(shell, batch, threads):
    draw = random.Random(batch)
    utterances = {f"u{draw.random()}": ramp(draw.randint(1, 60), 100 * n) for n in range(40)}
    write_table(shell, "feats", utterances)
    init(shell, chain(1, reads="Append(IfDefined(Offset(input, -2)), Offset(input, 1))"))
    outputs = compute(
        shell,
        f"--frames-per-batch={batch} --num-threads={threads} --frames-per-chunk=7 "
        "--frame-subsampling-factor=2",
    )
    assert list(outputs) == list(utterances)
    for key, rows in utterances.items():
        x = flat(rows)
        expected = [
            [x[t - 2] if t % 8 else 0, x[min(t + 1, len(x) - 1)]] for t in range(0, len(x), 2)
        ]
        assert outputs[key] == expected


@pytest.mark.parametrize("batch", [1, 50, 0])
@pytest.mark.parametrize("delay", [-1, 1])
def test_a_recurrence_starts_anew_in_the_context_of_each_chunk(shell, batch, delay):
    draw = random.Random(batch)
    utterances = {f"u{n}": ramp(draw.randint(1, 30), 100 * n) for n in range(30)}
    write_table(shell, "feats", utterances)
    init(shell, chain(1, reads=f"Sum(input, IfDefined(Offset(sum, {delay})))", sum="NoOp dim=1"))
    outputs = compute(
        shell,
        f"--frames-per-batch={batch} --frames-per-chunk=8 --extra-left-context=3 "
        "--extra-left-context-initial=0 --extra-right-context=2 --extra-right-context-final=0",
    )
    for key, rows in utterances.items():
        x = flat(rows)
        padded = [*x, x[-1]]
        expected = []
        for t in range(len(x)):
            first = t // 8 * 8
            end = first + 8 + 2 if first + 8 < len(x) else len(x)
            expected.append(sum(padded[t:end] if delay > 0 else x[max(first - 3, 0) : t + 1]))
        assert flat(outputs[key]) == expected


def test_skipped_utterances_leave_the_others_in_order(shell):
    init(shell, chain(1))
    shell.write("feats", "a [ ]\nb [ 1 ]\nc [ nan ]\nd [ 2\n 3 ]\ne [ ]\n")
    result = shell.run("nnet-compute 1.raw ark:feats ark,t:-")
    assert table(result.stdout) == {"b": [[1]], "d": [[2], [3]]}
    assert "Done 2 entries, skipped 3." in result.stderr


def start(shell, command):
    return subprocess.Popen(
        ["timeout", "60", *command.split()],
        cwd=shell.folder,
        env=shell.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


@pytest.mark.parametrize(
    ("program", "reply"),
    [("nnet-compute", b"  [\n  7 ]\n"), ("nnet-xvector-compute", b"  [ 7 ]\n")],
)
def test_with_the_option_f_each_utterance_is_answered_at_once(shell, program, reply):
    init(shell, chain(1))
    with start(shell, f"{program} 1.raw ark:- ark,t,f:-") as process:
        for key in (b"a", b"b"):
            process.stdin.write(key + b" [ 7 ]\n")
            process.stdin.flush()
            assert process.stdout.read(len(key + reply)) == key + reply


def test_output_flows_before_the_input_ends(shell):
    init(shell, chain(1, a="Affine input-dim=1 output-dim=100"))
    with start(shell, "nnet-compute 1.raw ark:- ark:-") as process:
        process.stdin.write("".join(f"u{n} {matrix(ramp(100))}" for n in range(30)).encode())
        process.stdin.flush()
        assert process.stdout.read(3) == b"u0 "


def peak_megabytes(shell, frames):
    shell.write("feats", b"a \0BFM " + struct.pack("<bibi", 4, frames, 4, 1) + bytes(4 * frames))
    command = ["nnet-compute", "--use-gpu=no", "1.raw", "ark:feats", "ark:/dev/null"]
    process = subprocess.Popen(command, cwd=shell.folder, env=shell.env)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    return usage.ru_maxrss / 1024


def test_the_output_of_a_long_recording_is_never_whole_in_memory(shell):
    init(shell, chain(1, a="Affine input-dim=1 output-dim=1000"))
    assert peak_megabytes(shell, 100_000) < peak_megabytes(shell, 5000) + 40  # It has 400 MB.


@pytest.fixture
def ivectors(shell):
    init(shell, SHOW)
    write_table(shell, "feats", {"a": ramp(2), "b": ramp(1), "c": ramp(1)})
    shell.write("vectors", "c [ 30 ]\nb [ 20 ]\na [ 10 ]\n")
    return shell


def test_each_utterance_gets_its_own_ivector(ivectors):
    assert compute(ivectors, "--ivectors=ark:vectors") == {
        "a": [[1, 10], [2, 10]],
        "b": [[1, 20]],
        "c": [[1, 30]],
    }


def test_ivectors_may_be_by_speaker_and_a_missing_one_skips(ivectors):
    ivectors.write("utt2spk", "a c\nb nobody\nc c\n")
    command = "nnet-compute --ivectors=ark:vectors --utt2spk=ark:utt2spk 1.raw ark:feats ark,t:-"
    result = ivectors.warns(command, '"b"', "vectors", '"nobody"')
    assert table(result.stdout) == {"a": [[1, 30], [2, 30]], "c": [[1, 30]]}


def test_an_ivector_that_is_not_finite_skips(ivectors):
    ivectors.write("vectors", "a [ 1 ]\nb [ inf ]\nc [ 1 ]\n")
    ivectors.warns("nnet-compute --ivectors=ark:vectors 1.raw ark:feats ark:out", '"b"', "vectors")


def test_a_chunk_takes_the_online_ivector_at_its_middle(ivectors):
    write_table(ivectors, "feats", {"a": ramp(17)})
    write_table(ivectors, "online", {"a": ramp(4, start=0)})
    options = "--online-ivectors=ark:online --online-ivector-period=3 --frames-per-chunk=6"
    assert [row[1] for row in compute(ivectors, options)["a"]] == [0] * 6 + [2] * 6 + [3] * 5


def test_an_ivector_for_the_whole_utterance_leaves_optional_reads_their_chunks(ivectors):
    init(ivectors, SHOW.replace("Append(input", "Append(IfDefined(Offset(input, -1))"))
    write_table(ivectors, "feats", {"a": ramp(4)})
    outputs = compute(ivectors, "--ivectors=ark:vectors --frames-per-chunk=2")
    assert outputs["a"] == [[0, 10], [1, 10], [0, 10], [3, 10]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("", ["1.raw", '"ivector"', "--ivectors"]),
        ("--ivectors=ark:wide", ['key "a"', '"ivector" has dim 2', "dim 1"]),
        ("'--ivectors=ark:cat vectors; false |'", ["cat vectors; false"]),
        ("--online-ivectors=ark:vectors", ["--online-ivector-period"]),
        ("--online-ivectors=ark:vectors --ivectors=ark:vectors", ["exclude each other"]),
        ("--online-ivectors=ark:vectors --online-ivector-period=1", ['key "a"', "frame 74"]),
    ],
)
def test_ivectors_that_do_not_fit_stop(ivectors, options, words):
    write_table(ivectors, "feats", {"a": ramp(100), "z": ramp(1)})
    ivectors.write("wide", "a [ 1 2 ]\n")
    ivectors.stops(f"nnet-compute {options} 1.raw ark:feats ark:out", *words)


def test_ivectors_for_a_network_without_that_input_stop(ivectors):
    init(ivectors, chain(1))
    ivectors.stops("nnet-compute --ivectors=ark:vectors 1.raw ark:feats ark:out", "no input")


@pytest.fixture
def chunks(shell):
    """The network's vector is the first and the fourth frame of its chunk."""
    init(shell, chain(1, reads="Append(input, Offset(input, 3))"))
    write_table(shell, "feats", {"long": ramp(12), "short": ramp(2)})
    return shell


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--min-chunk-size=6", {"long": [1, 4], "short": [1, 2]}),
        ("--min-chunk-size=16", {"long": [1, 2], "short": [1, 1]}),
        ("--min-chunk-size=4 --chunk-size=5", {"long": [57 / 12, 89 / 12], "short": [1, 2]}),
        ("--min-chunk-size=4 --chunk-size=5 --pad-input=false", {"long": [3.5, 6.5]}),
    ],
)
def test_xvectors_average_the_padded_chunks_by_length(chunks, options, expected):
    lines = chunks.run(
        f"nnet-xvector-compute {options} 1.raw ark:feats ark,t:-"
    ).stdout.splitlines()
    vectors = {key: numbers(rest) for key, rest in (line.split(" ", 1) for line in lines)}
    assert vectors == {key: pytest.approx(vector) for key, vector in expected.items()}


def test_an_utterance_too_short_for_the_network_gets_one_line(chunks):
    command = "nnet-xvector-compute --min-chunk-size=3 {} 1.raw ark:feats ark:out"
    chunks.stops(command.format("--chunk-size=3"), "feats", '"long"', "last chunk", "needs 4")
    chunks.warns(command.format(""), "feats", '"short"', "2 frames", "needs 4")


def test_xvectors_of_many_lengths_are_each_pooled_over_their_own_frames(shell):
    shell.write(
        "net",
        "input name=input dim=1\nstats-layer name=pool input=2 config=mean(0:1:1:10000)\n"
        "output name=output\n",
    )
    shell.run("nnet-init net 1.raw")
    lengths = random.Random(0).sample(range(3, 60), 20)
    write_table(shell, "feats", {f"u{n}": ramp(n) for n in [*lengths, 2]})
    command = "nnet-xvector-compute --min-chunk-size=1 1.raw ark:feats ark,t:-"
    means = table(shell.warns(command, '"u2"', "needs 3").stdout)
    assert list(means) == [f"u{n}" for n in lengths]
    assert flat(flat(means.values())) == pytest.approx([(3 + n) / 2 for n in lengths])


@pytest.mark.parametrize("options", ["", "--num-threads=2 --frames-per-batch=1"])
def test_compute_names_the_utterance_that_is_too_short_to_pool(shell, options):
    shell.write(
        "net",
        "input name=input dim=1\nstats-layer name=pool input=Append(-2,2) config=mean(-9:1:1:9)\n"
        "output name=output\n",
    )
    write_table(shell, "feats", {"a": ramp(6), "b": ramp(4), "c": ramp(5)})
    shell.run("nnet-init net 1.raw")
    shell.stops(
        f"nnet-compute {options} 1.raw ark:feats ark:out", 'feats: key "b"', "too little context"
    )


def test_a_network_that_needs_frames_before_the_first_gives_no_xvectors(chunks):
    init(chunks, chain(1, reads="Offset(input, -1)"))
    chunks.stops("nnet-xvector-compute 1.raw ark:feats ark:out", "1.raw", "pools over time")


def test_a_class_is_chosen_by_the_geometric_mean_of_its_posteriors(shell):
    rows = "\n".join(" ".join(str(math.log(p)) for p in row) for row in [(0.5, 0.5), (0.1, 0.9)])
    shell.write("outputs", f"a [\n{rows} ]\n")
    key, chosen, classes, score = shell.run("choose-class ark:outputs -").stdout.split()
    assert (key, chosen, classes, float(score)) == ("a", "1", "2", pytest.approx(0.75))


def test_no_class_is_chosen_from_nan(shell):
    shell.write("outputs", "a [ nan 0 ]\nb [ -inf 0 ]\n")
    shell.warns("choose-class ark:outputs classes", '"a"', "NaN")
    assert shell.read("classes") == b"b 1 2 1\n"
