"""BERT's forward pass without padding, which is about half of a padded batch's work on a CPU.

The windows' tokens lie end to end in one matrix. Only attention has to tell them apart.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertModel, PreTrainedModel

from marutsuke.engine.models.pretrained import Window

_MASK_SIZE = 2**23


def can_pack(model: PreTrainedModel) -> bool:
    """On a GPU, one fused attention call on a padded batch beats a call for each window."""
    return type(model) is BertModel and not model.config.is_decoder and model.device.type == "cpu"


def packed_firsts(model: Any, windows: Sequence[Window]) -> Tensor:
    """The last layer's state of each window's first token."""
    lengths = [len(window) for window in windows]
    positions = torch.cat([torch.arange(length) for length in lengths])
    tables = model.embeddings
    states = (
        tables.word_embeddings(torch.tensor(list(chain.from_iterable(windows))))
        + tables.token_type_embeddings.weight[0]
        + tables.position_embeddings(positions)
    )
    states, asked = _drop(tables.LayerNorm(states), tables.dropout), lengths
    for layer in model.encoder.layer:
        context = states
        if layer is model.encoder.layer[-1]:
            states, asked = states[positions == 0], [1] * len(windows)
        attended = _attend(layer.attention.self, states, asked, context, lengths)
        states = _add_and_normalise(layer.attention.output, attended, states)
        states = _add_and_normalise(layer.output, layer.intermediate(states), states)
    return states


def _attend(
    attention: Any, states: Tensor, asked: list[int], context: Tensor, lengths: list[int]
) -> Tensor:
    def by_window(projected: Tensor, sizes: list[int]) -> list[Tensor]:
        heads = projected.view(1, len(projected), attention.num_attention_heads, -1)
        return [part.transpose(1, 2) for part in torch.split(heads, sizes, dim=1)]

    attended = []
    for query, key, value in zip(
        by_window(attention.query(states), asked),
        by_window(attention.key(context), lengths),
        by_window(attention.value(context), lengths),
        strict=True,
    ):
        if attention.training:  # The CPU's fused kernel has no dropout.
            weights = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1)
            mixed = _drop(weights, attention.dropout) @ value
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value)
        attended.append(mixed.transpose(1, 2))
    return torch.cat(attended, dim=1).view_as(states)


def _add_and_normalise(output: Any, update: Tensor, states: Tensor) -> Tensor:
    normalised: Tensor = output.LayerNorm(_drop(output.dense(update), output.dropout) + states)
    return normalised


def _drop(values: Tensor, dropout: nn.Dropout) -> Tensor:
    """Dropout by a random slice of one long mask: drawing a new one costs 40 times as much."""
    size = values.numel()
    if not dropout.training or size > _MASK_SIZE // 2:
        return dropout.forward(values)
    start = int(torch.randint(_MASK_SIZE - size, ()))
    return values * _long_mask(dropout.p)[start : start + size].view(values.shape)


@cache
def _long_mask(rate: float) -> Tensor:
    kept = torch.rand(_MASK_SIZE, generator=torch.Generator().manual_seed(0)) >= rate
    return kept / (1 - rate)
