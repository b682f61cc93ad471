"""Lists of audio files, as people and their programs save them."""

import unicodedata

import pytest
from steps import STEP, read_entries, write_decisions, write_entries

READ = f"{STEP} read_for_training"
FILES = ["a.wav", "día/b c.WAV", "d.flac"]


@pytest.fixture
def user(shell):
    (shell.folder / "día").mkdir()
    for name in FILES:
        shell.write(name, "")
    return shell


def nfd(text):
    return unicodedata.normalize("NFD", text)


LABELS = "a.wav\tcafé\ndía/b c.WAV\tcar horn\nd.flac\tcafé\n"
LABELS_AS_SAVED = {
    "Windows": "\ufeff" + LABELS.replace("\n", "\r\n").replace("/", "\\"),
    "old Mac": LABELS.replace("\n", "\r"),
    "decomposed": nfd(LABELS),
    "one label decomposed": LABELS.replace("é", nfd("é"), 1),
    "odd spaces": LABELS.replace("r h", "r\u00a0\u3000h").replace("\n", "\u202f\n"),
    "invisible": LABELS.replace("é\n", "é\u200b\n", 1).replace("día", "\u202adía"),
    "lined up": LABELS.replace("\t", "\t\t").replace("d.flac", "\td.flac"),
    "spaces for tabs": LABELS.replace("\t", "    "),
    "commas": LABELS.replace("\t", ","),
    "semicolons in quotes": '"' + LABELS.replace("\t", '";"').replace("\n", '"\n"')[:-1],
    "bars": LABELS.replace("\t", "|"),
    "a header": "File\tClass\n" + LABELS,
    "a title": "My clips,,\n\n,label,path\n1,café,a.wav\n2,car horn,día/b c.WAV\n3,café,d.flac",
    "comments": "# Recorded in May\n" + LABELS + "#\n",
    "comments and commas": "sep=,\n# path label\n" + LABELS.replace("\t", ","),
    "a comment like a header": "# path, label\n" + LABELS,
    "a comment below a header": "file\tlabel\n# a.wav\tdog\n" + LABELS,
    "suffixes": LABELS.replace(".WAV", ".wav").replace(".flac", ""),
}


@pytest.mark.parametrize("form", LABELS_AS_SAVED)
def test_a_list_of_labels(user, form):
    user.write("mine", LABELS_AS_SAVED[form])
    assert user.run(f"{READ} labels mine").stderr == ""
    assert read_entries(user) == list(
        zip(FILES, ["café", "car horn", "café"], [""] * 3, strict=True)
    )


TEXTS = ['"No," I said', "two lines", 'a 5" disc']
TRANSCRIPTS = "".join(f"{name}\t{text}\tann\n" for name, text in zip(FILES, TEXTS, strict=True))
QUOTED = 'a.wav\t"""No,"" I said"\tann\ndía/b c.WAV\t"two\nlines"\tann\nd.flac\t"a 5"" disc"\tann\n'
TRANSCRIPTS_AS_SAVED = {
    "plain": TRANSCRIPTS,
    "by a spreadsheet": QUOTED.replace("ann\n", "ann\t\t\r\n"),
    "as CSV": QUOTED.replace("\t", ","),
    "for synthesis": "".join(f"{name}|0|{text}\n" for name, text in zip(FILES, TEXTS, strict=True)),
    "with a header": "path;sentence;client_id\n" + QUOTED.replace("\t", ";"),
    "lined up": TRANSCRIPTS.replace("\t", "\t\t"),
}


@pytest.mark.parametrize("form", TRANSCRIPTS_AS_SAVED)
def test_a_list_of_transcripts(user, form):
    user.write("mine", TRANSCRIPTS_AS_SAVED[form])
    assert user.run(f"{READ} transcripts mine").stderr == ""
    speaker = "0" if form == "for synthesis" else "ann"
    assert read_entries(user) == list(zip(FILES, TEXTS, [speaker] * 3, strict=True))


def test_a_header_is_no_file_and_its_other_columns_are_named(user):
    user.write("audio.wav", "")
    user.write("mine", "audio\tkind\tduration\na.wav\tx\t1\nd.flac\ty\t2\n")
    messages = user.run(f"{READ} labels mine").stderr
    assert 'mine:1: taking the column "kind" for the label' in messages
    assert 'mine:1: leaving out the columns "duration"' in messages
    assert read_entries(user) == [("a.wav", "x", ""), ("d.flac", "y", "")]


def test_an_empty_field_is_a_transcript_only_where_lines_have_speakers(user):
    user.write("mine", "a.wav\t\tyes\nd.flac\tno\n")
    user.run(f"{READ} transcripts mine")
    assert read_entries(user) == [("a.wav", "yes", ""), ("d.flac", "no", "")]
    user.write("mine", "a.wav\t\tann\nd.flac\tno\tann\n")
    user.run(f"{READ} transcripts mine")
    assert read_entries(user) == [("a.wav", "", "ann"), ("d.flac", "no", "ann")]


def test_stray_quotation_marks_do_not_join_lines(user):
    user.write("mine", 'a.wav\t"open\nd.flac\tshut"\n')
    user.run(f"{READ} transcripts mine")
    assert read_entries(user) == [("a.wav", '"open', ""), ("d.flac", 'shut"', "")]


def test_paths_start_at_the_list_only_if_none_starts_here(user):
    user.write("día/a.wav", "")
    user.write("día/near", "b c.WAV\tx\n")
    user.run(f"{READ} transcripts día/near")
    assert read_entries(user) == [(FILES[1], "x", "")]
    user.write("día/near", "a.wav\tx\nb c.WAV\ty\n")
    user.stops(f"{STEP} read_for_test transcripts día/near", "near:2: b c.WAV: no such file")


@pytest.mark.parametrize(
    ("kind", "text", "words"),
    [
        ("labels", "a.wav\tx\nd.flac\tcafé\n".encode("cp1252"), ["mine:2:", "0xE9", "UTF-8"]),
        ("labels", "a.wav\tx\ndía/b c.WAV\n", ["mine:2:", "a tab and a label"]),
        ("labels", "a.wav\tx\nd.flac\t\u200b\n", ["mine:2:", "no label"]),
        ("labels", "a.wav\tx\x1b[0m\n", ["mine:1:", "x\\x1b[0m"]),
        ("labels", "Recording\tKind\na.wav\tx\n", ["mine:1:", 'a column "file"']),
        ("labels", "file,start,end,label\na.wav,0,1,x\n", ["mine:1:", "jebena data-dir"]),
        ("labels", "file,a,b\na.wav,x,y\n", ["mine:1:", 'a column "label"']),
        ("labels", "a\u00a0b.wav\tx\n", ["mine:1: a<no-break space>b.wav: no such file"]),
        ("transcripts", "a.wav\tone\nd.flac\ttwo\thalves\n", ["mine:2:", '"halves" may be']),
        ("transcripts", "a.wav,yes, sir\nd.flac,no, sir\n", ["mine:1:", '"sir" may be']),
        ("transcripts", "a.wav\tx\ty\nd.flac\tx\tz\na.wav\tx\n", ["mine:1:", '"y" may be']),
        ("transcripts", "a.wav\ttwo\thalves\tann\n", ["mine:1:", "with tabs between"]),
    ],
)
def test_what_is_unclear_is_named(user, kind, text, words):
    user.write("mine", text)
    user.stops(f"{READ} {kind} mine", *words)


def labels_of(user, labels, normalize="true"):
    user.write("mine", "".join(f"a.wav\t{label}\n" for label in labels))
    messages = user.run(f"{READ} labels mine {normalize}").stderr
    return [label for _, label, _ in read_entries(user)], messages


def test_labels_that_differ_in_case_or_spacing_take_the_commonest_spelling(user):
    written = ["No", "no", "no", "car horn", "Carhorn", "S", "s", "1 23", "12 3"]
    labels, messages = labels_of(user, written)
    assert labels == ["no"] * 3 + ["car horn"] * 2 + written[5:]
    assert 'mine:1: a.wav: taking the label "No" for "no", "Carhorn" for "car horn";' in messages
    assert labels_of(user, written, "false") == (written, "")


def evaluate(shell, labels, truths, choices):
    write_entries(shell, [("a.wav", truth, "") for truth in truths])
    write_decisions(shell, labels, choices)
    return shell.run(f"{STEP} print_results test")


def test_a_true_label_is_matched_to_the_models_spelling(shell):
    labels = [nfd("café"), "Dog", "US", "us"]
    result = evaluate(shell, labels, ["café", "dog", "us", "Us"], labels)
    assert result.stdout.startswith("Accuracy: 50.0% (2 of 4)")
    assert 'no label "Us",' in result.stderr


def test_with_many_labels_the_commonest_confusions_are_listed(shell):
    labels = [f"who{n}" for n in range(200)]
    result = evaluate(shell, labels, labels + ["who7"] * 3, labels[1:] + ["who0"] * 3 + ["who7"])
    lines = result.stdout.splitlines()
    assert lines[2:5] == [
        "The 30 commonest of 201 confusions:",
        "Files   True label  Chosen label",
        "2 of 4  who7        who0",
    ]
    assert len(lines) == 34


def test_the_confusion_table_lines_up_wide_characters(shell):
    result = evaluate(shell, ["猫", "dog"], ["猫", "dog"], ["猫", "猫"])
    assert result.stdout.splitlines()[3:] == ["       dog  猫", "dog      .   1", "猫       .   1"]
