"""Running an encoder as it was published, for the vectors of its middle and last layers."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from marutsuke.engine.arrays import Floats
from marutsuke.engine.models.encoding import Encoding
from marutsuke.engine.models.pooling import padded_pass, passes
from marutsuke.engine.models.pretrained import Pretrained, Window
from marutsuke.engine.models.quantised import QuantisedBert, can_quantise

_quantised: WeakKeyDictionary[Any, QuantisedBert] = WeakKeyDictionary()


def encode(pretrained: Pretrained, texts: Sequence[str]) -> list[Encoding]:
    read = pretrained.read(texts)
    encodings = {}
    for rows in passes(pretrained.model, read):
        states = _states(pretrained.model, [window for row in rows for window in read[row]])
        for row in rows:
            encodings[row] = Encoding.of(np.hstack(list(islice(states, len(read[row])))))
    return [encodings[row] for row in range(len(texts))]


@torch.inference_mode()
def _states(model: Any, windows: Sequence[Window]) -> Iterator[Floats]:
    """For each window, (2, tokens, width). The middle layer knows wording, the last the gist."""
    layers = [model.config.num_hidden_layers // 2, -1]
    if can_quantise(model):
        if model not in _quantised:
            _quantised[model] = QuantisedBert(model, layers)
        return iter(_quantised[model].states(windows))
    hidden = padded_pass(model, windows, output_hidden_states=True).hidden_states
    states = torch.stack([hidden[layer] for layer in layers], dim=1).cpu().numpy()
    return (each[:, : len(window)] for each, window in zip(states, windows, strict=True))
