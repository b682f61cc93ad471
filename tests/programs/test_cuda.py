"""The programs on CUDA, with the mock of tests/cudamatrix/cuda for a GPU: which calls they make."""

import random
import re
import struct
from collections import Counter

import pytest
from conftest import BIN
from networks import Model, chain, example, init, numbers

MOCK = BIN.parent / "tests" / "libcuda-mock.so"
pytestmark = pytest.mark.skipif(not MOCK.exists(), reason="built without CUDA")
needs_cudnn = pytest.mark.skipif(
    not MOCK.exists() or b"cudnnDropoutForward" not in MOCK.read_bytes(),
    reason="built without cuDNN",
)

MINIBATCHES = 40
CUDNN_STATUS_NOT_SUPPORTED_SHAPE = 3002
GPU = f"LD_PRELOAD={MOCK} MOCK_LOG=/dev/stdout JEBENA_DEVICE="
FILES = "1.raw ark:egs 2.raw"


@pytest.fixture(autouse=True)
def _model_and_examples(shell):
    affine = "NaturalGradientAffine input-dim=16 output-dim=16 rank-in=4 rank-out=4"
    relu = "RectifiedLinear dim=16 self-repair-scale=0.001"
    drop = "Dropout dim=16 dropout-proportion=0.25"
    init(shell, chain(16, a=affine, relu=relu, drop=drop, b=affine, softmax="LogSoftmax dim=16"))
    shell.write("frame", f"a [ {16 * '1 '}]\n")
    draw = random.Random(1)

    def minibatch(key):
        inputs = {(0, t): [round(draw.gauss(0, 1), 2) for _ in range(16)] for t in range(12)}
        labels = {(0, t): [int(i == t) for i in range(16)] for t in range(12)}
        return example(key, input=inputs, output=labels)

    shell.write("egs", "".join(minibatch(f"eg{i}") for i in range(MINIBATCHES)))


def calls(shell, options=""):
    """Of a training, without those of the check that comes with a first use."""
    shell.run(f"{GPU} nnet-compute --device=cuda {options} 1.raw ark:frame ark:/dev/null")
    return shell.run(f"{GPU} nnet-train --device=cuda {options} {FILES}").stdout.splitlines()


def own_gpus(shell):
    """On which no other test has jobs."""
    shell.env |= {"MOCK_SERIAL": str(shell.folder), "JEBENA_VERDICTS": "verdicts"}


def weights(shell):
    model = Model(shell, "2.raw")
    return model.parameters("a") + model.parameters("b")


def test_graphs_and_epilogues_give_the_model_of_the_cpu(shell):
    shell.run(f"nnet-train --use-gpu=no {FILES}")
    expected = weights(shell)
    seen = Counter(calls(shell))
    assert weights(shell) == pytest.approx(expected, abs=1e-4)
    assert seen["with bias"] > 0
    # Forward, and backward with the update, but for the first few. The objective is one kernel.
    assert seen["cudaGraphLaunch"] > 1.8 * MINIBATCHES
    assert seen["cudaGraphInstantiate"] < 10
    assert seen["cudaGraphNodeSetEnabled"] > 0
    assert seen["cudaGraphExecKernelNodeSetParams"] > MINIBATCHES / 2


def test_mixed_lengths_of_one_bucket_replay_graphs_and_give_the_model_of_the_cpu(shell):
    draw = random.Random(2)

    def minibatch(key):
        lengths = (draw.choice((19, 20)), draw.randint(1, 18))
        rows = [(n, t) for n, length in enumerate(lengths) for t in range(length)]
        inputs = {row: [round(draw.gauss(0, 1), 2) for _ in range(16)] for row in rows}
        labels = {row: [int(i == row[1] % 16) for i in range(16)] for row in rows}
        return example(key, input=inputs, output=labels)

    shell.write("egs", "".join(minibatch(f"eg{i}") for i in range(MINIBATCHES)))
    log = shell.run(f"nnet-train --use-gpu=no {FILES}").stderr
    assert f"{MINIBATCHES} minibatches took 1 plan;" in log
    expected = weights(shell)
    assert Counter(calls(shell))["cudaGraphLaunch"] > 1.8 * MINIBATCHES
    assert weights(shell) == pytest.approx(expected, abs=1e-4)


def test_a_capture_holds_only_launches_and_its_graph_is_launched_next(shell):
    log = " ".join(call for call in calls(shell) if call.startswith("cu"))
    kernel = "cudaLaunchKernel cudaStreamGetCaptureInfo"
    product = "cublasGemmEx|cublasLtMatmulAlgoGetHeuristic cublasLtMatmul"
    order = (
        f"cudaStreamBeginCapture( ({kernel}|{product}))+ cudaStreamEndCapture( cudaGraphDestroy)?"
        " cudaGraphInstantiate( cudaGraphNodeSetEnabled)* cudaGraphLaunch"
    )
    assert len(re.findall(order, log)) == log.count("cudaStreamBeginCapture") > 0


@pytest.mark.parametrize("option", ["--profile", "--cuda-graphs=false"])
def test_some_options_bypass_capture(shell, option):
    assert not [call for call in calls(shell, option) if "Graph" in call or "Capture" in call]


def test_a_settled_minibatch_neither_allocates_nor_drains_the_queue(shell):
    log = calls(shell)
    launches = [i for i, call in enumerate(log) if call == "cudaGraphLaunch"]
    last_ten = Counter(log[launches[-22] : launches[-2]])
    assert not [call for call in last_ten if "Malloc" in call or "Free" in call]
    assert last_ten["wait for everything"] == 0
    assert 0 < last_ten["wait for earlier work"] <= 2 * 10


def test_inference_queues_the_next_batch_before_it_awaits_one(shell):
    rows = [" ".join(str((n * t + c) % 5) for c in range(16)) for n in range(6) for t in range(4)]
    blocks = ("\n".join(rows[4 * n : 4 * n + 4]) for n in range(6))
    shell.write("frames", "".join(f"u{n} [\n{block} ]\n" for n, block in enumerate(blocks)))
    command = "nnet-compute --frames-per-batch=4 1.raw ark:frames ark,t:out"
    shell.run(f"JEBENA_DEVICE=cpu {command}")
    expected = numbers(re.sub(r"u\d", "", shell.read("out").decode()))
    calls(shell)
    log = Counter(shell.run(f"{GPU}cuda {command}").stdout.splitlines())
    assert numbers(re.sub(r"u\d", "", shell.read("out").decode())) == pytest.approx(
        expected, abs=1e-5
    )
    assert log["wait for earlier work"] == 5  # All but the last.


@pytest.mark.parametrize("count", [2, 3])
def test_divergence_is_blamed_on_its_own_minibatch_though_it_shows_later(shell, count):
    affine = "Affine input-dim=1 output-dim=1 param-stddev=0 bias-stddev=0 learning-rate=1e15"
    init(shell, chain(1, objective="quadratic", a=affine))
    ios = {"input": {(0, 0): [100]}, "output": {(0, 0): [9]}}
    shell.write("egs", "".join(example(f"eg{i}", **ios) for i in range(count)))
    line = shell.stops(f"{GPU}cuda nnet-train --max-param-change=0 {FILES}", '"eg1"', "diverged")
    assert line.count("example") == 1


def test_the_pool_keeps_a_little_more_than_is_in_use(shell):
    kept = [int(call.split()[1]) for call in calls(shell) if call.startswith("keep ")]
    assert 64 << 20 < min(kept) <= max(kept) < 65 << 20


@needs_cudnn
def test_cudnn_is_seeded_once_and_only_on_request(shell):
    assert not [call for call in calls(shell) if "cudnn" in call]
    log = [
        call.removeprefix("cudnn") for call in calls(shell, "--cudnn-dropout") if "cudnn" in call
    ]
    first = shell.read("2.raw")
    start = "Create SetStream DropoutGetStatesSize CreateDropoutDescriptor SetDropoutDescriptor "
    step = "RestoreDropoutDescriptor DropoutForward RestoreDropoutDescriptor DropoutBackward "
    assert log == (start + MINIBATCHES * step + "DestroyDropoutDescriptor Destroy").split()
    calls(shell, "--cudnn-dropout")
    assert shell.read("2.raw") == first


def test_a_training_does_without_graphs_that_replay_wrongly(shell):
    shell.run(f"nnet-train --use-gpu=no {FILES}")
    expected = weights(shell)
    own_gpus(shell)
    shell.env["MOCK_WRONG"] = "cudaGraphExecKernelNodeSetParams"
    assert "cudaGraphLaunch" not in calls(shell)
    assert weights(shell) == pytest.approx(expected, abs=1e-4)


def test_a_gpu_without_memory_pools_gives_the_same_model(shell):
    calls(shell)
    expected = shell.read("2.raw")
    shell.env["MOCK_POOLS"] = "0"
    assert not [call for call in calls(shell) if "Pool" in call or "FreeAsync" in call]
    assert shell.read("2.raw") == expected


def test_there_is_machine_code_from_turing_to_blackwell():
    fatbin = BIN.parent / "src" / "generated" / "kernels.fatbin"
    # Each entry has its kind (1 for PTX, 2 for machine code), its two sizes, and the architecture.
    entries, data = set(), fatbin.read_bytes()[16:]
    while data:
        kind, header, payload, architecture = struct.unpack_from("<H2xIQ12xI", data)
        entries.add((kind, architecture))
        data = data[header + payload :]
    assert entries == {(1, 75), (2, 75), (2, 80), (2, 90), (2, 100), (2, 120)}


@needs_cudnn
def test_everything_is_released_and_every_status_is_checked(shell):
    calls(shell, "--cudnn-dropout")
    commands = [
        f"nnet-train --device=cuda --cudnn-dropout {FILES}",
        "JEBENA_VERDICTS=own OCL_ICD_VENDORS=none nnet-devices --check --use-gpu=no",
    ]
    names = {}
    for command in commands:
        # Through a file, or the report could land within a line of the log.
        log = shell.run(f"{GPU} MOCK_LOG=log {command} >report && cat log").stdout.splitlines()
        seen = [call for call in log if re.fullmatch(r"cu\w+", call)]
        taken = [call for call in seen if re.search("Create|Malloc|Load|Instantiate|EndCap", call)]
        released = [call for call in seen if re.search("Destroy|Free|Unload", call)]
        assert len(taken) - seen.count("curandCreateGenerator") == len(released)
        names = dict.fromkeys(seen, command) | names
    for name, command in names.items():
        is_release = re.search("Destroy|Free|Unload", name)
        leaks = "LSAN_OPTIONS=detect_leaks=0" if is_release else ""  # What it fails to free stays.
        result = shell.attempt(f"{leaks} MOCK_FAIL={name} {GPU} {command}")
        complaints = result.stderr.count("CUDA: cannot") + result.stdout.count("CUDA: cannot")
        if is_release:
            assert (result.returncode, complaints > 0) == (0, True), name + result.stderr
        else:
            assert (result.returncode, complaints) == (255, 1), name + result.stderr


def test_jobs_that_see_the_same_free_memory_take_different_gpus(shell):
    """Each keeps its GPU while it waits for its examples."""
    job = "nnet-train 1.raw ark:- $n.raw 2>$n.log"
    wait = "until [ $(cat ?.log | grep -c Computing) = 4 ]; do sleep 0.05; done; cat egs"
    own_gpus(shell)
    shell.env["MOCK_GPUS"] = "1,0.1,1"
    shell.run(f"for n in 3 4 5 6; do {{ {wait}; }} | {GPU} {job} >/dev/null & done; wait")
    gpus = re.findall(r"Computing on Mock (\d)", shell.run("cat ?.log").stdout)
    assert sorted(gpus) == ["0", "0", "2", "2"]


def test_the_freest_gpu_is_taken_and_the_others_are_left(shell):
    own_gpus(shell)
    result = shell.run(f"MOCK_GPUS=0.3,-99,0.8,0.5 {GPU} nnet-train {FILES}")
    assert "Computing on Mock 2 (CUDA)" in result.stderr
    assert re.findall(r"(?:leave|sleep) \d+", result.stdout) == ["leave 0", "leave 2", "leave 3"]
    named = shell.run(f"MOCK_GPUS=0.3,0.8 {GPU} nnet-train --device=cuda:0 {FILES}")
    assert "Computing on Mock 0 (CUDA)" in named.stderr


@pytest.mark.parametrize(
    ("option", "busy_seconds", "sleeps", "outcome"),
    [
        ("--use-gpu=yes", 20, [20], "Mock 0"),
        ("--use-gpu=yes", 21, [20], "error: --use-gpu=yes: other jobs hold every GPU"),
        ("--use-gpu=optional", 2, [2], "Mock 0"),
        ("--use-gpu=optional", 3, [2], "Using the CPU, because other jobs hold every GPU"),
        ("--use-gpu=wait", 33, 7 * [5], "Mock 0"),
        ("--device=cuda --use-gpu=wait", 8, 2 * [5], "Mock 0"),
        ("--device=cuda", 1, [], 'error: device "cuda": other jobs hold every GPU'),
    ],
)
def test_a_taken_gpu_is_awaited_as_asked(shell, option, busy_seconds, sleeps, outcome):
    result = shell.attempt(f"MOCK_GPUS=-{busy_seconds} {GPU} nnet-train {option} {FILES}")
    assert outcome in result.stderr
    assert result.returncode == (255 if outcome.startswith("error") else 0)
    assert list(map(int, re.findall(r"sleep (\d+)", result.stdout))) == sleeps


def test_each_way_to_ask_for_a_precision_reaches_the_products(shell):
    def model(options):
        calls(shell, options)
        return shell.read("2.raw")

    tf32 = model("--precision=tf32")
    assert len({model(""), tf32, model("--precision=bf16")}) == 3
    assert model("--cuda-use-tf32-compute") == tf32
    assert model("--cuda-use-tensor-cores") == model("--precision=f16")


@needs_cudnn
@pytest.mark.parametrize(("heights", "by_cudnn"), [("-1,0,1", True), ("-2,0,1", False)])
def test_cudnn_convolves_evenly_spaced_offsets_unless_it_refuses_or_errs(shell, heights, by_cudnn):
    convolution = (
        "TimeHeightConvolution num-filters-in=2 num-filters-out=2 height-in=8 height-out=8"
        f" height-offsets={heights} time-offsets=-1,0 required-time-offsets=0"
        # A rank above that of the gradient would leave some directions to rounding.
        " rank-in=1 rank-out=1"
    )
    init(shell, chain(16, a=convolution, b=convolution, softmax="LogSoftmax dim=16"))

    def filters():
        text = shell.run("nnet-copy --binary=false 2.raw -").stdout
        return numbers(" ".join(re.findall(r"<LinearParams>([^<]*)", text)))

    shell.run(f"nnet-train --use-gpu=no {FILES}")
    expected = filters()
    seen = set(calls(shell))
    assert filters() == pytest.approx(expected, abs=1e-4)
    for name in ("Forward", "BackwardData"):
        assert (f"cudnnConvolution{name}" in seen) == by_cudnn
    if by_cudnn:
        for name in ("Forward", "BackwardData"):
            shell.env["MOCK_FAIL"] = f"cudnnConvolution{name}:{CUDNN_STATUS_NOT_SUPPORTED_SHAPE}"
            assert f"cudnnConvolution{name}" in calls(shell)
            assert filters() == pytest.approx(expected, abs=1e-4)
        own_gpus(shell)
        shell.env["MOCK_WRONG"] = "cudnnConvolutionForward"
        del shell.env["MOCK_FAIL"]
        assert "cudnnConvolutionForward" not in calls(shell)
        assert filters() == pytest.approx(expected, abs=1e-4)
