"""The pretrained models that are offered by name. Any other hub name or local folder works too."""

from dataclasses import dataclass

NO_ENCODER = "none"

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RURI = "cl-nagoya/ruri-v3-30m"
TOHOKU_BERT = "tohoku-nlp/bert-base-japanese-v3"
BERT = "google-bert/bert-base-uncased"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"

PAPER_EPOCHS = 30
PAPER_LEARNING_RATE = 1e-5
SMALL_MODEL_LEARNING_RATE = 1e-4


@dataclass(frozen=True)
class Preset:
    name: str
    language: str | None
    """None for a multilingual model."""
    small: bool
    """Small models suit a CPU, and need a higher learning rate than the paper's."""


PRESETS = (
    Preset(MINILM, "en", small=True),
    Preset(MULTILINGUAL_MINILM, None, small=True),
    Preset(RURI, "ja", small=True),
    Preset(TOHOKU_BERT, "ja", small=False),
    Preset(BERT, "en", small=False),
    Preset(MULTILINGUAL_BERT, None, small=False),
)


def default_encoder(language: str) -> str:
    """The frozen encoder of the kernel scorer."""
    return MINILM if language == "en" else MULTILINGUAL_MINILM


def default_bert(language: str) -> str:
    """The model that the paper's scorers fine-tune."""
    return {"ja": TOHOKU_BERT, "en": BERT}.get(language, MULTILINGUAL_BERT)


def default_learning_rate(encoder: str) -> float:
    small = any(preset.small for preset in PRESETS if preset.name == encoder)
    return SMALL_MODEL_LEARNING_RATE if small else PAPER_LEARNING_RATE
