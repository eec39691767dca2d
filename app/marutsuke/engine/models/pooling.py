"""One vector for each text, from the vectors of its tokens."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel

from marutsuke.engine.arrays import Floats
from marutsuke.engine.models.pretrained import Window


@torch.inference_mode()
def mean_vectors(model: PreTrainedModel, texts: Sequence[Sequence[Window]]) -> Floats:
    windows = sorted(((w, row) for row, t in enumerate(texts) for w in t), key=lambda p: len(p[0]))
    sums = np.zeros((len(texts), model.config.hidden_size), np.float32)
    for start in range(0, len(windows), 16):
        batch, rows = zip(*windows[start : start + 16], strict=True)
        ids = pad_sequence([torch.tensor(w) for w in batch], True, -1).to(model.device)
        states = model(ids.clamp(min=0), attention_mask=ids >= 0).last_hidden_state
        np.add.at(sums, list(rows), (states * (ids >= 0)[..., None]).sum(1).cpu().numpy())
    return sums / np.array([[sum(map(len, text))] for text in texts], np.float32)
