"""Aligns an audio file with what was meant to be said, and scores each phone (Witt and Young,
Speech Communication 2000), with a model from jebena train recognizer.

Usage: score-pronunciation.sh [options] MODEL AUDIO WORD...

Example:
  jebena score-pronunciation my-model take.wav good morning

Prints a line for each phone: its start and duration in seconds, its word, the phone and its
score, with tabs between them. The score is 0 if no other phone fits better, and else below 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from jebena.command import Failure, print_lines
from jebena.lists import entries
from jebena.lists.sources import entry_of_file, require_files
from jebena.model import front_end
from jebena.model.work import MODEL, Work, using_model
from jebena.recognizer import decoding
from jebena.recognizer.words import read_ctm
from jebena.script.files import has_content, read_lines, write_bytes
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import LaunchOptions
from jebena.text import tidy


def write_text(work: Work, audio: str) -> None:
    text = work.jobs.run("normalize.sh", "--rejects=rejects", data=entries.TEXT.read_bytes())
    if has_content(rejects := Path("rejects")):
        cause = read_lines(rejects)[0].partition("\t")[2]
        raise Failure(f"{audio}: {cause}")
    write_bytes(Path("text"), text)


def phone_lines(work: Work) -> Iterator[str]:
    """Joins the phones' times with their names, words and scores. Silence is in no word."""
    symbols = (line.rsplit(" ", 1) for line in read_lines(MODEL / "lang/phones.txt"))
    names = {number: name for name, number in symbols}
    options = f"--frame-shift={front_end.frame_shift():g}", f"--word-symbol-table={decoding.WORDS}"
    inputs = decoding.PRONUNCIATIONS, decoding.ACOUSTIC_MODEL, "ark:alignments.ark", "ark:words.ark"
    words = read_ctm(work.jobs.run("ali-to-ctm", *options, *inputs, "-")).get(0, [])
    scores = Path("scores.txt").read_text().split()[3::4]  # A key, then "[ phone score ]" for each.
    for line, score in zip(read_lines(Path("phones.ctm")), scores):
        _, _, start, duration, phone = line.split()
        middle = float(start) + float(duration) / 2
        for word in (word.text for word in words if word.start < middle < word.end):
            yield f"{start}\t{duration}\t{word}\t{names[phone]}\t{float(score):.2f}"


def main() -> None:
    options = LaunchOptions(__doc__)
    model, audio, *words = options.take_arguments(3, or_more=True)
    decoding.RECOGNIZER.check(model)
    if front_end.is_waveform(Path(model)):
        raise Failure(
            f"{model}: a CTC model gives most frames to its blank, and so cannot score phones"
        )
    listed = require_files([entry_of_file(audio, tidy(" ".join(words)))])
    with using_model(model, Jobs(options), listed) as work:
        write_text(work, audio)
        decoding.features_of_audio(work)
        work.jobs.run("score-phones.sh", str(front_end.SUBSAMPLING), f"{front_end.frame_shift():g}")
        print_lines(phone_lines(work))
