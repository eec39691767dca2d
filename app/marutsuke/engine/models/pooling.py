"""One CLS vector for each text, however many windows it fills."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from marutsuke.engine.arrays import Floats
from marutsuke.engine.models.packed import can_pack, packed_firsts
from marutsuke.engine.models.pretrained import Window
from marutsuke.engine.scoring import Progress, ignore_progress

Tokenised = Sequence[Window]
"""One text."""

CPU_TOKENS_AT_ONCE = 1024
GPU_TOKENS_AT_ONCE = 8192


def token_count(text: Tokenised) -> int:
    return sum(map(len, text))


def passes(model: PreTrainedModel, texts: Sequence[Tokenised]) -> Iterator[list[int]]:
    """The texts' indices, shortest first, in groups that take a bounded amount of memory."""
    limit = CPU_TOKENS_AT_ONCE if model.device.type == "cpu" else GPU_TOKENS_AT_ONCE
    packs = can_pack(model)
    group: list[int] = []
    tokens = 0
    for row in sorted(range(len(texts)), key=lambda row: token_count(texts[row])):
        count = token_count(texts[row])
        if group and count + (tokens if packs else count * len(group)) > limit:
            yield group
            group, tokens = [], 0
        group.append(row)
        tokens += count
    if group:
        yield group


def pool(model: PreTrainedModel, texts: Sequence[Tokenised]) -> Tensor:
    """In one pass, each text's mean over its windows' CLS tokens."""
    windows = [window for text in texts for window in text]
    if can_pack(model):
        firsts = packed_firsts(model, windows)
    else:
        firsts = padded_pass(model, windows).last_hidden_state[:, 0]
    return torch.stack([own.mean(dim=0) for own in torch.split(firsts, list(map(len, texts)))])


@torch.inference_mode()
def vectors(
    model: PreTrainedModel,
    texts: Sequence[Tokenised],
    progress: Progress = ignore_progress,
) -> Floats:
    """Always in float32: with less precision, a vector would vary with its batch."""
    pooled = np.empty((len(texts), model.config.hidden_size), np.float32)
    done = 0
    for rows in passes(model, texts):
        pooled[rows] = pool(model, [texts[row] for row in rows]).cpu().numpy()
        done += len(rows)
        progress(done / len(texts))
    return pooled


def padded_pass(model: PreTrainedModel, windows: Sequence[Window], **options: bool) -> Any:
    ids = pad_sequence([torch.tensor(w) for w in windows], batch_first=True, padding_value=-1)
    ids = ids.to(model.device)
    return model(ids.clamp(min=0), attention_mask=ids >= 0, **options)
