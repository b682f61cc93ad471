"""Tiny Hugging Face folders of wav2vec 2.0, with seeded weights.

As a program it prints the smallest one, as the fuzzer takes it.
"""

import itertools
import json
import math
import random
import re
import struct
import sys

TOKENS = ["<pad>", "<s>", "|", "A", "B", "C", "D"]
SHARED = {
    "model_type": "wav2vec2",
    "conv_dim": [24, 16, 16, 16],
    "conv_kernel": [20, 3, 3, 2],
    "conv_stride": [10, 2, 4, 2],
    "hidden_size": 24,
    "intermediate_size": 40,
    "num_attention_heads": 3,
    "num_hidden_layers": 2,
    "num_conv_pos_embeddings": 6,
    "num_conv_pos_embedding_groups": 4,
    "vocab_size": len(TOKENS),
}
KINDS = {
    "group": SHARED,
    "layer": SHARED
    | {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True},
}
SMALLEST = SHARED | {
    "conv_dim": [2],
    "conv_kernel": [2],
    "conv_stride": [2],
    "hidden_size": 2,
    "intermediate_size": 2,
    "num_attention_heads": 1,
    "num_hidden_layers": 1,
    "num_conv_pos_embedding_groups": 2,
}


def shapes(config):
    """Of the encoder's tensors, by name."""
    found, hidden, below = {}, config["hidden_size"], 1

    def add(name, *shape):
        found.update({f"{name}.weight": shape, f"{name}.bias": shape[:1]})

    for i, dim in enumerate(config["conv_dim"]):
        name = f"feature_extractor.conv_layers.{i}"
        add(f"{name}.conv", dim, below, config["conv_kernel"][i])
        if not config.get("conv_bias"):
            del found[f"{name}.conv.bias"]
        if i == 0 or config.get("feat_extract_norm") == "layer":
            add(f"{name}.layer_norm", dim)
        below = dim
    add("feature_projection.layer_norm", below)
    add("feature_projection.projection", hidden, below)
    taps, width = (
        config["num_conv_pos_embeddings"],
        hidden // config["num_conv_pos_embedding_groups"],
    )
    positions = {"weight_g": (1, 1, taps), "weight_v": (hidden, width, taps), "bias": (hidden,)}
    found.update({f"encoder.pos_conv_embed.conv.{name}": x for name, x in positions.items()})
    add("encoder.layer_norm", hidden)
    for i in range(config["num_hidden_layers"]):
        name = f"encoder.layers.{i}"
        for part in ("q", "k", "v", "out"):
            add(f"{name}.attention.{part}_proj", hidden, hidden)
        add(f"{name}.feed_forward.intermediate_dense", config["intermediate_size"], hidden)
        add(f"{name}.feed_forward.output_dense", hidden, config["intermediate_size"])
        add(f"{name}.layer_norm", hidden)
        add(f"{name}.final_layer_norm", hidden)
    return found


def tensors(config, head=True):
    """The shape and the values of each, which both bf16 and f16 hold exactly."""
    chance, named = random.Random(1), shapes(config)
    if head:
        named = {f"wav2vec2.{name}": shape for name, shape in named.items()}
        size = config["vocab_size"]
        named |= {"lm_head.weight": (size, config["hidden_size"]), "lm_head.bias": (size,)}

    def values(name, shape):
        deviation = math.prod(shape[1:]) ** -0.5 if len(shape) > 1 else 0.1
        means = [name.endswith(("norm.weight", "weight_g"))] * math.prod(shape)
        # These mostly smooth the first, a filter bank, which makes tones easy to learn.
        if re.search(r"[1-9]\.conv\.weight", name):
            means = [(i == j) / 2 for i, j, _ in itertools.product(*map(range, shape))]
            deviation /= 4
        drawn = (round(64 * chance.gauss(mean, deviation)) for mean in means)
        return [min(max(number, -255), 255) / 64 for number in drawn]

    return {name: (shape, values(name, shape)) for name, shape in named.items()}


def packed(values, dtype):
    if dtype == "BF16":
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    return struct.pack(f"<{len(values)}{'e' if dtype == 'F16' else 'f'}", *values)


def safetensors(named, dtype="F32"):
    blocks = [packed(values, dtype) for _, values in named.values()]
    ends = [0, *itertools.accumulate(map(len, blocks))]
    header = {
        name: {"dtype": dtype, "shape": shape, "data_offsets": ends[i : i + 2]}
        for i, (name, (shape, _)) in enumerate(named.items())
    }
    text = json.dumps(header, separators=(",", ":")).encode()
    return struct.pack("<Q", len(text)) + text + b"".join(blocks)


def write_folder(folder, config, head=True, tokens=TOKENS):
    config = config | {"vocab_size": len(tokens)}
    folder.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "preprocessor_config.json").write_text('{"sampling_rate": 8000}')
    (folder / "model.safetensors").write_bytes(safetensors(tensors(config, head)))
    if head:
        (folder / "vocab.json").write_text(json.dumps({t: i for i, t in enumerate(tokens)}))


if __name__ == "__main__":
    lines = [
        SMALLEST,
        {token: number for number, token in enumerate(TOKENS)},
        {"word_delimiter_token": "|"},
        {"do_normalize": True},
        {"feature_extractor": {"sampling_rate": 8000}},
        {"weight_map": {"x": "a.safetensors"}},
    ]
    weights = {name.removeprefix("wav2vec2."): x for name, x in tensors(SMALLEST).items()}
    sys.stdout.buffer.write("".join(json.dumps(line) + "\n" for line in lines).encode())
    sys.stdout.buffer.write(safetensors(weights, "F16"))
