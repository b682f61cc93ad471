"""Character error rates and words outside the vocabulary, in compute-wer and jebena evaluate."""

import functools
import json
import random
import shutil

import pytest
from release_cases import RELEASE, write_test_inputs

ALL = "compute-wer --characters=true --vocabulary=words.txt"


def test_the_further_lines_follow_those_of_kaldi(shell):
    shell.write("ref", "a kůň <eps> běží\nb ano\n")
    shell.write("hyp", "a kun <eps> běží\n")
    shell.write("words.txt", "<eps> 0\nano 1\nběží 2\n")
    plain = shell.run("compute-wer --mode=all ark:ref ark:hyp").stdout
    assert shell.run(f"{ALL} --mode=all ark:ref ark:hyp").stdout == plain + (
        "%CER 29.41 [ 5 / 17, 0 ins, 3 del, 2 sub ] [PARTIAL]\n"
        "%OOV 50.00 [ 2 / 4 ] reference words outside the vocabulary\n"
    )
    assert json.loads(shell.run(f"{ALL} --mode=all --json=true ark:ref ark:hyp").stdout) == {
        "words": {"errors": 2, "total": 4, "insertions": 0, "deletions": 1, "substitutions": 1},
        "sentences": {"errors": 2, "total": 2, "missing": 1},
        "characters": {
            "errors": 5,
            "total": 17,
            "insertions": 0,
            "deletions": 3,
            "substitutions": 2,
        },
        "oov_words": 2,
    }


def character_counts(shell):
    output = shell.run("compute-wer --characters=true --json=true ark:ref ark:hyp").stdout
    counts = json.loads(output)["characters"]
    return counts["errors"], counts["total"]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "counts"),
    [
        ("a b", "ab", (1, 3)),
        ("你 好 世界 ok", "你好 世 界 ok", (0, 7)),
        ("café".encode("latin-1").decode(errors="surrogateescape"), "cafe", (1, 4)),
    ],
)
def test_what_counts_as_a_character(shell, reference, hypothesis, counts):
    shell.write("ref", f"a {reference}\n".encode(errors="surrogateescape"))
    shell.write("hyp", f"a {hypothesis}\n")
    assert character_counts(shell) == counts


@functools.cache
def distance(a, b):
    if not a or not b:
        return len(a + b)
    return min(
        distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0])
    )


def test_character_errors_are_the_edit_distance(shell):
    draw = random.Random(0)
    references, hypotheses = (
        [
            " ".join("".join(draw.choices("aéж𐐨 ", k=draw.randint(0, 12))).split())
            for _ in range(200)
        ]
        for _ in range(2)
    )
    for name, lines in (("ref", references), ("hyp", hypotheses)):
        shell.write(name, "".join(f"{n} {line}\n" for n, line in enumerate(lines)))
    expected = sum(map(distance, references, hypotheses)), sum(map(len, references))
    assert character_counts(shell) == expected


@pytest.fixture
def user(shell):
    """model/ hears ",é Aé bA," in new0.wav and "éb Aé" in new1.wav."""
    shutil.copytree(RELEASE / "lexicon", shell.folder / "model")
    write_test_inputs(shell)
    return shell


def rates(shell, transcript):
    shell.write("list", f"new1.wav\t{transcript}\n")
    lines = shell.run("jebena evaluate model list").stdout.splitlines()
    return {line.split()[0]: float(line.split()[1]) for line in lines if line.startswith("%")}


def test_evaluate_takes_references_as_written_if_the_model_has_no_rule(user):
    assert rates(user, "Éb Aé") == {"%WER": 50, "%SER": 100, "%CER": 20, "%OOV": 50}


def test_evaluate_applies_the_rule_and_counts_a_number_as_an_error(user):
    user.write("model/text.conf", "--rule=lexicon\n")
    assert rates(user, "«ÉB», ae\u0301! [noise]") == {"%WER": 0, "%SER": 0, "%CER": 0, "%OOV": 0}
    assert rates(user, "Éb 42 aé") == {"%WER": 33.33, "%SER": 100, "%CER": 37.5, "%OOV": 33.33}


def test_evaluate_normalises_hypotheses_too(user):
    user.write("model/text.conf", "--rule=letters\n")
    assert rates(user, "Éb, aé.")["%WER"] == 0


def test_evaluate_names_a_rule_that_it_does_not_know_and_a_line_that_it_cannot_read(user):
    user.write("model/text.conf", "--rule=later\n")
    user.stops("jebena evaluate model test.txt", "model/text.conf:1", '"later"')
    user.write("model/text.conf", "--rule=letters\n")
    user.write("list", "new0.wav\tab\nnew1.wav\tcafé\n".encode("latin-1"))
    user.stops("jebena evaluate model list", "list:2: the byte 0xE9", "UTF-8")


def test_score_pronunciation_applies_the_rule(user):
    score = "jebena score-pronunciation model new1.wav"
    expected = user.run(f"{score} éb Aé").stdout
    user.stops(f"{score} Éb, aé!", '"Éb,"', "lexicon")
    user.write("model/text.conf", "--rule=lexicon\n")
    assert user.run(f"{score} Éb, aé!").stdout == expected
    user.stops(f"{score} éb 42", "new1.wav", '"42" has no spelling')
