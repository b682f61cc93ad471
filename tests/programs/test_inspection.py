"""nnet-info --json, nnet-draw and nnet-show-progress."""

import json
import re

import pytest
from model_files import CONFIG, EVERY_TYPE
from networks import chain, example, init, matrix

BRANCHES = """input-node name=input dim=4
input-node name=ivector dim=2
component name=a type=TdnnComponent input-dim=4 output-dim=6 time-offsets=-3,1
component-node name=a component=a input=input
dim-range-node name=part input-node=a dim-offset=1 dim=2
component name=b type=TanhComponent dim=6
component-node name=b component=b \
input=Append(Offset(part, -1), Offset(part, 2), ReplaceIndex(ivector, t, 0))
output-node name=output input=Sum(Scale(0.5, b), IfDefined(Offset(a, -9))) objective=quadratic
"""


def test_json_has_the_nodes_and_the_components(shell):
    init(shell, BRANCHES)
    info = json.loads(shell.run("nnet-info --json 1.raw").stdout)
    totals = {"left-context": 4, "right-context": 3, "num-parameters": 54, "modulus": 1}
    assert {key: info[key] for key in totals} == totals
    assert [node["dim"] for node in info["nodes"]] == [4, 2, 6, 2, 6, 6]
    assert info["nodes"][3] == {
        "name": "part",
        "type": "dim-range-node",
        "dim": 2,
        "input": "a",
        "dim-offset": 1,
    }
    assert info["nodes"][5]["objective"] == "quadratic"
    tdnn = info["components"][0]
    assert (tdnn["type"], tdnn["input-dim"], tdnn["num-parameters"]) == ("TdnnComponent", 4, 54)
    assert tdnn["options"]["time-offsets"] == [-3, 1]
    assert tdnn["options"]["learning-rate"] == 0.001
    assert tdnn["options"]["use-natural-gradient"] is True


def test_json_has_null_for_a_setting_that_is_not_finite(shell):
    init(shell, BRANCHES)
    edit = "s/<LearningRate> [^ ]*/<LearningRate> inf/"
    output = shell.run(f"nnet-copy --binary=false 1.raw - | sed '{edit}' | nnet-info --json -")
    assert json.loads(output.stdout)["components"][0]["options"]["learning-rate"] is None


def test_json_leaves_out_the_contexts_of_a_network_that_has_none(shell):
    init(shell, EVERY_TYPE.replace("name=output", "name=scores"))
    info = json.loads(shell.run("nnet-info --json 1.raw").stdout)
    assert list(info) == ["num-parameters", "modulus", "nodes", "components"]


def test_graphviz_reads_the_drawing_with_its_dims_contexts_and_times(shell):
    init(shell, BRANCHES)
    graph = json.loads(shell.run("nnet-draw 1.raw | dot -Tjson0").stdout)
    names = [node["name"] for node in graph["objects"]]
    assert [node["label"].split("\\n") for node in graph["objects"]] == [
        ["input", "dim 4"],
        ["ivector", "dim 2"],
        ["a", "Tdnn, 54 parameters", "dim 6, context 3 left, 1 right"],
        ["part", "columns 1 to 2", "dim 2"],
        ["b", "Tanh", "dim 6, context 4 left, 3 right"],
        ["output", "dim 6, context 4 left, 3 right"],
    ]
    assert {
        (names[edge["tail"]], names[edge["head"]], edge["label"].strip(), edge.get("style"))
        for edge in graph["edges"]
    } == {
        ("input", "a", "", None),
        ("a", "part", "", None),
        ("part", "b", "t-1, t+2", None),
        ("ivector", "b", "t=0", None),
        ("b", "output", "t * 0.5", None),
        ("a", "output", "t-9", "dashed"),
    }


def test_a_recurrence_is_drawn_as_a_dashed_arrow_that_adds_no_context(shell):
    init(shell, chain(1, reads="Sum(Offset(input, 2), IfDefined(Offset(a, -3)))", a="Tanh dim=1"))
    drawing = shell.run("nnet-draw 1.raw").stdout
    assert '"a" -> "a" [label=" t-3", style=dashed]' in drawing
    assert "Tanh\\ndim 1, context 0 left, 2 right" in drawing


def logged(result, sentence):
    pairs = re.search(rf"\) {sentence} (?:are|is) \[ (.*) \]$", result.stderr, re.M)[1].split()
    return {name: float(value) for name, value in (pair.split(":") for pair in pairs)}


def write_affine(shell, model, rows):
    shell.write("w.mat", matrix(rows))
    init(shell, chain(1, objective="quadratic", a="Affine matrix=w.mat", b="NoOp dim=1"), model)


def test_progress_gives_each_step_and_its_part_of_the_objective(shell):
    write_affine(shell, "1.raw", [[6, 8]])
    write_affine(shell, "2.raw", [[3, 4]])
    rows = {"input": {(0, 0): [1], (0, 1): [0]}, "output": {(0, 0): [7], (0, 1): [4]}}
    shell.write("egs", example("eg", **rows))
    result = shell.run("nnet-show-progress --num-segments=3 1.raw 2.raw ark:egs")
    assert logged(result, "Parameter differences per layer") == {"a": 5}
    assert logged(result, "Relative parameter differences per layer") == {"a": 0.5}
    # The errors go from 7 and 4 to 0, and the midpoint rule is exact for a square.
    change = logged(result, "Total objf change per component")
    assert change == {"a": pytest.approx((7**2 + 4**2) / 2 / 2)}


def test_progress_across_a_change_of_shape_is_a_warning(shell):
    init(shell, CONFIG)
    init(shell, CONFIG.replace("dim=3", "dim=7"), "2.raw")
    shell.warns("nnet-show-progress 1.raw 2.raw", "1.raw has 23 parameters", "2.raw has 51")
