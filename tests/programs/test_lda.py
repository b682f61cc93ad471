"""The input transform: nnet-acc-lda-stats, sum-lda-accs and nnet-get-feature-transform."""

import math
import random
import re
import struct

import pytest
from networks import chain, example, flat, init, matrix, numbers

CLASSES = 5
GATHER = "nnet-acc-lda-stats --binary=false 1.raw"


def labelled_frames(count, offset=0):
    """Pairs of a row, exact in float, and the weight of each class. The last class never occurs."""
    rng = random.Random(count)
    frames = []
    for _ in range(count):
        label = rng.randrange(CLASSES - 1)
        a, b, c = (rng.randint(-16, 16) / 8 for _ in range(3))
        row = [offset + a + label, offset + a + b + label % 2, offset + c / 2 - label // 3]
        weights = [0] * CLASSES
        weights[label] += rng.choice([0, 0.5, 1, 1])
        weights[0] += rng.choice([0, 0, 0, 0.25])
        frames.append((row, weights))
    return frames


def write_examples(shell, frames, name="egs", size=7):
    """The model 1.raw passes its input on."""
    init(shell, chain(len(frames[0][0])))
    text = ""
    for start in range(0, len(frames), size):
        part = {(0, t): frame for t, frame in enumerate(frames[start : start + size])}
        text += example(
            f"eg{start}",
            input={index: row for index, (row, _) in part.items()},
            output={index: weights for index, (_, weights) in part.items()},
        )
    shell.write(name, text)


def scatter(weighted_rows):
    dims = range(len(weighted_rows[0][1]))
    return [[sum(w * x[i] * x[j] for w, x in weighted_rows) for j in dims] for i in dims]


def minus(left, right):
    return [a - b for a, b in zip(left, right, strict=True)]


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def times_transposed(left, right):
    return [[dot(a, b) for b in right] for a in left]


def lower_triangle(square):
    return flat(row[: i + 1] for i, row in enumerate(square))


class Oracle:
    """The statistics and covariances, straight from their definitions."""

    def __init__(self, frames):
        dims = range(len(frames[0][0]))
        classes = range(len(frames[0][1]))
        self.counts = [sum(p[c] for _, p in frames) for c in classes]
        self.sums = [[sum(p[c] * x[d] for x, p in frames) for d in dims] for c in classes]
        total = sum(self.counts)
        self.mean = [sum(row[d] for row in self.sums) / total for d in dims]
        means = {c: [s / n for s in self.sums[c]] for c, n in enumerate(self.counts) if n}
        self.scatter = scatter([(p[c], minus(x, means[c])) for x, p in frames for c in means])
        self.within = [[value / total for value in row] for row in self.scatter]
        self.between = scatter(
            [(self.counts[c] / total, minus(mean, self.mean)) for c, mean in means.items()]
        )


def read_stats(shell, name="stats"):
    fields = re.findall(r"<(\w+)>([^<]*)", shell.read(name).decode())
    return {token: numbers(value) for token, value in fields}


def assert_stats_are_of(frames, stats):
    oracle = Oracle(frames)
    assert stats["ZERO_ACCS"] == pytest.approx(oracle.counts)
    assert stats["FIRST_ACCS"] == pytest.approx(flat(oracle.sums), rel=1e-6)
    assert stats["SECOND_ACCS"] == pytest.approx(lower_triangle(oracle.scatter), rel=1e-5)


def stats_text(counts, sums, within):
    return (
        f"<LDAACCS> <VECSIZE> {len(sums[0])} <NUMCLASSES> {len(sums)} <ZERO_ACCS> [ {counts} ]\n"
        f"<FIRST_ACCS> {matrix(sums)}<SECOND_ACCS> [ {within} ]\n</LDAACCS> "
    )


def transform(shell, options=""):
    text = shell.run(f"nnet-get-feature-transform --binary=false {options} - stats").stdout
    return [numbers(line) for line in text.splitlines()[1:]]


@pytest.fixture
def oracle(shell):
    """Of the frames whose statistics are in the file `stats`."""
    frames = labelled_frames(200)
    write_examples(shell, frames)
    shell.run(f"{GATHER} ark:egs stats")
    return Oracle(frames)


@pytest.mark.parametrize(
    "examples", ["ark:egs", "'ark:nnet-merge-egs --minibatch-size=1:4 ark:egs ark:- |'"]
)
def test_statistics_follow_their_definition(shell, examples):
    frames = labelled_frames(60)
    write_examples(shell, frames)
    shell.run(f"{GATHER} {examples} stats")
    assert_stats_are_of(frames, read_stats(shell))


def test_statistics_are_of_the_networks_output_and_take_sparse_labels(shell):
    values = [[t * t % 7] for t in range(12)]
    labels = [t % 3 for t in range(12)]
    shell.write("feats", "a " + matrix(values))
    shell.write("ali", f"a {' '.join(map(str, labels))}\n")
    init(shell, chain(1, reads="Append(Offset(input, -1), input)"))
    shell.run(
        "nnet-get-egs --num-pdfs=3 --num-frames=4 --left-context=1 --compress=false ark:feats"
        f" 'ark:ali-to-post ark:ali ark:- |' ark:- | {GATHER} ark:- stats"
    )
    frames = [
        (values[max(t - 1, 0)] + values[t], [float(c == label) for c in range(3)])
        for t, label in enumerate(labels)
    ]
    assert_stats_are_of(frames, read_stats(shell))


def test_a_mean_far_from_zero_does_not_swamp_the_scatter(shell):
    frames = labelled_frames(60, offset=10_000)
    write_examples(shell, frames)
    shell.run(f"{GATHER} ark:egs stats")
    assert_stats_are_of(frames, read_stats(shell))


def test_two_million_frames_lose_no_accuracy(shell):
    third = 21845 / 2**16  # The values stay exact in float, but their products do not.
    frames = [([value * third for value in row], weights) for row, weights in labelled_frames(100)]
    write_examples(shell, frames, size=100)
    shell.run("nnet-copy-egs ark:egs ark:binary")
    shell.write("many", shell.read("binary") * 20_000)
    shell.run(f"{GATHER} ark:many stats && rm many")
    repeated = [(row, [20_000 * weight for weight in weights]) for row, weights in frames]
    assert_stats_are_of(repeated, read_stats(shell))


def test_pruning_keeps_the_expected_weight_and_follows_the_seed(shell):
    write_examples(shell, [([t % 5], [1, 6]) for t in range(2000)], size=100)
    for seed, name in [(1, "stats"), (1, "again"), (2, "other")]:
        shell.run(
            f"nnet-acc-lda-stats --binary=0 --rand-prune=4 --srand={seed} 1.raw ark:egs {name}"
        )
    pruned, untouched = read_stats(shell)["ZERO_ACCS"]
    assert untouched == 12_000
    assert pruned % 4 == 0
    assert pruned == pytest.approx(2000, abs=4 * math.sqrt(3 * 2000))
    assert shell.read("stats") == shell.read("again") != shell.read("other")


def test_the_sum_of_parts_is_the_statistics_of_the_whole(shell):
    parts = [labelled_frames(30), labelled_frames(40, offset=3), labelled_frames(2)]
    for number, frames in enumerate(parts):
        write_examples(shell, frames)
        shell.run(f"nnet-acc-lda-stats --binary={number % 2} 1.raw ark:egs {number}.stats")
    shell.run("sum-lda-accs --binary=false stats 0.stats 1.stats 2.stats")
    assert_stats_are_of(flat(parts), read_stats(shell))


def test_both_stored_forms_are_kaldis(shell):
    shell.write("stats", stats_text("2", [[4, 6]], "1 2 5"))
    text = shell.run("sum-lda-accs binary stats && sum-lda-accs --binary=false - binary").stdout
    assert text == (
        "<LDAACCS> <VECSIZE> 2 <NUMCLASSES> 1 <ZERO_ACCS>  [ 2 ]\n<FIRST_ACCS>  [\n  4 6 ]\n"
        "<SECOND_ACCS> [\n1 \n2 5 ]\n</LDAACCS> "
    )
    packed = b"<SECOND_ACCS> FP \4" + struct.pack("<i3f", 2, 1, 2, 5)
    assert shell.read("binary").endswith(packed + b"</LDAACCS> ")


@pytest.mark.parametrize("factor", [0.001, 1])
def test_the_transform_diagonalises_both_covariances_and_centres(shell, oracle, factor):
    affine = transform(shell, f"--within-class-factor={factor} --max-singular-value=0")
    linear = [row[:-1] for row in affine]
    within = times_transposed(times_transposed(linear, oracle.within), linear)
    between = times_transposed(times_transposed(linear, oracle.between), linear)
    ratios = [between[i][i] / within[i][i] for i in range(3)]
    assert ratios == sorted(ratios, reverse=True)
    for i, s in enumerate(ratios):
        expected = [(factor + s) / (1 + s) if j == i else 0 for j in range(3)]
        assert within[i] == pytest.approx(expected, abs=1e-5)
        assert between[i] == pytest.approx([s * value for value in expected], abs=1e-5)
        assert dot(affine[i], [*oracle.mean, 1]) == pytest.approx(0, abs=1e-5)


@pytest.mark.usefixtures("oracle")
def test_dim_keeps_the_best_rows_and_the_offset_can_be_left_out(shell):
    best = [row[:-1] for row in transform(shell)[:2]]
    assert flat(transform(shell, "--dim=2 --remove-offset=false")) == pytest.approx(
        flat(best), abs=1e-6
    )


def test_only_large_singular_values_are_capped(shell):
    # Variances of 1 / 100 and 1 / 4, which plain LDA stretches by 10 and 2.
    shell.write("stats", stats_text("50 50", [[50, 0], [-50, 0]], "1 0 25"))
    rows = transform(shell, "--within-class-factor=1")
    assert [abs(value) for value in flat(rows)] == pytest.approx([5, 0, 0, 0, 2, 0], abs=1e-6)


def test_the_covariance_and_its_factor_can_be_written(shell, oracle):
    transform(shell, "--write-within-covar=within --write-cholesky=factor")
    expected = lower_triangle(oracle.within)
    assert numbers(shell.read("within").decode()) == pytest.approx(expected, rel=1e-5)
    rows = [numbers(line) for line in shell.read("factor").decode().splitlines()[1:]]
    factor = [row + [0] * (3 - len(row)) for row in rows]
    assert lower_triangle(times_transposed(factor, factor)) == pytest.approx(expected, rel=1e-5)


def test_a_constant_feature_is_smoothed(shell):
    write_examples(shell, [([x, 0.1], [1]) for x in (-2, 2)])
    shell.run(f"{GATHER} ark:egs stats")
    transform(shell, "--write-within-covar=within")
    assert numbers(shell.read("within").decode()) == pytest.approx([4.002, 0, 0.002])


@pytest.mark.usefixtures("oracle")
def test_a_network_takes_the_transform(shell):
    shell.run("nnet-get-feature-transform lda.mat stats")
    init(shell, chain(3, lda="FixedAffine matrix=lda.mat"))
    shell.run(f"{GATHER} ark:egs stats")
    sums = read_stats(shell)["FIRST_ACCS"]
    assert [sum(sums[d::3]) for d in range(3)] == pytest.approx([0, 0, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (([1], [1, 0, 0]), ['example "eg1"', "3 classes", "had 2"]),
        (([1], [0, -1]), ['example "eg1"', "class 1", "negative"]),
        (([1], [0, "nan"]), ['example "eg1"', '"output"', "nan"]),
        (([1, 2], [0, 1]), ['example "eg1"', '"input"', "dim 2"]),
        (([1e30], [0, 1]), ["not finite"]),
    ],
)
def test_a_bad_example_stops_the_gathering(shell, second, words):
    write_examples(shell, [([0], [1, 0]), second], size=1)
    shell.stops(f"{GATHER} ark:egs stats", *words)


@pytest.mark.parametrize("examples", ["ark:egs", "ark:/dev/null"])
def test_gathering_needs_a_labelled_frame(shell, examples):
    write_examples(shell, [([1], [0, 0])])
    shell.stops(f"{GATHER} {examples} stats", "no labelled frame")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (stats_text("1", [[1]], "1"), "1 classes of dim 1 cannot be added to 1 classes of dim 2"),
        (stats_text("1 1", [[1, 1]], "1 0 1"), "not those of 1 classes of dim 2"),
        (stats_text("1", [[1, 1]], "1"), "not those of 1 classes of dim 2"),
        (stats_text("1", [[1, 1]], "1 0"), "2 values do not fill a triangle"),
        (stats_text("1", [[1, 1]], "1 0 inf"), "not finite"),
        (stats_text("-1", [[1, 1]], "1 0 1"), "negative count"),
        (stats_text("1", [[1, 1]], "1 0 1").split("0 1")[0], "ends before the ]"),
    ],
)
def test_bad_statistics_are_named(shell, text, cause):
    shell.write("good.stats", stats_text("1", [[1, 1]], "1 0 1"))
    shell.write("bad.stats", text)
    shell.stops("sum-lda-accs out good.stats bad.stats", "bad.stats", cause)


@pytest.mark.parametrize(
    ("options", "text", "cause"),
    [
        ("--dim=2", stats_text("2", [[1]], "1"), "have dim 1"),
        ("--within-class-factor=-1", stats_text("2", [[1]], "1"), "negative"),
        ("", stats_text("0", [[0]], "0"), "no frame"),
        ("", stats_text("1", [[1]], "0"), "do not vary"),
    ],
)
def test_an_impossible_transform_is_refused(shell, options, text, cause):
    shell.write("stats", text)
    shell.stops(f"nnet-get-feature-transform {options} lda.mat stats", cause)
