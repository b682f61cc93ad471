"""egs/czech on real speech. It needs the packages of the group `czech`: see `make test-czech`."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_a_part_on_which_a_plain_flat_start_collapses_is_learnt(tmp_path):
    """With as many epochs, Jebena 0.1.0 has a CER of 100% here. On 18% it does not collapse."""
    recipe = [ROOT / "egs/czech/run.sh", "--percent=25", "--epochs=10", f"--dir={tmp_path}"]
    result = subprocess.run(recipe, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    rates = dict(re.findall(r"(?m)^%(\w+) (\S+)", result.stdout))
    assert float(rates["CER"]) < 55, result.stderr + result.stdout
    assert (tmp_path / "model/letters.arpa").exists()
