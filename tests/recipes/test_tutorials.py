"""The commands of docs/tutorials, as a reader types them. See `make test-tutorials`."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def follow(tutorial, folder):
    """Runs its blocks of shell in one shell, and gives what they print."""
    page = (ROOT / f"docs/tutorials/{tutorial}.md").read_text()
    commands = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", page))
    programs = os.environ.get("JEBENA_BIN", ROOT / "build/bin")
    environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
    shell = ["bash", "-euo", "pipefail", "-c", commands]
    result = subprocess.run(
        shell, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def figures(name, output):
    return [float(figure) for figure in re.findall(rf"(?m)^{name} ([\d.]+)", output)]


def test_a_classifier(tmp_path):
    output = follow("classifier", tmp_path)
    assert figures("Accuracy:", output)[0] > 90
    assert "demo-congrats.wav\tfr\t" in output
    assert (tmp_path / "languages.onnx").stat().st_size > 0


def test_a_recognizer_learns_a_part_on_which_a_plain_flat_start_collapses(tmp_path):
    """With as many epochs, Jebena 0.1.0 has a CER of 100% here. On 18% it does not collapse."""
    output = follow("recognizer", tmp_path)
    assert figures("%CER", output)[0] < 55
    assert (tmp_path / "model/letters.arpa").exists()
    assert " --> " in (tmp_path / "clip.srt").read_text()
    tested = (tmp_path / "czech/test.txt").read_text().splitlines()
    assert len(list((tmp_path / "aligned").glob("*.TextGrid"))) == len(tested)


def test_adapting_a_published_model(tmp_path):
    output = follow("adapting", tmp_path)
    before, after = figures("%CER", output)
    assert after < before < 15
    assert re.search(r"vm-goodbye.wav\tgood", output)
