"""Untidy and bad configs, edits and models, and failing surroundings."""

import re
import signal
import subprocess

import pytest
from conftest import HAS_ADDRESS_SANITIZER, memory_cap
from model_files import CONFIG, DIAGONAL, INIT, WEIGHTS, edited, write_files, write_one_component
from networks import Model, chain, init, matrix


@pytest.fixture(autouse=True)
def files(shell):
    write_files(shell)


def test_a_model_that_holds_nan_is_read_with_a_warning(shell):
    write_one_component(shell, "nan.raw", "Affine", WEIGHTS.replace("5", "nan"))
    shell.warns("nnet-copy --scale=0 nan.raw out.raw", "nan.raw", '"a"', "NaN")
    assert Model(shell, "out.raw").parameters("a") == [0] * 6


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_text_model_saved_on_windows_is_the_same(shell, mark):
    """Row 1, and row 8 with the byte order mark."""
    text = shell.run("nnet-copy --binary=false 1.raw -").stdout
    shell.write("windows.raw", mark + text.replace("\n", "\r\n"))
    assert shell.run("nnet-copy --binary=false windows.raw -").stdout == text


@pytest.mark.parametrize(
    ("old", "new"),
    [("<Nnet3> \n", "<Nnet3>\n\n"), ("\n\n", "\n"), ("\n", "\n\n"), ("\n", "\r")],
)
def test_the_empty_lines_and_line_ends_of_a_text_model_make_no_difference(shell, old, new):
    text = shell.run("nnet-copy --binary=false 1.raw -").stdout
    shell.write("other.raw", text.replace(old, new))
    assert shell.run("nnet-copy --binary=false other.raw -").stdout == text


UNTIDY = pytest.mark.parametrize(
    ("mark", "line_end"), [("", "\n \n\n"), ("", "\r\n\r\n"), ("\ufeff", "\n")]
)


@UNTIDY
def test_an_untidy_config_gives_the_same_model(shell, mark, line_end):
    """Row 3, 5 and 8."""
    shell.write("nnet.config", mark + CONFIG.replace("\n", line_end))
    shell.run(INIT)
    assert shell.read("out.raw") == shell.read("1.raw")


@UNTIDY
def test_an_untidy_file_of_edits_gives_the_same_model(shell, mark, line_end):
    """Row 3, 5 and 8."""
    edits = ["set-learning-rate learning-rate=2", "set-dropout-proportion proportion=0"]
    shell.write("edits", mark + line_end.join(edits))
    assert Model(shell, "1.raw", "--edits-config=edits").fields == (
        edited(shell, ";".join(edits)).fields
    )


@pytest.mark.parametrize("binary", ["true", "false"])
def test_a_truncated_model_stops_with_the_place(shell, binary):
    """Row 27."""
    shell.run(f"nnet-copy --binary={binary} 1.raw 1.raw")
    whole = shell.read("1.raw")
    for size in range(20, len(whole) - 1, 61):
        shell.write("cut.raw", whole[:size])
        line = shell.stops("nnet-copy cut.raw out.raw", "cut short")
        assert re.search(r"cut\.raw:( byte )?\d+: ", line)


@pytest.mark.parametrize(
    "command", ["nnet-info {}", "nnet-init {} nnet.config out.raw", "nnet-average 1.raw {} out.raw"]
)
def test_an_empty_model_stops(shell, command):
    """Row 27."""
    shell.write("none.raw", "")
    shell.stops(command.format("none.raw"), "none.raw", "empty")


@pytest.mark.parametrize(
    ("content", "what"),
    [
        ("version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS pointer"),
        ("\0BContextDependency ", "a tree"),
        ("input name=input dim=2", "an xconfig"),
        (b"\x1f\x8b\x08\0", "gzip"),
        (CONFIG, "a config"),
        ("key [ 1 2 ]", '"key [ 1 2 ]"'),
    ],
)
def test_another_kind_of_file_is_named(shell, content, what):
    """Row 30."""
    shell.write("final.raw", content)
    shell.stops("nnet-info final.raw", "final.raw", what)


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("input dim=2", "input dim=5", ["config:3", "dim 5", "dim 2"]),
        ("input=last", "input=Sum(last, relu)", ["config:12", "2 and 3"]),
        ("BatchNormComponent dim=3", "BatchNormComponent dim=3 block-dim=2", ["config:6", "=2"]),
    ],
)
def test_dims_that_disagree_in_a_config_stop(shell, right, wrong, words):
    """Row 36."""
    shell.write("nnet.config", CONFIG.replace(right, wrong))
    shell.stops(INIT, *words)


def test_a_matrix_of_another_dim_than_stated_stops(shell):
    """Row 36."""
    shell.write("w.mat", matrix(DIAGONAL))
    shell.write("nnet.config", chain(5, a="Affine input-dim=5 matrix=w.mat"))
    shell.stops(INIT, "nnet.config:2", "input-dim=5", "w.mat gives 4")


def test_models_of_different_shapes_are_not_averaged(shell):
    """Row 36."""
    init(shell, CONFIG.replace("dim=3", "dim=7"), "2.raw")
    shell.stops("nnet-average 1.raw 2.raw out.raw", "2.raw", '"first"', "2 to 7", "2 to 3")


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("AffineComponent", "AfineComponent", [":2:", '"AfineComponent"']),
        ("learning-rate-factor", "learning-factor", [":2:", '"learning-factor=0.5"']),
        ("time-offsets", "time-offset", [":10:", "time-offsets= is missing", "time-offset="]),
        ("BatchNormComponent dim", "NormalizeComponent dims", [":6:", "dim= is missing", "dims="]),
        ("=0.25", "=0,25", [":8:", "dropout-proportion", '"0,25"']),
        ("=0.25", "=25", [":8:", "dropout-proportion", "25"]),
        ("input=relu", "input=relo", [":7:", '"relo"']),
        ("component=relu", "component=relo", [":5:", '"relo"']),
        ("input=relu", "input=Ofset(relu, 1)", [":7:", '"Ofset"']),
        ("input=relu", "input=Offset(relu, 1", [":7:", '")"']),
        ("output-node", "output_node", [":12:", '"output_node"']),
        ("node name=norm", "node name=relu", [":7:", '"relu"', "nnet.config:5"]),
    ],
)
def test_a_typo_in_a_config_is_quoted_with_its_line(shell, right, wrong, words):
    """Row 38."""
    shell.write("nnet.config", CONFIG.replace(right, wrong))
    shell.stops(INIT, "nnet.config", *words)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("remove-orphan", '"remove-orphan"'),
        ("remove-orphans inputs=true", '"inputs=true"'),
        ("rename-node old-name=relo new-name=a", '"relo"'),
        ("rename-node old-name=relu new-name=norm", '"norm"'),
        ("remove-output-nodes name=*", "no output node"),
        ("set-dropout-proportion proportion=2", '"drop"'),
    ],
)
def test_a_wrong_edit_stops_with_its_line(shell, edit, cause):
    """Row 38."""
    shell.write("edits", f"# one comment\n{edit}\n")
    shell.stops("nnet-copy --edits-config=edits 1.raw out.raw", "edits:2", cause)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("nnet-copy --learning-rate=fast", ["--learning-rate", '"fast"']),
        ("nnet-copy --scale=nan", ["--scale"]),
        ("nnet-average --weights=1,2 1.raw", ["--weights", '"1,2"']),
        ("nnet-average --weights=1 1.raw", ["--weights", "expected 2", "found 1"]),
        ("nnet-average --weights=1:-1 1.raw", ["--weights", "sum"]),
    ],
)
def test_a_wrong_value_of_an_option_stops(shell, command, words):
    """Row 39."""
    shell.stops(f"{command} 1.raw out.raw", *words)


def test_a_cycle_without_delay_is_listed(shell):
    """Row 40."""
    shell.write("nnet.config", CONFIG.replace("input=first", "input=Sum(first, drop)"))
    shell.stops(INIT, "nnet.config", "no delay", "relu <- drop <- norm <- relu")


def nested(depth):
    return chain(1, reads="IfDefined(" * depth + "input" + ")" * depth)


def test_a_descriptor_may_nest_up_to_the_limit(shell):
    """Row 41."""
    init(shell, nested(1000))
    assert shell.run("nnet-info 1.raw").stdout.count("IfDefined") == 1000


@pytest.mark.parametrize(
    ("depth", "limit"), [(1001, "limit of 1000"), (90_000, "limit of 1000"), (100_000, "1048576")]
)
def test_a_deeper_descriptor_stops_at_a_limit(shell, depth, limit):
    """Row 41."""
    shell.write("nnet.config", nested(depth))
    shell.stops(INIT, "nnet.config:2", limit)


@pytest.mark.parametrize(
    ("dim", "cause"), [(100_000, str(2**32)), (2**24 + 1, str(2**24)), (50_000, "memory")]
)
def test_a_huge_layer_stops_with_its_name(shell, dim, cause):
    """Row 42."""
    shell.write("nnet.config", chain(2, huge=f"Affine input-dim={dim} output-dim={dim}"))
    if cause == "memory" and HAS_ADDRESS_SANITIZER:
        pytest.skip("AddressSanitizer ends a program whose allocation fails")
    shell.stops(f"{memory_cap(2000)} {INIT}", "nnet.config:2", '"huge"', cause)


def test_specaugment_regions_beyond_the_limit_stop(shell):
    options = "specaugment-max-proportion=0.5 specaugment-max-regions=2000000000"
    shell.write("nnet.config", chain(8, mask=f"GeneralDropout dim=8 {options}"))
    shell.stops(INIT, "nnet.config:2", "specaugment-max-regions", "1000")


def test_a_name_beyond_the_limit_stops(shell):
    shell.write("nnet.config", CONFIG.replace("relu", "r" * 4097))
    shell.stops(INIT, "nnet.config:4", "4096")


@pytest.mark.parametrize("model", ["'cat 1.raw; exit 3 |'", "'(cat 1.raw; exit 3) | cat |'"])
def test_a_failing_command_stops_even_after_a_whole_model(shell, model):
    """Row 45 and 46."""
    shell.stops(f"nnet-copy {model} out.raw", "cat 1.raw", "status 3")


def test_a_command_that_fails_halfway_through_a_model_is_blamed(shell):
    """Row 45."""
    shell.stops("nnet-copy 'head -c 500 1.raw; exit 3 |' out.raw", "head -c 500", "status 3")


@pytest.mark.parametrize("command", ["nnet-copy 1.raw -", "nnet-info 1.raw"])
@pytest.mark.parametrize(
    ("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "Bad file descriptor")]
)
def test_output_that_cannot_be_written_stops(shell, command, redirection, cause):
    """Row 48 and 49."""
    shell.stops(f"{command} {redirection}", "standard output", cause)


def test_a_program_that_is_killed_while_writing_leaves_a_whole_model(shell):
    """Row 51."""
    init(shell, chain(1000, a="Affine input-dim=1000 output-dim=1000"), "large.raw")
    old = shell.read("out.raw")
    new = shell.run("nnet-copy --binary=false large.raw -").stdout.encode()
    command = ["nnet-copy", "--binary=false", "large.raw", "out.raw"]
    for _ in range(20):
        shell.write("out.raw", old)
        with subprocess.Popen(command, cwd=shell.folder, env=shell.env) as copy:
            while copy.poll() is None and not any(shell.folder.glob(".out.raw.*")):
                assert shell.read("out.raw") in (old, new)
            copy.kill()
        if any(shell.folder.glob(".out.raw.*")):
            break
        assert shell.read("out.raw") == new
    else:
        pytest.fail("it had always finished writing before the kill")
    assert copy.returncode == -signal.SIGKILL
    assert shell.read("out.raw") == old


@pytest.mark.parametrize("command", ["nnet-copy --scale=2", "nnet-average 2.raw"])
def test_the_output_may_be_the_input(shell, command):
    """Row 53."""
    init(shell, CONFIG, "2.raw", seed=2)
    shell.run(f"{command} 1.raw out.raw && {command} 1.raw 1.raw")
    assert shell.read("1.raw") == shell.read("out.raw")


@pytest.mark.parametrize(
    "command",
    [
        "nnet-init gone",
        "nnet-init gone nnet.config",
        "nnet-copy gone",
        "nnet-copy --edits-config=gone 1.raw",
        "nnet-average 1.raw gone",
    ],
)
def test_a_missing_input_leaves_the_old_output(shell, command):
    """Row 54."""
    shell.stops(f"{command} out.raw", "gone", "No such file")


def test_safe_mode_refuses_a_command_in_a_config(shell):
    shell.write("nnet.config", chain(1, a="Affine matrix='touch ran; echo [ 2 3 ] |'"))
    command = "nnet-init --allow-commands=false 'cat nnet.config |' out.raw"
    shell.stops(command, ":2:", "touch ran", "allow-commands")
    shell.run(INIT)
    assert Model(shell, "out.raw").parameters("a") == [2, 3]
