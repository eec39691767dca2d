"""Texts as read by a frozen model. Torch is imported only if a text is not cached."""

import sys
from collections.abc import Sequence

from marutsuke.engine.models.embedding_cache import EmbeddingCache, text_hash
from marutsuke.engine.models.encoding import Encoding
from marutsuke.engine.presets import default_encoder
from marutsuke.engine.scoring import Progress, Runtime, ignore_progress

__all__ = ["default_encoder", "embed", "unload"]

TEXTS_PER_FILE = 256  # A kill loses no more work than this.


def embed(
    texts: Sequence[str], name: str, runtime: Runtime, progress: Progress = ignore_progress
) -> list[Encoding]:
    """All the slow work that a text needs, which is kept in the runtime's cache."""
    hashes = [text_hash(text) for text in texts]
    by_hash = dict(zip(hashes, texts, strict=True))
    cache = EmbeddingCache(runtime.embeddings, name) if runtime.embeddings else None
    known = cache.find(by_hash.keys()) if cache else {}
    missing = sorted(by_hash.keys() - known, key=lambda key: (len(by_hash[key]), key))
    work, done = sum(len(by_hash[key]) + 1 for key in missing), 0
    for start in range(0, len(missing), TEXTS_PER_FILE):
        progress(done / work)
        chunk = missing[start : start + TEXTS_PER_FILE]
        fresh = dict(zip(chunk, _encode([by_hash[k] for k in chunk], name, runtime), strict=True))
        if cache:
            cache.add(fresh)
        known.update(fresh)
        done += sum(len(by_hash[key]) + 1 for key in chunk)
    progress(1.0)
    return [known[key] for key in hashes]


def unload() -> None:
    """Give back the memory of any models that are loaded."""
    if pretrained := sys.modules.get("marutsuke.engine.models.pretrained"):
        pretrained.unload()


def _encode(texts: Sequence[str], name: str, runtime: Runtime) -> list[Encoding]:
    from marutsuke.engine.models.frozen import encode
    from marutsuke.engine.models.pretrained import choose_device, enough_memory, load

    pretrained = load(name, choose_device(runtime.device))
    with enough_memory(name):
        return encode(pretrained, texts)
