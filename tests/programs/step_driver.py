"""Calls the scripts' functions that are named, on the files that steps.py writes."""

import json
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/lib"))

from jebena import command
from jebena.classifier import check, evaluate
from jebena.classifier.decisions import read_decisions
from jebena.corpus import hold_out, selection, tables
from jebena.corpus.sample_rate import common_sample_rate
from jebena.lists import sources
from jebena.lists.entries import Entry
from jebena.lists.reading import Kind
from jebena.recognizer import texts

ENTRIES = Path("entries.json")


def listed():
    return [Entry(*row) for row in json.loads(ENTRIES.read_bytes())]


def read_for_training(kind, name, normalize="true"):
    kind, model = Kind[kind.upper()], Path("model")
    found = sources.read_training_list(name, kind, model, normalize=normalize == "true")
    ENTRIES.write_text(json.dumps(found))


def read_for_test(kind, name):
    ENTRIES.write_text(json.dumps(sources.read_test_list(name, Kind[kind.upper()])))


def sample_rate():
    print(common_sample_rate(tables.read_audio(tables.AUDIO).values()))


def leave_out(listing):
    selection.leave_out(listed(), Path(listing), labelled=False)


def split(by, percent):
    choose = getattr(hold_out, f"hold_out_{by}")
    selection.split(listed(), lambda utterances: choose(utterances, int(percent)))


def check_space(*numbers):
    selection.check_space(*map(int, numbers))


def judge():
    check.judge(listed(), read_decisions([Path("part")], "model"), tables.read_keys(tables.VALID))


def print_results(name):
    decisions = read_decisions([Path("part")], "model")
    evaluate.print_results(evaluate.judge(name, listed(), decisions))


def letters_rule():
    print(f"--rule={texts.letters_rule(listed())}")


command.run(lambda: globals()[sys.argv[1]](*sys.argv[2:]))
