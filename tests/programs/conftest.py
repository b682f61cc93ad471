"""The `shell` fixture: runs the built programs in a scratch folder, as a user would.

A docstring "Row N" numbers a test among the 54 kinds of bad input that docs/errors.md sums up.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("JEBENA_BIN", ROOT / "build" / "bin")).resolve()

# These tests cancel jobs and take nodes down, so they run only beside tools/test-slurm.
collect_ignore = [] if "JEBENA_TEST_SLURM" in os.environ else ["cluster/test_slurm.py"]


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def attempt(self, command):
        return subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=120,
            check=False,
        )

    def run(self, command):
        """The command must succeed."""
        result = self.attempt(command)
        assert result.returncode == 0, result.stderr
        return result

    def stops(self, command, *words):
        """The command must fail, without a signal, on a last line that has all the words, and
        leave every file as it was. Returns that line."""
        before = self.snapshot()
        result = self.attempt(command)
        assert result.returncode in (1, 255), result.stderr
        line = result.stderr.splitlines()[-1]
        assert re.match(r"[\w-]+: error: ", line), result.stderr
        for word in words:
            assert word in line
        assert self.snapshot() == before
        return line

    def warns(self, command, *words):
        """The command must succeed, with exactly one warning that has all the words."""
        result = self.run(command)
        warnings = [line for line in result.stderr.splitlines() if line.startswith("WARNING")]
        assert sum(all(word in line for word in words) for line in warnings) == 1, result.stderr
        return result


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)
