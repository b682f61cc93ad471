"""nnet-fit and nnet-index-data by themselves: workers, metrics, checkpoints and bad input."""

import json
import os
import random
import re
import shutil
import signal
from pathlib import Path

import pytest
from conftest import BIN, shared_folder
from networks import Model
from processes import Family, wait_until
from test_train_options import LENGTHS, write_chain_inputs
from tones import tone
from training_data import STATEFUL, await_stall, hold_at, release, write_frames, write_gated_frames

MOCK = BIN.parent / "tests" / "libcuda-mock.so"
needs_mpi = pytest.mark.skipif(
    not (BIN.parent / "lib/libjebena-mpi.so").exists(), reason="built without MPI"
)
needs_nccl = pytest.mark.skipif(
    not MOCK.exists() or not (BIN.parent / "lib/libjebena-nccl.so").exists(),
    reason="built without NCCL",
)

PLAIN = """input-node name=input dim=1
component name=a type=AffineComponent input-dim=3 output-dim=8 max-change=0.5 l2-regularize=0.01
component-node name=a component=a input=Append(Offset(input, -1), input, Offset(input, 1))
component name=tanh type=TanhComponent dim=8
component-node name=tanh component=tanh input=a
component name=b type=AffineComponent input-dim=8 output-dim={outputs}
component-node name=b component=b input=tanh
component name=softmax type=LogSoftmaxComponent dim={outputs}
component-node name=softmax component=softmax input=b
output-node name=output input={top}
"""
FIT = "nnet-fit --epochs=6 --minibatch-size=4 --num-frames=8 --momentum=0.5"
OBJECTIVES = {"frames": "0.raw index", "chain": "--chain=chain chain.raw chain-index"}


@shared_folder
def indexed(shell):
    write_frames(shell, LENGTHS)
    write_chain_inputs(shell)
    shell.write("config", PLAIN.format(outputs=2, top="softmax"))
    shell.write("chain.config", PLAIN.format(outputs=6, top="b"))
    shell.write("stateful", STATEFUL)
    shell.run("""set -e
        nnet-init config 0.raw && nnet-init chain.config chain.raw
        nnet-init stateful stateful.raw
        nnet-index-data 0.raw feats.scp ark:targets index
        nnet-index-data --chain=chain chain.raw feats.scp ark:graphs chain-index""")


@pytest.fixture
def user(shell, indexed):
    shutil.copytree(indexed, shell.folder, dirs_exist_ok=True)
    return shell


def weights(shell, file):
    model = Model(shell, file)
    return model.parameters("a") + model.parameters("b")


def metrics(shell, folder):
    return [json.loads(line) for line in shell.read(f"{folder}/metrics.jsonl").splitlines()]


@needs_mpi
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_any_number_of_workers_gives_one_model_for_one_global_minibatch(user, objective):
    """An epoch's last minibatch leaves some of them without data."""
    *options, start, index = OBJECTIVES[objective].split()
    for workers in (1, 2, 4):
        user.run(f"{FIT} {' '.join(options)} --workers={workers} {start} {index} {workers}")
    alone = weights(user, "1/final.raw")
    assert alone != pytest.approx(weights(user, start), abs=1e-2)
    for workers in (2, 4):
        assert weights(user, f"{workers}/final.raw") == pytest.approx(alone, abs=2e-6)
        for found, expected in zip(metrics(user, workers)[1:], metrics(user, 1)[1:], strict=True):
            assert found["objective"]["output"] == pytest.approx(
                expected["objective"]["output"], rel=1e-4
            )


def test_a_step_is_that_of_nnet_train(user):
    user.run("""set -e
        nnet-fit --epochs=1 --num-frames=99 --initial-learning-rate=0.01 0.raw index fitted
        nnet-get-egs --num-pdfs=2 --num-frames=-1 --left-context=1 --right-context=1 \
          --compress=false scp:feats.scp ark:targets ark:- |
          nnet-merge-egs --mixed-lengths=true --minibatch-size=5 ark:- ark:egs
        nnet-copy --learning-rate=0.01 0.raw - | nnet-train - ark:egs 1.raw""")
    assert weights(user, "fitted/final.raw") == pytest.approx(weights(user, "1.raw"), abs=1e-6)


def test_the_metrics_are_those_of_the_programs_that_measure(user):
    user.run(
        f"{FIT} --workers=2 --num-frames=99 --keep-models --valid=index stateful.raw index run"
    )
    plan, *iterations, final = metrics(user, "run")
    assert (plan["utterances"], plan["frames"], plan["steps"]) == (5, sum(LENGTHS), 12)
    user.run(
        "nnet-get-egs --num-pdfs=2 --num-frames=-1 --left-context=2 --right-context=2"
        " --compress=false scp:feats.scp ark:targets ark:egs"
    )
    for record in iterations[2], final:
        log = user.run(f"nnet-compute-prob run/{record['iteration']}.raw ark:egs").stderr
        logged = [float(x) for x in re.findall(r"Overall .* is (\S+) per frame", log)]
        found = [record[kind]["output"]["valid"] for kind in ("objective", "accuracy")]
        assert found == pytest.approx(logged, rel=1e-4)
    log = user.run("nnet-show-progress run/2.raw run/3.raw").stderr
    logged = [float(x) for x in re.findall(r"differences per layer are \[ first.affine:(\S+)", log)]
    assert [iterations[2][kind]["first.affine"] for kind in ("change", "relative_change")] == logged


def listening_addresses(processes):
    inodes = {os.readlink(fd) for each in processes for fd in Path(f"/proc/{each}/fd").iterdir()}
    rows = (
        row.split()
        for kind in ("tcp", "tcp6", "udp", "udp6")
        if (table := Path("/proc/net", kind)).exists()
        for row in table.read_text().splitlines()[1:]
    )
    return {row[1].partition(":")[0] for row in rows if f"socket:[{row[9]}]" in inodes}


@pytest.fixture
def gated(shell):
    write_gated_frames(shell)
    shell.run("nnet-init config 0.raw && nnet-index-data 0.raw feats.scp ark:targets index")
    hold_at(shell, 4)
    return shell


@needs_mpi
def test_local_workers_have_sockets_only_on_loopback_and_leave_no_files(gated):
    gated.env |= {"OMPI_MCA_btl": "tcp,self", "SLURM_JOBID": "1", "PMIX_RANK": "7"}
    with Family(gated, f"{FIT} --workers=3 0.raw index run") as family:
        await_stall(gated)
        processes = [each for each, name in family.members().items() if name == "nnet-fit"]
        assert len(processes) == 4
        assert listening_addresses(processes) == {"0100007F"}
        environment = Path(f"/proc/{max(processes)}/environ").read_bytes()
        folder = Path(os.fsdecode(re.search(rb"/dev/shm/jebena-workers.\w+", environment)[0]))
        family.kill_all()
    release(gated)
    gated.run(f"{FIT} --workers=2 0.raw index run")
    assert not folder.exists()


def test_a_checkpoint_is_for_its_own_training_but_for_any_number_of_workers(gated):
    with Family(gated, f"{FIT} --workers=2 0.raw index run") as family:
        await_stall(gated)
        family.process.send_signal(signal.SIGTERM)
        gated.run("sleep 0.3; rm hold")
        status, messages = family.finish()
    assert (status, "with a checkpoint" in messages) == (255, True)
    gated.run("cp -r run cut && truncate --size=-9 cut/state")
    for options, words in (
        ("--srand=1 0.raw index run", "another training"),
        ("0.raw index cut", "cut/state"),
    ):
        result = gated.attempt(f"{FIT} {options}")
        assert (result.returncode, words in result.stderr.splitlines()[-1]) == (255, True)
    assert "Resuming at step" in gated.run(f"{FIT} --workers=3 0.raw index run").stderr
    assert [line["iteration"] for line in metrics(gated, "run")] == ["plan", *range(1, 11), "final"]


def test_a_checkpoint_of_another_network_is_refused_though_its_parameters_fit(user):
    fit = "nnet-fit --optimizer=adamw --num-frames=8"
    unused = "component name=unused type=NoOpComponent dim=1\n"
    user.write("longer", unused + PLAIN.format(outputs=2, top="softmax"))
    user.run(f"nnet-init longer longer.raw && {fit} 0.raw index run && rm run/final.raw")
    user.stops(f"{fit} longer.raw index run", "run/state", "another network")


def test_checkpoints_are_also_written_by_time(gated):
    with Family(gated, f"{FIT} --iterations=1 --checkpoint-interval=0 0.raw index run") as family:
        await_stall(gated)
        wait_until((gated.folder / "run/state").exists)
        family.kill_all()
    assert len(metrics(gated, "run")) == 1


def test_without_mpi_one_worker_does_the_work_of_all(user):
    user.run(f"mkdir bin lib && cp {BIN}/nnet-fit bin && cp {BIN.parent}/lib/libjebena-* lib")
    user.warns(f"rm -f lib/*mpi* && bin/{FIT} --workers=4 0.raw index 4", "One worker", "MPI")
    user.run(f"{FIT} 0.raw index 1")
    assert user.read("4/final.raw") == user.read("1/final.raw")


def on_gpus(shell, shares):
    """Gives the start of a command. No other test has jobs on them."""
    shell.env |= {"MOCK_SERIAL": str(shell.folder), "JEBENA_VERDICTS": "verdicts"}
    return f"LD_PRELOAD={MOCK} MOCK_LOG=/dev/stdout MOCK_GPUS={shares} JEBENA_DEVICE=cuda"


@needs_mpi
@needs_nccl
def test_each_worker_takes_its_own_gpu_and_nccl_sums_their_gradients(user):
    user.run(f"{FIT} 0.raw index cpu")
    steps = metrics(user, "cpu")[0]["steps"]
    result = user.run(f"{on_gpus(user, '0.9,0.1')} {FIT} --workers=3 0.raw index gpu")
    assert "2 workers sum their gradients by nccl" in result.stderr
    calls = result.stdout.split("\n")
    assert calls.count("ncclCommInitRank") == calls.count("ncclCommAbort") == 2
    assert 2 * steps <= calls.count("ncclAllReduce") <= 2 * (steps + 10)
    assert len({*re.findall(r"Computing on (.*)", result.stderr)}) == 2
    assert weights(user, "gpu/final.raw") == pytest.approx(weights(user, "cpu/final.raw"), abs=1e-5)

    gpus = f"MOCK_FAIL=ncclCommInitRank:5 {on_gpus(user, '1,1')}"
    messages = user.run(f"{gpus} {FIT} --workers=2 0.raw index host").stderr
    assert re.search("WARNING.*through the host: NCCL: invalid usage", messages)
    assert user.read("host/final.raw") == user.read("gpu/final.raw")


@needs_mpi
def test_workers_on_opencl_give_the_model_of_the_cpu(user):
    if "opencl:0" not in user.run("nnet-devices").stdout:
        pytest.skip("there is no OpenCL device")
    for device in "cpu", "opencl:0":
        user.run(f"{FIT} --device={device} --workers=2 0.raw index {device[:3]}")
    assert weights(user, "ope/final.raw") == pytest.approx(weights(user, "cpu/final.raw"), abs=1e-5)


@needs_mpi
def test_a_signal_that_meets_a_thread_of_the_driver_reaches_the_workers(gated):
    if "opencl:0" not in gated.run("nnet-devices").stdout:
        pytest.skip("there is no OpenCL device")
    with Family(gated, f"{FIT} --device=opencl:0 --workers=2 0.raw index run") as family:
        await_stall(gated)
        for thread in Path(f"/proc/{family.process.pid}/task").iterdir():
            status = (thread / "status").read_text()
            blocked = int(re.search(r"SigBlk:\s*(\w+)", status)[1], 16)
            if int(thread.name) != family.process.pid and not blocked >> (signal.SIGTERM - 1) & 1:
                os.kill(int(thread.name), signal.SIGTERM)  # Linux offers it to that thread first.
                break
        else:
            pytest.skip("the driver has no thread that takes signals")
        gated.run("sleep 0.3; rm hold")
        status, messages = family.finish()
    assert (status, "with a checkpoint" in messages) == (255, True)


# Two hosts, each with its own name and network, and a cable between them.
TWO_HOSTS = """set -e
hostname first && ip link set lo up
unshare --net --uts sleep 600 & other=$!
trap 'kill $other' EXIT
until [ "$(readlink /proc/$other/ns/net)" != "$(readlink /proc/$$/ns/net)" ]; do sleep 0.01; done
enter="nsenter --target $other --net --uts"
ip link add near type veth peer name far netns $other
ip address add 10.9.0.1/24 dev near && ip link set near up
$enter sh -c 'hostname second; ip link set lo up'
$enter sh -c 'ip address add 10.9.0.2/24 dev far; ip link set far up'
printf '#!/bin/sh\\nshift\\nexec %s sh -c "$*"\\n' "$enter" >agent && chmod +x agent
mpirun --allow-run-as-root --host 10.9.0.1,10.9.0.2 --bind-to none --mca plm_rsh_agent ./agent \\
  --mca pml ob1 --mca btl self,tcp "$@"
ip -json -stats link show near
"""


@needs_mpi
def test_workers_on_two_networks_give_the_bytes_of_local_ones(user):
    sandbox = "unshare --map-root-user --net --uts"
    user.env["PATH"] += ":/usr/sbin"
    if user.attempt(
        f"type mpirun && {sandbox} ip link add near type veth peer name far"
    ).returncode:
        pytest.skip("two hosts need network namespaces, veth and mpirun")
    user.write("hosts.sh", TWO_HOSTS)
    user.run(f"{FIT} --workers=2 stateful.raw index local")
    link = user.run(f"{sandbox} bash hosts.sh {BIN}/{FIT} --mpi stateful.raw index apart").stdout
    assert user.read("apart/final.raw") == user.read("local/final.raw")
    assert json.loads(link)[0]["stats64"]["tx"]["bytes"] > 10 * len(user.read("stateful.raw"))


AUDIO = "--fbank-config=fbank.conf --frame-subsampling-factor=3"


@pytest.fixture
def clips(shell):
    draw = random.Random(0)
    for n in range(12):
        shell.write(
            f"{n}.wav", tone(400 + 900 * (n % 2), draw.uniform(0.1, 0.4), rate=11025, seed=n)
        )
    shell.write("wav.scp", "".join(f"{n} {n}.wav\n" for n in range(12)))
    shell.write("labels", "".join(f"{n} [ {n % 2} 1 ]\n" for n in range(12)))
    shell.write("fbank.conf", "--sample-frequency=8000\n--num-mel-bins=10\n--dither=0\n")
    shell.write("cmvn.conf", "--center=true\n--cmn-window=20\n")
    shell.write(
        "xconfig", "input name=input dim=10\noutput-layer name=output dim=2 input=Append(-1,0)\n"
    )
    shell.run(f"""set -e
        nnet-init xconfig 0.raw
        wav-resample --sample-frequency=8000 scp:wav.scp ark,scp:audio.ark,audio.scp
        nnet-index-data {AUDIO} 0.raw audio.scp ark:labels index""")
    return shell


def test_plain_audio_trains_as_its_stored_features_do(clips):
    clips.run(
        "compute-fbank-feats --config=fbank.conf scp:audio.scp ark:- |"
        " apply-cmvn-sliding --config=cmvn.conf ark:- ark,scp:feats.ark,feats.scp"
    )
    lengths = map(str.split, clips.run("feat-to-len scp:feats.scp ark,t:-").stdout.splitlines())
    rows = (f"{n}{f' [ {int(n) % 2} 1 ]' * -(-int(frames) // 3)}\n" for n, frames in lengths)
    clips.write("frame-labels", "".join(rows))
    step = "--frame-subsampling-factor=3"
    clips.run(f"""set -e
        nnet-index-data {step} 0.raw feats.scp ark:frame-labels stored
        {FIT} {step} --num-frames=-1 0.raw stored features
        {FIT} {AUDIO} --cmvn-config=cmvn.conf --augment=false 0.raw index audio""")
    assert clips.read("audio/final.raw") == clips.read("features/final.raw")


def test_augmentation_is_new_in_each_epoch_whatever_the_threads(clips):
    sounds = "--noise=audio.scp --reverb=audio.scp --speeds=0.9,1.1"
    for threads in (1, 4):
        clips.run(
            f"{FIT} {AUDIO} {sounds} --iterations=6"
            f" --loader-threads={threads} 0.raw index {threads}"
        )
    assert clips.read("1/final.raw") == clips.read("4/final.raw")
    assert len({line["frames"] for line in metrics(clips, 1)[1:-1]}) == 6


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (
            f"nnet-index-data {AUDIO} 0.raw wav.scp ark:labels new",
            ["0.wav", "11025 Hz", "wav-resample"],
        ),
        (
            f"nnet-index-data {AUDIO} 0.raw audio.scp 'ark:echo 0 [ 0 1 ] [ 0 1 ] |' new",
            ["found 2"],
        ),
        (f"nnet-index-data {AUDIO} 0.raw audio.scp 'ark:echo 0 [ 2 1 ] |' new", ['"0"', "2"]),
        (f"nnet-index-data {AUDIO} 0.raw audio.scp ark:/dev/null new", ["has no entry"]),
        ("nnet-index-data --mfcc-config=/dev/null 0.raw audio.scp ark:labels new", ["dim 13"]),
        (f"nnet-fit {AUDIO} 0.raw audio.scp run", ["audio.scp:1", "nnet-index-data"]),
        (f"nnet-fit {AUDIO} --speeds=1,3 0.raw index run", ["--speeds"]),
        (f"nnet-fit {AUDIO} --noise=wav.scp 0.raw index run", ["wav.scp:1", "11025 Hz"]),
        (f"nnet-fit {AUDIO} --epochs=0 0.raw index run", ["--epochs"]),
        ("nnet-fit --noise=audio.scp 0.raw index run", ["need audio"]),
    ],
)
def test_bad_input_is_named(clips, command, words):
    clips.stops(command, *words)


def test_a_divergence_stops_all_workers(user):
    options = (
        "--workers=2 --initial-learning-rate=1e30 --final-learning-rate=1e30 --max-param-change=0"
    )
    result = user.attempt(f"{FIT} {options} --momentum=0 --chain=chain chain.raw chain-index run")
    assert result.returncode == 255
    assert "diverged" in result.stderr
    assert not (user.folder / "run/final.raw").exists()
