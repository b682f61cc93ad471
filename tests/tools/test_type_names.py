"""tools/check-type-names.py."""

import subprocess
from pathlib import Path

TOOL = Path(__file__).resolve().parents[2] / "tools/check-type-names.py"


def test_only_a_name_that_links_twice_is_a_finding(tmp_path):
    namespaces = {"a.h": "one ", "b.h": "one ", "c.h": "two ", "d.cc": "", "e.cc": ""}
    for name, namespace in namespaces.items():
        (tmp_path / name).write_text(f"namespace {namespace}{{\nstruct A {{}};\n}}  // namespace\n")
    result = subprocess.run([TOOL, tmp_path], capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert result.stderr == f"{tmp_path}/b.h:2: one::A is also defined in {tmp_path}/a.h\n"
