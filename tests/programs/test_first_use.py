"""The check of a device's first use, on a mock for a GPU that is made to compute wrongly."""

import re
import shutil

import pytest
from conftest import BIN, ROOT, sampled, shared_folder
from networks import chain, init
from test_cuda import MOCK, needs_cudnn
from training_data import RUN_LOCAL, SHORT, short_training, write_frames, write_program

pytestmark = pytest.mark.skipif(not MOCK.exists(), reason="built without CUDA")

KERNELS = sorted(
    name
    for file in (ROOT / "src/cudamatrix/gpu/kernels").iterdir()
    for name in re.findall(r"^KERNEL\S* (\w+)", file.read_text(), re.MULTILINE)
)
CHECKING = "with the CPU, as this is its first use"
CUDA_ERROR_MEMORY_ALLOCATION = 2
CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222


def compute(options="", bin_folder=BIN):
    gpu = f"LD_PRELOAD={MOCK} MOCK_LOG=calls OCL_ICD_VENDORS=none JEBENA_DEVICE="
    return f"{gpu} {bin_folder}/nnet-compute {options} 1.raw ark:frames ark,t:-"


@shared_folder
def model(shell):
    init(shell, chain(16, a="Affine input-dim=16 output-dim=16", relu="RectifiedLinear dim=16"))
    shell.write("frames", f"a [ {16 * '1 '}]\n")
    shell.run("nnet-compute --use-gpu=no 1.raw ark:frames ark,t:expected")


@pytest.fixture(autouse=True)
def _new_user(shell, model):
    shutil.copytree(model, shell.folder, dirs_exist_ok=True)
    del shell.env["JEBENA_VERDICTS"]
    shell.env["XDG_CACHE_HOME"] = str(shell.folder / "cache")


def assert_is_right(shell, result):
    found, expected = (
        list(map(float, text.split()[2:-1]))
        for text in (result.stdout, shell.read("expected").decode())
    )
    assert found == pytest.approx(expected, abs=1e-5)
    assert len(found) == 16


def verdicts(shell):
    return {file.suffix: file.read_text() for file in shell.folder.glob("cache/jebena/verdicts/*")}


def test_a_good_gpu_runs_every_kernel_once_and_is_then_trusted(shell):
    first = shell.run(compute())
    assert CHECKING in first.stderr
    assert "WARNING" not in first.stderr
    assert set(re.findall(r"kernel (\w+)", shell.read("calls").decode())) == set(KERNELS)
    second = shell.run(compute())
    assert CHECKING not in second.stderr
    assert "Computing on Mock 0" in second.stderr
    assert b"kernel lstm" not in shell.read("calls")
    assert_is_right(shell, second)


@pytest.mark.parametrize(
    "wrong", ["cublasGemmEx", "cublasGemmStridedBatchedEx", *sampled(KERNELS, 6)]
)
def test_a_gpu_with_a_wrong_kernel_gives_way_to_the_cpu(shell, wrong):
    command = f"MOCK_WRONG={wrong} {compute()}"
    assert_is_right(shell, shell.warns(command, "Using the CPU", "cuda:0", "where the CPU has"))


def test_a_rejected_gpu_is_an_error_if_it_is_demanded_until_it_is_checked_again(shell):
    shell.run(f"MOCK_WRONG=map {compute()}")
    for option in ("--use-gpu=yes", "--use-gpu=wait", "--device=cuda", "--device=cuda:0"):
        result = shell.attempt(compute(option))
        assert (result.returncode, result.stdout) == (255, "")
        assert "where the CPU has" in result.stderr.splitlines()[-1]
        assert CHECKING not in result.stderr
    check = f"LD_PRELOAD={MOCK} OCL_ICD_VENDORS=none nnet-devices --check --device=cuda"
    assert "self-test failed" in shell.attempt(f"MOCK_WRONG=map {check}").stdout
    shell.run(check)
    assert_is_right(shell, shell.run(compute("--use-gpu=yes")))


def test_a_good_gpu_is_taken_in_place_of_a_bad_one(shell):
    command = f"MOCK_GPUS=1,0.001 MOCK_WRONG=map {compute('--use-gpu=yes')}"
    result = shell.warns(command, "Not using cuda:0")
    assert "Computing on Mock 1" in result.stderr
    assert_is_right(shell, result)


def by_cudnn(*values):
    return pytest.param(*values, marks=needs_cudnn)


@pytest.mark.parametrize(
    ("wrong", "path", "options"),
    [
        ("cublasLtMatmul", "epilogues", ""),
        ("cudaGraphLaunch", "CUDA graphs", ""),
        ("cudaGraphNodeSetEnabled", "CUDA graphs", ""),
        ("cudaGraphExecKernelNodeSetParams", "CUDA graphs", ""),
        ("curandGenerateUniform", "cuRAND", ""),
        ("tensor-cores", "lower precision", "--precision=bf16"),
        by_cudnn("cudnnConvolutionForward", "cuDNN's convolution", ""),
        by_cudnn("cudnnConvolutionBackwardData", "cuDNN's convolution", ""),
        by_cudnn("cudnnDropoutForward", "cuDNN's dropout", "--cudnn-dropout"),
        by_cudnn("cudnnDropoutBackward", "cuDNN's dropout", "--cudnn-dropout"),
    ],
)
def test_a_wrong_vendor_path_is_switched_off_and_no_other(shell, wrong, path, options):
    for is_first in (True, False):
        result = shell.warns(f"MOCK_WRONG={wrong} {compute(options)}", "not using", path)
        assert result.stderr.count("WARNING") == 1
        assert (CHECKING in result.stderr) == is_first
        assert "Computing on Mock 0" in result.stderr
        assert_is_right(shell, result)


@pytest.mark.parametrize("call", ["cudaMallocFromPoolAsync", "cudaGraphInstantiate"])
def test_a_full_memory_is_no_verdict(shell, call):
    command = f"MOCK_FAIL={call}:{CUDA_ERROR_MEMORY_ALLOCATION} {compute()}"
    assert_is_right(shell, shell.warns(command, "out of memory"))
    result = shell.run(compute("--use-gpu=yes"))
    assert CHECKING in result.stderr
    assert "WARNING" not in result.stderr


@pytest.mark.parametrize("call", ["cudaLibraryLoadData", "cudaLaunchKernel"])
def test_ptx_that_the_driver_cannot_compile_is_explained(shell, call):
    command = f"MOCK_FAIL={call}:{CUDA_ERROR_UNSUPPORTED_PTX_VERSION} {compute()}"
    assert_is_right(shell, shell.warns(command, "Using the CPU", "update the driver"))


def test_another_driver_gpu_or_build_is_checked_anew(shell):
    shell.run(compute())
    assert CHECKING in shell.run(f"MOCK_DRIVER=13010 {compute()}").stderr
    assert CHECKING in shell.run(f"MOCK_SERIAL=other {compute()}").stderr
    shell.run(f"mkdir bin; cp {BIN}/nnet-compute bin; cp -a {BIN.parent}/lib .")
    assert CHECKING not in shell.run(compute(bin_folder="bin")).stderr
    shell.run("touch lib/libjebena-cuda.so")
    assert CHECKING in shell.run(compute(bin_folder="bin")).stderr


def test_jobs_may_check_together_and_a_damaged_verdict_is_replaced(shell):
    shell.run(f"{compute()} >a & {compute()} >b; wait $!; cmp a b")
    kept = verdicts(shell)
    assert set(kept.values()) == {"agrees\n"}
    shell.run("truncate --size=3 cache/jebena/verdicts/*")
    assert CHECKING in shell.run(compute()).stderr
    assert verdicts(shell) == kept


@pytest.mark.parametrize("home", ["env -u XDG_CACHE_HOME -u HOME", "XDG_CACHE_HOME=$PWD/frames"])
def test_without_a_place_for_verdicts_the_check_still_guards(shell, home):
    result = shell.run(f"{home} MOCK_WRONG=cublasLtMatmul {compute()}")
    assert "not using cuBLASLt's epilogues" in result.stderr
    assert_is_right(shell, result)


def test_a_training_script_tells_once_that_its_jobs_cannot_use_the_gpu(shell):
    write_frames(shell, SHORT)
    gpu = f"LD_PRELOAD={MOCK} MOCK_WRONG=map OCL_ICD_VENDORS=none"
    on_gpu = f'sed -i "1i export {gpu}" train.sh 2>/dev/null'
    write_program(shell, "on-gpu", f'#!/bin/sh\n{on_gpu}\nexec {RUN_LOCAL} "$@"\n')
    messages = shell.run(f"JEBENA_DEVICE= {short_training('exp', '--cmd=./on-gpu')}").stderr
    assert messages.count("warning: Using the CPU, because the check rejects cuda:0") == 1
