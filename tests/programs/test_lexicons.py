"""Lexicons as other tools, editors and spreadsheets write them."""

import itertools
import math

import pytest
from graph_files import Graph, read_symbols

CLEAN = "at a t\ncafé k a f é\ncat k a t\ncat k é t\n"
TABS = "at\ta t\ncafé\tk a f é\ncat\tk a t\ncat\tk é t\n"


def rows(pattern):
    return "".join(pattern.format(*line.split("\t")) + "\n" for line in TABS.splitlines())


def entries(shell, folder="lang"):
    """What the folder says of the lexicon, as its lines."""
    words, phones = (
        {number: symbol for symbol, number in read_symbols(shell.read(f"{folder}/{name}")).items()}
        for name in ("words.txt", "phones.txt")
    )
    lines = shell.read(f"{folder}/phones/align_lexicon.int").splitlines()[1:]
    numbers = [list(map(int, line.split())) for line in lines]
    return {" ".join([words[word], *(phones[n] for n in rest)]) for word, _, *rest in numbers}


SAME = {
    "cr": CLEAN.replace("\n", "\r"),
    "cr-cr-lf": CLEAN.replace("\n", "\r\r\n"),
    "joined": "".join(f"\ufeff{line}\r" for line in CLEAN.splitlines()),
    "nfd": CLEAN.replace("é", "e\u0301"),
    "both-forms": CLEAN + CLEAN.replace("é", "e\u0301"),
    "no-break": CLEAN.replace(" ", "\u00a0") + "\u202f\n\u00a0 \u00a0\n",
    "ideographic": rows("{}\u3000{}"),
    "one-no-break": CLEAN.replace("at a", "at\u00a0a"),
    "comments": "# my own words\n## cat\n##\n;;; x\n;;;\n" + rows("{} {} # a note") + "#end\n",
    "comment-column": rows("{}\t{}\t#note, 2 of them"),
    "other-comments": "; my own\n// to do\n" + rows("{} {} // a pet") + "at a t ; see log\n",
    "invisible": CLEAN.replace("k a t", "k\u200b a \u200e t"),
    "htk": rows("{0} [{0}] {1}"),
    "variants": rows("{}(2)  {}"),
    "trailing-tabs": rows("{}\t{}\t\t") + "\t\t\n",
    "phone-per-cell": CLEAN.replace(" ", "\t"),
    "quoted": rows('"{}"\t"{}"'),
    "quoted-lines": rows('"{} {}"'),
    "quoted-spaces": rows('"{}" "{}"'),
    "heading": "Word\tPronunciation\n" + TABS,
    "commas": 'word,phones\n"# a, b",\n' + rows("{},{}") + ",\n",
    "quoted-commas": rows('"{}","{}"'),
    "semicolons": rows("{};1,0;{};"),
    "bars": rows("{}|{}"),
    "lexiconp": rows("{} 1.0\t{}"),
    "ones": rows("{} 1 {}"),
    "some-ones": TABS.replace("at\t", "at\t1\t", 1),
    "mfa": rows("{}\t1\t0.0\t0.0\t0.0\t{}") + "at\ta t\n",
    "silprob": rows("{} 1 0.5 1 1 {}"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_form_of_a_lexicon_makes_no_difference(shell, form):
    shell.write("clean", CLEAN)
    shell.write("other", SAME[form])
    result = shell.run("make-lang clean a && make-lang other b && diff -r a b")
    assert "WARNING" not in result.stderr


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("#hash h a sh\n;SEMI-COLON  s é m i\n", {"#hash h a sh", ";SEMI-COLON s é m i"}),
        (";;;(1) k a\n#\tk a\n<unk> SPN\n", {";;; k a", "# k a", "<unk> SPN"}),
        ('"QUOTE k "a\n"""x"\tk a\n', {'"QUOTE k "a', '"x k a'}),
        ("eux 2\nun 1 n\nnan nan 1e2\n", {"eux 2", "un 1 n", "nan nan 1e2"}),
        ("eux 0.5 2\nun 1.0 1 9 2 n\n", {"eux 2", "un 1 9 2 n"}),
        ("x 1 0.2 1 1 2 a\ny 1e-05 a\n", {"x 2 a", "y a"}),
    ],
)
def test_words_and_phones_may_look_like_syntax(shell, lines, expected):
    shell.write("lexicon", lines + CLEAN)
    shell.run("make-lang lexicon lang")
    assert entries(shell) == set(CLEAN.splitlines()) | expected


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("at cat\ta t k a t", ["spaces", '"at cat"']),
        ("at\u202fcat a t k a t", ["spaces", '"at cat"']),
        ("<eps>\t1.0\t0.0\t0.0\t0.0\tsil", ["reserved", '"<eps>"']),
        ("#0 a t", ["reserved", '"#0"']),
        ("<s> SIL", ["reserved", '"<s>"']),
        (";;; k a t", ["comment", '";;;(1)"']),
        ("#my own words", ["comment", '"#my(1)"']),
    ],
)
def test_a_line_that_is_left_out_is_named(shell, line, words):
    shell.write("lexicon", f"{TABS}{line}\n")
    shell.warns("make-lang lexicon lang", "lexicon:5", *words)
    assert entries(shell) == set(CLEAN.splitlines())


def test_a_large_lexicon_may_have_a_stray_line_in_another_encoding(shell):
    lines = "".join(f"w{number} a\n" for number in range(1000))
    shell.write("lexicon", f";;; é\n{lines}DÉJÀ a\n".encode("latin-1"))
    shell.warns("make-lang lexicon lang", "lexicon:1002", "UTF-8", r"D\xc9J\xc0")
    assert entries(shell) == set(lines.splitlines())


@pytest.mark.parametrize(
    ("lexicon", "words"),
    [
        (CLEAN.encode("latin-1"), [":2", r'"caf\xe9"', "UTF-8"]),
        (CLEAN.encode("utf-16"), [":1", "UTF-16"]),
        (b"PK\3\4", [":1", "office document"]),
        ("Wort\tAussprache\n" + TABS, [":1", "heading"]),
        ("Ours\nword\tphones\n" + TABS, [":1", "heading"]),
        (TABS + "a\tk a\tnoun\n", [":5", "further column"]),
        (CLEAN + "a k\ta\n", [":5", "where does the word end"]),
        (rows("{1}\t{0}"), ["the word comes first"]),
        (TABS + 'a\t"k a\nk t"\n', [":5", "line break"]),
        (TABS + "a\t17\tk a\n", [":5", "at most 1", "17"]),
        (CLEAN + "a 0.0 k\n", [":5", "above 0"]),
        (CLEAN + "a 0.5 0.5 k\n", [":5", "1 or 4"]),
        (CLEAN + "a 0.5 1.5 1.0 1.0 k\n", [":5", "silence", "1.5"]),
        (CLEAN + "a k 0.5\n", [":5", "before the phones"]),
        (CLEAN + "a 0.5\n", [":5", "found only"]),
        (CLEAN + "a 0.5 k 1\nb 1 k\n", [":6", "a probability or a phone"]),
        (CLEAN + "a\u200b\u00adb\n", [":5", '"a<zero-width space><U+00AD>b"']),
    ],
    ids=itertools.count(),
)
def test_a_lexicon_that_is_unclear_is_refused_with_its_line(shell, lexicon, words):
    shell.write("lexicon", lexicon)
    shell.stops("make-lang lexicon lang", *words)


def test_probabilities_are_costs_of_the_training_graph(shell):
    """The phones are SIL, A and B, and phone p is entered by the transition id 2 p."""
    shell.write("lexicon", "a 0.8 0.1 2.0 0.5 A\na 0.25 B\nb 1.0 0.7 0.4 1.5 B A\n")
    shell.write("ids", "u 1 2\n")
    shell.run(
        "make-lang --silence-probability=0.2 lexicon lang && gmm-init-mono lang/topo 1 model tree"
        " && compile-train-graphs tree model lang/L.fst ark:ids ark:graphs"
    )
    expected = {}
    ways = [((4,), 0.8, 0.1, (0.5, 2)), ((6,), 0.25, 0.2, (1, 1))]
    for (a, probability, pause, correction), *pauses in itertools.product(ways, *[(0, 1)] * 3):
        first, second, third = pauses
        probability *= (0.8, 0.2)[first] * correction[first] * (1 - pause, pause)[second]
        probability *= (1.5, 0.4)[second] * (0.3, 0.7)[third]
        expected[*(2,) * first, *a, *(2,) * second, 6, 4, *(2,) * third] = probability
    paths = Graph(shell.read("graphs")).paths()
    assert {ids: math.exp(-cost) for ids, _, cost in paths} == pytest.approx(expected, rel=2e-3)

    shell.write("text", "a b\n")
    shell.run("estimate-arpa --order=2 text lm.arpa")
    shell.run("make-graph --self-loop-scale=0 --arpa=lm.arpa lang tree model weighted")
    shell.write("lexicon", "a A\na B\nb B A\n")
    shell.run("make-lang --silence-probability=0.2 lexicon lang")
    shell.run("make-graph --self-loop-scale=0 --arpa=lm.arpa lang tree model flat")
    weighted, flat = (Graph(shell.read(name)).best_cost([1, 2]) for name in ("weighted", "flat"))
    assert math.exp(flat - weighted) == pytest.approx(max(expected.values()) / 0.8**3, rel=0.01)


def test_a_lexicon_of_letters_keeps_every_word(shell):
    odd = [";;;", ";;;x", "#", "##", "#a", "a#", "//", '"a"', '"', "a,b", "a;b", "a|b", "f(2)"]
    odd += ["(2)", "1", "10", "1.5", "0,5", "1st", "word", "e\u0301"]
    for words in [odd, *([word] for word in odd)]:
        shell.write("text", f"u1 {' '.join(words)}\n")
        shell.run("make-letter-lexicon ark:text lexicon && make-lang lexicon lang")
        normal = [word.replace("e\u0301", "é") for word in words]
        assert entries(shell) == {" ".join([word, *word]) for word in normal}


def test_a_lexicon_of_letters_names_the_symbols_that_cannot_be_words(shell):
    shell.write("text", "u1 a #0 <eps>\n")
    result = shell.warns("make-letter-lexicon ark:text -", "reserved", '"#0"', '"<eps>"')
    assert result.stdout == "a a\n"


@pytest.mark.parametrize(
    ("lexicon", "phrase"),
    [
        (CLEAN + "ice cream a k é t\n", "ice cream"),
        (CLEAN + "cat at  k a t a t\n", "cat at"),
        ("at\ta t\nkat\tk a t\ntak\tt a k\nta ka\tt a k a\n", "ta ka"),
    ],
)
def test_the_second_half_of_a_phrase_is_no_phone(shell, lexicon, phrase):
    shell.write("lexicon", lexicon)
    shell.warns("make-lang lexicon lang", "left out", f'"{phrase}"')
    assert all(len(phone) == 1 for entry in entries(shell) for phone in entry.split()[1:])
