"""Encodings on disk: immutable files of many each, found by the hash of their text."""

import hashlib
import re
import uuid
from collections.abc import Mapping, Set
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from marutsuke.engine.models.encoding import Encoding

SMALL_FILE_BYTES = 2**19
MOST_SMALL_FILES = 16


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def model_version(name: str) -> str:
    """Changes when the weights in a local folder are replaced, though its name stays."""
    files = [path.stat() for path in sorted(Path(name).glob("*.safetensors"))]
    return text_hash(repr([name, *((file.st_size, file.st_mtime_ns) for file in files)]))[:12]


class EmbeddingCache:
    """One encoder's work. Processes need no lock: at worst, a text is encoded twice."""

    def __init__(self, root: Path, encoder: str) -> None:
        label = re.sub(r"[^\w.-]", "_", Path(encoder).name)[:60]
        self._folder = root / f"{label}-{model_version(encoder)}"

    def find(self, hashes: Set[str]) -> dict[str, Encoding]:
        found: dict[str, Encoding] = {}
        for path in self._folder.glob("*.safetensors"):
            found.update(_read(path, hashes))
            if len(found) == len(hashes):
                break
        return found

    def add(self, encodings: Mapping[str, Encoding]) -> None:
        """Write one file. Answers may arrive one by one, so it absorbs any pile of small files."""
        small = self._small_files()
        absorbed = small if len(small) >= MOST_SMALL_FILES else []
        merged = {key: each for path in absorbed for key, each in _read(path).items()}
        merged.update(encodings)
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{uuid.uuid4().hex}.draft"
        tensors = {
            "means": np.stack([each.mean for each in merged.values()]),
            "tokens": np.vstack([each.tokens for each in merged.values()]),
            "edges": np.cumsum([0, *(len(each.tokens) for each in merged.values())]),
        }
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


def _read(path: Path, wanted: Set[str] | None = None) -> dict[str, Encoding]:
    """A file's texts; none if it has just been absorbed, or was cut short by a power failure."""
    with suppress(OSError, SafetensorError), safe_open(path, "numpy") as file:
        held = file.metadata()["texts"].split()
        means, tokens = file.get_slice("means"), file.get_slice("tokens")
        edges = file.get_tensor("edges").tolist()
        return {
            key: Encoding(means[row], tokens[edges[row] : edges[row + 1]])
            for row, key in enumerate(held)
            if wanted is None or key in wanted
        }
    return {}
