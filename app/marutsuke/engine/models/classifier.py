"""The paper's classifier for one item: a linear layer on a tuned encoder's CLS vector."""

from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from marutsuke.engine.arrays import Floats
from marutsuke.engine.models.pooling import Tokenised, pool

HEAD_DEVIATION = 0.02  # As BERT's own layers were initialised.


class PartlyTunedEmbedding(nn.Module):
    """A token table in which only the rows that the training texts use are parameters.

    Adam never moves a row that has had no gradient, so this trains exactly as the whole table
    would. The table is up to four fifths of a model, and need not be copied, stepped or saved.
    """

    table: Tensor
    tokens: Tensor

    def __init__(self, table: Tensor, tokens: Tensor) -> None:
        super().__init__()
        self.register_buffer("table", table.detach(), persistent=False)
        self.register_buffer("tokens", torch.unique(tokens).to(table.device))
        self.rows = nn.Parameter(self.table[self.tokens])

    def forward(self, ids: Tensor) -> Tensor:
        slots = torch.searchsorted(self.tokens, ids).clamp(max=len(self.tokens) - 1)
        tuned = (self.tokens[slots] == ids).unsqueeze(-1)
        return torch.where(tuned, nn.functional.embedding(slots, self.rows), self.table[ids])


class Classifier(nn.Module):
    def __init__(self, base: PreTrainedModel, tokens: Tensor, levels: int) -> None:
        """A trainable copy of `base`, which stays as it is. `tokens` are the training texts'."""
        super().__init__()
        table = base.get_input_embeddings()
        replacement = PartlyTunedEmbedding(table.get_parameter("weight"), tokens)
        self.encoder = deepcopy(base, memo={id(table): replacement})
        self.head = nn.Linear(base.config.hidden_size, levels)
        nn.init.normal_(self.head.weight, std=HEAD_DEVIATION)
        nn.init.zeros_(self.head.bias)
        self.head.to(base.device)

    def forward(self, texts: Sequence[Tokenised]) -> Tensor:
        return self.head.forward(pool(self.encoder, texts))

    @torch.inference_mode()
    def logits(self, features: Floats) -> Floats:
        return self.head.forward(torch.tensor(features, device=self.encoder.device)).cpu().numpy()

    def tensors(self) -> dict[str, Tensor]:
        """What `restore` needs besides the base model."""
        tensors = {name: tensor.cpu().contiguous() for name, tensor in self.state_dict().items()}
        tokens = self.encoder.get_input_embeddings().get_buffer("tokens")
        return {**tensors, "tokens": tokens.cpu().clone()}

    @classmethod
    def restore(cls, base: PreTrainedModel, tensors: dict[str, Tensor]) -> "Classifier":
        state = dict(tensors)
        classifier = cls(base, state.pop("tokens"), levels=len(state["head.bias"]))
        classifier.load_state_dict(state)
        return classifier.eval()
