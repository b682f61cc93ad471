"""The formats of jebena run, and the page of jebena evaluate."""

import html
import json
import re
import sys
from urllib.parse import unquote

import pytest
from conftest import ROOT
from tone_language import LETTER, PAUSE, WORDS, speech
from tone_models import as_wav, talk

sys.path.insert(0, str(ROOT / "scripts/lib"))
from jebena.lists.entries import Entry
from jebena.recognizer.formats import Document
from jebena.recognizer.subtitles import cues_of
from jebena.recognizer.words import Word, joined_as_in, text_of
from jebena.report.errors import Result, interval_of


@pytest.mark.parametrize("model", ["ours", "pair"])
def test_all_formats_have_the_words_and_their_times(with_models, model):
    with_models.write("my talk.wav", as_wav(talk([["ab"], ["cad"]], pause=3)))
    starts = [PAUSE, 3 * PAUSE + 2 * LETTER + 3]

    def output(name):
        return with_models.run(f"jebena run --format={name} {model} 'my talk.wav'").stdout

    record = json.loads(output("json"))
    assert (record["file"], record["text"]) == ("my talk.wav", "AB CAD")
    assert [word["start"] for word in record["words"]] == pytest.approx(starts, abs=0.2)
    assert all(0.9 < word["confidence"] <= 1 for word in record["words"])
    cells = [
        [f"{w['start']:.2f}", f"{w['end'] - w['start']:.2f}", w["word"], f"{w['confidence']:.2f}"]
        for w in record["words"]
    ]
    assert output("tsv").splitlines() == ["\t".join(["my talk.wav", *row]) for row in cells]
    assert output("ctm").splitlines() == [" ".join(["my_talk", "1", *row]) for row in cells]
    for name in "srt", "vtt":
        with_models.write(f"talk.{name}", output(name))
        read = with_models.run(f"ffmpeg -v error -i talk.{name} -f srt -").stdout
        assert re.findall(r"00:00:0(\d),\d+ --> .*\n(.*)", read) == [("0", "AB"), ("3", "CAD")]


def test_cues_are_short_and_in_order():
    words = [
        Word("w" * (1 + i % 11), 0.3 * i + i // 40, 0.3 * i + i // 40 + 0.29) for i in range(500)
    ]
    cues = list(cues_of(words))
    assert " ".join(line for cue in cues for line in cue.lines) == text_of(words)
    assert all(len(cue.lines) <= 2 and max(map(len, cue.lines)) <= 42 for cue in cues)
    assert all(1 <= cue.end - cue.start <= 7 for cue in cues)
    assert all(a.end <= b.start for a, b in zip(cues, cues[1:], strict=False))


@pytest.mark.parametrize("name", ["srt", "vtt"])
def test_words_are_no_markup_to_a_player(shell, name):
    document, texts = Document(name), ["<i>a", "-->", "&amp;", "<unk>"]
    lines = document.lines("a", [Word(text, i, i + 1) for i, text in enumerate(texts)])
    shell.write(f"a.{name}", "\n".join([*document.header(), *lines]))
    shown = shell.run(f"ffmpeg -v error -i a.{name} -f ass -").stdout.rpartition(",,")[2]
    assert shown.replace("\u2060", "").split() == texts


def test_scripts_without_spaces_get_none():
    words = [Word(text, 0, 1) for text in ["你", "好", "ok", "吗"]]
    assert text_of(joined_as_in("你好 ok 吗", words)) == "你好 ok 吗"


def test_a_folder_gets_a_file_for_each_recording(with_models):
    with_models.run("mkdir -p in/x in/y")
    for name, word in ("x/a", "ab"), ("y/a", "da"):
        with_models.write(f"in/{name}.wav", speech([word]))
    with_models.stops("jebena run --format=srt ours in", "--output")
    with_models.run("jebena run --format=srt --output=out ours in")
    assert [with_models.read(f"out/{x}/a.srt").split()[-1] for x in "xy"] == [b"AB", b"DA"]
    with_models.stops("jebena run --format=srt --output=out ours in", "out/x/a.srt exists")


@pytest.mark.parametrize("model", ["ours", "pair"])
def test_the_report_has_the_worst_file_first(with_models, model):
    names = ["good.wav", "<b>#1 é.wav", "fair.wav"]
    for name in names:
        with_models.write(name, speech(WORDS[:3]))
    said = ["ab cad bc", "da ab cad dbd", "ab da bc"]
    rows = zip(names, said, ["ann", "<script>", "ann"], strict=True)
    with_models.write("list", "".join("\t".join(row) + "\n" for row in rows))
    with_models.run("mkdir out")
    printed = with_models.run(f"jebena evaluate --report=out/errors.html {model} list").stdout
    assert "[ 3 / 10, 0 ins, 1 del, 2 sub ]" in printed
    assert "interval of the word error rate: 0.00 to 50.00, over 3 files" in printed
    page = with_models.read("out/errors.html").decode()
    played = [unquote(html.unescape(x)) for x in re.findall(r'data-audio="(.*?)"', page)]
    assert played == [f"./../{names[i]}" for i in (1, 2, 0)]
    assert page.count("<script>") == 1
    assert re.findall(r"<mark><bdi>(.*?)</bdi><bdi>(.*?)<", page) == [
        ("DA", "∅"),
        ("DBD", "BC"),
        ("DA", "CAD"),
    ]
    with_models.stops(f"jebena evaluate --report=list {model} list", ".html")


def test_the_interval_is_wider_where_errors_go_by_speaker():
    def interval(speaker_of):
        entries = (Entry("", "", "", "", speaker_of(i)) for i in range(2500))
        return interval_of([Result(e, ["a"], [], i < 500, "") for i, e in enumerate(entries)])

    by_file, by_speaker = interval(lambda _: ""), interval(lambda i: str(i // 250))
    assert by_file.high - by_file.low == pytest.approx(2 * 1.96 * 0.4 / 50, rel=0.15)
    assert (by_speaker.low, by_speaker.units) == (0, "10 speakers")
    assert by_speaker.high >= 0.4
