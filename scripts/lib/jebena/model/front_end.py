"""How the model in model/ gets from audio to its outputs: by features, or from the waveform."""

from __future__ import annotations

from pathlib import Path

from jebena.model.config import number_in
from jebena.model.work import MODEL, WAVEFORM

SUBSAMPLING = 3  # Of a network on features.


def is_waveform(folder: Path = MODEL) -> bool:
    return (folder / WAVEFORM).exists()


def kind() -> str:
    """As in compute-KIND-feats and KIND.conf."""
    return "waveform" if is_waveform() else "fbank" if (MODEL / "fbank.conf").exists() else "mfcc"


def sample_rate() -> int:
    return int(number_in(MODEL / f"{kind()}.conf", "--sample-frequency", 16000))


def subsampling() -> int:
    if not is_waveform():
        return SUBSAMPLING
    return int(number_in(MODEL / "compute.conf", "--frame-subsampling-factor", 1))


def frame_shift() -> float:
    """Seconds from one output of the network to the next."""
    milliseconds = number_in(MODEL / WAVEFORM, "--frame-shift", 0.3125) if is_waveform() else 10
    return milliseconds / 1000 * subsampling()


def least_frames() -> int:
    """A waveform is not padded, and the convolutions of one output span less than two shifts."""
    return 2 * subsampling() if is_waveform() else 1


def cutting(pause: float = 0) -> list[str]:
    """Longer recordings are cut, which bounds the memory, and the time of attention.

    speech/recognizer-folder.h has the same lengths.
    """
    return [f"--cut-after={30 if is_waveform() else 60}", f"--cut-at-pause={pause:g}"]


def frame_settings() -> list[str]:
    """For the programs that compute whole utterances, without their dashes."""
    own = "pad-input=false" if is_waveform() else "frames-per-chunk=1500"
    return [f"frame-subsampling-factor={subsampling()}", own]


def long_utterance_options() -> list[str]:
    """For those of any length. Attention then sees them in overlapping chunks."""
    options = [f"--{setting}" for setting in frame_settings()]
    if is_waveform():
        second = round(1 / frame_shift()) * subsampling()
        options += [f"--max-sequence-frames={20 * second}"]
        options += [f"--extra-{side}-context={2 * second}" for side in ("left", "right")]
    return options


def index_options() -> list[str]:
    """For the programs that make the features themselves."""
    return [
        f"--{kind()}-config={MODEL}/{kind()}.conf",
        f"--frame-subsampling-factor={subsampling()}",
    ]
