"""Decoding, aligning and scoring, with a network that passes its features on as scores."""

import math
import re
import shutil

import pytest
from conftest import Shell
from hmm_files import write_hmm_files
from networks import init, matrix, numbers

DECODE = "nnet-latgen-faster --acoustic-scale=1"
ALIGN = "nnet-align-compiled --acoustic-scale=1"
CTM_ARGUMENTS = "--word-symbol-table=lang/words.txt lang/phones/align_lexicon.int 1.mdl"
NETWORK = """input-node name=input dim=10
component name=softmax type=LogSoftmaxComponent dim=10
component-node name=softmax component=softmax input=input
output-node name=output input=input
output-node name=output-xent input=softmax
"""
SPOKEN = {
    "a": [("SIL", 3), ("Y", 2), ("E", 1), ("S", 3), ("S", 2), ("O", 4)],
    "b": [("S", 1), ("O", 2), ("SIL", 2)],
}


def phone_numbers(shell):
    lines = shell.read("lang/phones.txt").decode().splitlines()
    return {name: int(number) for name, number in map(str.split, lines)}


def ids_of(shell, key):
    """Each phone's forward transition, and then its self-loops."""
    number = phone_numbers(shell)
    return [2 * number[phone] - (t > 0) for phone, frames in SPOKEN[key] for t in range(frames)]


def pdf_of(transition):
    return transition - 2 if transition % 2 == 0 else transition


def write_features(shell, name, repeats=1):
    """The pdf that was spoken scores 0, and all others -20."""
    text = ""
    for key in SPOKEN:
        pdfs = [pdf_of(transition) for transition in ids_of(shell, key) for _ in range(repeats)]
        text += f"{key} {matrix([[-20 * (k != pdf) for k in range(10)] for pdf in pdfs])}"
    shell.write(name, text)


def lists(text):
    return {key: list(map(int, rest)) for key, *rest in map(str.split, text.splitlines())}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    shell = Shell(tmp_path_factory.mktemp("decoding"))
    write_hmm_files(shell, phones=5)
    init(shell, NETWORK)
    shell.write("lexicon.txt", "yes Y E S\nso S O\n")
    shell.write("text", "a yes so\nb so\n")
    shell.run(
        "nnet-am-init tree topo 1.raw 1.mdl && make-lang lexicon.txt lang"
        " && words-to-ids lang/words.txt ark:text ark,t:text.int && estimate-arpa ark:text lm.arpa"
        " && compile-train-graphs tree 1.mdl lang/L.fst ark:text.int ark:graphs.ark"
        " && make-graph --arpa=lm.arpa lang tree 1.mdl HCLG.fst"
    )
    write_features(shell, "feats")
    shell.run(f"{DECODE} --lattice-beam=100 1.mdl HCLG.fst ark:feats ark:lat ark,t:words ark,t:ali")
    return shell.folder


@pytest.fixture
def shell(tmp_path, files):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    return Shell(tmp_path)


def test_the_decoder_finds_what_was_said(shell):
    assert shell.read("words") == shell.read("text.int")
    assert lists(shell.read("ali").decode()) == {key: ids_of(shell, key) for key in SPOKEN}


@pytest.mark.parametrize(
    "command",
    [
        f"{ALIGN} 1.mdl ark:graphs.ark ark:feats ark,t:-",
        f"{ALIGN} --careful=true 1.mdl ark:graphs.ark ark:feats ark,t:-",
        f"{DECODE} 1.mdl ark:graphs.ark ark:feats ark:/dev/null '' ark,t:-",
        f"{DECODE} --frame-subsampling-factor=3 1.mdl HCLG.fst ark:slow ark:/dev/null '' ark,t:-",
        f"{DECODE} --determinize-lattice=false 1.mdl HCLG.fst ark:feats ark,t:-"
        " | lattice-best-path ark:- '' ark,t:-",
        "lattice-copy --write-compact=false ark:lat ark:- | lattice-best-path ark:- '' ark,t:-",
        "lattice-align-phones 1.mdl ark:lat ark:- | lattice-best-path ark:- '' ark,t:-",
    ],
)
def test_every_way_gives_the_same_alignment(shell, command):
    write_features(shell, "slow", repeats=3)
    assert shell.run(command).stdout.encode() == shell.read("ali")


@pytest.mark.parametrize("program", ["nnet-latgen-faster", "nnet-latgen-faster-parallel"])
@pytest.mark.parametrize(
    ("options", "alignments"),
    [
        ("", {"2_1_4"}),
        ("--phone-determinize=false", {"2_1_4"}),
        ("--word-determinize=false", {"2_1_4", "2_1_6"}),
        ("--word-determinize=false --phone-determinize=false", {"2_1_4", "2_4_3", "2_1_6"}),
    ],
)
def test_pronunciations_stay_unless_words_are_determinised(shell, program, options, alignments):
    shell.write("word.fst", "0 1 2 7\n1 1 1 0\n1 2 4 0\n2 2 3 0 1\n1 3 6 0 2\n2\n3\n")
    shell.write("three", "a " + matrix([[0] * 10] * 3))
    text = shell.run(f"{program} {options} 1.mdl word.fst ark:three ark,t:-").stdout
    lines = [line.split("\t") for line in text.splitlines()[1:-1]]

    def paths_from(state):
        for source, *rest in lines:
            if source == state:
                ids = rest[-1].split(",")[2] if len(rest) in (1, 3) else ""
                for tail in paths_from(rest[0]) if len(rest) > 1 else [""]:
                    yield f"{ids}_{tail}".strip("_")

    assert sorted(paths_from("0")) == sorted(alignments)


def test_a_lattice_has_unscaled_acoustic_costs(shell):
    shell.write("loop.fst", "0 0 2 7 0.5\n0 0.25\n")
    shell.write("two", "a " + matrix([[-3] * 10] * 2))
    result = shell.run("nnet-latgen-faster --acoustic-scale=0.5 1.mdl loop.fst ark:two ark,t:-")
    assert result.stdout == "a \n0\t1\t7\t0.5,3,2\n1\t2\t7\t0.75,3,2\n2\n\n"


def test_the_aligner_adds_the_scaled_costs_of_transitions(shell):
    shell.write("graph", "a \n0 1 2 0\n1 1 1 0\n1\n\n")
    shell.write("three", "a " + matrix([[-4] * 10] * 3))
    result = shell.run(
        "nnet-align-compiled --self-loop-scale=0.5 --write-per-frame-acoustic-loglikes=ark,t:each"
        " 1.mdl ark:graph ark:three ark:/dev/null ark,t:-"
    )
    expected = 0.1 * -12 + 0.5 * math.log(0.25 * 0.75 * 0.75)
    assert float(result.stdout.split()[1]) == pytest.approx(expected)
    assert numbers(shell.read("each").decode()[1:]) == pytest.approx([-4] * 3)


def test_the_aligner_tries_again_with_a_wider_beam(shell):
    dead_ends = "".join(f"0 {state} 2 0\n{state} {state} 1 0\n" for state in range(2, 30))
    shell.write("graph", f"a \n0 1 4 0 50\n1 1 3 0\n1\n{dead_ends}\n")
    command = "--beam=5 1.mdl ark:graph ark:feats ark,t:-"
    shell.stops(f"{ALIGN} {command}", '"a"', "no path reached a final state", "--retry-beam")
    assert shell.run(f"{ALIGN} --retry-beam=500 {command}").stdout.startswith("a 4 3 3 ")


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ("b \n" + "".join(f"{n} {n + 1} 2 0\n" for n in range(6)) + "6\n\n", "too long for the"),
        ("b \n\n", "the graph is empty"),
        ("b \n0 1 2 0\n\n", "the graph is empty"),
        ("c \n0 0 2 0\n0\n\n", 'feats has no entry for "c"'),
    ],
)
def test_an_utterance_that_cannot_be_aligned_is_skipped_with_its_cause(shell, graph, cause):
    shell.write("graphs", graph + "a \n0 0 2 0\n0\n\n")
    command = f"{ALIGN} 1.mdl ark:graphs ark:feats ark,t:-"
    result = shell.warns(command, f'key "{graph[0]}"', cause)
    assert list(lists(result.stdout)) == ["a"]
    assert "Done 1 entries, skipped 1" in result.stderr


@pytest.mark.parametrize("threads", [0, 1, 2])
def test_one_line_counts_the_skips_of_the_network_and_of_the_search(shell, threads):
    shell.write("graphs", "c \n0 0 2 0\n0\n\nb \n0 1 2 0\n1\n\na \n0 0 2 0\n0\n\n")
    log = shell.run(f"{DECODE} --num-threads={threads} 1.mdl ark:graphs ark:feats ark:lat").stderr
    assert re.findall("Done .*", log) == ["Done 1 entries, skipped 2."]


def test_a_graph_of_another_model_is_an_error_that_names_both(shell):
    shell.write("other.fst", "0 0 11 0\n0\n")
    shell.write("others", "a \n0 0 11 0\n0\n\n")
    shell.stops(f"{DECODE} 1.mdl other.fst ark:feats ark:lat", "other.fst", "1.mdl", "id 11")
    shell.stops(f"{ALIGN} 1.mdl ark:others ark:feats ark:ali", "others", '"a"', "1.mdl", "id 11")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{DECODE} 1.mdl 1.mdl ark:feats ark:lat", "expected an FST, but this is a transition"),
        (f"{DECODE} 1.mdl 'head -c 99 HCLG.fst |' ark:feats ark:lat", "ends too early"),
        (f"{DECODE} --beam=0 1.mdl HCLG.fst ark:feats ark:lat", "--beam"),
        (f"{DECODE} --apply-exp=true 1.mdl HCLG.fst ark:feats ark:lat", "--apply-exp"),
        (f"{DECODE} 1.mdl HCLG.fst ark:feats ark:lat ark:/dev/full", "No space left"),
        ("lattice-best-path ark:graphs.ark", "expected a lattice"),
        ("printf 'a\\n0 1 2 0,0,3_-1\\n1' | lattice-copy ark:- ark:-", "cannot be negative"),
        ("lattice-scale --inv-acoustic-scale=0 ark:lat ark:lat", "finite"),
        ("ali-to-phones 1.mdl 'ark:echo a 2 11 |' ark:-", "go from 1 to 10, found 11"),
    ],
)
def test_bad_input_stops_with_its_cause(shell, command, cause):
    shell.stops(command, cause)


def test_phones_and_pdfs_of_an_alignment(shell):
    shell.write("ali", "a 2 1 1 2 6 5\n")
    for command, expected in {
        "ali-to-pdf 1.mdl ark:ali ark,t:-": "a 0 1 1 0 4 5 \n",
        "ali-to-phones 1.mdl ark:ali ark,t:-": "a 1 1 3 \n",
        "ali-to-phones --per-frame=true 1.mdl ark:ali ark,t:-": "a 1 1 1 1 3 3 \n",
        "ali-to-phones --write-lengths=true 1.mdl ark:ali ark,t:-": "a 1 3 ; 1 1 ; 3 2 \n",
        "ali-to-phones --ctm-output=true 1.mdl ark:ali - | tail -1": "a 1 0.040 0.020 3\n",
        "ali-to-post ark:ali ark:- | post-to-tacc --per-pdf=true --binary=false 1.mdl ark:- -": (
            " [ 2 2 0 0 1 1 0 0 0 0 ]\n"
        ),
    }.items():
        assert shell.run(command).stdout == expected


def test_word_times(shell):
    result = shell.run(f"ali-to-ctm --frame-shift=0.03 {CTM_ARGUMENTS} ark:ali ark:words -")
    assert result.stdout == "a 1 0.09 0.18 yes\na 1 0.27 0.18 so\nb 1 0.00 0.09 so\n"


def test_a_partial_result_needs_the_option_and_has_word_times(shell):
    number = phone_numbers(shell)
    yes = lists(shell.read("text.int").decode())["a"][0]
    y, e, s = (2 * number[phone] for phone in "YES")
    shell.write("yes.fst", f"0 1 {y} {yes}\n1 2 {e} 0\n2 3 {s} 0\n3\n")
    shell.write("short", "a " + matrix([[0] * 10] * 2))
    command = "1.mdl yes.fst ark:short ark:lat ark:words ark:ali"
    shell.stops(f"{DECODE} {command}", '"a"', "needs 3 frames")
    shell.warns(f"{DECODE} --allow-partial=true {command}", '"a"', "no final state")
    result = shell.warns(f"ali-to-ctm {CTM_ARGUMENTS} ark:ali ark:words -", '"a"', "inside a word")
    assert result.stdout == "a 1 0.000 0.020 yes\n"


def test_weights_choose_among_the_paths_of_a_lattice(shell):
    shell.write("two", "a \n0 2 7 1,4,2\n0 1 8 2,1,2\n1 2 9\n2\n\n")
    best = "lattice-best-path ark:- ark,t:-"
    for command, words in {
        f"cat two | {best}": [8, 9],
        "lattice-best-path --lm-scale=4 ark:two ark,t:-": [7],
        "lattice-best-path --word-ins-penalty=2.5 ark:two ark,t:-": [7],
        f"lattice-add-penalty --word-ins-penalty=2.5 ark:two ark:- | {best}": [7],
        f"lattice-scale --inv-acoustic-scale=4 ark:two ark:- | {best}": [7],
    }.items():
        assert lists(shell.run(command).stdout) == {"a": words}


def test_copying_some_lattices(shell):
    shell.write("list", "\ufeffb speaker\r\n")
    for option, keys in {"include": ["b"], "exclude": ["a"]}.items():
        command = f"lattice-copy --{option}=list ark:lat ark:- | lattice-best-path ark:- ark,t:-"
        assert list(lists(shell.run(command).stdout)) == keys
    shell.stops("lattice-copy --exclude=text ark:lat ark:-", "no lattice")
    shell.run("lattice-copy --exclude=text --ignore-missing=true ark:lat ark:-")


def test_pronunciation_scores_of_a_chain_model(shell):
    """Where O should be, Y is 20 likelier."""
    number = phone_numbers(shell)
    rows = [[-20 * (k != 2 * number[phone] - 2) for k in range(10)] for phone in "SSSYYY"]
    shell.write("said", "b " + matrix(rows))
    shell.write("ali", f"b {2 * number['S']} {2 * number['O']}\n")
    result = shell.run(
        "nnet-copy --edits='remove-output-nodes name=output;"
        " rename-node old-name=output-xent new-name=output' 1.mdl xent.raw"
        " && ali-to-phones --per-frame=true 1.mdl ark:ali ark:phones"
        " && nnet-compute --frame-subsampling-factor=3 xent.raw ark:said ark:-"
        " | compute-gop 1.mdl ark:ali ark:phones ark:- ark,t:- ark,t:features"
    )
    expected = [number["S"], 0, number["O"], math.log(2) - 20]
    assert numbers(result.stdout[1:]) == pytest.approx(expected, abs=1e-4)
    assert shell.read("features").decode().splitlines()[1].startswith(f"b.1  [ {number['O']} -10 ")
    shell.stops("compute-gop 1.mdl ark:ali ark:phones ark:said ark:-", "6 rows", "2 transition ids")


def test_error_rates(shell):
    shell.write("ref", "a one two three\nb four five\nc six\n")
    shell.write("hyp", "\ufeffb four\r\n\r\na\tone too three more \r\nc six")
    assert shell.run("compute-wer ark:ref ark:hyp").stdout == (
        "%WER 50.00 [ 3 / 6, 1 ins, 1 del, 1 sub ]\n"
        "%SER 66.67 [ 2 / 3 ]\n"
        "Scored 3 sentences, 0 not present in hyp.\n"
    )


def test_a_missing_hypothesis_follows_the_mode(shell):
    shell.write("hyp", "a yes so\n")
    shell.stops("compute-wer ark:text ark:hyp", "hyp", '"b"', "--mode")
    for mode, rate in {"present": "0.00 [ 0 / 2", "all": "33.33 [ 1 / 3"}.items():
        line = shell.run(f"compute-wer --mode={mode} ark:text ark:hyp").stdout.splitlines()[0]
        assert line.startswith(f"%WER {rate}")
        assert line.endswith("[PARTIAL]")


def test_a_hypothesis_without_a_reference_is_pointed_out(shell):
    shell.write("hyp", "a yes so\nb so\nc so\n")
    assert "[ 0 / 3" in shell.warns("compute-wer ark:text ark:hyp", "1 keys", "not scored").stdout


def test_an_empty_transcript_with_crlf(shell):
    """Row 6."""
    shell.write("hyp", "a\r\nb so\r\n")
    assert "2 del" in shell.run("compute-wer ark:text ark:hyp").stdout


def test_the_first_of_two_hypotheses_counts(shell):
    """Row 12."""
    shell.write("hyp", "a yes so\nb so\na no\n")
    assert "[ 0 / 3" in shell.warns("compute-wer ark:text ark:hyp", '"a"', "repeated").stdout


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_an_error_rate_that_cannot_be_written(shell, redirection):
    """Row 49."""
    shell.stops(f"compute-wer ark:text ark:text {redirection}", "standard output")
