"""jebena align and jebena check-transcripts."""

import json
import random
import re

import pytest
from tone_language import LETTER, NEW_WORD, PAUSE, WORDS, speech, write_list

any_model = pytest.mark.parametrize("model", ["ours", "ivectors"])


def starts_of(words):
    starts = [PAUSE]
    for word in words:
        starts.append(starts[-1] + LETTER * len(word) + PAUSE)
    return starts


def aligned(shell, model, said, text):
    shell.write("a.wav", speech(said))
    shell.write("list", f"a.wav\t{text}\n")
    result = shell.run(f"jebena align --format=json {model} list out")
    return json.loads(shell.read("out/a.json")), result.stderr


@any_model
def test_a_long_recording_with_speech_and_text_that_the_other_lacks(with_models, model):
    said = random.Random(1).choices(WORDS, k=120)  # More than a minute, and so several pieces.
    said[29:31], said[49:51], said[89:91] = ["ab", "cad"], ["cad", "ab"], ["da", "bc"]
    said[31:49] = ["cad", "acb"] * 9
    said[50:53] = ["dbd"] * 3
    text = [*said[:30], *said[50:90], *["dbd", "acb"] * 6, *said[90:]]
    alignment, messages = aligned(with_models, model, said, " ".join(text))
    starts = starts_of(said)
    assert [word["word"] for word in alignment["words"]] == said[:30] + said[50:]
    found = [word["start"] for word in alignment["words"]]
    assert found == pytest.approx(starts[:30] + starts[50:-1], abs=0.2)
    longest = max(alignment["untranscribed"], key=lambda gap: gap["end"] - gap["start"])
    assert list(longest.values()) == pytest.approx([starts[30], starts[50] - PAUSE], abs=0.25)
    assert alignment["missing"] == ["dbd", "acb"] * 6
    assert 'list:1: a.wav: not found: "dbd"' in messages


@any_model
def test_unknown_words_get_a_guess_or_the_speech_between_their_neighbours(with_models, model):
    said = ["ab", NEW_WORD, "da", "cad", "bc"]
    alignment, _ = aligned(with_models, model, said, f'"Ab, {NEW_WORD} [noise] DA 1984 bc."')
    words = alignment["words"]
    assert [word["word"] for word in words] == ["Ab", NEW_WORD, "DA", "1984", "bc"]
    assert [word["start"] for word in words] == pytest.approx(starts_of(said)[:-1], abs=0.2)
    phones = ["".join(phone["phone"] for phone in word["phones"]) for word in words]
    assert phones == ["AB", NEW_WORD.upper(), "DA", "", "BC"]


def test_the_tiers_of_a_textgrid_cover_the_recording(with_models):
    with_models.write("a.wav", speech(["ab", "cad"]))
    with_models.write("list", "a.wav\tab cad\n")
    with_models.run("jebena align ours list out && jebena align --format=ctm ours list out")
    _, *tiers = with_models.read("out/a.TextGrid").decode().split('class = "IntervalTier"')
    for tier, texts in zip(tiers, [["ab", "cad"], list("ABCAD")], strict=True):
        intervals = re.findall(r'xmin = (.*)\n *xmax = (.*)\n *text = "(.*)"', tier)
        edges = [float(edge) for start, end, _ in intervals for edge in (start, end)]
        assert (edges[0], edges[-1]) == (0, pytest.approx(3 * PAUSE + 5 * LETTER))
        assert edges[1:-1:2] == edges[2::2]
        assert [text for _, _, text in intervals if text] == texts
        assert f"intervals: size = {len(intervals)}\n" in tier
    assert with_models.read("out/a.ctm").split()[4::6] == [b"ab", b"cad"]
    with_models.stops("jebena align ours list out", "out/a.TextGrid exists")


def test_a_model_of_letters_has_no_phones(with_models):
    """Its weights are random, so the words may be anywhere."""
    alignment, _ = aligned(with_models, "imported", ["ab", "cad"], "ab cad")
    assert sorted([w["word"] for w in alignment["words"]] + alignment["missing"]) == ["ab", "cad"]
    assert not any("phones" in word for word in alignment["words"])


@any_model
def test_wrong_transcripts_come_first(with_models, model):
    transcripts = write_list(with_models, "doubt", 12)
    wrong = {2: ["dbd", "dbd"], 5: [*transcripts[5], "cad"], 7: transcripts[7][1:]}
    rows = (f"doubt-{i}.wav\t{' '.join(wrong.get(i, s))}\tann\n" for i, s in enumerate(transcripts))
    with_models.write("list", "".join(rows))
    lines = with_models.run(f"jebena check-transcripts {model} list").stdout.splitlines()
    assert {tuple(line.split("\t")[:3]) for line in lines[:3]} == {
        (f"doubt-{i}.wav", " ".join(words), " ".join(transcripts[i]).upper())
        for i, words in wrong.items()
    }
    assert len(lines) == 12
