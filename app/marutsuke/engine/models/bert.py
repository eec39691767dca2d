"""The scorers of Funayama et al. 2022: "bert" and "bert-gp", one tuned model for each item."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from marutsuke.engine import presets
from marutsuke.engine.arrays import Ints
from marutsuke.engine.confidence import total_confidence
from marutsuke.engine.models.embedding_cache import text_hash
from marutsuke.engine.models.fine_tuning import Schedule
from marutsuke.engine.models.item_model import Decisions, ItemModel
from marutsuke.engine.models.pooling import Tokenised
from marutsuke.engine.models.pretrained import Pretrained, choose_device, enough_memory, load
from marutsuke.engine.models.weights import Manifest, drafting, level_counts, load_item, save_item
from marutsuke.engine.progress import stage
from marutsuke.engine.protocol import FOLDS
from marutsuke.engine.rubric import UNJUDGED, Rubric
from marutsuke.engine.scoring import (
    ConfidenceName,
    Pool,
    Predictions,
    Progress,
    Runtime,
    ScorerChoice,
    ignore_progress,
)
from marutsuke.errors import InputError, ModelError

LEAST_GRADES = 20
_TRAINING_COST = 3  # A backward pass costs twice as much as the forward pass before it.

_ModelSource = Callable[[int, Progress], ItemModel]
"""Trains or loads the model of a rubric's column."""


class BertScorer:
    """Trains on its first call if `weights` is given, and loads that folder from then on."""

    def __init__(
        self, choice: ScorerChoice, pool: Pool, runtime: Runtime, weights: Path | None = None
    ) -> None:
        self._confidence = choice.confidence_in_use
        self._encoder = choice.encoder or presets.default_bert(pool.language)
        self._schedule = Schedule(
            presets.PAPER_EPOCHS if choice.epochs is None else choice.epochs,
            presets.default_learning_rate(self._encoder)
            if choice.learning_rate is None
            else choice.learning_rate,
            choice.seed,
        )
        self._pool, self._runtime, self._weights = pool, runtime, weights

    def score(
        self, rubric: Rubric, graded: Ints, progress: Progress = ignore_progress
    ) -> Predictions:
        hashes = np.array([text_hash(text) for text in self._pool.texts])
        judged = graded != UNJUDGED
        if self._weights and self._weights.exists():
            predictions, trained_on = self._load_and_score(self._weights, rubric, progress)
        else:
            training = self._without_dev(rubric, graded)
            trained_on = hashes[(training != UNJUDGED).any(axis=1)].tolist()
            predictions = self._train_and_score(rubric, training, trained_on, progress)
        held_out = judged.any(axis=1) & ~np.isin(hashes, trained_on)
        return replace(predictions, graded=judged, held_out=held_out)

    def score_each_way(
        self,
        rubric: Rubric,
        training: Ints,
        confidences: Sequence[ConfidenceName],
        progress: Progress = ignore_progress,
    ) -> list[Predictions]:
        """Tune once on all of `training`, keeping nothing out, and predict with each confidence."""
        source = self._trainer(rubric, training)
        return self._predict(rubric, training, source, confidences, progress)

    @cached_property
    def _pretrained(self) -> Pretrained:
        return load(self._encoder, choose_device(self._runtime.device))

    @cached_property
    def _texts(self) -> Sequence[Tokenised]:
        return self._pretrained.read(self._pool.texts)

    def _without_dev(self, rubric: Rubric, graded: Ints) -> Ints:
        judged = graded != UNJUDGED
        for item, count in zip(rubric.items, judged.sum(axis=0), strict=True):
            if count < LEAST_GRADES:
                raise InputError(
                    "Fine-tuning needs at least {least} graded answers, but “{item}” has {count}.",
                    least=LEAST_GRADES,
                    item=item.key,
                    count=int(count),
                )
        rows = np.random.default_rng(self._schedule.seed).permutation(len(graded))
        # Rows graded on the same items come together, so that each item loses its own fifth.
        rows = rows[np.lexsort(judged[rows].T)]
        training = graded.copy()
        training[rows[judged[rows].any(axis=1)][FOLDS - 1 :: FOLDS]] = UNJUDGED
        return training

    def _trainer(self, rubric: Rubric, training: Ints, folder: Path | None = None) -> _ModelSource:
        def train(column: int, progress: Progress) -> ItemModel:
            rows = np.flatnonzero(training[:, column] != UNJUDGED).tolist()
            texts, levels = [self._texts[row] for row in rows], training[rows, column]
            base, item = self._pretrained.model, rubric.items[column]
            model = ItemModel.train(base, texts, levels, item, self._schedule, progress)
            if folder:
                save_item(folder, column, model)
            return model

        return train

    def _train_and_score(
        self, rubric: Rubric, training: Ints, trained_on: list[str], progress: Progress
    ) -> Predictions:
        if self._weights is None:
            return self.score_each_way(rubric, training, [self._confidence], progress)[0]
        with drafting(self._weights) as draft:
            Manifest(
                self._encoder,
                self._pretrained.checksum,
                **vars(self._schedule),
                level_counts=level_counts(rubric),
                trained_on=trained_on,
            ).write(draft)
            source = self._trainer(rubric, training, draft)
            return self._predict(rubric, training, source, [self._confidence], progress)[0]

    def _load_and_score(
        self, folder: Path, rubric: Rubric, progress: Progress
    ) -> tuple[Predictions, list[str]]:
        manifest = Manifest.read(folder, rubric)
        if manifest.checksum != self._pretrained.checksum:
            raise ModelError(
                "The saved model was tuned from “{saved}”, and “{model}” now has other weights.",
                saved=manifest.encoder,
                model=self._encoder,
            )
        [predictions] = self._predict(
            rubric,
            rubric.unjudged(len(self._pool.texts)),
            lambda column, _: load_item(folder, column, self._pretrained.model),
            [self._confidence],
            progress,
        )
        return predictions, manifest.trained_on

    def _predict(
        self,
        rubric: Rubric,
        training: Ints,
        source: _ModelSource,
        confidences: Sequence[ConfidenceName],
        progress: Progress,
    ) -> list[Predictions]:
        def decide(column: int, progress: Progress) -> list[Decisions]:
            # The item's model is freed on return: a rubric may have more than memory holds.
            cost = _TRAINING_COST * self._schedule.epochs * (training[:, column] != UNJUDGED).sum()
            trained = float(cost / (cost + len(training)))
            model = source(column, lambda share: progress(share * trained))
            features = model.features(self._texts, lambda s: progress(1 - (1 - s) * (1 - trained)))
            return [model.decide(features, rubric.items[column], name) for name in confidences]

        items = len(rubric.items)
        with enough_memory(self._encoder):
            by_item = [decide(column, stage(progress, column, items)) for column in range(items)]
        progress(1.0)
        return [_combine(rubric, training, decisions) for decisions in zip(*by_item, strict=True)]


def _combine(rubric: Rubric, training: Ints, by_item: Sequence[Decisions]) -> Predictions:
    confidence = np.column_stack([decisions.confidence for decisions in by_item])
    return Predictions(
        levels=np.column_stack([decisions.levels for decisions in by_item]),
        confidence=confidence,
        total_confidence=total_confidence(confidence, np.array([i.maximum for i in rubric.items])),
        graded=training != UNJUDGED,
        held_out=np.zeros(len(training), dtype=bool),
        odd=np.zeros(len(training), dtype=bool),
        forecasts_loss=False,
        probabilities=[d.probabilities for d in by_item if d.probabilities is not None],
    )
