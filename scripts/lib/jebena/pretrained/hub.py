"""Downloads a model from the Hugging Face Hub, by the variables that its own clients honour."""

from __future__ import annotations

import http.client
import json
import os
import re
import shutil
import socket
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

from jebena.command import Failure
from jebena.script.status import tell

NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
SIDE_FILES = (
    "vocab.json",
    "tokenizer_config.json",
    "preprocessor_config.json",
    "processor_config.json",
)
CHUNK_BYTES = 1 << 20


def setting(name: str, default: object = "") -> str:
    return os.path.expanduser(os.environ.get(name) or str(default))


def is_on(name: str) -> bool:
    return setting(name).lower() in ("1", "on", "yes", "true")


def home() -> Path:
    return Path(setting("HF_HOME", Path(setting("XDG_CACHE_HOME", "~/.cache"), "huggingface")))


def token() -> str:
    if is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"):
        return ""
    path = Path(setting("HF_TOKEN_PATH", home() / "token"))
    return (setting("HF_TOKEN") or (path.read_text() if path.is_file() else "")).strip()


def cached_snapshot(name: str, revision: str) -> Path | None:
    """The folder that those clients have downloaded, if it has weights."""
    repository = Path(setting("HF_HUB_CACHE", home() / "hub"), f"models--{name.replace('/', '--')}")
    reference = repository / "refs" / revision
    commit = reference.read_text().strip() if reference.is_file() else revision
    folder = repository / "snapshots" / commit
    return folder if (folder / WEIGHTS).exists() or (folder / INDEX).exists() else None


class TokenKeepingRedirects(urllib.request.HTTPRedirectHandler):
    """The token follows a redirect only within the same server."""

    def redirect_request(
        self, request: urllib.request.Request, *rest: Any
    ) -> urllib.request.Request | None:
        new = super().redirect_request(request, *rest)
        secret = request.unredirected_hdrs.get("Authorization")
        if new and secret and (new.type, new.host) == (request.type, request.host):
            new.add_unredirected_header("Authorization", secret)
        return new


class Repository:
    def __init__(self, name: str, revision: str, folder: Path) -> None:
        self.name, self.folder = name, folder
        self.endpoint = setting("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
        self.url = f"{self.endpoint}/{name}/resolve/{urllib.parse.quote(revision, safe='')}"
        self.opener = urllib.request.build_opener(TokenKeepingRedirects)

    def open(self, file: str) -> http.client.HTTPResponse | None:
        """None if the repository lacks the file."""
        request = urllib.request.Request(f"{self.url}/{urllib.parse.quote(file)}")
        if secret := token():
            request.add_unredirected_header("Authorization", f"Bearer {secret}")
        seconds = float(setting("HF_HUB_DOWNLOAD_TIMEOUT", 60))
        try:
            response: http.client.HTTPResponse = self.opener.open(request, timeout=seconds)
        except urllib.error.HTTPError as error:
            if error.code == 404:
                return None
            advice = "; a private or gated model needs HF_TOKEN" * (error.code in (401, 403))
            raise Failure(
                f"{self.name}: no such folder, and {self.endpoint} answers {error.code} for its"
                f" {file}{advice}"
            ) from error
        return response

    def fetch(self, file: str) -> bool:
        if not (response := self.open(file)):
            return False
        with response, (self.folder / file).open("wb") as copy:
            if (size := response.length or 0) > 10 * CHUNK_BYTES:
                tell(f"Downloading {file} of {self.name}: {size / 1e6:,.0f} MB")
            shutil.copyfileobj(response, copy, CHUNK_BYTES)
            if copy.tell() < size:
                raise Failure(f"{self.name}: the download of {file} broke off; try again")
        return True

    def shards(self) -> set[str]:
        """nnet-import-wav2vec2 says what is wrong with an index."""
        try:
            names = set(json.loads((self.folder / INDEX).read_bytes())["weight_map"].values())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return set()
        return {name for name in names if re.fullmatch(r"[\w.-]+\.safetensors", str(name))}

    def download(self) -> None:
        if not self.fetch("config.json"):
            raise Failure(
                f"{self.name}: no such folder, nor a model of that name at {self.endpoint}"
            )
        for file in SIDE_FILES:
            self.fetch(file)
        if self.fetch(WEIGHTS):
            return
        if not self.fetch(INDEX):
            raise Failure(
                f"{self.name}: it has no {WEIGHTS}, and a pickle can run code. If you trust it,"
                " convert it in Python, and import the folder: transformers.AutoModelForCTC"
                ".from_pretrained(NAME).save_pretrained(FOLDER), and the same with AutoProcessor;"
                " for one without a head, AutoModel and AutoFeatureExtractor"
            )
        for file in sorted(self.shards()):
            self.fetch(file)


def obtain(name: str, revision: str, folder: Path) -> Path:
    """The folder with the model's files: one of the cache, or else `folder`, which is new."""
    snapshot, is_offline = cached_snapshot(name, revision), is_on("HF_HUB_OFFLINE")
    # Those clients fetch only what they were asked for, which may not be the vocabulary.
    if snapshot and (is_offline or (snapshot / "vocab.json").exists()):
        return snapshot
    if is_offline:
        raise Failure(f"{name}: no such folder, nor in the cache, and HF_HUB_OFFLINE is set")
    folder.mkdir()
    repository = Repository(name, revision, folder)
    try:
        repository.download()
    except (
        urllib.error.URLError,
        http.client.HTTPException,
        ConnectionError,
        ValueError,
        socket.timeout,
    ) as error:
        cause = getattr(error, "reason", error)
        raise Failure(
            f"{name}: no such folder, and {repository.endpoint} fails: {cause}"
        ) from error
    return folder
