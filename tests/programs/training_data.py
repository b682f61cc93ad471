"""Tiny inputs for scripts/train.sh, and launchers to run it with."""

import random
import shlex

from conftest import ROOT
from processes import wait_until

TRAIN, RUN_LOCAL, RUN_SLURM = (
    shlex.quote(str(ROOT / "scripts" / name))
    for name in ("train.sh", "run-local.py", "run-slurm.py")
)

# As little as Kaldi's launchers promise: plain words, no pipefail, no variable but PATH.
PLAIN_LAUNCHER = r"""#!/usr/bin/env bash
echo "$*" >>"$(dirname "$0")/calls"
while [[ $1 == -* ]]; do shift 2; done
last=1
if [[ $1 == JOB=1:* ]]; then last=${1#*:} && shift; fi
for job in $(seq "$last"); do
  log=${1//JOB/$job} words="${*:2}"
  env -i PATH="$PATH" bash -c "(. ./path.sh; ${words//JOB/$job}) >$log 2>&1"
  status=$?
  echo "# Finished at $(date) with status $status" >>$log
  ((status == 0)) || exit 1
done
"""


def write_program(shell, name, text):
    (shell.folder / name).parent.mkdir(exist_ok=True)
    shell.write(name, text)
    (shell.folder / name).chmod(0o755)


def write_frames(shell, lengths):
    """A network, and utterances whose class is the sign of their one feature."""
    draw = random.Random(0)
    utterances = {f"u{n}": [draw.choice((-1, 1)) for _ in range(n)] for n in lengths}
    shell.write(
        "feats.txt",
        "".join(f"{key} [\n" + "\n".join(map(str, x)) + " ]\n" for key, x in utterances.items()),
    )
    shell.write(
        "labels.txt",
        "".join(f"{key} {' '.join(str(int(v > 0)) for v in x)}\n" for key, x in utterances.items()),
    )
    shell.write(
        "config",
        "input-node name=input dim=1\n"
        "component name=a type=AffineComponent input-dim=2 output-dim=2\n"
        "component-node name=a component=a input=Append(Offset(input, -2), input)\n"
        "component name=drop type=DropoutComponent dim=2 dropout-proportion=0\n"
        "component-node name=drop component=drop input=a\n"
        "component name=b type=LogSoftmaxComponent dim=2\n"
        "component-node name=b component=b input=drop\n"
        "output-node name=output input=b\n",
    )
    shell.run("copy-feats ark:feats.txt ark,scp:feats.ark,feats.scp")
    shell.run("ali-to-post ark:labels.txt ark:targets")


def short_training(folder, options=""):
    """On the utterances of SHORT."""
    return (
        f"{TRAIN} --epochs=2 --jobs=2 --num-frames=8 --minibatch-size=2 --valid=feats.scp "
        f"--dropout-schedule=0,0.3,0 {options} config feats.scp ark:targets {folder}"
    )


SHORT = (5, 30, 31, 32)


def launcher_that_first(shell, job, action, launcher=RUN_LOCAL):
    """Returns the option for a launcher that runs `action` before the jobs of that name."""
    text = f'#!/bin/bash\n[[ $* != *" {job}.sh"* ]] || {{ {action}; }}\nexec {launcher} "$@"\n'
    write_program(shell, "meddler", text)
    return "--cmd=./meddler"


STATEFUL = """input name=input dim=1
relu-batchnorm-dropout-layer name=first dim=8 input=Append(-1,0,1) dropout-proportion=0
tdnnf-layer name=factored dim=8 bottleneck-dim=4 time-stride=1 l2-regularize=0.01
fast-lstm-layer name=loop cell-dim=4
output-layer name=output dim=2
"""

# It stalls on the reading whose number is in the file `hold`, for as long as that file is there.
GATE = """trap '' TERM
echo >>reads
if [ -e hold ] && [ "$(wc -l <reads)" -ge "$(cat hold)" ]; then
  touch stalled
  while [ -e hold ]; do sleep 0.01; done
fi
cat gated.mat
"""
GATED_EPOCHS = 30


def write_gated_frames(shell):
    """A network with every kind of state, and an utterance that each epoch reads through GATE."""
    write_frames(shell, SHORT)
    shell.write("config", STATEFUL)
    shell.write("gate.sh", GATE)
    shell.run(
        "copy-matrix $(sed -n 's/^u5 //p' feats.scp) gated.mat"
        " && grep -v '^u5 ' feats.scp >valid.scp"
        " && sed -i 's/^u5 .*/u5 sh gate.sh |/' feats.scp"
    )


def gated_training(folder, options=""):
    """120 steps, of which the last in an epoch leaves a worker without data."""
    more = f"--epochs={GATED_EPOCHS} --momentum=0.3 --valid=valid.scp {options}"
    return short_training(folder, more)


def hold_at(shell, reading):
    shell.run(f"rm -f reads stalled && echo {reading} >hold")


def await_stall(shell):
    wait_until((shell.folder / "stalled").exists)


def release(shell):
    (shell.folder / "hold").unlink(missing_ok=True)
