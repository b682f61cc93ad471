"""A word is the same word in any normal form, between any spaces, in every program."""

import math
import sys

import pytest
from graph_files import Arpa, Graph

NFC, NFD = "caf\u00e9", "cafe\u0301"
# Python also counts four separators of ASCII, which Unicode does not.
SPACES = [c for c in map(chr, range(0x80, sys.maxunicode)) if c.isspace()]


def arpa(*sections):
    counts = "".join(f"ngram {n}={len(lines)}\n" for n, lines in enumerate(sections, 1))
    body = "".join(f"\\{n}-grams:\n" + "\n".join(s) + "\n" for n, s in enumerate(sections, 1))
    return f"\\data\\\n{counts}{body}\\end\\\n"


def make_lang(shell, spelling):
    """With a words.txt that another tool wrote. Its word 1 is "a", and 2 is `spelling`."""
    shell.write("lexicon", "a A\nx X\n")
    shell.run("make-lang lexicon lang && gmm-init-mono lang/topo 1 model tree")
    shell.write("lang/words.txt", shell.read("lang/words.txt").replace(b"x", spelling))


@pytest.mark.parametrize(
    ("known", "written"),
    [
        (NFC.encode(), NFD.encode()),
        (NFD.encode(), NFC.encode()),
        ("b\u00a0c".encode(),) * 2,
        (NFC.encode("latin-1"),) * 2,
    ],
)
def test_a_word_finds_its_symbol(shell, known, written):
    make_lang(shell, known)
    shell.write("text", b"u1 a " + written)
    shell.write("plain", b"a " + written)
    unigrams = ["-99 <s>", "-1 </s>", "-1 a", "-1 x -0.5"]
    shell.write("lm.arpa", arpa(unigrams, ["-0.1 x a"]).encode().replace(b"x", written))
    assert shell.run("words-to-ids lang/words.txt ark:text ark,t:-").stdout == "u1 1 2 \n"
    shell.run("normalize-text --rule=lexicon --words=lang/words.txt plain normal")
    assert shell.read("normal") == b"a " + known + b"\n"
    shell.run("estimate-arpa --order=1 --vocabulary=lang/words.txt plain own.arpa")
    assert b"ngram 1=4\n" in shell.read("own.arpa")
    for option in ("--arpa=lm.arpa", "--arpa=own.arpa", "--word-list=plain"):
        assert "WARNING" not in shell.run(f"make-graph {option} lang tree model G").stderr
        assert Graph(shell.read("G")).best_cost([2, 1]) < math.inf


def test_a_message_shows_why_a_word_only_seems_to_be_there(shell):
    make_lang(shell, "x\u200e".encode())
    shell.write("text", "u1 x\n")
    shell.stops("words-to-ids lang/words.txt ark:text ark:out", '"x" is not', '"x<U+200E>" is')


def test_a_table_with_both_forms_keeps_them_apart(shell):
    shell.write("words.txt", f"<eps> 0\n{NFD} 1\n{NFC} 2\n")
    shell.write("text", f"u1 {NFC} {NFD}\n")
    assert shell.run("words-to-ids words.txt ark:text ark,t:-").stdout == "u1 2 1 \n"


def test_the_forms_of_a_word_in_a_language_model_add_up(shell):
    make_lang(shell, NFC.encode())
    shell.write("two", arpa(["-1 </s>", f"-1 {NFC}", f"-1 {NFD}"]))
    shell.write("one", arpa(["-1 </s>", f"{math.log10(0.2)} {NFC}"]))
    shell.run("for lm in one two; do make-graph --arpa=$lm lang tree model $lm.fst; done")
    one, two = (Graph(shell.read(name)).best_cost([2]) for name in ("one.fst", "two.fst"))
    assert two == pytest.approx(one, abs=0.005)
    assert shell.run("arpa-to-words two -").stdout == f"{NFC}\n"


@pytest.mark.parametrize(
    "command",
    [
        "estimate-arpa ark:{} -",
        "make-letter-lexicon ark:{} -",
        "normalize-text ark:{} ark,t:-",
        "normalize-text --rule=none ark:{} ark,t:-",
        "join-unspaced ark:{} ark,t:-",
        "words-to-ids words.txt ark:{} ark,t:-",
        "compute-wer --characters=true --vocabulary=words.txt ark:{} ark:clean",
        "compute-wer ark:clean ark:{}",
        "estimate-arpa {} -",
        "normalize-text --rule=none {} -",
    ],
)
def test_the_form_of_a_text_makes_no_difference(shell, command):
    shell.write("words.txt", f"<eps> 0\n{NFC} 1\na 2\n")
    shell.write("clean", "".join(f"u{n} a {NFC}\n" for n in range(len(SPACES))))
    lines = [f"\ufeffu{n}{space}a{space}{NFD}{space}" for n, space in enumerate(SPACES)]
    ends = ("\r", "\n", "\r\n")
    shell.write("other", "".join(line + ends[n % 3] for n, line in enumerate(lines)))
    assert shell.run(command.format("other")).stdout == shell.run(command.format("clean")).stdout


def test_a_cr_inside_a_line_does_not_make_a_key_of_a_word(shell):
    shell.write("text", "u1\r\tgood morning\n")
    shell.stops("normalize-text ark:text ark,t:-", "text:1", "CR in the middle")


@pytest.mark.parametrize("program", ["estimate-arpa", "make-letter-lexicon"])
def test_plain_text_is_not_mistaken_for_a_table(shell, program):
    shell.write("plain", "good morning\nhello world\n")
    result = shell.run(f"{program} plain -")
    assert "good" in result.stdout
    assert "WARNING" not in result.stderr
    shell.warns(f"{program} ark:plain -", '"good"', "taken for a key")
    shell.write("plain", "good morning\nhello world\ngood night\n")
    shell.stops(f"{program} ark:plain out", '"good"', "taken for a key")
    shell.write("text", "u1 good morning\nu2 hello\n")
    shell.warns(f"{program} text -", '"u1"', "write ark:")


def test_another_encoding_is_named_where_no_symbol_has_it(shell):
    make_lang(shell, NFC.encode())
    shell.write("plain", f"a\na {NFC}\n".encode("latin-1"))
    shell.write("lm.arpa", arpa(["-1 </s>", f"-1 {NFC}"]).encode("latin-1"))
    for command, place in [
        ("estimate-arpa plain out", "plain:2"),
        ("make-graph --word-list=plain lang tree model out", "plain:2"),
        ("make-graph --arpa=lm.arpa lang tree model out", "lm.arpa:5"),
        ("words-to-ids lang/words.txt ark:plain ark:out", "plain"),
    ]:
        shell.stops(command, place, r'"caf\xe9"', "not UTF-8")


def test_n_grams_may_have_been_filtered_out(shell):
    make_lang(shell, b"x")
    shell.write("text", "a x\nx y a\n")
    whole = shell.run("estimate-arpa --order=2 text -").stdout
    lines = whole.splitlines(keepends=True)
    shell.write("filtered", "".join(line for line in lines if "y" not in line))
    shell.warns("make-graph --arpa=filtered lang tree model G", "promises 5 1-grams")
    cost = Graph(shell.read("G")).best_cost([1, 2])
    assert cost == pytest.approx(Arpa(whole).cost(["a", "x"]) + 5 * math.log(2), abs=0.01)
    shell.write("damaged", "".join(line for line in lines if "\ty\t" not in line))
    shell.stops("arpa-to-words damaged -", "promises 5 1-grams", "words are missing")


def test_a_label_finds_its_class(shell):
    shell.write("feats", "u [ 1 ]\n")
    shell.write("classes", f"tea\n{NFD} noir\n")
    shell.write("labels", f"u {NFC}\u00a0noir\n")
    shell.write("numbers", "u 1\n")
    by_name, by_number = (
        shell.run(f"nnet-get-utterance-egs {option} ark:feats {file} ark,t:-").stdout
        for option, file in [("--classes=classes", "labels"), ("--num-classes=2", "numbers")]
    )
    assert by_name == by_number
