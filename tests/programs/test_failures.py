"""Broken input, failing surroundings, limits and safe mode."""

import re
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest
from conftest import file_size_cap, memory_cap, rows_in


@pytest.fixture(autouse=True)
def files(shell):
    """Also an output from an earlier run, which `stops` expects to find unchanged."""
    shell.write("feats.txt", "a [ 1 2 ]\nb [ 3 4 ]\nc [ 5 6 ]\n")
    shell.write("out.ark", "an earlier result")
    shell.run("copy-feats ark:feats.txt ark,scp:feats.ark,feats.scp")


def matrix_header(key, rows, cols):
    return key + b" \0BFM " + struct.pack("<bibi", 4, rows, 4, cols)


def write_large_archive(shell):
    """Larger than the buffers of a program and of a pipe together."""
    entries = (matrix_header(b"k%03d" % i, 100, 10) + bytes(4000) for i in range(200))
    shell.write("large.ark", b"".join(entries))


def test_every_row_of_the_list_has_a_test():
    folder = Path(__file__).parent
    listed = re.findall(r"^\| (\d+) ", (folder / "bad-input.md").read_text(), re.MULTILINE)
    tests = "".join(path.read_text() for path in folder.glob("test_*.py"))
    assert set().union(*map(rows_in, re.findall('"""(.*)"""', tests))) == set(listed)


def test_disorder_under_the_option_s_stops(shell):
    """Row 10."""
    shell.write("post", "b [ 0 1 ]\na [ 0 1 ]\nc [ 0 1 ]\n")
    command = "nnet-get-egs --num-pdfs=1 ark:feats.ark ark,s,cs:post ark:out.ark"
    shell.stops(command, "post", '"a" comes after "b"', "option s")


def test_a_miss_under_the_option_s_mentions_it(shell):
    """Row 10."""
    shell.write("post", "b [ 0 1 ]\nc [ 0 1 ]\na [ 0 1 ]\n")
    command = "nnet-get-egs --num-pdfs=1 ark:feats.ark ark,s,cs:post ark:out.ark"
    shell.warns(command, '"a"', "option s")


def test_a_repeated_key_in_an_scp_for_look_ups_stops(shell):
    """Row 11."""
    shell.run("cat feats.scp feats.scp >twice.scp")
    shell.stops("matrix-sum ark:feats.ark scp:twice.scp ark:out.ark", "twice.scp:4", '"a"')


def test_a_missing_file_in_an_scp_stops_or_is_skipped_with_p(shell):
    """Row 14."""
    shell.write("in.scp", "x gone.ark:5\na feats.ark:2\n")
    shell.stops("copy-feats scp:in.scp ark:out.ark", "in.scp:1", "gone.ark", "No such file")
    assert shell.warns("feat-to-len scp,p:in.scp", "in.scp:1", "gone.ark").stdout == "1\n"


def test_a_truncated_archive_stops_with_the_offset(shell):
    """Row 26."""
    cut = shell.read("feats.ark")[:-3]
    shell.write("cut.ark", cut)
    shell.stops("copy-feats ark:cut.ark ark:out.ark", "cut.ark", f"byte {len(cut)}", '"c"')
    assert shell.warns("feat-to-len ark,p:cut.ark", "cut.ark").stdout == "2\n"


@pytest.mark.parametrize("table", ["ark:huge.ark", "'ark:cat huge.ark |'"])
@pytest.mark.parametrize(
    ("program", "header"),
    [
        ("copy-feats", matrix_header(b"a", 20_000_000, 40)),
        ("copy-feats", b"a \0BCM " + struct.pack("<ffii", 0, 1, 2**31 - 1, 2**24)),
        ("copy-vector", b"a \0BDV " + struct.pack("<bi", 4, 2**31 - 1)),
        ("copy-int-vector", b"a \0B" + struct.pack("<bi", 4, 2**31 - 1)),
        ("copy-post", b"a \0B" + struct.pack("<bibi", 4, 2**31 - 1, 4, 2**31 - 1)),
    ],
    ids=["matrix", "compressed", "vector", "integers", "posterior"],
)
def test_a_huge_claim_in_a_header_takes_no_memory(shell, program, header, table):
    """Row 29."""
    shell.write("huge.ark", header + struct.pack("<bi", 4, 0) * 12)
    shell.stops(f"{memory_cap(300)} {program} {table} ark:out.ark", "huge.ark", "ends too early")


@pytest.mark.parametrize("value", ["nan", "inf", "-inf"])
def test_compression_skips_a_matrix_that_is_not_finite(shell, value):
    """Row 32."""
    shell.write("in.txt", f"a [ 1 2\n 3 {value} ]\nb [ 1 2 ]\n")
    command = "copy-feats --compress=true ark:in.txt ark:- | feat-to-len ark:- ark,t:-"
    assert shell.warns(command, "in.txt", '"a"', "row 1, column 1", value).stdout == "b 1 \n"


@pytest.mark.parametrize(
    ("option", "quoted"),
    [
        ("--compres=true", '"--compres"'),
        ("--compress=ture", '"ture"'),
        ("--compression-method=2x", '"2x"'),
        ("--compression-method=8", "not 8"),
    ],
)
def test_a_typo_in_an_option_is_quoted(shell, option, quoted):
    """Row 39."""
    shell.stops(f"copy-feats {option} ark:feats.ark ark:out.ark", quoted)


def test_no_option_takes_nan(shell):
    """Row 39."""
    shell.stops("copy-matrix --scale=nan ark:feats.ark ark:out.ark", "--scale", '"nan"')


def test_a_typo_in_a_config_file_gives_its_line(shell):
    """Row 39."""
    shell.write("conf", "# Smaller files\n\n--compres=true\n")
    shell.stops("copy-feats --config=conf ark:feats.ark ark:out.ark", "conf:3", '"--compres"')


def test_a_command_that_is_not_found_stops(shell):
    """Row 43."""
    shell.write("in.scp", "a no-such-tool a.sph |\n")
    shell.stops("copy-feats scp:in.scp ark:out.ark", "in.scp:1", "no-such-tool", "not found")


@pytest.mark.parametrize("words", ["ark", "ark,bg"])
@pytest.mark.parametrize("pipe", ["cat feats.ark | (cat; exit 3)", "(cat feats.ark; exit 3) | cat"])
def test_any_failing_stage_of_an_input_pipe_stops(shell, words, pipe):
    """Row 46."""
    shell.stops(f"copy-feats '{words}:{pipe} |' ark:out.ark", pipe, "status 3")


def test_a_failing_pipe_behind_look_ups_stops_even_if_all_keys_were_found(shell):
    """Row 46."""
    shell.stops("matrix-sum ark:feats.ark 'ark:cat feats.ark; exit 3 |' ark:out.ark", "status 3")


def test_a_failure_does_not_wait_for_an_idle_pipe_that_is_read_ahead(shell):
    """As text the entry overfills the output pipe, and so fails only when its command ends."""
    shell.write("in.ark", matrix_header(b"a", 1, 12000) + struct.pack("<f", -1 / 3) * 12000)
    idle_pipe = "mkfifo pipe; exec <>pipe; cat in.ark >pipe"
    command = "copy-feats ark,bg:- 'ark,t,f:| sleep 0.3; exit 3'"
    shell.stops(f"{idle_pipe}; timeout 20 {command}", "status 3")


def test_a_pipe_that_is_not_read_to_its_end_has_not_failed(shell):
    write_large_archive(shell)
    assert shell.run("feat-to-dim 'ark:copy-feats ark:large.ark ark:- | cat |' -").stdout == "10\n"


@pytest.mark.parametrize("archive", ["feats.ark", "large.ark"])
@pytest.mark.parametrize("pipe", ["gzip >/dev/full", "cat >/dev/full | cat"])
def test_a_failing_output_pipe_stops(shell, archive, pipe):
    """Row 47."""
    write_large_archive(shell)
    shell.stops(f"copy-feats ark:{archive} 'ark:| {pipe}'", pipe, "status 1")


@pytest.mark.parametrize(
    ("before", "output", "cause"),
    [
        ("", "ark:/dev/full", "No space left"),
        ("", "ark:- >&-", "Bad file descriptor"),
        (file_size_cap(8), "ark:out.ark", "File too large"),
    ],
)
def test_an_archive_that_cannot_be_written_gives_the_system_error(shell, before, output, cause):
    """Row 48."""
    write_large_archive(shell)
    shell.stops(f"{before} copy-feats ark:large.ark {output}", cause)


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("program", ["feat-to-len", "matrix-dim"])
def test_a_report_that_cannot_be_written_stops(shell, program, redirection):
    """Row 49."""
    shell.stops(f"{program} ark:feats.ark {redirection}", "standard output", "cannot write")


def test_a_reader_that_leaves_early_ends_the_program_quietly(shell):
    """Row 50."""
    write_large_archive(shell)
    result = shell.attempt("copy-feats --print-args=false ark:large.ark ark,t:- | head -c 4")
    assert (result.returncode, result.stdout, result.stderr) == (141, "k000", "")


@pytest.mark.parametrize("words", ["ark", "ark,f"])
def test_the_output_may_be_the_input(shell, words):
    """Row 52."""
    write_large_archive(shell)
    before = shell.read("large.ark")
    shell.run(f"copy-feats ark:large.ark {words}:large.ark")
    assert shell.read("large.ark") == before


def test_an_archive_and_its_index_may_be_rewritten_from_themselves(shell):
    """Row 52."""
    shell.run("copy-matrix --scale=2 scp:feats.scp ark,scp,t:feats.ark,feats.scp")
    assert shell.run("copy-feats scp:feats.scp ark,t:-").stdout.endswith("10 12 ]\n")


def test_a_missing_input_leaves_the_old_output(shell):
    """Row 54."""
    shell.stops("copy-feats ark:gone.ark ark:out.ark", "gone.ark", "No such file")


def test_an_empty_input_gives_status_1_and_leaves_the_old_output(shell):
    shell.stops("copy-feats ark:/dev/null ark:out.ark", "empty")
    assert shell.attempt("copy-feats ark:/dev/null ark:out.ark").returncode == 1


def test_a_link_is_written_through(shell):
    shell.run("mkdir disk && ln -s disk/new.ark link.ark && copy-feats ark:feats.ark ark:link.ark")
    assert (shell.folder / "link.ark").is_symlink()
    assert shell.read("disk/new.ark") == shell.read("feats.ark")


def test_a_terminated_program_removes_its_unfinished_file(shell):
    before = shell.snapshot()
    command = ["copy-feats", "--print-args=false", "ark:-", "ark:out.ark"]
    with subprocess.Popen(command, cwd=shell.folder, env=shell.env, stdin=subprocess.PIPE) as job:
        while job.poll() is None and not any(shell.folder.glob(".out.ark.*")):
            time.sleep(0.01)
        job.terminate()
        assert job.wait() == -signal.SIGTERM
    assert shell.snapshot() == before


@pytest.mark.parametrize(("words", "rest"), [("ark", " [ 1 ]\n"), ("scp", " feats.ark:2\n")])
def test_a_key_may_have_4096_bytes_and_no_more(shell, words, rest):
    shell.write("in", "k" * 4096 + rest)
    assert shell.run(f"feat-to-len {words}:in").stdout == "1\n"
    shell.write("in", "k" * 4097 + rest)
    shell.stops(f"feat-to-len {words}:in", "in:1", "limit of 4096")


@pytest.mark.parametrize("arguments", ["scp:long", "--config=long ark:feats.ark"])
def test_a_line_beyond_the_limit_stops(shell, arguments):
    shell.write("long", "a " + "x" * 2**20 + "\n")
    shell.stops(f"feat-to-len {arguments}", "long:1", f"limit of {2**20}")


def test_a_matrix_beyond_the_limit_of_columns_stops(shell):
    shell.write("wide.ark", matrix_header(b"a", 1, 2**24 + 1))
    shell.stops("feat-to-len ark:wide.ark", "wide.ark", f"limit is {2**24}")


@pytest.mark.parametrize(
    "command",
    [
        "feat-to-len --allow-commands=false scp:in.scp",
        "feat-to-len --allow-commands=false scp,p:in.scp",
        "feat-to-len --allow-commands=false --config=allow.conf scp:in.scp",
        "feat-to-len --config=forbid.conf --config=allow.conf scp:in.scp",
        "JEBENA_ALLOW_COMMANDS=0 feat-to-len --config=allow.conf scp:in.scp",
        "matrix-sum --allow-commands=false ark:feats.ark scp:in.scp ark:out.ark",
    ],
)
def test_safe_mode_runs_no_command_from_an_scp(shell, command):
    shell.write("in.scp", "a touch ran; echo [ 1 2 ] |\n")
    shell.write("allow.conf", "--allow-commands=true\n")
    shell.write("forbid.conf", "--allow-commands=false\n")
    shell.stops(command, "in.scp:1", "touch ran", "--allow-commands=false")


def test_safe_mode_passes_to_the_programs_of_a_typed_pipe(shell):
    shell.write("in.scp", "a touch ran; echo [ 1 ] |\n")
    safe = "feat-to-len --allow-commands=false"
    assert shell.run(f"{safe} 'ark:cat feats.ark |'").stdout == "3\n"
    shell.stops(f"{safe} 'ark:copy-feats scp:in.scp ark:- |'", "status 255")


def test_safe_mode_runs_no_command_from_a_config_file(shell):
    shell.write("conf", "--write-num-frames=ark:| touch ran\n")
    command = "copy-feats --config=conf --allow-commands=false ark:feats.ark ark:out.ark"
    shell.stops(command, "conf:1", "touch ran")


def test_safe_mode_does_not_write_through_an_scp(shell):
    shell.write("out.scp", "a a.mat\n")
    shell.stops("copy-feats --allow-commands=false ark:feats.ark scp,p:out.scp", "out.scp")
