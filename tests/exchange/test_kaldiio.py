"""Our tables open in kaldiio, and kaldiio's in ours."""

import kaldiio
import numpy as np
import pytest

RANDOM = np.random.default_rng(0)
MATRICES = {
    key: RANDOM.standard_normal((rows, 5), np.float32)
    for key, rows in [("a", 20), ("b", 1), ("ü", 9)]
}
TABLES = {
    "matrices": ("copy-feats", MATRICES),
    "doubles": ("copy-matrix", {key: np.float64(value) for key, value in MATRICES.items()}),
    "vectors": ("copy-vector", {key: value[0] for key, value in MATRICES.items()}),
    "double-vectors": (
        "copy-vector",
        {key: np.float64(value[0]) for key, value in MATRICES.items()},
    ),
    "integers": ("copy-int-vector", {"a": np.int32([7, -1, 2**31 - 1]), "b": np.int32([0, 1, 2])}),
}


@pytest.fixture(autouse=True)
def _in_the_shells_folder(shell, monkeypatch):
    monkeypatch.chdir(shell.folder)


def assert_same(actual, expected, tolerance=0):
    assert list(actual) == list(expected)
    for key, array in expected.items():
        assert actual[key].shape == array.shape
        np.testing.assert_allclose(actual[key], array, rtol=0, atol=tolerance)


@pytest.mark.parametrize("ours", ["ark,scp", "ark,scp,t"])
@pytest.mark.parametrize("theirs", [{}, {"text": True}, {"write_function": "numpy"}], ids=str)
@pytest.mark.parametrize("kind", TABLES)
def test_a_table_goes_there_and_back(shell, kind, theirs, ours):
    program, table = TABLES[kind]
    kaldiio.save_ark("in.ark", table, scp="in.scp", **theirs)
    tolerance = 1e-6 if theirs.get("text") or ours.endswith("t") else 0
    for source in ("ark:in.ark", "scp:in.scp"):
        shell.run(f"{program} {source} {ours}:out.ark,out.scp")
        assert_same(dict(kaldiio.load_ark("out.ark")), table, tolerance)
        assert_same(kaldiio.load_scp("out.scp"), table, tolerance)


@pytest.mark.parametrize("method", range(1, 8))
def test_both_sides_expand_the_compressed_matrices_of_either_alike(shell, method):
    table = {
        key: np.abs(np.tanh(value)) * (1 if method == 7 else 200) for key, value in MATRICES.items()
    }
    kaldiio.save_ark("plain.ark", table)
    kaldiio.save_ark("theirs.ark", table, compression_method=method)
    shell.run(f"copy-feats --compress --compression-method={method} ark:plain.ark ark:ours.ark")
    size = table["a"].max()
    span = 65535 if method == 4 else size  # Rounding is relative to what the form can hold.
    for name in ("theirs.ark", "ours.ark"):
        shell.run(f"copy-feats ark:{name} ark:expanded.ark")
        expanded = dict(kaldiio.load_ark("expanded.ark"))
        assert_same(expanded, dict(kaldiio.load_ark(name)), 2e-7 * span)
        assert_same(expanded, table, 0.01 * size)


def test_audio_goes_there_and_back(shell):
    samples = RANDOM.integers(-30000, 30000, 800, np.int16)
    kaldiio.save_ark("in.ark", {"a": (8000, samples), "b": (16000, samples[:5])}, scp="in.scp")
    for source in ("ark:in.ark", "scp:in.scp"):
        shell.run(f"wav-copy {source} ark:out.ark")
        audio = {key: (rate, list(values)) for key, (rate, values) in kaldiio.load_ark("out.ark")}
        assert audio == {"a": (8000, list(samples)), "b": (16000, list(samples[:5]))}


def test_single_files_and_pipes_go_there_and_back(shell, monkeypatch):
    monkeypatch.setenv("PATH", shell.env["PATH"])
    kaldiio.save_mat("in.mat", MATRICES["a"])
    np.testing.assert_array_equal(kaldiio.load_mat("copy-matrix in.mat - |"), MATRICES["a"])
    with kaldiio.WriteHelper("ark:| copy-feats ark:- ark:out.ark") as writer:
        for key, matrix in MATRICES.items():
            writer(key, matrix)
    with kaldiio.ReadHelper("ark:copy-feats ark:out.ark ark:- |") as reader:
        assert_same(dict(reader), MATRICES)


@pytest.mark.parametrize("entry", ["[\n 1 2\n 3 4 ]", "[ 7 1 ] [ 3 1 ]", "[ 0.5 ]"])
def test_other_objects_in_brackets_are_not_taken_for_integers(shell, entry):
    shell.write("in.ark", f"a {entry}\n")
    shell.stops("copy-int-vector ark:in.ark ark:out.ark", "in.ark:1", "integer")
