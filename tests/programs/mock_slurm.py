"""sbatch, squeue and scancel of a site that tools/test-slurm cannot be: mock_slurm.py NAME WORD...

plan.json says what happens, and `calls` gets a line for each call.

  sbatch   for each call, [fate, error]. The array is "queued", "refused", or "late": accepted, but
           unseen until the next sbatch, when both run at once
  squeue   for each call, the state of all tasks or an error. In RUNNING they run
  scancel  for each call, an error
  cluster  where the jobs go
After the end of a list all goes well.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

name, *words = sys.argv[1:]
plan = json.loads(Path("plan.json").read_text())
cluster = plan.get("cluster")
with open("calls", "a") as calls:
    print(name, *words, file=calls)
number = sum(line.split()[0] == name for line in Path("calls").read_text().splitlines())
step = next(iter(plan.get(name, [])[number - 1 :]), None)


def run(script):
    variables = {"SLURM_ARRAY_JOB_ID": script.stem, "SLURM_ARRAY_TASK_ID": "1"}
    variables["SLURM_CLUSTER_NAME"] = cluster or "home"
    subprocess.run(["bash", script], env=os.environ | variables, check=False)
    script.unlink()


if name == "sbatch":
    fate, error = step or ["queued", None]
    script = Path(f"{number}.{fate}")
    script.write_text(sys.stdin.read())
    if (late := Path(f"{number - 1}.late")).exists():
        run(late)
        run(script)
    if error:
        sys.exit(f"sbatch: error: Batch job submission failed: {error}")
    print(f"{number};{cluster}" if cluster else number)
elif step and not step.isupper():
    sys.exit(f"{name}: error: {step}")
elif name == "squeue":
    named = [word.split("=")[1] for word in words if word.startswith("--clusters=")]
    if named == ([cluster] if cluster else []):
        for queued in sorted(Path().glob("*.queued")):
            print(queued.stem, 1, step or "RUNNING", "None")
            if step in (None, "RUNNING"):
                run(queued)
            elif step in ("PREEMPTED", "TIMEOUT"):
                queued.unlink()
