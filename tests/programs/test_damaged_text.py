"""The scripts' parsers on seeded damage: each accepts a file or refuses it, and never crashes."""

import contextlib
import random
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from tones import tone

sys.path.insert(0, str(ROOT / "scripts/lib"))
from jebena import launcher, slurm_config
from jebena.command import Failure
from jebena.data.inspection import Inspection
from jebena.data.manifest import read_manifest
from jebena.lists.reading import Kind, read_list
from jebena.model.config import number_in
from jebena.training.tables import read_script

PIECES = [
    *(each.encode() for each in '\t\n\r\0 ,;|"#:=-.\ufeff\u00a0\u2028\u0663\u00b2'),
    *(b"\xff", b"nan", b"inf", b"1e999", b"-1", b"9" * 30, b"ms", b"a.wav", b"x" * 300),
]
DIRECTORY = {
    "wav.scp": "r a.wav\n",
    "segments": "s-1 r 0 1.5\ns-2 r 1.5 -1 0\n",
    "utt2spk": "s-1 s\ns-2 s\n",
    "spk2utt": "s s-1 s-2\n",
    "utt2dur": "s-1 1.5\ns-2 2\n",
    "text": "s-1 yes\ns-2 no\n",
}
JOB = ["--config", "input", "--gpu", "1", "log", "true"]
CASES = {
    "labels": ("input", "a.wav\tdog\na.wav\tcar horn\n", lambda: read_list("input", Kind.LABELS)),
    "sheet": (
        "input",
        'path;text;speaker\na.wav;"yes; no";Ann\na.wav;so;Bob\n',
        lambda: read_list("input", Kind.TRANSCRIPTS),
    ),
    "manifest": (
        "input",
        'path,start (ms),end,text\na.wav,10,0:01.5,"yes, so"\na.wav,1500,2 s,no\n',
        lambda: read_manifest(Path("input"), None, None, has_quotes=True),
    ),
    "scp": ("input", "a a.ark:2\nb a.ark:9[0:1]\n", lambda: read_script("input")),
    "conf": ("input", "--beam=15 # wide\n", lambda: number_in(Path("input"), "--beam", 1)),
    "slurm.conf": (
        "input",
        "command sbatch\ndefault gpu=0\noption gpu=* --gres=gpu:$0\n",
        lambda: slurm_config.submit_command(launcher.parse(JOB)),
    ),
    **{name: (name, text, lambda: Inspection(Path()).valid()) for name, text in DIRECTORY.items()},
}


def damaged(text, chance):
    data = bytearray(text.encode())
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        data[start : start + chance.choice([0, 1, 4])] = chance.choice([b"", *PIECES])
    return data


@pytest.mark.parametrize("case", CASES)
def test_a_damaged_file_is_read_or_refused(tmp_path, monkeypatch, case):
    name, text, read = CASES[case]
    monkeypatch.chdir(tmp_path)
    for file, content in {**DIRECTORY, name: text}.items():
        Path(file).write_text(content)
    Path("a.wav").write_bytes(tone(400, 2))
    assert read()
    chance = random.Random(case)
    for _ in range(100):
        Path(name).write_bytes(damaged(text, chance))
        with contextlib.suppress(Failure, OSError):  # What command.run() turns into one line.
            read()
