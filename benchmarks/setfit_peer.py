"""SetFit (Tunstall et al. 2022) as a scorer of one item. Needs `pip install setfit`."""

import tempfile

import numpy as np
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from marutsuke.engine.arrays import Ints
from marutsuke.engine.presets import default_encoder
from marutsuke.engine.rubric import UNJUDGED, Rubric
from marutsuke.engine.scoring import Pool, Predictions, Progress, ignore_progress

STEPS, PAIRS = 200, 16


class SetFitScorer:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    def score(
        self, rubric: Rubric, graded: Ints, progress: Progress = ignore_progress
    ) -> Predictions:
        known, texts = graded != UNJUDGED, list(self._pool.texts)
        rows = np.flatnonzero(known)
        examples = {"text": [texts[row] for row in rows], "label": graded[known].tolist()}
        model = SetFitModel.from_pretrained(default_encoder(self._pool.language))
        with tempfile.TemporaryDirectory() as scratch:
            settings = TrainingArguments(
                scratch, batch_size=PAIRS, max_steps=STEPS, save_strategy="no", report_to="none"
            )
            Trainer(model, settings, Dataset.from_dict(examples)).train()
        chances = model.predict_proba(texts, as_numpy=True)
        nobody = np.zeros(len(texts), bool)
        return Predictions(
            levels=model.model_head.classes_[chances.argmax(axis=1), None],
            confidence=chances.max(axis=1, keepdims=True),
            total_confidence=chances.max(axis=1),
            graded=known,
            held_out=nobody,
            odd=nobody,
            forecasts_loss=False,
        )
