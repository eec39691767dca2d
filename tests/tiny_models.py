"""Untrained models that are built in a moment, and synthetic answers that they can learn."""

import string

import numpy as np
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from marutsuke.engine.rubric import Item, Rubric

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
FILLERS = ["the", "leaf", "plant", "needs", "makes", "food", "green", "grows", "and", "so", "in"]
WORDS = [*SPECIAL, *FILLERS, "light", "water", "unused", *string.ascii_lowercase, "[", "]"]
SHAPE = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
RUBRIC = Rubric((Item("light", (0, 2)), Item("water", (0, 1))))


def save_bert(folder, tokenizer=None, *, window=32, seed=0, **config):
    tokenizer = tokenizer or BertTokenizer({word: index for index, word in enumerate(WORDS)})
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=len(tokenizer), max_position_embeddings=window, **SHAPE, **config
    )
    BertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def answers(count, seed=0):
    """Distinct texts and their levels on RUBRIC, each of whose items is earned by its own word."""
    rng = np.random.default_rng(seed)
    graded = {}
    while len(graded) < count:
        levels = rng.integers(2, size=2)
        earned = [item.key for item, level in zip(RUBRIC.items, levels, strict=True) if level]
        words = [*rng.choice(FILLERS, rng.integers(3, 7)), *earned]
        graded[" ".join(rng.permutation(words))] = levels
    return list(graded), np.array(list(graded.values()))


def save_answers(path, count, seed=0):
    texts, levels = answers(count, seed)
    rows = [
        f"{row},{text},{2 * light},{water}"
        for row, (text, (light, water)) in enumerate(zip(texts, levels, strict=True))
    ]
    path.write_text("\n".join(["id,answer,light,water", *rows]), encoding="utf-8")
    return str(path)
