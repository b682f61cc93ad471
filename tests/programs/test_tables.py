"""The table programs, and the ways in which people write their files."""

import math

import pytest

FEATS = "a  [\n  1 2 \n  3 4 ]\nb  [\n  5 6 ]\n"
BOM = "\ufeff"


@pytest.fixture(autouse=True)
def feats(shell):
    shell.write("feats.txt", FEATS)
    shell.run("copy-feats ark:feats.txt ark,scp:feats.ark,feats.scp")


def output(shell, command):
    """With single spaces for all white space."""
    return " ".join(shell.run(command).stdout.split())


def same_in_every_text_file(shell, rewrite):
    """An scp, a text archive, labels, tokens and a --config file keep their meaning."""
    files = {
        "in.scp": shell.read("feats.scp").decode(),
        "in.txt": FEATS,
        "ali": "a 1 0\nb 2\n",
        "post": "a [ 1 1 ] [ 0 0.5 2 0.5 ]\nb [ 2 1 ]\n",
        "names": "a-0 first\nb-0 second\n",
        "conf": "--num-pdfs=3\n--num-frames=-1\n",
    }
    command = (
        "copy-feats scp:in.scp ark,t:- && ali-to-post ark:ali ark,t:- && "
        "nnet-get-egs --config=conf ark:in.txt ark:post ark:- | "
        "nnet-copy-egs --outputs=ark:names ark:- ark,t:-"
    )
    results = []
    for change in (str, rewrite):
        for name, text in files.items():
            shell.write(name, change(text))
        result = shell.run(command)
        assert "WARNING" not in result.stderr
        results.append(result.stdout)
    assert "<NnetIo> second" in results[0]
    assert results[1] == results[0]


def test_crlf_makes_no_difference(shell):
    """Row 1."""
    same_in_every_text_file(shell, lambda text: text.replace("\n", "\r\n"))


def test_tabs_trailing_spaces_and_no_final_newline_make_no_difference(shell):
    """Row 2."""
    same_in_every_text_file(shell, lambda text: text.replace(" ", "\t").replace("\n", "  \n")[:-1])


def test_blank_lines_make_no_difference(shell):
    """Row 3. Row 4."""
    same_in_every_text_file(shell, lambda text: "\n" + text.replace("\n", "\n\n \n"))


def test_a_byte_order_mark_makes_no_difference(shell):
    """Row 7. Row 8."""
    same_in_every_text_file(shell, lambda text: BOM + text)


def test_files_that_each_had_a_byte_order_mark_may_be_joined(shell):
    """Row 7. Row 8."""
    same_in_every_text_file(shell, lambda text: BOM + text.replace("\n", f"\r\n{BOM}"))


@pytest.mark.parametrize("source", ["ark:feats.txt ark:out", "scp:feats.scp ark:out", "matrix out"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_refused_by_name(shell, source, encoding):
    shell.write("matrix", "[ 1 2 ]\n")
    name = source.split()[0].split(":")[-1]
    shell.write(name, (BOM + shell.read(name).decode()).encode(encoding))
    shell.stops(f"copy-feats {source}", name, "UTF-16")


def test_a_message_shows_a_no_break_space(shell):
    shell.write("in.scp", "a\u00a0feats.ark:2\n")
    shell.stops("copy-feats scp:in.scp ark:out", "in.scp:1", '"a<no-break space>feats.ark:2"')


@pytest.mark.parametrize("end", ["\r", "\r\r\n"])
def test_lines_may_end_with_cr(shell, end):
    same_in_every_text_file(shell, lambda text: text.replace("\n", end))


def test_an_empty_line_of_labels_may_end_with_crlf(shell):
    """Row 6."""
    shell.write("ali", "a\r\nb 1\r\nc \r\n")
    assert shell.run("copy-int-vector ark:ali ark,t:-").stdout == "a \nb 1 \nc \n"


def test_unsorted_keys_keep_their_order_and_can_be_looked_up(shell):
    """Row 9."""
    shell.run("tac feats.scp >reversed.scp && copy-feats scp:reversed.scp ark:reversed.ark")
    summed = output(shell, "matrix-sum scp:reversed.scp ark:feats.ark ark:reversed.ark ark,t:-")
    assert summed == "b [ 15 18 ] a [ 3 6 9 12 ]"


def test_a_repeated_key_in_a_sequential_scp_is_kept_with_a_warning(shell):
    """Row 12."""
    shell.run("(cat feats.scp; head -1 feats.scp) >twice.scp")
    result = shell.warns("feat-to-len scp:twice.scp ark,t:-", "twice.scp:3", '"a"', "repeated")
    assert result.stdout == "a 2 \nb 1 \na 2 \n"


def test_paths_may_have_spaces(shell):
    """Row 13."""
    shell.run("mkdir 'my data' && copy-feats ark:feats.ark 'ark,scp:my data/a b.ark,a.scp'")
    assert shell.run("copy-feats scp:a.scp ark,t:-").stdout == FEATS


@pytest.mark.parametrize("name", ["a" * 255, "語" * 85], ids=["latin", "chinese"])
def test_an_output_may_have_the_longest_name_that_a_file_can(shell, name):
    shell.run(f"copy-feats ark:feats.ark ark,t:{name}")
    assert shell.read(name).decode() == FEATS


def test_scp_entries_may_be_commands_and_ranges(shell):
    shell.write("m", "[ 1 2\n 3 4 ]\n")
    shell.write("in.scp", "x cat m |[1:1]\ny m[:,1:1]\nz feats.ark:2[0:0,0:0]\n")
    assert output(shell, "copy-feats scp:in.scp ark,t:-") == "x [ 3 4 ] y [ 2 4 ] z [ 1 ]"


def test_an_scp_can_say_where_each_object_goes(shell):
    shell.write("out.scp", "b b.mat\n")
    shell.stops("copy-feats ark:feats.ark scp:out.scp", "out.scp", '"a"')
    shell.run("copy-feats ark:feats.ark scp,p,t:out.scp")
    assert shell.read("b.mat") == b" [\n  5 6 ]\n"


def test_copy_feats_compresses_and_expands(shell):
    shell.run(
        "copy-feats --compress=true --compression-method=6 --write-num-frames=ark,t:lengths "
        "ark:feats.ark ark:small.ark && copy-feats ark:small.ark ark:again.ark"
    )
    assert shell.read("small.ark").startswith(b"a \0BCM3 ")
    assert shell.read("again.ark") == shell.read("feats.ark")
    assert shell.read("lengths") == b"a 2 \nb 1 \n"


@pytest.mark.parametrize("option", ["--htk-in", "--sphinx-in"])
def test_other_feature_formats_are_refused_by_name(shell, option):
    shell.stops(f"copy-feats {option}=true ark:feats.ark ark:out", option, "not supported")


def test_a_table_is_not_copied_to_a_single_file(shell):
    shell.stops("copy-matrix ark:feats.ark out", "must both be tables")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--scale=2 --apply-power=2", [0, 16]),
        ("--apply-log", [math.log(1e-20), math.log(2)]),
        ("--scale=-1 --apply-exp", [1, math.exp(-2)]),
        ("--apply-softmax-per-row", [1 / (1 + math.exp(2)), 1 / (1 + math.exp(-2))]),
        ("--scale=1000 --apply-softmax-per-row", [0, 1]),
    ],
)
def test_copy_matrix_applies_functions(shell, options, expected):
    words = output(shell, f"echo [ 0 2 ] | copy-matrix --binary=false {options} - -").split()
    assert [float(word) for word in words[1:-1]] == pytest.approx(expected, rel=1e-6)


def test_copy_matrix_takes_no_root_of_a_negative_number(shell):
    shell.stops("echo [ -4 ] | copy-matrix --apply-power=0.5 - out", "-4 has no real power")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("feat-to-len scp:feats.scp", "3"),
        ("feat-to-len ark:/dev/null", "0"),
        ("feat-to-dim scp:feats.scp -", "2"),
        ("feat-to-dim scp:feats.scp ark,t:-", "a 2 b 2"),
        ("matrix-dim ark:feats.ark", "a 2 2 b 1 2"),
        ("matrix-dim feats.ark:2", "2 2"),
        ("matrix-sum-rows ark:feats.ark ark,t:-", "a [ 4 6 ] b [ 5 6 ]"),
        ("matrix-sum --scale1=3 --scale2=-1 ark:feats.ark scp:feats.scp ark,t:-",
         "a [ 2 4 6 8 ] b [ 10 12 ]"),
        ("matrix-sum --binary=false --average feats.ark:2[0:0] feats.ark:2[1:1] -", "[ 2 3 ]"),
        ("vector-sum --binary=false 'ark:matrix-sum-rows ark:feats.ark ark:- |' -", "[ 9 12 ]"),
        ("echo a [ 1 2 ] | copy-vector --change-dim=1 --scale=2 ark:- ark,t:-", "a [ 2 ]"),
        ("echo [ 1 2 ] | copy-int-vector - - | copy-int-vector --binary=false - -", "[ 1 2 ]"),
        ("echo a 7 0 | ali-to-post ark:- ark:- | copy-post --scale=0.5 ark:- ark,t:-",
         "a [ 7 0.5 ] [ 0 0.5 ]"),
        ("echo a [ 7 1 ] | copy-post --scale=0 ark:- ark,t:-", "a [ ]"),
    ],
)  # fmt: skip
def test_small_tools_give_worked_results(shell, command, expected):
    assert output(shell, command) == expected


def test_a_sum_keeps_small_terms_beside_large_ones(shell):
    shell.write("v", "a [ 1e8 ]\nb [ 1 ]\nc [ -1e8 ]\n")
    assert output(shell, "vector-sum --binary=false ark:v -") == "[ 1 ]"


def test_a_missing_term_of_a_sum_counts_as_zero_with_a_warning(shell):
    command = "matrix-sum --average ark:feats.ark 'scp:head -1 feats.scp |' ark,t:-"
    assert shell.warns(command, '"b"', "zero").stdout.endswith("2.5 3 ]\n")


def test_terms_of_different_sizes_stop_a_sum(shell):
    shell.stops("matrix-sum ark:feats.ark sum", "feats.ark", '"b"', "1 x 2", "2 x 2")
