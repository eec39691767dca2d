"""Pretrained models: where they run, how they are loaded, and how they read a text."""

import gc
import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import huggingface_hub
import torch
import transformers
from transformers import (
    AutoConfig,
    AutoModel,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from marutsuke.engine.models.embedding_cache import model_version
from marutsuke.errors import ModelError

WARM_MODELS = 2
LONGEST_WINDOW = 512  # Attention is quadratic, so even a model that allows more reads no more.

Window = list[int]
"""Token ids that fit into the model at once, special tokens included."""


@dataclass(frozen=True)
class Pretrained:
    """Shared between jobs: copy the model before training it."""

    tokenizer: PreTrainedTokenizerBase
    model: PreTrainedModel

    @property
    def checksum(self) -> str:
        """Tells models apart by a sample of their token table, wherever they were loaded from."""
        sample = self.model.get_input_embeddings().get_parameter("weight")[::16]
        return hashlib.sha256(sample.numpy(force=True).tobytes()).hexdigest()

    def read(self, texts: Sequence[str]) -> list[list[Window]]:
        """Each text's tokens, all of them, in as few windows of equal length as they need."""
        if not texts:
            return []
        limit = getattr(self.model.config, "max_position_embeddings", LONGEST_WINDOW)
        frame: Window = self.tokenizer("")["input_ids"]
        room = min(LONGEST_WINDOW, self.tokenizer.model_max_length, limit) - len(frame)
        # A student who types "[SEP]" has written text, not a control token.
        tokenised = self.tokenizer(
            list(texts), add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        return [
            [[*frame[:-1], *piece, *frame[-1:]] for piece in _split_evenly(tokens, room)]
            for tokens in tokenised["input_ids"]
        ]


def _split_evenly(tokens: list[int], room: int) -> list[list[int]]:
    count = max(1, -(-len(tokens) // room))
    cuts = [len(tokens) * step // count for step in range(count + 1)]
    return [tokens[start:stop] for start, stop in pairwise(cuts)]


def choose_device(name: str) -> torch.device:
    """The device for "auto", "cpu", "mps", "cuda" or "cuda:N". "auto" prefers a GPU."""
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = [*gpus, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]
    wanted = {"auto": present[0], "cuda": "cuda:0"}.get(name, name)
    if wanted not in present:
        raise ModelError(
            "The device “{device}” is not available. Choose one of: {present}.",
            device=name,
            present=", ".join(["auto", *present]),
        )
    return torch.device(wanted)


def load(name: str, device: torch.device) -> Pretrained:
    """A model by hub name or folder. The network is used only for one that is not here yet."""
    return _load(name, model_version(name), device)


def unload() -> None:
    _load.cache_clear()
    gc.collect()


@lru_cache(maxsize=WARM_MODELS)
def _load(name: str, _version: str, device: torch.device) -> Pretrained:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if Path(name).is_absolute() and not Path(name).is_dir():
        raise ModelError("There is no folder {folder} to load a model from.", folder=name)
    try:
        loaded = _open(name) if Path(name).is_dir() else _from_hub(name)
    except Exception as error:  # The loaders share no narrower class.
        cause = " ".join(str(error).split()) or type(error).__name__
        raise ModelError(
            "The model “{model}” could not be loaded: {cause}", model=name, cause=cause
        ) from error
    # Given no vocabulary, transformers makes up a tokenizer to which every word is unknown.
    if len(loaded.tokenizer) <= len(loaded.tokenizer.all_special_ids):
        raise ModelError("The model “{model}” has no tokenizer files.", model=name)
    with enough_memory(name):
        torch.nn.Module.to(loaded.model, device)
    return loaded


def _from_hub(name: str) -> Pretrained:
    with suppress(OSError, huggingface_hub.CacheNotFound):
        if revision := _downloaded_weights(name):
            return _open(name, revision)
    # Unlike a download, this is not retried, so a missing network or model is reported at once.
    huggingface_hub.get_hf_file_metadata(
        huggingface_hub.hf_hub_url(name, "config.json"), timeout=10
    )
    return _open(name, download=True)


def _downloaded_weights(name: str) -> str | None:
    """The hub keeps the safetensors of a model published as a pickle outside its main branch."""
    revisions = [
        revision
        for repository in huggingface_hub.scan_cache_dir().repos
        if (repository.repo_type, repository.repo_id) == ("model", name)
        for revision in repository.revisions
        if any(file.file_name.endswith(".safetensors") for file in revision.files)
    ]
    return max(revisions, key=lambda r: "main" in r.refs).commit_hash if revisions else None


def _open(name: str, revision: str = "main", *, download: bool = False) -> Pretrained:
    options: dict[str, Any] = {"local_files_only": not download, "trust_remote_code": False}
    # The weights come last, so that having them implies a complete download.
    config = AutoConfig.from_pretrained(name, **options)
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    model = AutoModel.from_pretrained(
        name, config=config, revision=revision, use_safetensors=True, dtype=torch.float32, **options
    )
    return Pretrained(tokenizer, model)


@contextmanager
def enough_memory(name: str) -> Iterator[None]:
    """Turn running out of memory, on any device, into an error that says what to do."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only CUDA has a class for it; the CPU and MPS allocators raise a plain RuntimeError.
        if isinstance(error, RuntimeError) and not re.search(
            "out of memory|can't allocate memory|not enough memory", str(error)
        ):
            raise
        raise ModelError(
            "There is not enough memory for the model “{model}”. Choose a smaller one.", model=name
        ) from error
