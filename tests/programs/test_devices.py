"""Listing and choosing devices."""

import json
from pathlib import Path

import pytest
from networks import chain, init

# No OpenCL driver and no CUDA device, whatever the machine has.
NO_GPU = "mkdir -p none; OCL_ICD_VENDORS=none CUDA_VISIBLE_DEVICES= "
COMPUTE = "model.raw ark:feats.ark ark,t:-"


@pytest.fixture
def model(shell):
    shell.write("feats.ark", "a [\n 1 -2 3\n -4 5 -6 ]\n")
    init(shell, chain(3, relu="RectifiedLinear dim=3"), "model.raw")


@pytest.fixture
def opencl(shell):
    """The first OpenCL device that is a CPU."""
    devices = json.loads(shell.run("nnet-devices --json").stdout)["devices"]
    found = [device for device in devices if device["kind"] == "CPU" and device["id"] != "cpu"]
    if not found:
        pytest.skip("there is no OpenCL device on the CPU")
    return found[0]


def test_the_list_marks_the_choice_and_says_what_is_unavailable(shell):
    lines = shell.run(NO_GPU + "nnet-devices --check").stdout.splitlines()
    assert lines[0].startswith("* cpu ")
    assert "compute units" in lines[1]
    assert lines[2].strip() == "self-test passed"
    assert [line.split()[:2] for line in lines[3:]] == [
        ["cuda", "unavailable:"],
        ["opencl", "unavailable:"],
    ]


def test_json_has_the_same_facts(shell):
    report = json.loads(shell.run(NO_GPU + "nnet-devices --json").stdout)
    (cpu,) = report["devices"]
    assert (report["chosen"], cpu["id"], cpu["self_test"]) == ("cpu", "cpu", None)
    assert cpu["compute_units"] > 0
    assert sorted(report["unavailable"]) == ["cuda", "opencl"]


@pytest.mark.parametrize("value", ["yes", "wait"])
def test_insisting_on_a_missing_gpu_gives_each_reason(shell, model, value):
    command = f"{NO_GPU} nnet-compute --use-gpu={value} {COMPUTE}"
    shell.stops(command, f"--use-gpu={value}: there is no GPU", "cuda: ", "opencl: ")


def test_an_optional_gpu_gives_way_to_the_cpu(shell, model):
    result = shell.warns(f"{NO_GPU} nnet-compute --use-gpu=optional {COMPUTE}", "using the CPU")
    assert " ".join(result.stdout.split()) == "a [ 1 0 3 0 5 0 ]"


@pytest.mark.parametrize("name", ["gpu", "cpu:0", "cuda", "opencl:0"])
def test_a_device_that_does_not_exist_is_named(shell, model, name):
    shell.stops(f"{NO_GPU} nnet-compute --device={name} {COMPUTE}", f'device "{name}"')
    shell.stops(f"{NO_GPU} JEBENA_DEVICE={name} nnet-compute {COMPUTE}", f'device "{name}"')


@pytest.mark.parametrize("option", ["--use-gpu=no", "--device=cpu"])
def test_the_command_line_overrides_the_environment(shell, model, option):
    assert "the CPU" in shell.run(f"JEBENA_DEVICE=cuda:99 nnet-compute {option} {COMPUTE}").stderr


def test_an_opencl_cpu_is_off_until_it_is_named(shell, model, opencl):
    assert json.loads(shell.run("nnet-devices --json").stdout)["chosen"] != opencl["id"]
    result = shell.run(f"nnet-compute --use-gpu=yes --device={opencl['id']} {COMPUTE}")
    assert f"Computing on {opencl['name']} (OpenCL)" in result.stderr
    assert " ".join(result.stdout.split()) == "a [ 1 0 3 0 5 0 ]"
    shell.stops(f"nnet-compute --device=opencl:99 {COMPUTE}", "the numbers go from 0")


def test_built_kernels_are_kept_and_a_damaged_copy_is_replaced(shell, model, opencl):
    # PoCL keeps its own cache where it was: without it, this takes ten times as long.
    cache = shell.env.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    shell.env.setdefault("POCL_CACHE_DIR", f"{cache}/pocl/kcache")
    command = f"XDG_CACHE_HOME=$PWD nnet-compute --device={opencl['id']} {COMPUTE}"
    expected = shell.run(command).stdout
    (kept,) = (shell.folder / "jebena").iterdir()
    written = kept.stat()
    assert shell.run(command).stdout == expected
    assert kept.stat().st_ino == written.st_ino
    kept.write_bytes(kept.read_bytes()[:100])
    assert shell.run(command).stdout == expected
    assert kept.stat().st_size > 100


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--cuda-use-tf32-compute=true", "no tf32 GEMMs; using f32"),
        ("--cuda-use-tensor-cores=true", "no f16 GEMMs; using f32"),
        ("--cudnn-dropout=true", "needs CUDA"),
    ],
)
def test_what_the_device_lacks_costs_one_warning(shell, model, option, words):
    shell.warns(f"nnet-compute --use-gpu=no {option} {COMPUTE}", words)


def test_an_unknown_precision_is_refused(shell, model):
    shell.stops(f"nnet-compute --precision=f64 {COMPUTE}", "--precision", '"f64"')
