"""Writes a model of ours for another runtime.

Usage: export-model.sh [options] vosk|onnx MODEL OUT

Example:
  jebena export vosk my-model my-vosk-model

For vosk, MODEL is a recognizer, and OUT becomes the folder of a Vosk model. For onnx, it may be
any of ours, and OUT is a file that maps samples to the network's scores, or to a speaker's vector.
"""

from __future__ import annotations

from pathlib import Path

from jebena.classifier.decisions import CLASSIFIER, LABELS, NETWORK
from jebena.command import Failure, warn
from jebena.model import audio, front_end
from jebena.model.config import number_in
from jebena.model.new_model import NewModel
from jebena.model.work import ENCODER, MODEL, ORIGINAL, using_model
from jebena.recognizer.decoding import ACOUSTIC_MODEL, RECOGNIZER, TOKENS
from jebena.script import files
from jebena.script.jobs import Jobs
from jebena.script.launcher_choice import LaunchOptions
from jebena.script.options import NUMBER, Option, optional, overwrite_option
from jebena.script.settings import Settings
from jebena.script.status import tell
from jebena.speaker.embeddings import PADDING, SPEAKER
from jebena.vosk.folder import VOSK, is_vosk, read_info

AS_XVECTOR = "--xvector", PADDING, "--frame-subsampling-factor=1"


class ExportOptions(LaunchOptions):
    lookahead = Option(
        optional(NUMBER),
        "",
        "Seconds that Vosk waits for the features' running mean; by default 1.5, as in training",
        is_common=True,
    )
    overwrite = overwrite_option("OUT if it is a Vosk model")


def language_model_weight() -> float:
    return 1 / number_in(ORIGINAL / "decode.conf", "--acoustic-scale", 1)


def vosk_options(options: ExportOptions) -> list[str]:
    has_list = (ORIGINAL / "lm.words").exists()
    return [
        f"--word-list={ORIGINAL}/lm.words" if has_list else f"--arpa={ORIGINAL}/lm.arpa",
        f"--lm-weight={language_model_weight():g}",
        f"--fbank-config={ORIGINAL}/fbank.conf",
        audio.cmvn_option(ORIGINAL),
        *([] if options.lookahead is None else [f"--lookahead={round(100 * options.lookahead)}"]),
    ]


def export_vosk(options: ExportOptions, old: str, new: str) -> None:
    if CLASSIFIER.holds(Path(old)):
        raise Failure(f"{old}: Vosk runs speech recognizers, and this is a classifier")
    RECOGNIZER.check(old)
    if front_end.is_waveform(Path(old)):
        raise Failure(f"{old}: Vosk cannot run a pretrained encoder; it can be exported for onnx")
    model = NewModel(new, VOSK, Jobs(options), overwrite=options.overwrite)
    with model.claimed():
        model.begin_from(old, Settings(options))
        with model.entered():
            names = "lexicon.txt", "lang/phones.txt", "tree", "final.mdl"
            sources = (f"{ORIGINAL}/{name}" for name in names)
            model.jobs.launch("export", "vosk-export", *vosk_options(options), *sources, str(MODEL))
            read_info(model)
            if (ORIGINAL / "letters.arpa").exists():
                warn("Vosk cannot spell new words, and so has only those of the language model")
            model.publish()


def export_onnx(options: ExportOptions, old: str, new: str) -> None:
    kind = next(
        (each for each in (CLASSIFIER, SPEAKER, ENCODER) if each.holds(Path(old))), RECOGNIZER
    )
    kind.check(old)
    output = Path(new).absolute()
    with using_model(old, Jobs(options), []) as work:
        words = [
            audio.cmvn_option(),
            *front_end.index_options(),
            f"--pad-input={str(not front_end.is_waveform()).lower()}",
            *(f"--labels={names}" for names in (LABELS, TOKENS) if names.exists()),
            *(AS_XVECTOR if kind is SPEAKER else []),
            ACOUSTIC_MODEL if kind is RECOGNIZER else str(NETWORK),
        ]
        exported = work.jobs.run("nnet-export-onnx", *words, "-")
    files.write_bytes(output, exported)
    tell(f"Wrote {new}")


def main() -> None:
    options = ExportOptions(__doc__)
    runtime, old, new = options.take_arguments(3)
    if runtime not in ("vosk", "onnx"):
        raise Failure(f'expected vosk or onnx before the model, found "{runtime}"')
    if is_vosk(old):
        raise Failure(f"{old}: this is a Vosk model, and only ours can be exported")
    (export_vosk if runtime == "vosk" else export_onnx)(options, old, new)
