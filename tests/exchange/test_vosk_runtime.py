"""The real Vosk judges the models that we write, and our own decoding of them."""

import json
import shutil
import wave

import kaldiio
import numpy as np
import onnxruntime
import pytest
import vosk
from programs.conftest import shared_folder
from programs.tone_language import (
    LEARN,
    NEW_WORD,
    PITCHES,
    VOICE,
    WORDS,
    make_models,
    speech,
    write_list,
)

vosk.SetLogLevel(-1)


@shared_folder
def models(shell):
    make_models(shell)


@pytest.fixture
def user(shell, models):
    shutil.copytree(models, shell.folder, dirs_exist_ok=True)
    return shell


def samples_of(path):
    with wave.open(str(path)) as file:
        return file.readframes(file.getnframes())


def recognize(shell, model, audio, *grammar):
    """Each word with its times and confidence."""
    shell.write("said.wav", audio)
    recognizer = vosk.KaldiRecognizer(vosk.Model(str(shell.folder / model)), 8000, *grammar)
    recognizer.SetWords(True)
    data, piece = samples_of(shell.folder / "said.wav"), 2 * 1600
    results = [
        recognizer.Result()
        for start in range(0, len(data), piece)
        if recognizer.AcceptWaveform(data[start : start + piece])
    ]
    results.append(recognizer.FinalResult())
    return [word for result in results for word in json.loads(result).get("result", [])]


def words_of(*arguments):
    return [each["word"].lower() for each in recognize(*arguments)]


@pytest.mark.parametrize("model", ["pair", "ivectors", "old", "rescoring"])
def test_we_hear_the_words_of_vosk_at_its_times(user, model):
    expected = recognize(user, model, speech(WORDS[1:] * 2))
    assert [each["word"].lower() for each in expected] == WORDS[1:] * 2
    user.write("wav.scp", "said said.wav\n")
    lines = user.run(f"vosk-decode {model} scp:wav.scp ark:/dev/null -").stdout.splitlines()
    for line, each in zip(lines, expected, strict=True):
        _, _, start, duration, word, confidence = line.split()
        assert word == each["word"]
        ours = float(start), float(start) + float(duration), float(confidence)
        assert ours == pytest.approx((each["start"], each["end"], each["conf"]), abs=0.04)


@pytest.mark.parametrize("model", ["pair", "old", "rescoring"])
def test_vosk_hears_a_new_word(user, model):
    said = [WORDS[1], NEW_WORD, WORDS[2]]
    user.write("more.txt", NEW_WORD)
    user.run(f"jebena change-language-model --text more.txt {model} new")
    assert words_of(user, "new", speech(said)) == said


def test_a_runtime_grammar_works_also_with_a_new_word(user):
    user.write("more.txt", NEW_WORD)
    user.run("jebena change-language-model --text more.txt pair new")
    for model, word in ("pair", WORDS[1]), ("new", NEW_WORD):
        heard = words_of(user, model, speech([word, WORDS[2]]), json.dumps([word.upper()]))
        assert set(heard) == {word}


@pytest.mark.parametrize("model", ["ivectors", "old"])
def test_vosk_understands_a_voice_after_fine_tuning(user, model):
    write_list(user, "voice", 30, WORDS, VOICE)
    user.run(f"{LEARN} {model} voice.txt tuned")
    audio = speech(WORDS, 99, VOICE)
    assert words_of(user, model, audio) != WORDS
    assert words_of(user, "tuned", audio) == WORDS


def our_scores(shell, kind, folder, network):
    shell.write("wav.scp", "said said.wav\n")
    shell.run(
        f"compute-{kind}-feats --config={folder}/{kind}.conf scp:wav.scp ark:-"
        f" | apply-cmvn-sliding --config={folder}/cmvn.conf ark:- ark:-"
        f" | nnet-compute --frame-subsampling-factor=3 {folder}/{network} ark:- ark:scores.ark"
    )
    return dict(kaldiio.load_ark(str(shell.folder / "scores.ark")))["said"]


def test_the_exported_network_subtracts_the_mean_without_the_padding(user):
    """In a file of under 1.5 s, both take the mean of all frames. Only its first does not count."""
    user.write("said.wav", speech(WORDS[:2]))
    expected = our_scores(user, "fbank", "ours", "final.mdl")
    user.run(
        "compute-fbank-feats --config=pair/conf/fbank.conf scp:wav.scp ark:-"
        " | nnet-compute --frame-subsampling-factor=3 pair/am/final.mdl ark:- ark:vosk.ark"
    )
    found = dict(kaldiio.load_ark(str(user.folder / "vosk.ark")))["said"]
    assert np.linalg.norm(found - expected) < 0.02 * np.linalg.norm(expected)


@pytest.mark.parametrize("kind", ["fbank", "mfcc"])
def test_onnx_runtime_gives_our_scores_from_samples(user, kind):
    folder, network = ("ours", "final.mdl") if kind == "fbank" else ("classifier", "final.raw")
    if kind == "mfcc":
        user.write("two.txt", "train-0.wav\tone\ntrain-1.wav\ttwo\n")
        user.run("jebena train --epochs=2 --valid-percent=0 two.txt classifier")
    user.run(f"jebena export onnx {folder} dithered.onnx")
    user.run(f"echo --dither=0 >>{folder}/{kind}.conf && jebena export onnx {folder} plain.onnx")
    plain, dithered = (
        onnxruntime.InferenceSession(str(user.folder / f"{name}.onnx"))
        for name in ("plain", "dithered")
    )
    metadata = plain.get_modelmeta().custom_metadata_map
    assert metadata["sample_rate"] == "8000"
    assert metadata.get("labels") == ("one\ntwo\n" if kind == "mfcc" else None)
    for said in [], WORDS[:1], WORDS * 2:
        user.write("said.wav", speech(said))
        samples = np.frombuffer(samples_of(user.folder / "said.wav"), np.int16)[None] / np.float32(
            32768
        )
        expected = our_scores(user, kind, folder, network)
        for session, tolerance in (plain, 1e-4), (dithered, 1e-2):
            found = session.run(None, {"samples": samples})[0][0]
            assert np.linalg.norm(found - expected) < tolerance * np.linalg.norm(expected)


def test_onnx_runtime_gives_the_vector_of_a_speaker_model(shell):
    for speaker in range(8):
        for take in range(3):
            pitches = {letter: hertz + 40 * speaker for letter, hertz in PITCHES.items()}
            shell.write(f"{speaker}-{take}.wav", speech(WORDS, take, pitches))
    shell.write("list", "".join(f"{s}-{t}.wav\t{s}\n" for s in range(8) for t in range(3)))
    shell.run("jebena train speaker --dim=16 --embedding-dim=8 --valid-percent=25 list voices")
    shell.run("echo --dither=0 >>voices/fbank.conf && jebena export onnx voices voices.onnx")
    expected = np.float32(shell.run("jebena embed voices 0-0.wav").stdout.split()[1:])
    samples = np.frombuffer(samples_of(shell.folder / "0-0.wav"), np.int16) / np.float32(32768)
    session = onnxruntime.InferenceSession(str(shell.folder / "voices.onnx"))
    [[found]] = session.run(None, {"samples": samples[None]})
    assert found / np.linalg.norm(found) == pytest.approx(expected, abs=1e-3)
