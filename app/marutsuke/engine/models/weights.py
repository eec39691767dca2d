"""A trained scorer on disk: a safetensors file for each item, and a JSON manifest."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import PreTrainedModel

from marutsuke.engine.models.item_model import ItemModel
from marutsuke.engine.rubric import Rubric
from marutsuke.errors import ModelError

_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    encoder: str
    checksum: str
    """Of the pretrained model, from which the files take the token rows that were not tuned."""
    epochs: int
    learning_rate: float
    seed: int
    level_counts: dict[str, int]
    """By item key, in the order of the files."""
    trained_on: list[str]
    """The hashes of the training texts."""

    def write(self, folder: Path) -> None:
        (folder / _MANIFEST).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @classmethod
    def read(cls, folder: Path, rubric: Rubric) -> "Manifest":
        with _reading(folder):
            manifest = cls(**json.loads((folder / _MANIFEST).read_bytes()))
        if list(manifest.level_counts.items()) != list(level_counts(rubric).items()):
            raise ModelError("The saved model was trained for other rubric items or levels.")
        return manifest


def level_counts(rubric: Rubric) -> dict[str, int]:
    return {item.key: len(item.points) for item in rubric.items}


def save_item(folder: Path, column: int, model: ItemModel) -> None:
    save_file(model.tensors(), _item_file(folder, column))


def load_item(folder: Path, column: int, base: PreTrainedModel) -> ItemModel:
    with _reading(folder):
        tensors = load_file(_item_file(folder, column))
    return ItemModel.restore(base, tensors)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A folder to fill, which takes the name `folder` only if the block ends without an error."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(".draft", f".{folder.name}-", folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        draft.mkdir()
        yield draft
        if not folder.exists():  # Another delivery of the same job may have finished first.
            draft.rename(folder)


def _item_file(folder: Path, column: int) -> Path:
    return folder / f"item-{column}.safetensors"


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise ModelError(
            "The saved model in {folder} could not be read: {cause}", folder=folder, cause=error
        ) from error
