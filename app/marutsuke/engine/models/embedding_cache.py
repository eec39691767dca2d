"""Embeddings on disk: immutable files of many vectors each, found by the hash of their text."""

import hashlib
import re
import uuid
from collections.abc import Mapping, Set
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save

from marutsuke.engine.arrays import Floats


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


class EmbeddingCache:
    """One encoder's vectors. A file appears whole or not at all, so processes need no lock."""

    def __init__(self, root: Path, encoder: str) -> None:
        # A local model can be replaced under the same name, so its files are part of the key.
        files = sorted(Path(encoder).glob("*.safetensors"))
        identity = repr([encoder, *((f.stat().st_size, f.stat().st_mtime_ns) for f in files)])
        label = re.sub(r"[^\w.-]", "_", Path(encoder).name)[:60]
        self._folder = root / f"{label}-{text_hash(identity)[:12]}"

    def find(self, hashes: Set[str]) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        for path in self._folder.glob("*.safetensors"):
            with safe_open(path, "numpy") as file:
                held = file.metadata()["texts"].split()
                if not hashes.isdisjoint(held):
                    pairs = zip(held, file.get_tensor("vectors"), strict=True)
                    found.update((key, vector.copy()) for key, vector in pairs if key in hashes)
            if len(found) == len(hashes):
                break
        return found

    def add(self, vectors: Mapping[str, Floats]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{uuid.uuid4().hex}.draft"
        tensors = {"vectors": np.stack(list(vectors.values()))}
        draft.write_bytes(save(tensors, {"texts": " ".join(vectors)}))
        draft.replace(draft.with_suffix(".safetensors"))
