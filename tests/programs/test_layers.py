"""The check that includes point only down the stack."""

import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("source", "header", "finding"),
    [
        ("io/a.cc", "base/b.h", ""),
        ("nnet/xconfig/layers/a.cc", "nnet/xconfig/b.h", ""),
        ("base/a.h", "io/b.h", "a.h:2: base must not include io"),
        ("cudamatrix/a.cc", "cudamatrix/cpu/b.h", "cudamatrix must not include cudamatrix/cpu"),
        ("cudamatrix/cuda/a.cu", "cudamatrix/opencl/b.h", "must not include cudamatrix/opencl"),
        ("misc/a.cc", "base/b.h", "does not list the folder misc"),
    ],
)
def test_only_includes_of_lower_folders_pass(tmp_path, source, header, finding):
    (tmp_path / "docs").symlink_to(TOP / "docs")
    file = tmp_path / "src" / source
    file.parent.mkdir(parents=True)
    file.write_text(f'#include <vector>\n#include "{header}"\n')
    command = [TOP / "tools/check-layers.py", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == bool(finding)
    assert finding in result.stderr
