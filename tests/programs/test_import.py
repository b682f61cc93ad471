"""jebena import: folders as they are published, broken ones, and a mock of the Hub."""

import http.server
import json
import threading

import pytest
import wav2vec2
from tones import ODD_FOLDER
from wav2vec2 import KINDS, safetensors, tensors

CONFIG = KINDS["group"]
PROGRAM = "nnet-import-wav2vec2"


@pytest.fixture
def user(shell):
    wav2vec2.write_folder(shell.folder / "folder", CONFIG)
    return shell


def write_shards(shell):
    named = [*tensors(CONFIG).items()]
    shards = {"a.safetensors": dict(named[::2]), "b.safetensors": dict(named[1::2])}
    for file, part in shards.items():
        shell.write(f"folder/{file}", safetensors(part))
    index = {"weight_map": {name: file for file, part in shards.items() for name in part}}
    shell.write("folder/model.safetensors.index.json", json.dumps(index))
    (shell.folder / "folder/model.safetensors").unlink()


def test_every_way_to_store_the_weights_gives_one_network(user):
    def network():
        user.run(f"{PROGRAM} folder out")
        return user.read("out/final.raw")

    expected = network()
    for dtype in "F16", "BF16":
        user.write("folder/model.safetensors", safetensors(tensors(CONFIG), dtype))
        assert network() == expected
    renamed = {
        name.replace("weight_g", "parametrizations.weight.original0").replace(
            "weight_v", "parametrizations.weight.original1"
        ): tensor
        for name, tensor in tensors(CONFIG).items()
    }
    user.write("folder/model.safetensors", safetensors(renamed))
    assert network() == expected
    write_shards(user)
    assert network() == expected


def test_the_tokens_are_in_small_letters_and_the_folder_may_have_any_name(user):
    (user.folder / "folder").rename(user.folder / ODD_FOLDER)
    user.run("jebena import it* model")
    assert user.read("model/tokens.txt").split() == [
        b"<blank>",
        b"<unused>",
        b"<space>",
        *b"a b c d".split(),
    ]
    assert user.read("model/format") == b"jebena-recognizer 2\n"
    wav2vec2.write_folder(user.folder / "other", KINDS["layer"])
    user.stops("jebena import other model", "--overwrite")


def test_a_pickle_is_refused_with_the_way_to_convert_it(user):
    user.run("mv folder/model.safetensors folder/pytorch_model.bin")
    user.stops("jebena import folder model", "folder/pytorch_model.bin", "save_pretrained")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "whisper"}, "whisper"),
        ({"hidden_size": 48}, "its shape is"),
        ({"hidden_size": 2**40}, "expected a whole number"),
        ({"num_hidden_layers": 3}, "the weights lack"),
        ({"num_attention_heads": 5}, "does not divide"),
        ({"conv_stride": [10]}, "lists of one length"),
        ({"hidden_act": "__import__"}, "expected gelu"),
        ({"add_adapter": True}, "adapters"),
    ],
)
def test_a_config_that_does_not_fit_is_refused(user, change, cause):
    user.write("folder/config.json", json.dumps(CONFIG | change))
    user.stops(f"{PROGRAM} folder out", "folder", cause)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("config.json", '{"model_type": ', "not valid JSON"),
        ("config.json", "[" * 10_000, "nested"),
        ("vocab.json", '{"eng": {"a": 1}}', "each language"),
        ("model.safetensors", b"\xff" * 64, "no safetensors"),
        ("model.safetensors", "version https://git-lfs", "git lfs pull"),
        ("model.safetensors", safetensors(tensors(CONFIG))[:-9], "cut short"),
        ("model.safetensors", safetensors(tensors(CONFIG))[:-4] + b"\xff" * 4, "NaN"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_broken_file_is_named(user, file, content, cause):
    user.write(f"folder/{file}", content)
    user.stops(f"{PROGRAM} folder out", f"folder/{file}", cause)


def test_an_index_cannot_point_outside_the_folder(user):
    user.run("mv folder/model.safetensors .")
    user.write("folder/model.safetensors.index.json", '{"weight_map":{"a":"../model.safetensors"}}')
    user.stops(f"{PROGRAM} folder out", "same folder")


class Server(http.server.ThreadingHTTPServer):
    """Serves a folder as someone/tiny, or sends the requests for its weights to another server."""

    def __init__(self, folder, store=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.store, self.tokens, self.missing_bytes = folder, store, [], 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.tokens.append(self.headers["Authorization"])
        file = server.folder / self.path.rpartition("/")[2]
        if not self.path.startswith("/someone/tiny/resolve/main/"):
            self.send_error(401)
        elif not file.exists():
            self.send_error(404)
        elif server.store and file.suffix == ".safetensors":
            self.send_response(302)
            self.send_header("Location", server.store.url + self.path)
            self.end_headers()
        else:
            self.send_response(200)
            self.send_header("Content-Length", file.stat().st_size + server.missing_bytes)
            self.end_headers()
            self.wfile.write(file.read_bytes())


@pytest.fixture
def hub(user):
    with Server(user.folder / "folder") as store, Server(store.folder, store) as server:
        user.env = {name: x for name, x in user.env.items() if not name.startswith("HF_")}
        user.env |= {"HF_ENDPOINT": server.url, "HF_HOME": str(user.folder / "hf"), "no_proxy": "*"}
        yield server
        server.shutdown()
        store.shutdown()


def test_a_name_is_downloaded_and_only_the_hub_sees_the_token(user, hub):
    write_shards(user)
    user.run("HF_TOKEN=secret jebena import someone/tiny model && jebena import folder local")
    assert user.read("model/final.mdl") == user.read("local/final.mdl")
    assert set(hub.tokens) == {"Bearer secret"}
    assert hub.store.tokens == [None, None]
    assert user.attempt("grep -rl secret model").stdout == ""


def test_a_download_that_fails_leaves_nothing(user, hub):
    user.stops("jebena import someone/private model", "401", "HF_TOKEN")
    hub.store.missing_bytes = 1
    user.stops("jebena import someone/tiny model", "model.safetensors broke off")
    user.run("mv folder/model.safetensors folder/pytorch_model.bin")
    user.stops("jebena import someone/tiny model", "pickle")


def test_offline_only_the_cache_is_read(user, hub):
    user.stops("HF_HUB_OFFLINE=1 jebena import someone/tiny model", "HF_HUB_OFFLINE")
    cache = "hf/hub/models--someone--tiny"
    user.run(f"mkdir -p {cache}/{{refs,snapshots}} && echo 0af >{cache}/refs/main")
    user.run(
        f"mv folder {cache}/snapshots/0af && HF_HUB_OFFLINE=1 jebena import someone/tiny model"
    )
    assert hub.tokens == []
