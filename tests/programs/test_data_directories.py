"""scripts/data-dir.py"""

import random
import wave

import pytest
from conftest import ROOT, file_size_cap
from steps import STEP, read_entries

SCRIPT = f"{ROOT}/scripts/data-dir.py"
KEYS = ["ann-1", "ann-2", "ann-3", "bob-1", "bob-2", "zoë-1"]


def files(shell, folder):
    return {p.name: p.read_text() for p in (shell.folder / folder).iterdir() if p.is_file()}


def keys_of(shell, name):
    return [line.split()[0] for line in shell.read(name).decode().splitlines()]


def write_directory(shell, folder="data", keys=KEYS, **more):
    """Returns its files. The length of an utterance is its number, in seconds."""
    speakers = sorted({key[:3] for key in keys})
    contents = {
        "utt2spk": "".join(f"{key} {key[:3]}\n" for key in keys),
        "spk2utt": "".join(f"{s} {' '.join(k for k in keys if k[:3] == s)}\n" for s in speakers),
        "text": "".join(f"{key} words of {key}\n" for key in keys),
        "segments": "".join(f"{key} tape-{key[:3]} 0 {key[4:]}\n" for key in keys),
        "wav.scp": "".join(f"tape-{s} {s}.wav\n" for s in speakers),
        "cmvn.scp": "".join(f"{s} {folder}.ark:{ord(s[0])}\n" for s in speakers),
        "frame_shift": "0.01\n",
        **more,
    }
    contents = {name: text for name, text in contents.items() if text is not None}
    (shell.folder / folder).mkdir()
    for name, text in contents.items():
        shell.write(f"{folder}/{name}", text)
    return contents


def write_audio(shell, *names, seconds=1):
    for name in names:
        (shell.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with wave.open(str(shell.folder / name), "wb") as audio:
            audio.setparams((1, 2, 16000, 0, "NONE", ""))
            audio.writeframes(random.Random(name).randbytes(32000 * seconds))


def assert_kaldi_accepts(shell, folder):
    """By the tools that Kaldi's own check rests on."""
    assert shell.run(f"{SCRIPT} validate {folder}").stderr == ""
    shell.run(f"""set -e; export LC_ALL=C; cd {folder}
        for file in *; do test -d $file || sort -c -u -k1,1 $file; done
        sort -c -k2 utt2spk
        awk '{{ for (i = 2; i <= NF; i++) print $i, $1 }}' spk2utt | cmp - utt2spk""")


CLEAN = 'path,text,speaker\nb/1.wav,"yes, ""sir""",Bob Ray\na 1.wav,café,ann\n'
AS_SAVED = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r").rstrip(),
    "semicolons": 'sep=;\nPath;TEXT;Speaker ID\nb/1.wav;"yes, ""sir""";Bob Ray\na 1.wav;café;ann\n',
    "tabs": 'speaker\tfile_name\tSentence\nBob Ray\tb\\1.wav\tyes, "sir"\nann\ta 1.wav\tcafé\n',
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,\n\n"),
    "a title": "My corpus,,\n\n" + CLEAN,
    "spaces": ' path , text, speaker\nb/1.wav , "yes,\n ""sir""", Bob\xa0Ray \na 1.wav,café ,ann\n',
    "bars": 'path|text|speaker\nb/1.wav|yes, "sir"|Bob Ray\na 1.wav|cafe\u0301|ann\u200b\n',
    "a delimiter after each row": CLEAN.replace("Ray\n", "Ray,\n").replace("ann\n", "ann,\n"),
    "a delimiter after one row": CLEAN.replace("ann\n", "ann,\n"),
    "no suffixes": CLEAN.replace(".wav", ""),
    "row numbers": ',path,text,speaker\n0,b/1.wav,"yes, ""sir""",Bob Ray\n1,a 1.wav,café,ann\n',
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_manifest_as_people_save_it(shell, form):
    write_audio(shell, "corpus/a 1.wav", "corpus/b/1.wav")
    shell.write("corpus/list.csv", AS_SAVED[form])
    assert shell.run(f"{SCRIPT} make corpus/list.csv data").stderr == ""
    corpus = shell.folder / "corpus"
    assert files(shell, "data") == {
        "wav.scp": f"Bob_Ray-1 {corpus}/b/1.wav\nann-a_1 {corpus}/a 1.wav\n",
        "text": 'Bob_Ray-1 yes, "sir"\nann-a_1 café\n',
        "utt2spk": "Bob_Ray-1 Bob_Ray\nann-a_1 ann\n",
        "spk2utt": "Bob_Ray Bob_Ray-1\nann ann-a_1\n",
    }


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ("path,text\na.wav,x\nb.wav,café\n".encode("cp1252"), ["list:3:", "0xE9", "UTF-8"]),
        ("path\na.wav\n".encode("utf-16"), ["list:1:", "UTF-16"]),
        ("path\na.wav\n".encode("utf-16-le"), ["list:1:", "UTF-8"]),
        (b"PK\x03\x04\x14\x00", ["workbook"]),
        ("a.wav,yes\n", ["list:1:", "--columns"]),
        ("path,text\n", ["lists no audio"]),
        ("path,file\na.wav,b.wav\n", ["list:1:", "both mean audio"]),
        ('path,text\na.wav,"two\nlines"\nc.wav,x\n', ["list:4:", "no file", "c.wav"]),
        ("path,text\na.wav,yes, sir\n", ["list:2:", "double quotes"]),
        ('path,text\na.wav,"open\nb.wav,x\n', ["list:2:", "--quotes=false"]),
        ('path,text\na.wav,"open\nb.wav,shut"\n', ["list:2:", "--quotes=false"]),
        ("path,text,speaker\na.wav,yes, sir,ann\nb.wav,no,bob\n", ["list:2:", "too many"]),
        ("path,text,speaker\na.wav,hi,ann\nb.wav,yes, please,\n", ["list:3:", "too many"]),
        ("path,start,end\na.wav,200,900\n", ["list:2:", "lasts 1.000 s", '"start (ms)"']),
        ("path,start (frames),end (frames)\na.wav,0,9\n", ["list:1:", "the unit of"]),
        ("path,start_ms,end_ms\na.wav,0,0:01\n", ["list:2:", "a number of ms"]),
        ("path,end\na.wav,1\n", ["list:1:", "a start with an end"]),
        ("path,speaker\na.wav,\n", ["list:2:", "speaker is empty"]),
        ("path\na.wav\nb.wav\na.wav\n", ["list:4:", "list:2"]),
        ("path\ntouch made |\n", ["list:2:", "cannot hold"]),
        ("path,start,end\na.wav,2,1\n", ["list:2:", "not after"]),
        ("path,start,end\na.wav,0,nan\n", ["list:2:", "expected seconds"]),
        ('path,start,end\na.wav,0,"1,500"\n', ["list:2:", "decimals or thousands"]),
    ],
)
def test_a_bad_manifest_is_named_with_its_line(shell, manifest, words):
    write_audio(shell, "a.wav", "b.wav")
    shell.write("list", manifest)
    shell.stops(f"{SCRIPT} make list data", *words)


def test_an_accent_is_one_name_and_other_near_misses_are_pointed_out(shell):
    write_audio(shell, "a.wav")
    speakers = ["zo\u00eb", "zoe\u0308", "Zo\u00eb."]
    rows = [f"a.wav,{who},{n}E-01,1\n" for n, who in enumerate(speakers)]
    shell.write("list", "path,speaker,start,end\n" + "".join(rows))
    [warning] = shell.run(f"{SCRIPT} make list data").stderr.splitlines()
    assert 'list:4: the speaker "Zoë." is kept apart from "zoë" at list:2' in warning
    assert keys_of(shell, "data/spk2utt") == ["Zoë.", "zoë"]
    assert shell.read("data/segments").endswith(b" a 0.1 1\n")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("start (ms);end (ms)", "250;750"),
        ("start_ms;end_ms", "250;750"),
        ("Start time [samples];End time [samples]", "4000;12000"),
        ("start (hh:mm:ss);end (hh:mm:ss)", "00:00:00,250;00:00:00,750"),
        ("start;end", "250 ms;0,75s"),
        ("offset;duration", "0.25;0.5"),
        ("onset;offset", "0.25;0.75"),
        ("start_sec;duration_in_ms", "0.25;500"),
    ],
)
def test_times_are_in_the_unit_that_the_manifest_names(shell, header, row):
    write_audio(shell, "a.wav")
    shell.write("list", f"path;{header}\na.wav;{row}\n")
    assert shell.run(f"{SCRIPT} make list data").stderr == ""
    assert shell.read("data/segments").endswith(b" a 0.25 0.75\n")


def test_common_voice_is_read_with_its_stray_tabs_and_quotation_marks(shell):
    write_audio(shell, "clips/a.wav", "clips/b.wav", "clips/c.wav")
    rows = ["a.wav\tone\ttwo\t2\t", 'b.wav\t"So\t1\t', 'c.wav\t"No," I said "no"\t0\t']
    shell.write("list", "path\tsentence\tup_votes\tsegment\n" + "\n".join(rows))
    assert "list:2: taking a field too many" in shell.run(f"{SCRIPT} make list data").stderr
    assert shell.read("data/text") == b'a one two\nb "So\nc "No," I said "no"\n'


def test_lj_speech_is_read_and_its_quotation_marks_survive_the_list(shell):
    write_audio(shell, "wavs/LJ1.wav", "wavs/LJ2.wav")
    shell.write("metadata.csv", 'LJ1|"No. 1; yes|"Number one; yes\nLJ2|so, 2"|so, two"\n')
    shell.run(f"{SCRIPT} make --columns=audio,,text metadata.csv data")
    shell.run(f"{SCRIPT} list data >mine && {STEP} read_for_test transcripts mine")
    assert [text for _, text, _ in read_entries(shell)] == ['"Number one; yes', 'so, two"']


def test_a_very_short_clip_is_cut_from_the_channel_that_has_it(shell):
    speech = random.Random(0).randbytes(32000)
    with wave.open(str(shell.folder / "call.wav"), "wb") as audio:
        audio.setparams((2, 2, 16000, 0, "NONE", ""))
        audio.writeframes(b"".join(b"\0\0" + speech[i : i + 2] for i in range(0, 32000, 2)))
    shell.write("list", "path,label,start,end\ncall.wav,click,0.5,0.52\n")
    shell.run(f"{SCRIPT} make list data && {SCRIPT} list --clips=clips data")
    with wave.open(str(shell.folder / "clips/1.wav")) as clip:
        assert clip.readframes(1000) == speech[16000:16640]


def test_a_manifest_without_a_header_or_quoting(shell):
    write_audio(shell, "clips/a.wav")
    shell.write("list", 'a.wav\t"so" he said\n')
    shell.run(f"{SCRIPT} make --columns=audio,text --quotes=false --audio-root clips list data")
    assert shell.read("data/text") == b'a "so" he said\n'


@pytest.mark.parametrize("speakers", [["1", "13"], ["ann", "ann-marie"], ["b", "b+", "b-"]])
def test_ids_that_sort_against_their_speakers_get_a_prefix(shell, speakers):
    write_audio(shell, "a.wav")
    rows = [f"{key}{n},a.wav,{who}\n" for n, who in enumerate(speakers) for key in "0z"]
    shell.write("list", "id,path,speaker\n" + "".join(rows))
    assert "starts with its speaker" in shell.run(f"{SCRIPT} make list data").stderr
    assert keys_of(shell, "data/spk2utt") == speakers
    assert_kaldi_accepts(shell, "data")


def test_segments_lead_to_features_and_to_a_list_of_clips(shell):
    write_audio(shell, "tape.wav", seconds=3)
    shell.write(
        "list", "path;start;end;text;speaker\ntape.wav;1,5;0:03;b;ann\ntape.wav;0;.5;a;ann\n"
    )
    shell.run(f"{SCRIPT} make list data")
    assert shell.read("data/segments") == (
        b"ann-tape-00000000-00000500 tape 0 0.5\nann-tape-00001500-00003000 tape 1.5 3\n"
    )
    shell.run(
        "extract-segments scp:data/wav.scp data/segments ark:- | compute-mfcc-feats ark:- ark:- |"
        " copy-feats --write-num-frames=ark,t:data/utt2num_frames ark:-"
        " ark,scp:f.ark,data/feats.scp"
    )
    assert_kaldi_accepts(shell, "data")
    shell.run(f"{SCRIPT} validate --check-files=true data")

    shell.stops(f"{SCRIPT} list data", "--clips")
    listing = shell.run(f"{SCRIPT} list --clips=clips data").stdout
    rows = [line.split("\t") for line in listing.splitlines()]
    assert [row[1:] for row in rows] == [["a", "ann"], ["b", "ann"]]
    for row, samples in zip(rows, [8000, 24000], strict=True):
        with wave.open(row[0]) as clip:
            assert clip.getnframes() == samples


def test_a_folder_of_speakers_with_transcripts(shell):
    write_audio(shell, "in/ann/1.wav", "in/bob/day/1.WAV", "in/bob/._1.wav", "in/alone.flac")
    shell.write("in/ann/1.txt", "\ufeffgood\r\nday\r\n")
    shell.write("in/alone.lab", "me")
    shell.stops(f"{SCRIPT} make in data", "in/bob/day/1.WAV", ".txt")
    shell.write("in/bob/day/1.txt", "hello")
    shell.run(f"{SCRIPT} make in data")
    assert shell.read("data/text") == b"alone-alone me\nann-1 good day\nbob-1 hello\n"
    assert_kaldi_accepts(shell, "data")


def test_nothing_in_a_folder_is_passed_over_in_silence(shell):
    write_audio(shell, "in/a.WAV", "in/b.M4A", "in/caf\u00e9.webm", "in/d.gsm", "in/e.gsm")
    for name in "a.TXT", "b.M4A.txt", "cafe\u0301.Lab", "lost.txt":
        shell.write(f"in/{name}", name[0])
    [warning] = shell.run(f"{SCRIPT} make in data").stderr.splitlines()
    assert warning.endswith(": in/d.gsm (and 1 more like it), in/lost.txt")
    assert shell.read("data/text").decode() == "a a\nb b\ncafé c\n"


def test_labels_that_differ_in_case_are_one(shell):
    write_audio(shell, "in/dog/1.wav", "in/dog/2.wav", "in/Dog /3.wav")
    assert '"Dog" for "dog"' in shell.run(f"{SCRIPT} make --subfolders=label in data").stderr
    assert shell.read("data/utt2label") == b"1 dog\n2 dog\n3 dog\n"


def test_a_folder_of_labels_gives_a_classifiers_list(shell):
    write_audio(shell, "in/car horn/1.wav", "in/dog/1.wav")
    shell.run(f"{SCRIPT} make --subfolders=label in data")
    assert shell.run(f"{SCRIPT} list --labels=utt2label data").stdout == (
        f"{shell.folder}/in/car horn/1.wav\tcar horn\n{shell.folder}/in/dog/1.wav\tdog\n"
    )


# The file, a change to it, the place that is blamed, and the utterances that fix removes.
DAMAGE = [
    ("text", ("ann-2 words of ann-2\n", ""), "utt2spk:2", ["ann-2"]),
    ("text", ("bob-1 w", "bob-0 extra\nbob-1 w"), "text:4", ["bob-0"]),
    ("text", ("bob-2 w", "bob-1 again\nbob-2 w"), "text:5", []),
    ("text", ("of bob-1", "of\x1bbob-1"), "text:4", ["bob-1"]),
    ("utt2spk", ("ann-1 ann\nann-2 ann", "ann-2 ann\nann-1 ann"), "utt2spk:2", []),
    ("utt2spk", ("bob-2 bob", "bob-2 bob ray"), "utt2spk:5", ["bob-2"]),
    ("spk2utt", (" bob-2", ""), "spk2utt:2", []),
    ("segments", ("0 3", "3 3"), "segments:3", ["ann-3"]),
    ("segments", ("0 3", "0 3,5"), "segments:3", ["ann-3"]),
    ("wav.scp", ("tape-bob bob.wav\n", ""), "segments:4", ["bob-1", "bob-2"]),
    ("wav.scp", ("tape-bob", "tape-b spare.wav\ntape-bob"), "wav.scp:2", []),
    ("cmvn.scp", ("zoë data.ark:122\n", ""), "utt2spk:6", ["zoë-1"]),
]


@pytest.mark.parametrize(("name", "change", "place", "lost"), DAMAGE)
def test_damage_is_located_and_fixed_with_a_backup(shell, name, change, place, lost):
    original = write_directory(shell)
    damaged = {**original, name: original[name].replace(*change)}
    shell.write(f"data/{name}", damaged[name])
    result = shell.attempt(f"{SCRIPT} validate data")
    assert result.returncode == 1
    assert f"error: data/{place}: " in result.stderr

    assert f"warning: data/{place}: " in shell.run(f"{SCRIPT} fix data").stderr
    assert_kaldi_accepts(shell, "data")
    assert keys_of(shell, "data/text") == [key for key in KEYS if key not in lost]
    backup = files(shell, "data/.backup/1")
    assert backup.pop("removed", "").split() == lost
    assert {**files(shell, "data"), **backup} == damaged


def test_no_speaker_is_lost_for_want_of_a_description(shell):
    write_directory(shell, spk2gender="ann Female\nbob\n", spk2age="bob 40\n")
    assert "spk2gender:1: Kaldi needs m or f" in shell.run(f"{SCRIPT} fix data").stderr
    assert keys_of(shell, "data/utt2spk") == KEYS
    assert shell.read("data/spk2gender") == b"ann f\nbob\n"
    shell.run(f"{SCRIPT} subset --speaker-list=<(echo bob) --rest=rest data part")
    shell.run(f"{SCRIPT} combine part rest whole")
    assert shell.read("whole/spk2age") == b"bob 40\n"


def test_fix_names_the_speakers_that_it_loses(shell):
    write_directory(shell, text="ann-1 a\n")
    assert 'nothing is left of the speaker "bob", "zoë"' in shell.run(f"{SCRIPT} fix data").stderr


def test_fix_leaves_a_sound_directory_alone(shell):
    write_directory(shell)
    before = shell.snapshot()
    assert shell.run(f"{SCRIPT} fix data").stderr == ""
    assert shell.snapshot() == before


def test_files_from_windows_are_valid_and_fix_makes_them_so_for_kaldi(shell):
    original = write_directory(shell)
    for name, text in original.items():
        shell.write(f"data/{name}", "\ufeff" + text.replace("\n", " \r\n").replace("of ", "of\xa0"))
    assert "data/text:1: Kaldi refuses" in shell.run(f"{SCRIPT} validate data").stderr
    shell.run(f"{SCRIPT} fix data")
    assert files(shell, "data") == original


def test_a_second_fix_keeps_the_first_backup(shell):
    original = write_directory(shell)
    for lines in 5, 4:
        shell.run(f"sed -i {lines}q data/text && {SCRIPT} fix data")
    assert files(shell, "data/.backup/1")["utt2spk"] == original["utt2spk"]
    assert shell.read("data/.backup/2/removed") == b"bob-2\n"


@pytest.mark.parametrize("missing", ["utt2spk", "spk2utt"])
def test_fix_makes_either_list_of_speakers_from_the_other(shell, missing):
    original = write_directory(shell)
    shell.run(f"rm data/{missing}")
    shell.stops(f"{SCRIPT} validate data", f"data/{missing}", "missing")
    shell.run(f"{SCRIPT} fix data")
    assert files(shell, "data") == original


def test_fix_will_not_remove_everything(shell):
    write_directory(shell, text="other words\n")
    shell.stops(f"{SCRIPT} fix data", "no utterance is in all")


def test_utterances_are_renamed_only_on_request(shell):
    shell.run("mkdir data")
    shell.write("data/utt2spk", "1 bob\n2 ann\n")
    shell.write("data/wav.scp", "1 one.wav\n2 two.wav\n")
    shell.stops(f"{SCRIPT} fix data", "data/utt2spk:2", "--prefix-speakers")
    shell.run(f"{SCRIPT} fix --prefix-speakers=true data")
    assert shell.read("data/wav.scp") == b"ann-2 two.wav\nbob-1 one.wav\n"
    assert_kaldi_accepts(shell, "data")
    shell.stops(f"{SCRIPT} validate --check-files=true data", "data/wav.scp:1", "does not exist")


@pytest.mark.parametrize("action", ["fix data", "split data 2", "subset --speakers=2 data part"])
def test_a_full_disk_changes_nothing(shell, action):
    write_directory(shell, text="".join(f"{key} {'long ' * 300}\r\n" for key in KEYS))
    shell.stops(f"{file_size_cap(1)} {SCRIPT} {action}", "too large")


@pytest.mark.parametrize(
    ("arguments", "folder", "parts"),
    [
        ("data 2", "split2", [KEYS[:3], KEYS[3:]]),
        ("data 3", "split3", [KEYS[:3], KEYS[3:5], KEYS[5:]]),
        ("--by=utterance data 3", "split3utt", [KEYS[:2], KEYS[2:4], KEYS[4:]]),
        ("--by=utterance data 6", "split6utt", [[key] for key in KEYS]),
    ],
)
def test_the_parts_of_a_split_are_balanced_and_combine_to_the_whole(
    shell, arguments, folder, parts
):
    original = write_directory(shell)
    shell.run(f"{SCRIPT} split {arguments}")
    for number, keys in enumerate(parts, 1):
        assert keys_of(shell, f"data/{folder}/{number}/text") == keys
    assert_kaldi_accepts(shell, f"data/{folder}/2")
    assert shell.run(f"{SCRIPT} combine data/{folder}/* whole").stderr == ""
    assert files(shell, "whole") == original


def test_too_few_speakers_for_a_split(shell):
    write_directory(shell)
    shell.stops(f"{SCRIPT} split data 4", "3 speakers", "--by=utterance")


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("--utterances=2", ["ann-2", "bob-2"]),
        ("--utterances=2 --pick=last", KEYS[-2:]),
        ("--utterances=3 --pick=shortest", ["ann-1", "bob-1", "zoë-1"]),
        ("--per-speaker=2 --pick=first", [key for key in KEYS if key != "ann-3"]),
        ("--speakers=1 --pick=shortest", ["zoë-1"]),
        ("--speaker-list=<(echo bob)", ["bob-1", "bob-2"]),
        ("--utterance-list=<(grep -e -2 data/text)", ["ann-2", "bob-2"]),
    ],
)
def test_a_subset_and_the_rest(shell, options, keys):
    write_directory(shell)
    shell.run(f"{SCRIPT} subset {options} --rest=rest data part")
    assert keys_of(shell, "part/segments") == keys
    assert keys_of(shell, "rest/segments") == [key for key in KEYS if key not in keys]
    assert_kaldi_accepts(shell, "part")


def test_a_random_subset_follows_its_seed(shell):
    write_directory(shell, keys=[f"ann-{number}" for number in range(10, 99)])
    for folder, seed in ("a", 1), ("b", 1), ("c", 2):
        shell.run(f"{SCRIPT} subset --utterances=9 --pick=random --srand={seed} data {folder}")
    assert files(shell, "a") == files(shell, "b") != files(shell, "c")


def test_nothing_is_overwritten_unasked(shell):
    write_directory(shell)
    write_directory(shell, "old")
    write_audio(shell, "audio/a.wav")
    subset = f"{SCRIPT} subset --utterances=1"
    shell.stops(f"{subset} data old", "--overwrite")
    shell.stops(f"{subset} --overwrite=true data audio", "no data directory")
    shell.stops(f"{subset} --overwrite=true data data/", "would remove")
    shell.stops(f"{subset} --rest=new data new", "would remove")
    shell.stops(f"{SCRIPT} subset --speaker-list=data/text data new", "data/text:1", "ann-1")
    shell.run(f"{subset} --overwrite=true data old")
    assert keys_of(shell, "old/text") == ["bob-1"]


def test_combining_says_what_it_leaves_out(shell):
    write_directory(shell, "a", KEYS[:2], stm="notes\n")
    write_directory(shell, "b", KEYS[2:], text=None)
    log = shell.run(f"{SCRIPT} combine a b both").stderr
    for words in "leaving out text, which b lacks", "leaving out cmvn.scp", "not copying stm":
        assert words in log
    assert keys_of(shell, "both/segments") == KEYS
    assert_kaldi_accepts(shell, "both")


def test_combining_gives_whole_recordings_segments_and_refuses_a_clash(shell):
    write_directory(shell, "a", KEYS[:2])
    whole = {"segments": None, "wav.scp": "bob-1 1.wav\n", "utt2dur": "bob-1 2.5\n"}
    write_directory(shell, "b", ["bob-1"], **whole)
    shell.run(f"{SCRIPT} combine a b both")
    assert shell.read("both/segments").endswith(b"bob-1 bob-1 0 2.5\n")
    write_directory(shell, "c", ["ann-2"], text="ann-2 other words\n", **{"cmvn.scp": None})
    shell.stops(f"{SCRIPT} combine a c clash", "c/text:1", "a/text:2")
