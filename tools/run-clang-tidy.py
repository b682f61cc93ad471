#!/usr/bin/env python3
"""Runs clang-tidy on those of the files that have not yet passed as they are now.

Usage: tools/run-clang-tidy.py BUILD-FOLDER FILE...

Run it at the top of a checkout. A pass is kept in $XDG_CACHE_HOME/jebena-dev/clang-tidy for all
checkouts, under a hash of the file, its headers, its command, the configuration and the tools.
"""

from __future__ import annotations

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PLUG_IN_SOURCE = Path(__file__).with_name("skip-system-headers.cc")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "jebena-dev/clang-tidy"
JOBS = len(os.sched_getaffinity(0))


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def hash_text(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def hash_file(path: str | Path) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@dataclass(frozen=True)
class Unit:
    """A source file and how it is compiled. GCC's precompiled header is set apart, by its kind."""

    file: str
    directory: str
    arguments: tuple[str, ...]
    precompiled: str | None

    @staticmethod
    def parse(entry: dict[str, str]) -> Unit:
        arguments = shlex.split(entry["command"])
        precompiled = None
        if "-Winvalid-pch" in arguments:
            begin = arguments.index("-Winvalid-pch")
            end = max(i for i, word in enumerate(arguments) if "cmake_pch" in word) + 1
            precompiled = "test" if "/test-headers.dir/" in arguments[end - 1] else "source"
            del arguments[begin:end]
        return Unit(entry["file"], entry["directory"], tuple(arguments), precompiled)

    def entry(self, arguments: Iterable[str]) -> dict[str, object]:
        return {"file": self.file, "directory": self.directory, "arguments": list(arguments)}


class Checker:
    def __init__(self, build: Path) -> None:
        self.top = Path.cwd()
        self.build = build
        self.work = build / "lint"
        self.llvm = Path(output_of("llvm-config", "--bindir"))
        # Not `clang-tidy --version`, which leaves out the patch level and names the processor.
        tools = (self.llvm / "clang-tidy", PLUG_IN_SOURCE, Path(__file__))
        self.identity = hash_text(*map(hash_file, tools))
        self.plug_in = CACHE / f"{self.identity}.so"
        self.work.mkdir(exist_ok=True)
        CACHE.mkdir(parents=True, exist_ok=True)

    def scan(self, units: list[Unit]) -> dict[str, list[str]]:
        """All that each file reads. Found anew each time, since a new header may hide another."""
        entries = []
        for unit in units:
            arguments = [str(self.llvm / "clang++"), *unit.arguments[1:], "-D__clang_analyzer__"]
            if unit.precompiled:
                arguments += ["-include", f"{self.top}/cmake/{unit.precompiled}-headers.h"]
            entries.append(unit.entry([*arguments, "-w"]))
        database = self.work / "scan.json"
        database.write_text(json.dumps(entries))
        options = [f"--compilation-database={database}", "--format=experimental-full", f"-j={JOBS}"]
        # A file that cannot be scanned is left out, and clang-tidy will say what is wrong with it.
        scan = subprocess.run([self.llvm / "clang-scan-deps", *options], capture_output=True)
        found: dict[str, list[str]] = {}
        for result in json.loads(scan.stdout or "{}").get("translation-units", []):
            found.setdefault(result["input-file"], []).extend(result["file-deps"])
        return found

    def record(self, unit: Unit, headers: list[str], digest: Callable[[str], str]) -> Path:
        """The file whose existence says that the unit passed."""
        configurations = [folder / ".clang-tidy" for folder in Path(unit.file).parents]
        inputs = {unit.file, *headers, *(str(path) for path in configurations if path.exists())}
        contents = sorted(f"{self.portable(path)} {digest(path)}" for path in inputs)
        command = map(self.portable, unit.arguments)
        return CACHE / hash_text(self.identity, str(unit.precompiled), *command, *contents)

    def portable(self, text: str) -> str:
        return text.replace(f"{self.build}/", "<build>/").replace(f"{self.top}/", "<top>/")

    def prepare(self, units: list[Unit]) -> None:
        if not self.plug_in.exists():
            unfinished = self.plug_in.with_suffix(f".{os.getpid()}")
            flags = ["-std=c++17", "-shared", "-fPIC", "-isystem"]
            flags.append(output_of("llvm-config", "--includedir"))
            output_of("c++", *flags, PLUG_IN_SOURCE, "-o", unfinished)
            unfinished.rename(self.plug_in)

        # clang-tidy cannot read the compiler's precompiled headers, so it gets its own.
        use: dict[str | None, list[str]] = {None: []}
        for kind in {unit.precompiled for unit in units if unit.precompiled}:
            header = str(self.work / f"{kind}.pch")
            flags = ["-std=c++20", "-DFMT_SHARED", "-DNDEBUG", "-fpch-instantiate-templates"]
            flags += ["-x", "c++-header", f"cmake/{kind}-headers.h", "-o", header]
            output_of(self.llvm / "clang++", *flags)
            use[kind] = ["-Xclang", "-fno-validate-pch", "-include-pch", header]
        entries = [unit.entry([*unit.arguments, *use[unit.precompiled]]) for unit in units]
        (self.work / "compile_commands.json").write_text(json.dumps(entries))

    def passes(self, unit: Unit) -> bool:
        """Prints the file's findings in one piece."""
        options = ["--quiet", f"--load={self.plug_in}", "--checks=jebena-skip-system-headers"]
        command = [str(self.llvm / "clang-tidy"), *options, "-p", str(self.work), unit.file]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        passed = result.returncode == 0 and not result.stdout
        if not passed:
            print(result.stdout + result.stderr, end="", flush=True)
        return passed


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    wanted = {Path(file).resolve() for file in sys.argv[2:]}
    entries = json.loads((build / "compile_commands.json").read_text())
    units = [Unit.parse(entry) for entry in entries if Path(entry["file"]).resolve() in wanted]
    if unknown := wanted - {Path(unit.file).resolve() for unit in units}:
        sys.exit(f"run-clang-tidy: error: {min(unknown)}: {build} has no command to compile it")

    checker = Checker(build)
    headers = checker.scan(units)
    digest = functools.cache(hash_file)
    records = {u: checker.record(u, headers[u.file], digest) for u in units if u.file in headers}
    due = [unit for unit in units if unit not in records or not records[unit].exists()]
    print(f"{len(due)} to check, {len(units) - len(due)} unchanged since they passed", flush=True)
    if not due:
        return 0

    def check(unit: Unit) -> bool:
        if not checker.passes(unit):
            return False
        # Hashed again: what was saved in the meantime may not be what passed.
        if unit in records and records[unit] == checker.record(unit, headers[unit.file], hash_file):
            records[unit].touch()
        return True

    checker.prepare(due)
    with ThreadPoolExecutor(JOBS) as pool:
        passed = list(pool.map(check, due))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
