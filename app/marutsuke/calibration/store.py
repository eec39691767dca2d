"""A question's model files: predictions and fine-tuned weights. Neither is ever changed."""

import hashlib
import shutil
import uuid
from collections.abc import Collection
from pathlib import Path

import numpy as np
from safetensors.numpy import load, save

from marutsuke.engine.arrays import Ints
from marutsuke.engine.scoring import Predictions
from marutsuke.settings import Settings

_ARRAYS = ("levels", "confidence", "total_confidence", "graded", "held_out", "odd")


class ModelStore:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def path(self, question_id: int, name: str) -> Path:
        return self._settings.question_folder("models", question_id) / name

    def weights_folder(self, question_id: int, *trained_for: object) -> Path:
        """The same settings lead to the same folder, so that a model is fine-tuned only once."""
        return self.path(question_id, hashlib.sha256(repr(trained_for).encode()).hexdigest()[:24])

    def save(self, question_id: int, unit_ids: Ints, predictions: Predictions) -> str:
        """Nothing refers to the file until it is whole, so it is written in place."""
        arrays = {name: np.ascontiguousarray(getattr(predictions, name)) for name in _ARRAYS}
        arrays |= {"unit_ids": unit_ids, "forecasts_loss": np.array([predictions.forecasts_loss])}
        for column, levels in enumerate(predictions.probabilities):
            arrays[f"probabilities.{column}"] = np.ascontiguousarray(levels, np.float32)
        path = self.path(question_id, f"{uuid.uuid4().hex}.safetensors")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(save(arrays))
        return path.name

    def load(self, question_id: int, name: str) -> tuple[Ints, Predictions]:
        arrays = load(self.path(question_id, name).read_bytes())
        items = sum(key.startswith("probabilities.") for key in arrays)
        return arrays["unit_ids"], Predictions(
            **{name: arrays[name] for name in _ARRAYS},
            forecasts_loss=bool(arrays["forecasts_loss"][0]),
            probabilities=[arrays[f"probabilities.{column}"] for column in range(items)],
        )

    def find(self, question_id: int, name: str) -> tuple[Ints, Predictions] | None:
        """None if the file is gone: it was out of date, or the folder was lost."""
        try:
            return self.load(question_id, name)
        except FileNotFoundError:
            return None

    def keep_only(self, question_id: int, names: Collection[str | None]) -> None:
        for path in self.path(question_id, "").glob("*"):
            if path.name not in names:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
