"""The recipes langid, fsdd and pretrained, on synthetic tones."""

import os
import re
import shlex
import string
import zlib
from pathlib import Path

import pytest
import wav2vec2
from conftest import ROOT
from tones import ODD_FOLDER, tone, write_two_speakers


def run_recipe(shell, name, options):
    result = shell.run(f"{shlex.quote(str(ROOT / 'egs' / name / 'run.sh'))} {options}")
    lists = [shell.read(f"my exp/{part}.txt").decode().splitlines() for part in ("train", "test")]
    return result.stdout, *([Path(line.split("\t")[0]) for line in lines] for lines in lists)


def test_langid_splits_by_crc_and_ends_with_a_command_that_works(shell):
    voices = [
        "en_US_f_Allison",
        "es_MX_f_Allison",
        "fr_CA_f_June",
        "it_IT_m_Carlo",
        "ru_RU_f_IvrvoiceRU",
    ]
    spoken = ["tt-monkeysintro", *(f"digits/{n}" for n in range(9))]
    for number, voice in enumerate(voices):
        for folder in ("digits", "silence"):
            (shell.folder / "sounds" / voice / folder).mkdir(parents=True)
        for name in [*spoken, "silence/1", "beep", "beeperr", "ascending-2tone", "tt-monkeys"]:
            shell.write(f"sounds/{voice}/{name}.wav", tone(500 + 500 * number, seconds=0.15))
        shell.write(f"sounds/{voice}/short.wav", tone(500, seconds=0.09))
        shell.write(f"sounds/{voice}/empty.wav", tone(500, seconds=0))

    output, train, test = run_recipe(shell, "langid", "--corpus sounds --dir 'my exp'")

    def paths(names):
        return {shell.folder / "sounds" / v / f"{name}.wav" for v in voices for name in names}

    held_out = {name for name in spoken if zlib.crc32(name.encode()) % 5 == 0}
    assert set(test) == paths(held_out)
    assert set(train) == paths(set(spoken) - held_out)
    assert re.search(rf"^Accuracy: .* of {len(test)}\)$", output, re.M)
    shell.write("my.wav", tone(500))
    assert shell.run(output.splitlines()[-1]).stdout.startswith("my.wav\t")


def test_fsdd_downloads_and_holds_out_the_first_five_takes(shell):
    (shell.folder / "archive" / "recordings").mkdir(parents=True)
    for digit in (0, 7):
        for take in (0, 4, 5, 40):
            shell.write(f"archive/recordings/{digit}_ann_{take}.wav", tone(500 + 200 * digit, 0.15))
    shell.write("curl", f"#!/bin/sh\ntar -C '{shell.folder}' -cz archive\n")
    (shell.folder / "curl").chmod(0o755)
    shell.env["PATH"] = f"{shell.folder}{os.pathsep}{shell.env['PATH']}"

    output, train, test = run_recipe(shell, "fsdd", "--dir 'my exp'")

    assert {path.stem for path in test} == {"0_ann_0", "0_ann_4", "7_ann_0", "7_ann_4"}
    assert {path.stem for path in train} == {"0_ann_5", "0_ann_40", "7_ann_5", "7_ann_40"}
    assert re.search(r"^Accuracy: .* of 4\)$", output, re.M)


@pytest.mark.parametrize("model", ["xvector", "lstm", "blstm", "cnn", "attention"])
def test_each_network_of_fsdd_learns_to_tell_tones_apart(shell, model):
    (shell.folder / "recordings").mkdir()
    for digit in (0, 7):
        for take in range(3, 13):
            audio = tone(500 + 200 * digit, 0.15, seed=digit + take)
            shell.write(f"recordings/{digit}_ann_{take}.wav", audio)

    output, _, _ = run_recipe(shell, "fsdd", f"--corpus . --dir 'my exp' --model {model}")

    assert "Accuracy: 100.0% (4 of 4)" in output
    layers = (ROOT / "egs" / "fsdd" / "models" / f"{model}.xconfig").read_bytes()
    assert shell.read("my exp/model/network.xconfig").startswith(layers)


def test_fsdd_names_a_network_that_it_lacks(shell):
    shell.stops(f"{shlex.quote(str(ROOT / 'egs' / 'fsdd' / 'run.sh'))} --model=rnn", "rnn.xconfig")


def fsdd_script(name):
    return shlex.join([str(ROOT / "egs" / "fsdd" / name), "--corpus", ".", "--dir", ODD_FOLDER])


def test_the_bound_of_the_autoencoder_rises_with_training(shell):
    write_two_speakers(shell)

    def bound(epochs):
        output = shell.run(f"{fsdd_script('vae.sh')} --epochs={epochs}").stdout
        total, fit, divergence = map(float, re.findall(r"-?\d+\.\d+", output))
        assert total == pytest.approx(fit - divergence, abs=0.02)
        assert divergence > 0
        return total

    assert bound(8) > bound(1)


def test_adaptation_moves_only_the_upper_layers(shell):
    write_two_speakers(shell)
    output = shell.run(f"{fsdd_script('adapt.sh')} --speaker=bob").stdout
    assert re.fullmatch(r"base: Accuracy: .* of 10\)\nadapted: Accuracy: .* of 10\)\n", output)
    assert b"_bob_" not in shell.read(f"{ODD_FOLDER}/others.txt")
    log = shell.run("cd it* && nnet-show-progress {base,adapted}/final.raw").stderr
    changes = dict(re.findall(r"(\S+):(\S+)", re.search(r"per layer are \[(.*)\]", log)[1]))
    assert float(changes["tdnn1.affine"]) == float(changes["tdnnf3.affine"]) == 0
    assert float(changes["tdnnf4.affine"]) > 0
    shell.stops(f"{fsdd_script('adapt.sh')} --speaker=eve", "eve")


def test_pretrained_measures_an_imported_model_its_tuning_and_a_graph(shell):
    write_two_speakers(shell)
    tokens = ["<pad>", "|", *string.ascii_uppercase]
    config = wav2vec2.KINDS["layer"] | {"conv_stride": [10, 2, 2, 2]}
    wav2vec2.write_folder(shell.folder / "tiny", config, tokens=tokens)
    output, train, test = run_recipe(shell, "pretrained", "--model=tiny --corpus=. --dir='my exp'")
    assert (len(train), len(test)) == (40, 20)
    assert re.findall(r"set, (\S+):\n%WER \S+ \[ \d+ / 20", output) == [
        "imported",
        "tuned",
        "ten-words",
    ]
