"""normalize-text, join-unspaced, and the lexicon of letters for normalised text."""

import random
import re
import unicodedata

import pytest
from steps import STEP, write_entries

LEXICON = "--rule=lexicon --words=words.txt"


def normalized(shell, lines, options=""):
    shell.write("in.txt", "".join(f"{line}\n" for line in lines))
    shell.run(f"normalize-text --keep-all=true {options} in.txt out.txt")
    return shell.read("out.txt").decode().split("\n")[:-1]


def write_words(shell, words):
    symbols = ["<eps>", *words, "#0", "<s>", "</s>"]
    shell.write("words.txt", "".join(f"{word} {n}\n" for n, word in enumerate(symbols)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("„Příliš“ – ŽLUŤOUČKÝ kůň!", "příliš žluťoučký kůň"),
        ("Cafe\u0301 q\u0303", "café q\u0303"),
        ("Straße STRAẞE", "straße straße"),
        ("ΟΔΟΣ.ΣΑΣ", "οδος σας"),
        ("İzmir I\u0307zmir ılık", "izmir izmir ılık"),
        ("a,b a–b a...b a/b a--b a_b", "a b " * 5 + "a b"),
        ("It’s it´s ‘quoted’ rock'n'roll", "it's it's quoted rock'n'roll"),
        ("well\u2011known -ish pre- x - y", "well-known ish pre x y"),
        ("Hawaiʻi COL·LECCIÓ a·b", "hawaiʻi col·lecció a b"),
        ("می\u200cخواهم क्\u200dष auf\u200clage", "می\u200cخواهم क्\u200dष auflage"),
        ("hy\u00adphen \u200eleft\u2060most e\u00ad\u0301 كـتاب", "hyphen leftmost é كتاب"),
        ("a\u00a0b\u2009c\u3000d\u2028e\tf", "a b c d e f"),
        ("Ինչո՞ւ צה״ל", "ինչու צה״ל"),
        ("[noise] a<unk>b {door slams} (aside) <i>c</i> [open", "a b aside c open"),
        ("你好，OK世界。", "你 好 ok 世 界"),
        ("コーヒーか\u3099", "コ ー ヒ ー が"),
        ("ที่นี่ བོད་ཡིག", "ที่ นี่ བོ ད ཡི ག"),
        ("한국어 말", "한국어 말"),
        ("3.5%, R2-D2 & 3月", "3.5% r2-d2 & 3 月"),
    ],
)
def test_the_rule_for_letters(shell, text, words):
    assert normalized(shell, [text]) == [words]


def random_lines(seed):
    """Every line starts with a letter, so that none is blank."""
    alphabet = (
        "aAlLiIİıßẞΣσςǅ  '’-‐·.,:[]<>{}4%$ʻ你ーかที่한\u1100\u1161\u11a8कيخ״"
        "\u0301\u0307\u0323\u0338\u0345\u094d\u3099\u00ad\u00a0\u200b\u200c\u200d\ufe0f"
    )
    draw = random.Random(seed)

    def character():
        return draw.choice(alphabet) if draw.random() < 0.9 else chr(draw.randrange(0xA0, 0xD800))

    return ["x" + "".join(character() for _ in range(draw.randint(1, 12))) for _ in range(20000)]


@pytest.mark.parametrize("seed", range(3))
def test_normalising_twice_changes_nothing(shell, seed):
    once = normalized(shell, random_lines(seed))
    assert [
        pair for pair in zip(once, normalized(shell, once), strict=True) if len({*pair}) > 1
    ] == []
    assert all(unicodedata.is_normalized("NFC", line) and line == line.lower() for line in once)


def test_decomposed_text_gives_the_same_words(shell):
    lines = random_lines(3)
    decomposed = [unicodedata.normalize("NFD", line) for line in lines]
    assert normalized(shell, decomposed) == normalized(shell, lines)


def test_every_word_that_is_let_through_has_letters_for_units(shell):
    shell.write("text", "".join(f"{n} {line}\n" for n, line in enumerate(random_lines(4))))
    lexicon = shell.run(
        "normalize-text --rejects=rejects ark:text ark:- |"
        " make-letter-lexicon --sounding-only=true ark:- -"
    ).stdout
    units = {unit for line in lexicon.splitlines() for unit in line.split()[1:]}
    categories = {unicodedata.category(unit) for unit in units - {"〇"}}
    assert categories - {"Cn"} <= {"Ll", "Lm", "Lo", "Lu", "Mn", "Mc", "Me"}  # ICU may be newer.


def test_lines_of_a_table_are_left_out_with_their_cause(shell):
    shell.write("text", "a Yes!\nb It is 42.\nc\nd … [noise]\ne R&D\nf 5 €\ng No\n")
    result = shell.run("normalize-text --rejects=rejects ark:text ark,t:-")
    assert result.stdout.split() == ["a", "yes", "g", "no"]
    assert shell.read("rejects").decode().splitlines() == [
        'b\t"42" has no spelling; write it in words',
        "c\tthe transcript is empty",
        "d\tthe transcript is empty",
        'e\t"r&d" has no spelling; write it in words',
        'f\t"5" has no spelling; write it in words',
    ]
    shell.warns("normalize-text ark:text ark:/dev/null", 'text: key "b"', '"42"')


def test_plain_text_saved_on_windows_is_numbered_by_its_lines(shell):
    shell.write("my text", "\ufeffOne.\r\n\r\n§ two\r\n \r\nThree\r\n4")
    assert shell.run("normalize-text --rejects=rejects 'my text' -").stdout == "one\nthree\n"
    assert re.findall(r"^\d+", shell.read("rejects").decode(), re.MULTILINE) == ["3", "6"]


def test_another_encoding_is_refused_with_its_place(shell):
    shell.write("text", "a fine\nb un café\n".encode("latin-1"))
    shell.stops("normalize-text --rejects=rejects text out", "text:2", r'"caf\xe9"', "UTF-8")
    shell.stops("normalize-text ark:text ark:out", 'key "b"', "UTF-8")
    shell.write("text", "fine\n".encode("utf-16"))
    shell.stops("normalize-text text out", "text", "UTF-16")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hello, hello", "HELLO HELLO"),
        ("CAFE\u0301!", "café"),
        ("US us US, Us", "US us US us"),
        ("42 <noise> <NOISE>, [cough] <s>", "42 <noise> <noise>"),
        ("[hello] c++ (a.m.), it’s", "C++ A.M. IT'S"),
        ("hello,us hello-us hello-there", "HELLO us HELLO us hello-there"),
        ("你好世界你，好 你", "你好 世界 你 好 你"),
        ("Unknown.", "unknown"),
    ],
)
def test_words_are_written_as_the_lexicon_spells_them(shell, text, words):
    lexicon = "HELLO café US us 42 <noise> C++ A.M. IT'S 你 你好 世界"
    write_words(shell, lexicon.split())
    assert normalized(shell, [text], LEXICON) == [words]


def test_only_a_number_that_the_lexicon_lacks_is_rejected(shell):
    write_words(shell, ["42"])
    shell.write("text", "42.\n43\n")
    assert shell.run(f"normalize-text {LEXICON} --rejects=rejects text -").stdout == "42\n"
    assert shell.read("rejects").startswith(b'2\t"43"')


def test_a_lexicon_in_another_encoding_serves_text_in_the_same(shell):
    shell.write("words.txt", "<eps> 0\nCafé 1\n".encode("latin-1"))
    shell.write("text", "Café Café\n".encode("latin-1"))
    shell.run(f"normalize-text {LEXICON} text out")
    assert shell.read("out") == shell.read("text")


def test_a_rule_file_gives_the_rule_and_nothing_else(shell):
    write_words(shell, ["HELLO"])
    options = "--rule-file=text.conf --words=words.txt"
    for rule, word in [("letters", "hello"), ("lexicon", "HELLO")]:
        shell.write("text.conf", f"--rule={rule}\r\n")
        assert normalized(shell, ["Hello"], options) == [word]
    for content, place in [
        ("--rule=letters\n--rejects=words.txt\n", "text.conf:2"),
        ("--rule=later\n", "text.conf:1"),
        ("", "text.conf"),
    ]:
        shell.write("text.conf", content)
        shell.stops(f"normalize-text {options} in.txt new.txt", place)
    shell.stops("normalize-text --rule=lexicon in.txt new.txt", "--words")


def test_only_characters_of_unspaced_scripts_are_joined(shell):
    shell.write("text", "a 你 好 ok go 世界 ที่ นี่ 한 국\nb\n")
    lines = shell.run("join-unspaced ark:text ark,t:-").stdout.splitlines()
    assert [line.strip() for line in lines] == ["a 你好 ok go 世界ที่นี่ 한 국", "b"]


def test_silent_characters_are_units_unless_told_otherwise(shell):
    shell.write("text", "a it's x-y l·l é\u200cb 한\n")
    assert shell.run("make-letter-lexicon --sounding-only=true ark:text -").stdout == (
        "it's i t s\nl·l l l\nx-y x y\né\u200cb é b\n한 \u1112 \u1161 \u11ab\n"
    )
    assert "it's i t ' s\n" in shell.run("make-letter-lexicon ark:text -").stdout


def test_further_text_adds_the_words_that_can_be_spelled(shell):
    shell.write("text", "a ab\n")
    shell.write("more", "ba b'a\nabc cab abc\n")
    command = "make-letter-lexicon --sounding-only=true --extra-text=more ark:text -"
    assert shell.warns(command, "more", "2 in all", '"cab"').stdout == "ab a b\nb'a b a\nba b a\n"


@pytest.mark.parametrize(("others", "normal"), [(3, "ırmak izmir ılık"), (30, "irmak izmir ilık")])
def test_a_turkish_corpus_gets_its_own_lower_case(shell, others, normal):
    line = "IRMAK I\u0307zmir Ilık"
    write_entries(shell, [("a.wav", text, "") for text in [line] + ["It is"] * others])
    shell.write("raw", line)
    command = f"{STEP} letters_rule >conf && normalize-text --rule-file=conf raw -"
    assert shell.run(command).stdout == f"{normal}\n"
