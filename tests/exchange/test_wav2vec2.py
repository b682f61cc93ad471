"""Imported models of both kinds, against the paper's formulas in NumPy and in ONNX Runtime."""

import io
import math
import wave

import kaldiio
import numpy as np
import onnxruntime
import pytest
from exported import difference
from numpy.lib.stride_tricks import sliding_window_view
from programs import wav2vec2
from programs.tone_language import speech

CLIPS = {"short": ["a"], "middle": ["cad", "b"], "long": ["ab", "dbd", "acb", "da", "bc"] * 2}


def gelu(x):
    return x * (1 + np.vectorize(math.erf)(x / math.sqrt(2))) / 2


def log_softmax(x):
    return x - np.logaddexp.reduce(x, axis=-1, keepdims=True)


class PlainModel:
    """Its values have a row per frame."""

    def __init__(self, config):
        self.config, self.is_norm_first = config, config.get("do_stable_layer_norm")
        self.tensors = {
            name.removeprefix("wav2vec2."): np.reshape(values, shape)
            for name, (shape, values) in wav2vec2.tensors(config).items()
        }

    def linear(self, x, name):
        return x @ self.tensors[f"{name}.weight"].T + self.tensors[f"{name}.bias"]

    def norm(self, x, name, axis=1):
        z = (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)
        return z * self.tensors[f"{name}.weight"] + self.tensors[f"{name}.bias"]

    def convolutions(self, x):
        for i, stride in enumerate(self.config["conv_stride"]):
            name = f"feature_extractor.conv_layers.{i}"
            weights = self.tensors[f"{name}.conv.weight"]
            windows = sliding_window_view(x, weights.shape[2], axis=0)[::stride]
            x = np.einsum("tik,oik->to", windows, weights) + self.tensors.get(
                f"{name}.conv.bias", 0
            )
            if f"{name}.layer_norm.weight" in self.tensors:
                x = self.norm(x, f"{name}.layer_norm", axis=1 if self.is_norm_first else 0)
            x = gelu(x)
        return x

    def positions(self, x):
        lengths, directions, bias = (
            self.tensors[f"encoder.pos_conv_embed.conv.{name}"]
            for name in ("weight_g", "weight_v", "bias")
        )
        weights = lengths * directions / np.sqrt((directions**2).sum((0, 1)))
        _, width, taps = weights.shape
        windows = sliding_window_view(np.pad(x, [(taps // 2, taps // 2), (0, 0)]), taps, axis=0)
        grouped = windows[: len(x)].reshape(len(x), -1, width, taps)
        y = np.einsum("tgik,goik->tgo", grouped, weights.reshape(-1, width, width, taps))
        return gelu(y.reshape(x.shape) + bias)

    def attention(self, x, name):
        q, k, v = (
            self.linear(x, f"{name}.attention.{part}_proj").reshape(
                len(x), self.config["num_attention_heads"], -1
            )
            for part in "qkv"
        )
        weights = np.exp(log_softmax(np.einsum("ihd,jhd->hij", q, k) / math.sqrt(q.shape[2])))
        y = np.einsum("hij,jhd->ihd", weights, v).reshape(x.shape)
        return self.linear(y, f"{name}.attention.out_proj")

    def feed_forward(self, x, name):
        hidden = gelu(self.linear(x, f"{name}.feed_forward.intermediate_dense"))
        return self.linear(hidden, f"{name}.feed_forward.output_dense")

    def log_posteriors(self, samples):
        x = self.convolutions((samples - samples.mean())[:, None] / np.sqrt(samples.var() + 1e-7))
        x = self.linear(
            self.norm(x, "feature_projection.layer_norm"), "feature_projection.projection"
        )
        x = x + self.positions(x)
        x = x if self.is_norm_first else self.norm(x, "encoder.layer_norm")
        for i in range(self.config["num_hidden_layers"]):
            name = f"encoder.layers.{i}"
            for body, norm in (
                (self.attention, "layer_norm"),
                (self.feed_forward, "final_layer_norm"),
            ):
                if self.is_norm_first:
                    x = x + body(self.norm(x, f"{name}.{norm}"), name)
                else:
                    x = self.norm(x + body(x, name), f"{name}.{norm}")
        x = self.norm(x, "encoder.layer_norm") if self.is_norm_first else x
        return log_softmax(self.linear(x, "lm_head")).astype(np.float32)


def samples_of(words):
    with wave.open(io.BytesIO(speech(words))) as file:
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768


@pytest.fixture(params=wav2vec2.KINDS)
def plain(request, shell):
    config = wav2vec2.KINDS[request.param]
    wav2vec2.write_folder(shell.folder / "folder", config)
    shell.run("jebena import folder model")
    return PlainModel(config)


@pytest.mark.parametrize("program", ["nnet-compute", "nnet-compute-batch"])
def test_the_log_posteriors_are_those_of_the_formulas(shell, plain, program):
    for key, words in CLIPS.items():
        shell.write(f"{key}.wav", speech(words))
    shell.write("wav.scp", "".join(f"{key} {key}.wav\n" for key in CLIPS))
    shell.run(
        "compute-waveform-feats --config=model/waveform.conf scp:wav.scp ark:-"
        f" | {program} --config=model/compute.conf model/final.mdl ark:- ark:out.ark"
    )
    found = dict(kaldiio.load_ark(str(shell.folder / "out.ark")))
    for key, words in CLIPS.items():
        difference(found[key], plain.log_posteriors(samples_of(words)))


def test_the_export_to_onnx_takes_audio(shell, plain):
    shell.run("jebena export onnx model model.onnx")
    session = onnxruntime.InferenceSession(str(shell.folder / "model.onnx"))
    [port] = session.get_inputs()
    for samples in map(samples_of, CLIPS.values()):
        [found] = session.run(None, {port.name: samples[None].astype(np.float32)})
        difference(found[0], plain.log_posteriors(samples))
