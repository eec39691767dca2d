"""Embeddings on disk: immutable files of many vectors each, found by the hash of their text."""

import hashlib
import re
import uuid
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from marutsuke.engine.arrays import Floats

SMALL_FILE_BYTES = 2**18
MOST_SMALL_FILES = 16


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def model_version(name: str) -> str:
    """Changes when the weights in a local folder are replaced, though its name stays."""
    files = [path.stat() for path in sorted(Path(name).glob("*.safetensors"))]
    return text_hash(repr([name, *((file.st_size, file.st_mtime_ns) for file in files)]))[:12]


class EmbeddingCache:
    """One encoder's vectors. Processes need no lock: at worst, a text is encoded twice."""

    def __init__(self, root: Path, encoder: str) -> None:
        label = re.sub(r"[^\w.-]", "_", Path(encoder).name)[:60]
        self._folder = root / f"{label}-{model_version(encoder)}"

    def find(self, hashes: Set[str]) -> dict[str, Floats]:
        found: dict[str, Floats] = {}
        for path in self._folder.glob("*.safetensors"):
            found.update(_read(path, hashes))
            if len(found) == len(hashes):
                break
        return found

    def add(self, vectors: Mapping[str, Floats]) -> None:
        """Write one file. Answers may arrive one by one, so it absorbs any pile of small files."""
        small = self._small_files()
        absorbed = small if len(small) >= MOST_SMALL_FILES else []
        merged = {key: vector for path in absorbed for key, vector in _read(path).items()}
        merged.update(vectors)
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{uuid.uuid4().hex}.draft"
        tensors = {"vectors": np.stack(list(merged.values()))}
        draft.write_bytes(save(tensors, {"texts": " ".join(merged)}))
        draft.replace(draft.with_suffix(".safetensors"))
        for path in absorbed:
            with suppress(OSError):  # Another process removed it, or on Windows has it open.
                path.unlink()

    def _small_files(self) -> list[Path]:
        try:
            files = self._folder.glob("*.safetensors")
            return [path for path in files if path.stat().st_size < SMALL_FILE_BYTES]
        except FileNotFoundError:  # Another process is absorbing them.
            return []


def _read(path: Path, wanted: Set[str] | None = None) -> dict[str, Floats]:
    """A file's vectors; none if it has just been absorbed, or was cut short by a power failure."""
    with suppress(OSError, SafetensorError), safe_open(path, "numpy") as file:
        held = file.metadata()["texts"].split()
        rows = {key: row for row, key in enumerate(held) if wanted is None or key in wanted}
        if rows:
            return dict(zip(rows, file.get_tensor("vectors")[list(rows.values())], strict=True))
    return {}
