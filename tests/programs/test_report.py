"""The report of scripts/train.sh: its figures are those of the logs, and its page shows them."""

import json
import math
import random
import re
import shlex
from html.parser import HTMLParser

import pytest
from conftest import ROOT, Shell
from training_data import SHORT, launcher_that_first, short_training, write_frames

WRITE_REPORT = f"python3 {shlex.quote(str(ROOT / 'scripts/lib/write-report.py'))}"
HOSTILE = "</title><script>alert('x')</script><img src=\"x\"> &amp; é"


class Page(HTMLParser):
    """Each element is its attributes, with its "tag" and the "text" at its start."""

    def __init__(self, data):
        super().__init__()
        self.elements = []
        self.feed(data.decode())

    def handle_starttag(self, tag, attributes):
        self.elements.append({**dict(attributes), "tag": tag, "text": ""})

    def handle_data(self, data):
        if self.elements and not self.elements[-1]["text"]:
            self.elements[-1]["text"] = data

    def find(self, tag, style=None):
        return [e for e in self.elements if e["tag"] == tag and style in (None, e.get("class"))]

    def texts(self, tag, style=None):
        return [element["text"] for element in self.find(tag, style)]

    def refreshes(self):
        return any(element.get("http-equiv") == "refresh" for element in self.find("meta"))


def records_of(shell):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    lines = shell.read("exp/report.jsonl").splitlines()
    return [json.loads(line, parse_constant=refuse) for line in lines]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """exp/, and early.html, its page as the last iteration began."""
    shell = Shell(tmp_path_factory.mktemp("report"))
    write_frames(shell, SHORT)
    copy = launcher_that_first(shell, "train.4", "cp ../../report.html ../../../early.html")
    shell.run(short_training("exp", f"{copy} --title={shlex.quote(HOSTILE)}"))
    return shell


def test_the_lines_have_the_figures_of_the_logs(trained):
    def logged(name, sentence):
        text = trained.read(f"exp/log/{name}.log").decode()
        return tuple(map(float, re.search(rf"{sentence}.* is (\S+).* over (\S+)", text).groups()))

    *iterations, final = records_of(trained)
    assert [record["iteration"] for record in (*iterations, final)] == [1, 2, 3, 4, "final"]
    for record in (*iterations, final):
        for data in ("train", "valid"):
            log = f"compute_prob_{data}.{record['iteration']}"
            assert record["objective"]["output"][data] == logged(log, "log-likelihood")[0]
            assert record["accuracy"]["output"][data] == logged(log, "accuracy")[0]

    third = iterations[2]
    (a, a_frames), (b, b_frames) = (logged(f"train.3.{job}", "Overall average") for job in (1, 2))
    mean = (a * a_frames + b * b_frames) / (a_frames + b_frames)
    assert third["objective"]["output"]["jobs"] == pytest.approx(mean, rel=1e-5)
    assert third["frames_per_second"] * third["seconds"] == pytest.approx(third["frames"], rel=1e-4)
    progress = trained.read("exp/log/progress.3.log").decode()
    changes = [float(x) for x in re.findall(r"differences per layer are \[ a:(\S+) \]", progress)]
    assert [third["change"]["a"], third["relative_change"]["a"]] == changes


def test_the_page_is_there_while_it_runs_and_stops_refreshing_at_the_end(trained):
    early, last = Page(trained.read("early.html")), Page(trained.read("exp/report.html"))
    assert (early.texts("b")[0], early.refreshes()) == ("Unfinished", True)
    assert (last.texts("b")[0], last.refreshes()) == ("Finished", False)
    assert last.texts("h2") == [
        *("Objective", "Accuracy", "Learning rate", "Throughput", "Jobs", "Dropout"),
        *("Parameter change per layer", "Network", "Settings"),
    ]


def test_names_stay_text_and_the_page_loads_nothing(trained):
    page = Page(trained.read("exp/report.html"))
    assert page.texts("h1") == [HOSTILE]
    assert len(page.find("script")) == 1
    assert [e[key] for e in page.elements for key in ("src", "href") if key in e] == ["data:,"]
    assert not re.search(r"url\(|@import", page.texts("style")[0])


def test_a_point_of_a_curve_lies_where_the_axis_says(trained):
    page = Page(trained.read("exp/report.html"))
    chart = page.elements[page.elements.index(page.find("svg")[0]) :]
    ticks = [(i, e) for i, e in enumerate(chart) if e.get("class") == "grid"][:2]
    (y0, v0), (y1, v1) = (
        (float(e["y1"]), float(chart[i + 1]["text"].replace("−", "-"))) for i, e in ticks
    )
    line = next(chart[i + 1] for i, e in enumerate(chart) if e.get("class") == "valid")
    shown = [
        v0 + (float(y) - y0) * (v1 - v0) / (y1 - y0) for y in re.findall(r" ([\d.]+)", line["d"])
    ]
    expected = [record["objective"]["output"]["valid"] for record in records_of(trained)[:-1]]
    assert shown == pytest.approx(expected, abs=0.05 * (v1 - v0))


def test_a_report_that_cannot_be_written_does_not_stop_the_training(shell, trained):
    write_frames(shell, SHORT)
    spoil = launcher_that_first(shell, "train.4", "rm ../../log/network.json")
    messages = shell.run(short_training("exp", spoil)).stderr
    assert re.search("warning: .*report.html is out of date: .*network.json", messages)
    assert shell.read("exp/final.raw") == trained.read("exp/final.raw")


def write_experiment(shell, xconfig, objectives, name=str):
    """The logs of a made-up training with these objectives. `name` renames its components."""
    shell.write("xconfig", xconfig)
    shell.run(
        "mkdir -p exp/log && nnet-init xconfig 0.raw && nnet-info --json=true 0.raw"
        " >exp/log/network.json"
    )
    shell.write("exp/settings.json", json.dumps({"options": {"TARGETS": HOSTILE}}))
    components = json.loads(shell.read("exp/log/network.json"))["components"]
    names = [name(each["name"]) for each in components if each["num-parameters"]]
    draw = random.Random(0)
    for number, objective in enumerate(objectives, 1):
        rate = 0.01 ** (1 + number / len(objectives))
        record = {"iteration": number, "iterations": 2000, "jobs": 1, "learning_rate": rate}
        record |= {"dropout": None, "frames": 400000, "seconds": draw.uniform(40, 44)}
        shell.write(f"exp/log/iteration.{number}.json", json.dumps(record))
        for log, offset in ((f"train.{number}.1", 0), (f"compute_prob_valid.{number}", -0.1)):
            text = (
                f"LOG (p) Overall x for 'output' is {objective + offset} + -1 = -2 over 9 frames."
            )
            shell.write(f"exp/log/{log}.log", text + "\n")
        scale = rate if math.isfinite(objective) else math.nan
        changes = " ".join(f"{x}:{scale * len(x) * draw.uniform(1, 1.3):g}" for x in names)
        shell.write(
            f"exp/log/progress.{number}.log",
            f"LOG (p) Parameter differences per layer are [ {changes} ]\n"
            f"LOG (p) Relative parameter differences per layer are [ {changes} ]\n",
        )


def report(shell):
    shell.run(f"{WRITE_REPORT} --title=made-up exp exp")
    return Page(shell.read("exp/report.html"))


def deep_network(layers):
    return (
        "input name=input dim=4\nrelu-layer name=first dim=4\n"
        + "".join(
            f"tdnnf-layer name=f{n} dim=4 bottleneck-dim=2 time-stride=1\n" for n in range(layers)
        )
        + "output-layer name=output dim=2\n"
    )


@pytest.mark.parametrize(
    "objectives",
    [[-1], [0, 0], [math.nan], [-math.inf, -1, math.nan, -1e38], [-1e-30] * 3],
    ids=str,
)
def test_any_figures_give_a_page_whose_drawings_are_finite(shell, objectives):
    write_experiment(shell, deep_network(1), objectives)
    page = report(shell)
    expected = [x if math.isfinite(x) else None for x in objectives]
    assert [record["objective"]["output"]["jobs"] for record in records_of(shell)] == expected
    assert bool(page.find("p", "alarm")) == (None in expected)
    places = [e[key] for e in page.elements for key in ("d", "x", "y", "y1") if key in e]
    assert not re.search(r"nan|inf|e\+", " ".join(places))


def test_a_long_training_of_a_deep_network_gives_a_small_page_and_reads_each_log_once(shell):
    write_experiment(shell, deep_network(40), [-1 / n for n in range(1, 2001)])
    shell.run("mv exp/log/progress.2000.log later")
    report(shell)
    shell.run(
        "find exp/log -name '*.log' ! -name '*.2000.*' -delete; mv later exp/log/progress.2000.log"
    )
    page = report(shell)
    assert [record["iteration"] for record in records_of(shell)] == list(range(1, 2001))
    assert len(page.texts("text", "label")) == 43
    assert len(shell.read("exp/report.html")) < 1_000_000


def test_names_in_logs_and_settings_stay_text(shell):
    write_experiment(shell, deep_network(0), [-1], lambda name: f"<script>{name}&lt;")
    page = report(shell)
    assert "<script>first.affine&lt;" in page.texts("text", "name")
    assert page.texts("dd") == [HOSTILE]
    assert len(page.find("script")) == 1


def test_the_picture_has_layers_offsets_shortcuts_and_loops(shell):
    xconfig = """input name=input dim=4
        relu-layer name=a dim=5 input=Append(-2,0,3)
        fast-lstm-layer name=loop cell-dim=3
        output-layer name=output dim=2 input=Append(Offset(Append(a, Offset(a, 1)), -4), loop)"""
    write_experiment(shell, xconfig, [-1])
    page = report(shell)
    assert page.texts("text", "label") == ["input", "a", "loop", "output"]
    assert "Affine [−2 0 3]  ›  ReLU" in page.texts("text")
    assert "Affine [−4 −3 0]  ›  LogSoftmax" in page.texts("text")
    assert str(5 * (3 * 4 + 1)) in page.texts("text")
    assert (len(page.find("path", "arrow")), len(page.find("path", "arrow back"))) == (4, 1)
