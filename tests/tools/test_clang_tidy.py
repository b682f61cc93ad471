"""tools/run-clang-tidy.py checks a file again whenever the outcome could differ, and only then."""

import json
import subprocess
import uuid
from pathlib import Path

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tools" / "run-clang-tidy.py"
CONFIGURATION = "{Checks: '-*,%s', WarningsAsErrors: '*', HeaderFilterRegex: '.*'}"
FINDING = "inline int* pointer = 0;\n"


class Checkout:
    def __init__(self, top, mark):
        self.top = top
        self.write(".clang-tidy", CONFIGURATION % "modernize-use-nullptr")
        self.write("cmake/source-headers.h", "")
        self.write("src/a.cc", f'// {mark}\n#include "a.h"\n#ifdef BAD\n{FINDING}#endif\n')
        self.write("include/a.h", '#include "b.h"\ntypedef int Count;\n')
        self.write("include/b.h", "")
        self.configure("")

    def write(self, name, text):
        (self.top / name).parent.mkdir(parents=True, exist_ok=True)
        (self.top / name).write_text(text)

    def configure(self, flags):
        file = f"{self.top}/src/a.cc"
        precompiled = f"-Winvalid-pch -include {self.top}/build/cmake_pch.hxx"
        command = f"c++ -std=c++20 -I{self.top}/include {flags} {precompiled} -o a.o -c {file}"
        entry = {"directory": f"{self.top}/build", "command": command, "file": file}
        self.write("build/compile_commands.json", json.dumps([entry]))

    def check(self):
        """The status, and the number of files that clang-tidy was given."""
        command = [TOOL, "build", "src/a.cc"]
        result = subprocess.run(command, cwd=self.top, stdout=subprocess.PIPE, text=True)
        assert ("error: " in result.stdout) == (result.returncode != 0)
        return result.returncode, int(result.stdout.split()[0])


def test_a_pass_holds_for_another_checkout(tmp_path):
    mark = uuid.uuid4()  # The cache is the user's own, which spares building the plug-in.
    assert Checkout(tmp_path / "one", mark).check() == (0, 1)
    assert Checkout(tmp_path / "deeper" / "two", mark).check() == (0, 0)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda checkout: checkout.write("src/a.cc", FINDING),
        lambda checkout: checkout.write("include/b.h", FINDING),
        lambda checkout: checkout.write("include/b.h", '#include "absent.h"\n'),
        lambda checkout: checkout.write("src/a.h", FINDING),
        lambda checkout: checkout.write("cmake/source-headers.h", "using Count = float;\n"),
        lambda checkout: checkout.configure("-DBAD"),
        lambda checkout: checkout.write(".clang-tidy", CONFIGURATION % "modernize-use-using"),
        lambda checkout: checkout.write("src/.clang-tidy", CONFIGURATION % "modernize-use-using"),
    ],
    ids=["source", "header", "no-header", "hiding", "precompiled", "flag", "checks", "sub-checks"],
)
def test_a_change_is_checked_and_a_finding_is_reported_every_time(tmp_path, spoil):
    checkout = Checkout(tmp_path, uuid.uuid4())
    assert checkout.check() == (0, 1)
    spoil(checkout)
    assert checkout.check() == checkout.check() == (1, 1)
