"""One item's tuned model, and the three ways in which the paper turns it into decisions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedModel

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.confidence import (
    level_probabilities,
    posterior,
    trust_score,
    variance_confidence,
)
from marutsuke.engine.models.classifier import Classifier
from marutsuke.engine.models.fine_tuning import Schedule, fine_tune
from marutsuke.engine.models.gaussian_process import GaussianProcess
from marutsuke.engine.models.pooling import Tokenised, vectors
from marutsuke.engine.rubric import Item
from marutsuke.engine.scoring import ConfidenceName, Progress


@dataclass(frozen=True)
class Decisions:
    levels: Ints
    confidence: Floats
    probabilities: Floats | None = None


@dataclass(frozen=True)
class ItemModel:
    classifier: Classifier | None
    """None if every training answer had the same level, which leaves nothing to learn."""
    known: Floats
    """The training answers' features."""
    known_levels: Ints

    @classmethod
    def train(
        cls,
        base: PreTrainedModel,
        texts: Sequence[Tokenised],
        levels: Ints,
        item: Item,
        schedule: Schedule,
        progress: Progress,
    ) -> "ItemModel":
        if (levels == levels[0]).all():
            return cls(None, np.zeros((len(texts), 1), np.float32), levels)
        classifier = fine_tune(base, texts, levels, len(item.points), schedule, progress)
        known = vectors(classifier.encoder, texts, lambda _: progress(1.0))
        return cls(classifier, known, levels)

    def features(self, texts: Sequence[Tokenised], progress: Progress) -> Floats:
        if self.classifier is None:
            return np.zeros((len(texts), 1), np.float32)
        return vectors(self.classifier.encoder, texts, progress)

    def decide(self, features: Floats, item: Item, confidence: ConfidenceName) -> Decisions:
        if self.classifier is None:
            levels = np.full(len(features), self.known_levels[0])
            unsure = np.full((len(features), len(item.points)), 1 / len(item.points))
            return Decisions(
                levels, np.zeros(len(features)), None if confidence == "variance" else unsure
            )
        if confidence == "variance":
            shares = np.array(item.points) / item.maximum
            process = GaussianProcess(self.known, shares[self.known_levels]).fit()
            mean, variance = process.predict(features)
            nearest = np.abs(mean[:, None] - shares).argmin(axis=1)
            return Decisions(nearest, variance_confidence(variance))
        probabilities = level_probabilities(self.classifier.logits(features))
        levels = probabilities.argmax(axis=1)
        if confidence == "trust":
            trust = trust_score(features, levels, self.known, self.known_levels)
            return Decisions(levels, trust, probabilities)
        return Decisions(levels, posterior(probabilities), probabilities)

    def tensors(self) -> dict[str, Tensor]:
        return {
            **(self.classifier.tensors() if self.classifier else {}),
            "known": torch.tensor(self.known),
            "known_levels": torch.tensor(self.known_levels),
        }

    @classmethod
    def restore(cls, base: PreTrainedModel, tensors: dict[str, Tensor]) -> "ItemModel":
        state = dict(tensors)
        known, levels = state.pop("known").numpy(), state.pop("known_levels").numpy()
        return cls(Classifier.restore(base, state) if state else None, known, levels)
