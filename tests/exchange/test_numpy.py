"""NumPy reads our .npy files, and we read NumPy's."""

import io

import numpy as np
import pytest
from exported import make_model
from xconfigs import TDNN

MATRIX = np.arange(12).reshape(4, 3)
TEXT = "[ 0 1 2 ; 3 4 5 ; 6 7 8 ; 9 10 11 ]"


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def assert_holds(path, expected):
    np.testing.assert_array_equal(np.load(path), expected, strict=True)


@pytest.mark.parametrize(
    ("program", "text", "array"),
    [
        ("copy-feats", TEXT, MATRIX.astype(np.float32)),
        ("copy-matrix --binary=false", TEXT, MATRIX.astype(np.float32)),
        ("copy-feats", "[ ]", np.zeros((0, 0), np.float32)),
        ("copy-vector", "[ 0.5 -1 ]", np.float32([0.5, -1])),
        ("copy-int-vector", "[ 7 -3 ]", np.int32([7, -3])),
    ],
)
def test_a_single_file_is_numpys_own_byte_for_byte(shell, program, text, array):
    shell.write("text", text + "\n")
    shell.run(f"{program} text a.npy && {program} a.npy b.npy")
    assert shell.read("a.npy") == shell.read("b.npy") == npy(array)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(
    "dtype", ["f2", "f4", "f8", ">f4", ">f8", "i1", "i2", ">i4", "i8", "u1", "u8", "?"]
)
def test_any_real_type_and_either_order_is_read(shell, dtype, order):
    array = np.array(MATRIX if dtype.startswith("u") else MATRIX * 1.25 - 5, dtype, order=order)
    shell.write("in.npy", npy(array))
    shell.run("copy-feats in.npy out.npy")
    assert_holds(shell.folder / "out.npy", array.astype(np.float32))


def test_every_half_float_and_later_versions_are_read(shell):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).reshape(256, 256)
    for version in [(2, 0), (3, 0)]:
        shell.write("in.npy", npy(halves, version))
        shell.run("cat in.npy | copy-feats - out.npy")
        assert_holds(shell.folder / "out.npy", halves.astype(np.float32))


def test_a_network_runs_from_folder_to_folder(shell):
    make_model(shell, TDNN)
    random = np.random.default_rng(0)
    for folder in ("my feats", "ivectors"):
        (shell.folder / folder).mkdir()
    for key, frames in {"b": 3000, "a.1": 7, "a": 1}.items():
        np.save(shell.folder / "my feats" / f"{key}.npy", random.normal(size=(frames, 8)))
        np.save(shell.folder / "ivectors" / f"{key}.npy", random.normal(size=4))
    shell.write("my feats/notes.txt", "not an array")
    shell.write("my feats/._a.npy", "attributes from macOS")
    compute = "nnet-compute --ivectors=npy:ivectors 1.raw 'npy:my feats'"
    shell.run(
        f"{compute} npy:new/out && {compute} ark:out.ark && copy-feats npy:new/out/ ark:again.ark"
    )
    assert shell.read("again.ark") == shell.read("out.ark")
    assert shell.run("feat-to-len ark:out.ark ark,t:-").stdout.split() == [
        "a",
        "1",
        "a.1",
        "7",
        "b",
        "3000",
    ]
    outputs = np.load(shell.folder / "new/out/b.npy", mmap_mode="r")
    np.testing.assert_allclose(np.exp(outputs).sum(axis=1), np.ones(3000), atol=1e-5)


def test_an_scp_names_arrays_for_reading_and_for_writing(shell):
    shell.write("in.npy", npy(MATRIX))
    shell.write("in.scp", "a in.npy[1:2,0:1]\n")
    shell.write("out.scp", "a out.npy\n")
    shell.run("copy-feats scp:in.scp scp:out.scp && compute-cmvn-stats scp:in.scp npy:stats")
    assert_holds(shell.folder / "out.npy", np.float32([[3, 4], [6, 7]]))
    assert_holds(shell.folder / "stats/a.npy", np.float64([[9, 11, 2], [45, 65, 0]]))


@pytest.mark.parametrize(
    ("program", "content", "words"),
    [
        ("copy-feats", npy(np.zeros((1, 4, 3))), ["a matrix", "(1, 4, 3)"]),
        ("copy-feats", npy(np.zeros(3)), ["a matrix", "(3,)"]),
        ("copy-vector", npy(np.array(1.0)), ["a vector", "()"]),
        ("copy-feats", npy(np.zeros((3, 0))), ["no columns"]),
        ("copy-feats", npy(MATRIX * 1j), ["real numbers", "<c16"]),
        ("copy-feats", npy(MATRIX.astype(object)), ["real numbers", "|O"]),
        ("copy-vector", npy(np.zeros(2, [("a", "f4")])), ["records"]),
        ("copy-int-vector", npy(np.zeros(2)), ["integers", "floats"]),
        ("copy-int-vector", npy(np.array([1 << 31])), ["2147483648 does not fit"]),
        ("copy-feats", npy(MATRIX)[:-1], ["byte 223", "ends too early"]),
        ("copy-feats", npy(MATRIX)[:40], ["ends too early"]),
        (
            "copy-feats",
            npy(MATRIX).replace(b"(4, 3), }        ", b"(2000000000, 40)}"),
            ["announced"],
        ),
        ("copy-feats", npy(MATRIX).replace(b"(4, 3)", b"(-4,3)"), ["negative"]),
        ("copy-feats", npy(MATRIX).replace(b"shape", b"sizes"), ["lacks its shape"]),
        ("copy-feats", npy(MATRIX).replace(b"NUMPY\1", b"NUMPY\4"), ["version 4.0"]),
        ("copy-feats", b"PK\3\4 and so on", [".npz", "unzip"]),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_an_array_that_does_not_fit_is_described(shell, program, content, words):
    shell.write("in.npy", content)
    shell.stops(f"{program} in.npy out.npy", "in.npy", *words)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("copy-feats ark:in.npy ark:-", ["in.npy", "one NumPy array"]),
        ("copy-feats ark:feats ark:out.npy", ["npy:FOLDER"]),
        ("copy-feats ark:feats npy:out.npy", ["a folder"]),
        ("copy-feats ark:feats 'npy:| cat'", ["a folder"]),
        ("copy-feats ark:feats npy:feats", ["feats", "cannot make the folder"]),
        ("copy-feats npy:missing ark:-", ["missing", "No such file"]),
        ("echo '../a [ 1 ]' | copy-feats ark:- npy:out", ['"../a"', "name of a file"]),
        ("echo 'a [ 1 1 ]' | copy-post ark:- npy:out", ["only matrices and vectors"]),
    ],
)
def test_a_misuse_of_npy_is_explained(shell, command, words):
    shell.write("in.npy", npy(MATRIX))
    shell.write("feats", f"a {TEXT}\n")
    shell.stops(command, *words)


def test_a_folder_is_replaced_as_a_table_is(shell):
    shell.run("printf 'a [ 1 ]\\nb [ 2 ]\\n' | copy-feats ark:- npy:out")
    shell.write("out/notes.txt", "mine")
    shell.stops("printf 'b [ 3 ]\\nb [ 4 ]\\n' | copy-feats ark:- npy:out", '"b" is repeated')
    shell.warns("printf 'b [ 3 ]\\nc [ 4 ]\\n' | copy-feats ark:- npy:out", "removed", '"a"')
    assert shell.run("copy-feats npy:out ark,t:- | xargs").stdout == "b [ 3 ] c [ 4 ]\n"
    assert shell.read("out/notes.txt") == b"mine"


def test_an_array_of_the_user_is_neither_removed_nor_mixed_in(shell):
    shell.run("echo 'a [ 1 ]' | copy-feats ark:- npy:out")
    shell.write("out/mine.npy", npy(MATRIX))
    shell.stops("echo 'a [ 2 ]' | copy-feats ark:- npy:out", "out/mine.npy", "move it")


def test_a_signal_leaves_no_unfinished_array(shell):
    shell.write("feats", "".join(f"u{number} [ 1 ]\n" for number in range(5000)))
    shell.run(
        "mkfifo pipe; copy-feats ark:pipe npy:out & exec 3>pipe; cat feats >&3;"
        " until compgen -G 'out/.u4998.*'; do sleep 0.05; done; kill $!; ! wait $!"
    )
    assert not list((shell.folder / "out").iterdir())


def test_no_name_in_a_folder_is_taken_for_a_command(shell):
    (shell.folder / "in").mkdir()
    shell.write("in/|touch${IFS}ran|.npy", npy(MATRIX))
    shell.write("feats", "|touch${IFS}ran; [ 1 ]\n")
    for mode in ("true", "false"):
        shell.stops(f"copy-feats --allow-commands={mode} npy:in ark:-", "touch")
        shell.stops(f"copy-feats --allow-commands={mode} ark:feats npy:.", "name of a file")


def test_safe_mode_holds_for_an_array_from_a_command(shell):
    shell.write("in.npy", npy(MATRIX))
    shell.write("in.scp", "a cat in.npy |\n")
    assert shell.run("feat-to-dim scp:in.scp -").stdout == "3\n"
    shell.stops("feat-to-dim --allow-commands=false scp:in.scp -", "in.scp:1", "was not run")
