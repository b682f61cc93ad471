"""An open vocabulary: a model of letters behind the model of words."""

import math
import random

import pytest
from graph_files import Arpa, Graph, read_symbols

SENTENCES = "ab abc\nab cab a\nbé ab\n"
LEXICON = "a a\nab a b\nabc a b c\ncab c a b\nbé b é\n"
OPEN_GRAPH = "make-graph --arpa=lm.arpa --letters-arpa=letters.arpa"


@pytest.fixture
def lang(shell):
    shell.write("lexicon.txt", LEXICON)
    shell.write("sentences", SENTENCES)
    shell.run(
        "make-lang --spelling=true --silence-probability=0 lexicon.txt lang"
        " && gmm-init-mono lang/topo 1 model tree"
        " && estimate-arpa --order=1 --open-vocabulary=true sentences lm.arpa"
        " && estimate-arpa --order=2 --letters-of=lexicon.txt sentences letters.arpa"
    )
    return shell


def pieces(word):
    return [f"{word[0]}+", *(f"+{letter}+" for letter in word[1:-1]), f"+{word[-1]}"]


def cost_in(shell, graph, symbols):
    words = read_symbols(shell.read("lang/words.txt"))
    return Graph(shell.read(graph)).best_cost([words[symbol] for symbol in symbols])


@pytest.mark.parametrize("smoothing", ["witten-bell", "kneser-ney"])
def test_an_open_model_sums_to_one_and_leaves_room_for_new_words(lang, smoothing):
    lang.run(f"estimate-arpa --smoothing={smoothing} --open-vocabulary=true sentences open.arpa")
    arpa = Arpa(lang.read("open.arpa").decode())
    words = [*{*SENTENCES.split()}, "<unk>", "</s>"]
    for history in [(), ("<s>",), ("ab",), ("<s>", "ab"), ("<unk>",)]:
        assert sum(arpa.probability(history, word) for word in words) == pytest.approx(1, abs=1e-4)
    if smoothing == "witten-bell":  # Six different words in ten, with the ends of the sentences.
        assert arpa.probability((), "<unk>") == pytest.approx(6 / 16, rel=1e-4)


def test_each_different_word_counts_once_in_the_model_of_letters(lang):
    lang.write("spelled", "a b\na b c\nc a b\na\nb é\n")
    lang.run("estimate-arpa --order=2 spelled expected.arpa")
    assert lang.read("letters.arpa") == lang.read("expected.arpa")


def test_plain_text_keeps_its_first_words(lang):
    lang.write("plain", "\ufeffgood morning\r\n\r\nhello world")
    lang.write("table", "u1 good morning\nu2 hello world\n")
    assert lang.run("estimate-arpa plain -").stdout == lang.run("estimate-arpa ark:table -").stdout
    lang.write("plain", "\n")
    lang.stops("estimate-arpa plain new.arpa", "plain", "no sentence")


def test_a_spelled_word_costs_what_both_models_say(lang):
    lang.run(f"{OPEN_GRAPH} --transition-scale=0 --self-loop-scale=0 lang tree model HCLG.fst")
    words, letters = (Arpa(lang.read(name).decode()) for name in ("lm.arpa", "letters.arpa"))
    chance = random.Random(3)
    for _ in range(30):
        new = "".join(chance.choices("abcé", k=chance.randint(2, 5)))
        expected = words.cost(["ab", "<unk>", "a"]) + letters.cost(new)
        found = cost_in(lang, "HCLG.fst", ["ab", *pieces(new), "a"])
        # Each homophone's rank adds a little.
        assert expected - 0.02 <= found <= expected + 0.06 * (len(new) + 2)


@pytest.mark.parametrize(
    "symbols", [["a+"], ["+b"], ["ab", "+c"], ["a+", "ab"], ["a+", "b+", "+c"], ["+a+", "+b"]]
)
def test_pieces_make_only_whole_words(lang, symbols):
    lang.run(f"{OPEN_GRAPH} lang tree model HCLG.fst")
    assert cost_in(lang, "HCLG.fst", symbols) == math.inf


def test_no_pause_comes_within_a_spelled_word(lang):
    lang.run("make-lang --spelling=true lexicon.txt lang")
    words, phones = (read_symbols(lang.read(f"lang/{name}.txt")) for name in ("words", "phones"))
    lexicon = Graph(lang.read("lang/L.fst"))
    after = {word: to for arcs in lexicon.arcs for _, word, _, to in arcs}
    inside = after[words["a+"]]
    assert inside == after[words["+b+"]]
    assert phones["SIL"] not in {phone for phone, *_ in lexicon.arcs[inside]}
    assert lexicon.finals[inside] == math.inf


def test_pieces_are_joined_only_where_the_table_has_them(lang):
    lang.write("words.txt", "<eps> 0\nc+ 1\n+a+ 2\n+t 3\n\u1112+ 4\n+\u1161+ 5\n+\u11ab 6\n")
    lang.write("ids", "u 1 2 3 1 3 4 5 6 1\n")
    command = "ids-to-words words.txt ark:ids ark,t:-"
    assert lang.run(command).stdout.split()[1:4] == ["c+", "+a+", "+t"]
    lang.write("words.txt", lang.read("words.txt") + b"#spelling 7\n")
    assert lang.run(command).stdout.split()[1:] == ["cat", "ct", "한", "c"]


def test_what_cannot_spell_says_why(lang):
    lang.run("estimate-arpa sentences closed.arpa && make-lang lexicon.txt plain")
    lang.stops(f"{OPEN_GRAPH} --arpa=closed.arpa lang tree model G", "closed.arpa", "<unk>")
    lang.stops(f"{OPEN_GRAPH} plain tree model G", "--spelling=true")
    lang.write("lexicon.txt", "c++ c\n")
    lang.stops("make-lang --spelling=true lexicon.txt new", '"c++"')


def test_the_words_of_a_language_model_are_listed(lang):
    listed = lang.run("arpa-to-words lm.arpa -").stdout.split()
    assert sorted(listed) == sorted({*SENTENCES.split(), "<unk>"})
    lang.write("lm.arpa", lang.read("lm.arpa").replace(b"\\end\\", b""))
    lang.stops("arpa-to-words lm.arpa words", "lm.arpa")
