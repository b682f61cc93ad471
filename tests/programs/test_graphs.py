"""From a lexicon and transcripts to trees, language models and graphs."""

import gzip
import itertools
import math
import random
import re
from collections import Counter

import pytest
from graph_files import Arpa, Graph, read_symbols
from hmm_files import topology

# Homophones, a prefix, two pronunciations, and a word that sounds like a pause.
LEXICON = "a A\nab A B\nbe B E\nbee B E\néa E A\néa E A B\nhush SIL\n"
PHONES = {"a": 1, "ab": 2, "be": 2, "bee": 2, "éa": 2, "hush": 1}  # In the shortest pronunciation.
RANKS = Counter(bee=1, hush=1)  # Among homophones, after "be" and after a pause.
TEXT = "u1 a be\nu2 ab éa a\nu3 a be be\n"

# Backing off is never better than an n-gram, so the best path has the model's own cost. "be a ab"
# lacks both of its bigrams, and "éa" has a back-off weight although nothing follows it.
ARPA = """Made by hand; the data begins at \\data\\ below.

\\data\\
ngram 1=9
ngram 2=4
ngram 3=2

\\1-grams:
-99\t<s>\t-0.3
-1.0\t</s>
-1.1\ta\t-0.2
-1.2\tab
-1.3\tbe\t-0.4
-1.4\tbee
-1.5\téa\t-0.25
-1.6\thush
-1.7\tzebra\t-0.1

\\2-grams:
-0.5\t<s> a\t-0.15
-0.6\ta be\t-0.35
-0.3\tbe </s>
-0.2\tzebra a

\\3-grams:
-0.1\t<s> a be
-0.05\tbe a ab

\\end\\
"""
MAKE_GRAPH = "make-graph --arpa=lm.arpa lang tree model HCLG.fst"


@pytest.fixture
def lang(shell):
    shell.write("lexicon.txt", LEXICON)
    shell.write("text", TEXT)
    shell.write("lm.arpa", ARPA)
    shell.run("make-lang --silence-probability=0.2 lexicon.txt lang")
    shell.run("gmm-init-biphone lang/topo 1 model tree")
    return read_symbols(shell.read("lang/words.txt"))


def leaves(shell):
    return [int(pdf) for pdf in re.findall(r"CE (\d+)", shell.read("tree").decode())]


def test_a_monophone_tree_numbers_pdfs_by_set(shell):
    shell.write("topo", topology([1, 2, 3]))
    shell.write("sets", "\ufeff3 1\r\n\r\n2")
    shell.run("gmm-init-mono --binary=false --shared-phones=sets topo 2 model tree")
    assert leaves(shell) == [0, 1, 2, 3, 0, 1]
    assert "number of pdfs 4\n" in shell.run("hmm-info model").stdout


@pytest.mark.parametrize(
    ("options", "forward_pdfs"),
    [
        ("", range(0, 24, 2)),
        ("--ci-phones=2", [2, 4, 2, 6, 0, 8, 10, 8, 12]),
        ("--shared-phones=sets", [6, 10, 8, 8, 0, 4, 2, 2, 0, 4, 2, 2]),
        ("--phone-counts=counts", [0, 2, 4, 2, 6, 8, 8, 8, 10, 2, 2, 2]),
    ],
)
def test_a_biphone_tree_numbers_pdfs_as_kaldi_does(shell, options, forward_pdfs):
    """The leaves are listed by phone, and then by left phone from 0."""
    shell.write("topo", topology([1, 2, 3]))
    shell.write("sets", "2 3\n1\n")
    shell.write("counts", "2 1 100\n3 1 99\n1 20\n2 21\n")
    shell.run(f"gmm-init-biphone --binary=false {options} topo 2 model tree")
    assert leaves(shell) == [pdf + step for pdf in forward_pdfs for step in (0, 1)]


@pytest.mark.parametrize(
    ("option", "content", "words"),
    [
        ("--shared-phones=list", "1 2\n2 3\n", ["list:2", "phone 2", "twice"]),
        ("--shared-phones=list", "1 2\n", ["list", "phone 3 is in no set"]),
        ("--shared-phones=list", "1 2 3 4\n", ["list:1", "no phone 4"]),
        ("--phone-counts=list", "1 2 3 4\n", ["list:1", "phone count"]),
        ("--phone-counts=list", "1 2\nSIL 3\n", ["list:2", "SIL"]),
        ("--ci-phones=7", "", ["--ci-phones", "no phone 7"]),
    ],
)
def test_bad_lists_of_phones_are_refused(shell, option, content, words):
    shell.write("topo", topology([1, 2, 3]))
    shell.write("list", content)
    shell.stops(f"gmm-init-biphone {option} topo 2 model tree", *words)


def test_the_language_directory_has_kaldis_lists(shell):
    shell.write("lexicon.txt", "b B\na A\na B\n<unk> SPN\n")
    shell.run("make-lang '--oov=<unk>' lexicon.txt lang")
    expected = {
        "words.txt": "<eps> 0\n<unk> 1\na 2\nb 3\n#0 4\n<s> 5\n</s> 6\n",
        "phones.txt": "<eps> 0\nSIL 1\nA 2\nB 3\nSPN 4\n#0 5\n#1 6\n#2 7\n",
        "oov.int": "1\n",
        "phones/disambig.int": "5\n6\n7\n",
        "phones/sets.int": "1\n2\n3\n4\n",
        "phones/align_lexicon.int": "0 0 1\n1 1 4\n2 2 2\n2 2 3\n3 3 3\n",
    }
    assert {name: shell.read(f"lang/{name}").decode() for name in expected} == expected
    shell.run("make-lang lexicon.txt lang && test ! -e lang/oov.int")


def test_a_lexicon_is_read_as_people_save_it(shell, lang):
    untidy = "\ufeff;;; mine\r\n<s> SIL\r\n</s>\r\n\r\nhush SIL # a pause\r\néa(2)\tE A B \r\n"
    shell.write("untidy.txt", untidy + LEXICON.replace("éa E A B\n", "a  A\n").strip())
    shell.run("make-lang --silence-probability=0.2 untidy.txt other && diff -r lang other")


@pytest.mark.parametrize(
    ("options", "lexicon", "words"),
    [
        ("", "a A\nb\n", ["bad.txt:2", '"b"']),
        ("", "a A #1\n", ["bad.txt:1", "reserved"]),
        ("", "<eps> SIL\n", ["bad.txt", "no words"]),
        ("", "\n", ["bad.txt", "no words"]),
        ("--oov=unk", "a A\n", ["--oov", '"unk"']),
        ("--topology=cat", "a A\n", ["chain, ctc or hmm"]),
        ("--silence-probability=1", "a A\n", ["below 1"]),
    ],
)
def test_a_bad_lexicon_leaves_the_old_directory(shell, lang, options, lexicon, words):
    shell.write("bad.txt", lexicon)
    shell.stops(f"make-lang {options} bad.txt lang", *words)


def test_letters_are_unicode_characters(shell):
    shell.write("text", "u1 <s> C# ሰላም\nu2 é𝄞 C#\n")
    shell.run("make-letter-lexicon ark:text lexicon.txt && make-lang lexicon.txt lang")
    assert shell.read("lexicon.txt").decode() == "C# C #\né𝄞 é 𝄞\nሰላም ሰ ላ ም\n"
    assert "#" in read_symbols(shell.read("lang/phones.txt"))
    shell.write("text", "u3 café\n".encode("latin-1"))
    shell.stops("make-letter-lexicon ark:text lexicon.txt", "u3", r'"caf\xe9"', "UTF-8")


def test_a_spelled_word_that_ends_like_a_variant_stays_itself(shell):
    shell.write("text", "u1 f f(2)\n")
    shell.run("make-letter-lexicon ark:text lexicon.txt && make-lang lexicon.txt lang")
    assert {"f", "f(2)"} <= set(read_symbols(shell.read("lang/words.txt")))


def test_words_become_ids_and_words_again(shell, lang):
    shell.run("words-to-ids lang/words.txt ark:text ark,t:ids")
    assert shell.read("ids").split()[:3] == [b"u1", b"1", b"3"]
    assert shell.run("ids-to-words lang/words.txt ark:ids ark:-").stdout.split() == TEXT.split()


def test_a_missing_word_is_named_with_its_utterance(shell, lang):
    shell.write("text", "u1 <s> a </s>\nu2 a yak\nu3 gnu yak #0\n")
    arguments = "lang/words.txt ark:text ark,t:ids"
    shell.stops(f"words-to-ids {arguments}", '"u2"', '"yak"', "2 more", '"gnu"')
    shell.warns(f"words-to-ids --oov=ab {arguments}", '"u2"', '"yak"')
    assert shell.read("ids") == b"u1 1 \nu2 1 2 \nu3 2 2 2 \n"
    shell.stops(f"words-to-ids --oov=gnu {arguments}", "--oov", '"gnu"')


def test_guessed_phones_follow_the_probabilities_and_are_counted(shell, lang):
    shell.write("ids", "".join(f"u{n} {lang['éa']} {lang['be']}\n" for n in range(2000)))
    lines = shell.run("text-to-phones lang ark:ids ark,t:- | tee phones").stdout.splitlines()
    guesses = [re.fullmatch(r"u\d+ (1 )?4 2 (3 )?(1 )?3 4 (1 )?", line) for line in lines]
    fractions = [sum(guess[n] is not None for guess in guesses) / 2000 for n in (1, 2, 3, 4)]
    assert fractions == pytest.approx([0.8, 0.5, 0.2, 0.8], abs=0.04)
    backwards = shell.run("tac ids | text-to-phones lang ark:- ark,t:-").stdout
    assert backwards.splitlines() == lines[::-1]
    assert shell.run("text-to-phones --srand=1 lang ark:ids ark,t:-").stdout.splitlines() != lines

    expected = Counter()
    for phones in (line.split()[1:] for line in lines):
        expected.update([*phones, *map(" ".join, itertools.pairwise(phones))])
    counts = shell.run("count-phones ark:phones -").stdout.splitlines()
    assert sorted(counts) == sorted(f"{phones} {count}" for phones, count in expected.items())


@pytest.mark.parametrize("lexicon", ["lang/L.fst", "lang/L_disambig.fst"])
def test_a_training_graph_has_each_way_of_saying_the_words(shell, lang, lexicon):
    """In a monophone chain model, phone p is entered by the transition id 2 p."""
    shell.write("ids", f"u {lang['éa']} {lang['hush']}\n")
    shell.run(
        "gmm-init-mono lang/topo 1 model tree && compile-train-graphs"
        f" --read-disambig-syms=lang/phones/disambig.int tree model {lexicon} ark:ids ark:graphs"
    )
    pause = {(): 0.8, (2,): 0.2}
    expected = Counter()
    for first, word, second, third in itertools.product(pause, [(8, 4), (8, 4, 6)], pause, pause):
        expected[*first, *word, *second, 2, *third] += pause[first] * pause[second] * pause[third]
    paths = list(Graph(shell.read("graphs")).paths())
    assert len(paths) == len(expected)
    rank_cost = 0.02 * RANKS["hush"] if "disambig" in lexicon else 0
    probabilities = {ids: math.exp(rank_cost - cost) for ids, _, cost in paths}
    assert probabilities == pytest.approx(expected, rel=1e-4)
    assert {words for _, words, _ in paths} == {(lang["éa"], lang["hush"])}


@pytest.mark.parametrize(
    "program", ["compile-train-graphs tree model lang/L.fst", "text-to-phones lang"]
)
@pytest.mark.parametrize(("ids", "cause"), [("", "is empty"), ("1 99", "id 99"), ("0", "id 0")])
def test_a_transcript_that_cannot_be_said_is_skipped(shell, lang, program, ids, cause):
    shell.write("ids", f"good 1\nbad {ids}\n")
    result = shell.warns(f"{program} ark:ids ark,t:-", '"bad"', cause)
    assert result.stdout.startswith("good ")
    assert "bad" not in result.stdout


def test_a_model_for_other_phones_is_refused(shell, lang):
    shell.write("topo", topology([1, 2]))
    shell.write("ids", "u 2\n")
    shell.run("gmm-init-mono topo 1 model tree")
    shell.stops("compile-train-graphs tree model lang/L.fst ark:ids ark:out", "L.fst", "no phone 3")
    shell.stops(MAKE_GRAPH, "lang, tree and model", "no phone")


@pytest.mark.parametrize("smoothing", ["witten-bell", "kneser-ney"])
@pytest.mark.parametrize(("order", "sentences"), [(1, 3), (2, 1), (3, 300), (9, 4)])
def test_every_history_sums_to_one(shell, lang, smoothing, order, sentences):
    draw = random.Random(order)
    spoken = [draw.choices(["a", "be", "ab"], k=draw.randint(0, 5)) for _ in range(sentences)]
    shell.write("text", "".join(f"u{n} {' '.join(words)}\n" for n, words in enumerate(spoken)))
    options = f"--order={order} --smoothing={smoothing} --vocabulary=lang/words.txt"
    model = Arpa(shell.run(f"estimate-arpa {options} ark:text - | tee lm.arpa").stdout)
    for history in [(), *model.probabilities]:
        probabilities = [model.probability(history, word) for word in [*PHONES, "</s>"]]
        assert min(probabilities) > 0
        assert sum(probabilities) == pytest.approx(1, abs=1e-5)
    assert "WARNING" not in shell.run(MAKE_GRAPH).stderr


@pytest.mark.parametrize(
    ("smoothing", "expected"),
    [
        # "be" is 3 of 11 tokens of 5 types, and 2 of the 3 after "a", which has 2 followers.
        ("witten-bell", (2 + 2 * (3 + 5 / 5) / (11 + 5)) / (3 + 2)),
        # It ends 2 of 8 bigrams, of which 5 occur once and 3 twice: D = 6 / (6 + 2 * 4).
        ("kneser-ney", (2 - 3 / 7 + 3 / 7 * 2 * 2 / 8) / 3),
    ],
)
def test_a_bigram_is_as_worked_out_by_hand(shell, smoothing, expected):
    shell.write("text", TEXT)
    model = Arpa(shell.run(f"estimate-arpa --order=2 --smoothing={smoothing} ark:text -").stdout)
    assert model.probability(("a",), "be") == pytest.approx(expected, rel=1e-5)


def triphone_tree():
    """The last state depends on whether a pause follows, and the first on whether one precedes."""
    phones = "".join(
        f"TE -1 3 ( SE 0 [ 0 1 ] {{ CE {n} CE {n + 1} }} CE {n + 2}"
        f" SE 2 [ 0 1 ] {{ CE {n + 3} CE {n + 4} }} ) "
        for n in range(0, 20, 5)
    )
    return f"ContextDependency 3 1 ToPdf TE 1 5 ( NULL {phones}) EndContextDependency\n"


@pytest.mark.parametrize("kind", ["chain", "triphone"])
def test_a_sentence_costs_what_its_language_model_pauses_and_phones_cost(shell, lang, kind):
    phone_cost = math.log(2)
    if kind == "triphone":
        phone_cost = 0.1 * 3 * math.log(4)
        shell.write("tree", triphone_tree())
        shell.write("network", "input name=input dim=20\noutput name=output input=input\n")
        shell.run("make-lang --topology=hmm --silence-probability=0.2 lexicon.txt lang")
        shell.run("nnet-init network raw && nnet-am-init tree lang/topo raw model")
    shell.warns(MAKE_GRAPH, "lm.arpa", '"zebra"')
    graph = Graph(shell.read("HCLG.fst"))
    for sentence in (s for length in range(4) for s in itertools.product(PHONES, repeat=length)):
        expected = Arpa(ARPA).cost(sentence) - math.log(0.8) * (len(sentence) + 1)
        expected += sum(phone_cost * PHONES[word] + 0.02 * RANKS[word] for word in sentence)
        assert graph.best_cost([lang[w] for w in sentence]) == pytest.approx(expected, abs=0.01)


def test_homophones_do_not_tie(shell):
    shell.write("lexicon.txt", "owe OW\no OW\noh OW\n")
    shell.write("list", "o oh owe\n")
    shell.run("make-lang lexicon.txt lang && gmm-init-mono lang/topo 1 model tree")
    shell.run("make-graph --word-list=list lang tree model G")
    for name, step in [("G", 0.02), ("lang/L.fst", 0)]:
        costs = [Graph(shell.read(name)).best_cost([word]) for word in (1, 2, 3)]
        assert costs == pytest.approx([costs[0] + rank * step for rank in range(3)], abs=0.003)


def test_a_word_list_gives_a_flat_loop(shell, lang):
    shell.write("list", "\ufeffbe\r\na\r\nyak\r\n\r\nbe\r\n")
    shell.warns("make-graph --self-loop-scale=0 --word-list=list lang tree model G", "list", "yak")
    graph = Graph(shell.read("G"))
    sentence = [lang["be"], lang["a"], lang["be"]]
    assert graph.best_cost(sentence) == pytest.approx(4 * math.log(3 / 0.8), abs=0.01)
    assert graph.best_cost([lang["bee"]]) == math.inf


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(ARPA.encode()),
        ("\ufeff" + ARPA[ARPA.index("\\data\\\n") :].replace("\n", "\r\n").strip()).encode(),
        ARPA.replace("\t", "  ").replace("=", " = ").replace("a ab", "a ab -0.5").encode(),
        ARPA.replace("\n", "\r").encode(),
        ARPA.replace("\t", "\u00a0").replace(" ", "\u3000").encode(),
        ARPA.replace(" ", "\u00a0").encode(),
        ARPA.replace("2=4", "2=5").replace("3=2", "3=9").encode(),
    ],
    ids=["gzip", "windows", "spaces", "cr", "other-spaces", "no-break", "fewer"],
)
def test_the_form_of_an_arpa_file_makes_no_difference(shell, lang, content):
    shell.run(MAKE_GRAPH)
    shell.write("other", content)
    shell.run("make-graph --arpa=other lang tree model other.fst && cmp HCLG.fst other.fst")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (LEXICON, ["lm.arpa:", "\\data\\"]),
        (ARPA.replace("-1.2", "-1,2"), ["lm.arpa:12", "-1,2"]),
        (ARPA.replace("-1.2", "-1,2").replace("\n", "\r"), ["lm.arpa:12", "-1,2"]),
        (ARPA + ARPA, ["lm.arpa:32", "second language model"]),
        (gzip.compress(ARPA.encode("utf-16")), ["lm.arpa:1", "UTF-16"]),
        ("x" * 2**20 + ARPA, ["lm.arpa:1", f"limit of {2**20}"]),
        (ARPA.replace("-1.2", "nan"), ["lm.arpa:12", "nan"]),
        (ARPA.replace("-1.2", "0.2"), ["lm.arpa:12", "above 0"]),
        (ARPA.replace("\tbee", "\tbe"), ["lm.arpa:14", "twice"]),
        (ARPA.replace("be </s>", "be"), ["lm.arpa:22", "2 word"]),
        (ARPA.replace("2=4", "2=3"), ["lm.arpa:25", "promises 3 2-grams", "are 4"]),
        ("\\data\\\nngram 1=2\n\\1-grams:\n0 </s>\n\\end\\\n", ["lm.arpa", "words are missing"]),
        (ARPA.replace("\\end\\", ""), ["lm.arpa:", "cut short"]),
        (gzip.compress(ARPA.encode())[:-4], ["lm.arpa:", "end of file"]),
        (ARPA.replace("</s>", "end"), ["lm.arpa", "no sentence can end"]),
        ("\\data\\\nngram 1=1\n\\1-grams:\n0 BEE\n\\end\\\n", ["lm.arpa", "none of", '"BEE"']),
    ],
    ids=itertools.count(),
)
def test_a_bad_arpa_file_is_refused_with_its_line(shell, lang, content, words):
    shell.write("lm.arpa", content)
    shell.stops(MAKE_GRAPH, *words)


def test_a_lexicon_without_disambiguation_is_refused(shell, lang):
    shell.write("list", "be\nbee\n")
    shell.run("cp lang/L.fst lang/L_disambig.fst")
    shell.stops("make-graph --word-list=list lang tree model G", "L_disambig.fst", "disambiguation")
