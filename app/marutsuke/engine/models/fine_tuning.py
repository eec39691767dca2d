"""The training loop: Adam at a constant rate on batches of 16, as in the paper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from transformers import PreTrainedModel

from marutsuke.engine.arrays import Ints
from marutsuke.engine.models.classifier import Classifier
from marutsuke.engine.models.packed import can_pack
from marutsuke.engine.models.pooling import Tokenised, passes, token_count
from marutsuke.engine.scoring import Progress, ignore_progress
from marutsuke.errors import InputError, ModelError

BATCH_SIZE = 16
BATCHES_SORTED_TOGETHER = 4
MOST_EPOCHS = 1000


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    seed: int

    def __post_init__(self) -> None:
        if not (1 <= self.epochs <= MOST_EPOCHS and 0 < self.learning_rate <= 1 and self.seed >= 0):
            raise InputError(
                "Fine-tuning needs 1 to {most} epochs, a learning rate above 0 and at most 1, "
                "and a seed of 0 or more.",
                most=MOST_EPOCHS,
            )


def half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type in which this device trains faster, if any."""
    if device.type != "cuda":
        return None
    major, _ = torch.cuda.get_device_capability(device)
    return torch.bfloat16 if major >= 8 else torch.float16


def batches(lengths: Ints, rng: np.random.Generator, *, by_length: bool) -> list[Ints]:
    """One epoch's batches of rows. Sorting only a few batches' worth at a time keeps them mixed."""
    order = rng.permutation(len(lengths))
    if by_length:
        stretch = np.arange(len(order)) // (BATCH_SIZE * BATCHES_SORTED_TOGETHER)
        order = order[np.lexsort((lengths[order], stretch))]
    starts = rng.permutation(range(0, len(order), BATCH_SIZE))
    return [order[start : start + BATCH_SIZE] for start in starts]


def fine_tune(
    base: PreTrainedModel,
    texts: Sequence[Tokenised],
    levels: Ints,
    level_count: int,
    schedule: Schedule,
    progress: Progress = ignore_progress,
) -> Classifier:
    """The classifier after the last epoch. No dev answer picks an epoch, so all stay unseen."""
    torch.manual_seed(schedule.seed)
    rng = np.random.default_rng(schedule.seed)
    tokens = torch.tensor([token for text in texts for window in text for token in window])
    classifier = Classifier(base, tokens, level_count).train()
    optimiser = torch.optim.Adam(classifier.parameters(), schedule.learning_rate, fused=True)
    device, half = base.device, half_precision(base.device)
    scaler = torch.GradScaler(device.type, enabled=half is torch.float16)
    lengths = np.array([token_count(text) for text in texts])
    steps = [
        batch
        for _ in range(schedule.epochs)
        for batch in batches(lengths, rng, by_length=not can_pack(base))
    ]
    for step, batch in enumerate(steps):
        progress(step / len(steps))
        # A batch of long answers takes several passes, whose gradients add up to the batch's.
        for group in passes(base, [texts[row] for row in batch]):
            rows = batch[group]
            with torch.autocast(device.type, half, enabled=half is not None):
                logits = classifier([texts[row] for row in rows])
                wanted = torch.tensor(levels[rows], dtype=torch.long, device=device)
                loss = cross_entropy(logits, wanted, reduction="sum") / len(batch)
            torch.autograd.backward(scaler.scale(loss))
        scaler.step(optimiser)
        scaler.update()
        optimiser.zero_grad()
    if not all(parameter.sum().isfinite() for parameter in classifier.parameters()):
        raise ModelError(
            "Training diverged at the learning rate {rate}. Choose a lower one.",
            rate=schedule.learning_rate,
        )
    return classifier.eval()
