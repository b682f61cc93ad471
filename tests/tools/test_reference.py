"""docs/reference is what the programs say today."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("JEBENA_BIN", ROOT / "build/bin")).parent


def test_the_pages_are_those_that_make_reference_writes(tmp_path):
    writer = ROOT / "tools/manual/reference.py"
    subprocess.run([sys.executable, "-B", writer, BUILD, tmp_path], check=True)
    subprocess.run(["diff", "--unified", ROOT / "docs/reference", tmp_path], check=True)
