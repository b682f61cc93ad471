"""tools/gpu-check, on a bundle whose programs hang, fail or pass."""

import os
import shutil
import subprocess
from pathlib import Path

PROGRAMS = {
    "bin/nnet-devices": "true",
    "tests/cudamatrix-test": "exec sleep 600",
    "tests/nnet-test": "echo it broke >&2; exit 1",
    "tests/chain-test": "echo '[  PASSED  ] 3 tests.'",
    "tests/train-speed": 'echo "timed $*"',
}


def test_all_stages_run_and_are_logged_though_one_hangs_and_one_fails(tmp_path):
    for name, text in PROGRAMS.items():
        program = tmp_path / "bundle" / name
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\n{text}\n")
        program.chmod(0o755)
    (tmp_path / "bundle/version").write_text("test")
    shutil.make_archive(tmp_path / "gpu-kit", "gztar", tmp_path / "bundle")
    (tmp_path / "tools").mkdir()
    script = shutil.copy(Path(__file__).parents[2] / "tools/gpu-check", tmp_path / "tools")

    result = subprocess.run(
        [script, "opencl", "--dim=8"],
        env={**os.environ, "STAGE_SECONDS": "3"},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    log = (tmp_path / "gpu-check.log").read_text()
    assert (result.returncode, result.stdout) == (1, log)
    assert "it broke" in log
    assert "these failed: cudamatrix-test nnet-test;" in log
    timed = [line.split(maxsplit=3)[3] for line in log.splitlines() if line.startswith("timed")]
    assert timed == [
        *(f"--precision={precision} --dim=8" for precision in ("bf16", "tf32", "f32")),
        "--precision=bf16 --network=conformer --steps=16 --dim=8",
        *(f"--precision=bf16 --measure={part} --dim=8" for part in ("training", "kernels")),
    ]
