"""How the training of a recognizer follows its error rates, and finds out if it does not learn."""

from __future__ import annotations

from pathlib import Path

from jebena.command import warn
from jebena.corpus import tables
from jebena.model.features import FEATURES
from jebena.model.new_model import Hopeless
from jebena.model.work import Work
from jebena.recognizer import decoding, utterances, verdict
from jebena.recognizer.sizes import clamp
from jebena.recognizer.tables import read_transcripts, read_utterances
from jebena.report.figures import ByName
from jebena.script import files

FOLDER = Path("monitor")
SCRIPT, REFERENCES, CONTROL = FOLDER / "feats.scp", FOLDER / "text", FOLDER / "control"
DOUBT = FOLDER / "doubt.txt"
MONITORED_SECONDS = 300


def monitored() -> list[utterances.Utterance]:
    """A sample of the held-out files or, where there are none, of the others."""
    candidates = read_utterances(tables.VALID) or read_utterances(tables.TRAIN)
    mean_seconds = utterances.total_seconds(candidates) / len(candidates)
    seconds = max(MONITORED_SECONDS, 2 * verdict.MIN_UTTERANCES * mean_seconds)
    return utterances.thin_out(candidates, seconds)


def prepare() -> None:
    chosen = monitored()
    keys, control, text = [u.key for u in chosen], verdict.control_keys(chosen), read_transcripts()
    FOLDER.mkdir(exist_ok=True)
    files.write_lines(SCRIPT, tables.select_lines(FEATURES, keys))
    files.write_lines(REFERENCES, tables.script_lines(text, keys))
    files.write_lines(CONTROL, (f"{key} {text[control[key]]}" for key in keys))
    decoding.write_decoder_settings(FOLDER, 1)


def affordable_times(trained_seconds: float) -> int:
    """How often to decode in a training that goes through so much speech."""
    return clamp(trained_seconds / (200 * MONITORED_SECONDS), 3, 12, multiple=3)


class Check:
    """The monitor of one stage. It decodes so many times, the last of them at the end."""

    def __init__(self, work: Work, stage: Path, times: int, may_stop_from: float | None) -> None:
        """From that fraction of the stage on, a network that learns nothing ends the training."""
        self.work, self.stage, self.times, self.may_stop_from = work, stage, times, may_stop_from

    def __call__(self, network: Path, number: int, count: int) -> ByName:
        if self.times * number // count == self.times * (number - 1) // count:
            return {}
        arguments = self.stage, network, FOLDER / "decode.conf", SCRIPT
        ids = self.work.jobs.run("decode-quickly.sh", *map(str, arguments))
        heard = decoding.as_words(self.work, ids)
        score, chance = (decoding.score(self.work, heard, text) for text in (REFERENCES, CONTROL))
        complaint = verdict.complaint(score, chance)
        files.write_lines(DOUBT, [complaint] if complaint else [])
        may_stop = self.may_stop_from is not None and number / count >= self.may_stop_from
        if complaint and may_stop and score.is_conclusive():
            raise Hopeless(complaint)
        data = "" if files.has_content(tables.VALID) else "training "
        return {f"{data}CER": round(score.cer, 1), f"{data}WER": round(score.wer, 1)}


def warn_of_doubt() -> None:
    """Too little speech was measured to stop for it."""
    if files.has_content(DOUBT):
        warn(files.read_lines(DOUBT)[0])
