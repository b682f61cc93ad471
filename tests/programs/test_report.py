"""The report of train.sh: its figures are those of the programs, and its page shows them."""

import json
import math
import random
import re
import shlex
import sys
from html.parser import HTMLParser

import pytest
from conftest import ROOT, Shell
from processes import Family, wait_until
from training_data import await_stall, gated_training, hold_at, release, write_gated_frames

sys.path.insert(0, str(ROOT / "scripts/lib"))
from jebena.report.page import Experiment, render  # noqa: E402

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
    """exp/, and early.html, its page half way through."""
    shell = Shell(tmp_path_factory.mktemp("report"))
    write_gated_frames(shell)
    hold_at(shell, 15)
    with Family(shell, gated_training("exp", f"--title={shlex.quote(HOSTILE)}")) as family:
        await_stall(shell)
        wait_until((shell.folder / "exp/report.html").exists)
        shell.write("early.html", shell.read("exp/report.html"))
        release(shell)
        assert family.finish()[0] == 0
    return shell


def test_the_lines_have_the_keys_of_the_manual(trained):
    *iterations, final = records_of(trained)
    assert [record["iteration"] for record in (*iterations, final)] == [*range(1, 11), "final"]
    third = iterations[2]
    assert third["frames_per_second"] * third["seconds"] == pytest.approx(third["frames"], rel=1e-4)
    assert set(third["objective"]["output"]) == {"jobs", "train", "valid"}
    manual = (ROOT / "docs/cluster.md").read_text().split("## The report")[1]
    assert all(f"`{key}`" in manual for key in third)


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


def test_a_page_that_cannot_be_written_does_not_stop_the_training(shell, trained):
    write_gated_frames(shell)
    shell.run("mkdir -p exp/.report.html.new")
    messages = shell.run(gated_training("exp")).stderr
    assert re.search("warning: the report is out of date: .*report.html", messages)
    assert shell.read("exp/final.raw") == trained.read("exp/final.raw")


def made_up_page(shell, xconfig, objectives, name=str):
    """Of a training with these objectives. `name` renames its components."""
    shell.write("xconfig", xconfig)
    network = json.loads(shell.run("nnet-init xconfig - | nnet-info --json=true -").stdout)
    names = [name(each["name"]) for each in network["components"] if each["num-parameters"]]
    draw, records = random.Random(0), []
    for number, objective in enumerate(objectives, 1):
        rate, is_finite = 0.01 ** (1 + number / len(objectives)), math.isfinite(objective)
        scores = {"jobs": objective, "valid": objective - 0.1} if is_finite else {"jobs": None}
        changes = {x: rate * len(x) * draw.uniform(1, 1.3) if is_finite else None for x in names}
        record = {"iteration": number, "iterations": 2000, "jobs": 1, "learning_rate": rate}
        record |= {"dropout": None, "frames": 400000, "seconds": draw.uniform(40, 44)}
        record |= {"frames_per_second": 1e4, "objective": {"output": scores}, "accuracy": {}}
        records.append(record | {"change": changes, "relative_change": changes})
    return render(Experiment("made-up", records, None, network, {"TARGETS": HOSTILE}))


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
    page = Page(made_up_page(shell, deep_network(1), objectives))
    assert bool(page.find("p", "alarm")) != all(map(math.isfinite, objectives))
    places = [e[key] for e in page.elements for key in ("d", "x", "y", "y1") if key in e]
    assert not re.search(r"nan|inf|e\+", " ".join(places))


def test_a_long_training_of_a_deep_network_gives_a_small_page(shell):
    page = made_up_page(shell, deep_network(40), [-1 / n for n in range(1, 2001)])
    assert len(Page(page).texts("text", "label")) == 43
    assert len(page) < 1_000_000


def test_names_in_logs_and_settings_stay_text(shell):
    page = Page(made_up_page(shell, deep_network(0), [-1], lambda name: f"<script>{name}&lt;"))
    assert "<script>first.affine&lt;" in page.texts("text", "name")
    assert page.texts("dd") == [HOSTILE]
    assert len(page.find("script")) == 1


def test_the_picture_has_layers_offsets_shortcuts_and_loops(shell):
    xconfig = """input name=input dim=4
        relu-layer name=a dim=5 input=Append(-2,0,3)
        fast-lstm-layer name=loop cell-dim=3
        output-layer name=output dim=2 input=Append(Offset(Append(a, Offset(a, 1)), -4), loop)"""
    page = Page(made_up_page(shell, xconfig, [-1]))
    assert page.texts("text", "label") == ["input", "a", "loop", "output"]
    assert "Affine [−2 0 3]  ›  ReLU" in page.texts("text")
    assert "Affine [−4 −3 0]  ›  LogSoftmax" in page.texts("text")
    assert str(5 * (3 * 4 + 1)) in page.texts("text")
    assert (len(page.find("path", "arrow")), len(page.find("path", "arrow back"))) == (4, 1)
