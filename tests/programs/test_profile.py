"""The named ranges of a run, as NVIDIA's tools, --profile and its trace see them."""

import json
from collections import Counter

import pytest
from conftest import BIN, file_size_cap
from networks import chain, example, init, matrix

NVTX_RECORDER = BIN.parent / "tests" / "libnvtx-recorder.so"

STEP = ("training step",)
# Each range of a training, after those that it lies in.
TRAINING_RANGES = {
    STEP,
    (*STEP, "lengths"),
    (*STEP, "lengths", "plan"),
    (*STEP, "forward"),
    (*STEP, "forward", "affine forward"),
    (*STEP, "forward", "softmax forward"),
    (*STEP, "natural gradient estimates"),
    (*STEP, "objective"),
    (*STEP, "backward"),
    (*STEP, "backward", "output backward"),
    (*STEP, "backward", "softmax backward"),
    (*STEP, "backward", "affine backward"),
    (*STEP, "backward", "affine backward", "natural gradient"),
    (*STEP, "backward", "affine backward", "projection"),
    (*STEP, "update"),
}


@pytest.fixture(autouse=True)
def _model_and_three_examples(shell):
    affine = "NaturalGradientAffine input-dim=3 output-dim=2"
    init(shell, chain(3, affine=affine, softmax="LogSoftmax dim=2"))
    ios = {"input": {(0, 0): [1, 2, 3]}, "output": {(0, 0): [0, 1]}}
    shell.write("egs", "".join(example(key, **ios) for key in "abc"))
    shell.write("feats", "a " + matrix([[1, 2, 3]]))


def counts_in_table(stderr):
    rows = [line.split(maxsplit=3) for line in stderr.split("  range\n")[1].splitlines()]
    return {name: int(count) for _, _, count, name in rows}


def read_trace(shell):
    return json.loads(shell.read("trace.json"))["traceEvents"]


def nanoseconds(event):
    start = round(1000 * event["ts"])
    return start, start + round(1000 * event["dur"])


@pytest.mark.skipif(not NVTX_RECORDER.exists(), reason="built without NVTX")
def test_nvtx_ranges_nest_in_the_domain_jebena(shell):
    shell.env["NVTX_INJECTION64_PATH"] = str(NVTX_RECORDER)
    stack, seen = [], Counter()
    for line in shell.run("nnet-train 1.raw ark:egs 2.raw").stdout.splitlines():
        action, domain, *name = line.split(maxsplit=2)
        assert domain == "jebena"
        if action == "push":
            stack += name
            seen[tuple(stack)] += 1
        else:
            stack.pop()
    assert not stack
    assert set(seen) == TRAINING_RANGES
    assert seen[STEP] == 3


def test_the_trace_has_the_same_ranges(shell):
    shell.run("nnet-train --profile=trace.json 1.raw ark:egs 2.raw")
    stack, seen = [], set()
    for event in sorted(read_trace(shell), key=lambda event: (event["ts"], -event["dur"])):
        assert event["ph"] == "X"
        while stack and nanoseconds(event)[1] > nanoseconds(stack[-1])[1]:
            stack.pop()
        stack.append(event)
        seen.add(tuple(outer["name"] for outer in stack))
    assert seen == TRAINING_RANGES


def test_the_table_counts_each_range(shell):
    counts = counts_in_table(shell.run("nnet-train --profile 1.raw ark:egs 2.raw").stderr)
    assert set(counts) == {"whole run"} | {path[-1] for path in TRAINING_RANGES}
    assert (counts["training step"], counts["natural gradient"], counts["plan"]) == (3, 3, 1)


@pytest.mark.parametrize(
    "command",
    [
        "nnet-train {} 1.raw ark:egs -",
        "nnet-combine {} 1.raw 1.raw ark:egs -",
        "nnet-compute {} 1.raw ark:feats ark:-",
        "nnet-compute-from-egs {} 1.raw ark:egs ark:-",
        "nnet-compute-prob {} 1.raw ark:egs",
        "nnet-acc-lda-stats {} 1.raw ark:egs -",
    ],
)
def test_a_profile_comes_on_request_and_changes_no_result(shell, command):
    plain, profiled = (shell.run(command.format(flag) + " | od") for flag in ("", "--profile"))
    assert "affine forward" not in plain.stderr
    assert "affine forward" in counts_in_table(profiled.stderr)
    assert plain.stdout == profiled.stdout


def test_a_failed_run_leaves_the_old_trace(shell):
    shell.write("trace.json", "old")
    shell.write("egs", shell.read("egs") + b"d <Nnet3Eg>")
    shell.stops("nnet-train --profile=trace.json 1.raw ark:egs 2.raw", "egs")


def test_a_full_disk_under_the_trace_is_one_error(shell):
    shell.write("egs", shell.read("egs") * 1000)
    command = f"{file_size_cap(1)} nnet-train --profile=trace.json 1.raw ark:egs 2.raw"
    shell.stops(command, "trace.json")


@pytest.mark.parametrize("value", ["true", "missing/trace.json"])
def test_a_bad_trace_name_is_refused(shell, value):
    shell.stops(f"nnet-train --profile={value} 1.raw ark:egs 2.raw", value)
