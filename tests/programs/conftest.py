"""The `shell` fixture: runs the built programs in a scratch folder, as a user would.

A docstring "Row N" ties a test to a row of bad-input.md.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("JEBENA_BIN", ROOT / "build" / "bin")).resolve()
HAS_ADDRESS_SANITIZER = b"__asan_init" in (BIN / "copy-feats").read_bytes()
HANG_SECONDS = 600 if HAS_ADDRESS_SANITIZER else 120


def memory_cap(megabytes):
    """Goes before a command. AddressSanitizer reserves terabytes, so it gets a cap of its own."""
    if HAS_ADDRESS_SANITIZER:
        return f"export ASAN_OPTIONS+=:max_allocation_size_mb={megabytes};"
    return f"ulimit -v {megabytes * 1000};"


def file_size_cap(kilobytes):
    """Goes before a command. The cap would also cut the counts of a build for coverage."""
    return f"export LLVM_PROFILE_FILE=/dev/null; ulimit -f {kilobytes};"


def rows_in(docstring):
    return set(re.findall(r"\d+", docstring)) if docstring.startswith("Row ") else set()


def pytest_addoption(parser):
    parser.addoption("--row", help="run only the tests of this row of bad-input.md, or of `all`")


def pytest_collection_modifyitems(config, items):
    if row := config.getoption("row", None):
        rows = {item: rows_in(item.function.__doc__ or "") for item in items}
        items[:] = [item for item in items if row in rows[item] or (row == "all" and rows[item])]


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
            timeout=HANG_SECONDS,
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
