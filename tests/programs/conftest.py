"""The `shell` fixture: runs the built programs in a scratch folder, as a user would.

A docstring "Row N" ties a test to a row of bad-input.md.
"""

import fcntl
import importlib
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("JEBENA_BIN", ROOT / "build" / "bin")).resolve()
os.environ["JEBENA_VERDICTS"] = str(BIN.parent / "tests" / "verdicts")  # Not among the user's.
os.environ["JEBENA_VERIFY_PLANS"] = "1"
HAS_ADDRESS_SANITIZER = b"__asan_init" in (BIN / "copy-feats").read_bytes()
HANG_SECONDS = 600 if HAS_ADDRESS_SANITIZER else 120
# Where python3 is a version manager's shim, that costs more than most of our scripts.
PYTHON_FOLDER = Path(
    subprocess.check_output(["python3", "-c", "import sys; print(sys.executable)"], text=True)
).parent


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


def sampled(cases, count):
    """For `parametrize`, with one argument. Without --all, only a seeded sample of them runs."""
    cases = list(cases)
    chosen = random.Random(repr(cases)).sample(cases, count)
    return [
        pytest.param(case, marks=() if case in chosen else pytest.mark.exhaustive) for case in cases
    ]


def pytest_configure(config):
    config.addinivalue_line("markers", "exhaustive: runs only with --all")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run every case, and not a sample")
    parser.addoption("--row", help="run only the tests of this row of bad-input.md, or of `all`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("all", False):
        exhaustive = [item for item in items if item.get_closest_marker("exhaustive")]
        items[:] = [item for item in items if item not in exhaustive]
        config.hook.pytest_deselected(items=exhaustive)
    if row := config.getoption("row", None):
        rows = {item: rows_in(item.function.__doc__ or "") for item in items}
        items[:] = [item for item in items if row in rows[item] or (row == "all" and rows[item])]


# These tests cancel jobs and take nodes down, so they run only beside tools/test-slurm.
collect_ignore = [] if "JEBENA_TEST_SLURM" in os.environ else ["cluster/test_slurm.py"]


class Shell:
    def __init__(self, folder):
        self.folder = folder
        path = os.pathsep.join([str(BIN), str(PYTHON_FOLDER), os.environ["PATH"]])
        self.env = {**os.environ, "PATH": path}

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


def shared_folder(fill):
    """Makes a fixture of `fill(shell)`. It gives that shell's folder, which is filled once for all
    tests and all of xdist's workers. A test that would change it works on a copy."""

    def fixture(tmp_path_factory):
        root = tmp_path_factory.getbasetemp()
        if "PYTEST_XDIST_WORKER" in os.environ:
            root = root.parent
        folder = root / f"{fill.__module__}-{fill.__name__}"
        with open(f"{folder}.state", "a+") as state:
            fcntl.flock(state, fcntl.LOCK_EX)
            if state.seek(0, os.SEEK_END) == 0:
                shutil.rmtree(folder, ignore_errors=True)  # Of a worker that failed.
                folder.mkdir()
                fill(Shell(folder))
                state.write("filled")
        return folder

    fixture.__doc__ = fill.__doc__
    return pytest.fixture(scope="session", name=fill.__name__)(fixture)


@shared_folder
def models(shell):
    """Of the language of tones. The exchange tests import this file, and have their own."""
    importlib.import_module("tone_models").make_all_models(shell)


@pytest.fixture
def with_models(shell, models):
    for name in "ours", "pair", "ivectors", "imported":
        (shell.folder / name).symlink_to(models / name)
    return shell
