"""Training and scoring time of the `bert` scorer, beside a plain transformers loop.

    python benchmarks/fine_tuning.py DATA/asap_sas [--epochs 6] [--encoder NAME] [--device cuda]

The folder holds one CSV file for each question, with `answer` and `score` columns. Both loops
start from a loaded model, train on the same 200 answers and score the same 300 others.
"""

import argparse
import copy
import csv
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from marutsuke.engine import presets
from marutsuke.engine.arrays import Ints
from marutsuke.engine.metrics import qwk
from marutsuke.engine.models.bert import BertScorer
from marutsuke.engine.models.pretrained import choose_device, load
from marutsuke.engine.rubric import Item, Rubric
from marutsuke.engine.scoring import Pool, Runtime, ScorerChoice

TRAINING, SCORED, BATCH = 200, 300, 16


def ours(texts: list[str], scores: Ints, options: argparse.Namespace) -> Callable[[], Ints]:
    load(options.encoder, choose_device(options.device))
    rubric = Rubric((Item("score", tuple(range(scores.max() + 1))),))
    training = rubric.unjudged(len(texts))
    training[:TRAINING, 0] = scores[:TRAINING]
    choice = ScorerChoice("bert", None, options.encoder, options.epochs, seed=options.seed)
    scorer = BertScorer(choice, Pool(texts, "en"), Runtime(options.device))
    return lambda: scorer.score_each_way(rubric, training, ["posterior"])[0].levels[TRAINING:, 0]


def plain(texts: list[str], scores: Ints, options: argparse.Namespace) -> Callable[[], Ints]:
    """Random batches of 16, each padded to its longest answer, and the libraries' defaults."""
    torch.manual_seed(options.seed)
    device = choose_device(options.device)
    tokenizer = AutoTokenizer.from_pretrained(options.encoder)
    base = AutoModelForSequenceClassification.from_pretrained(
        options.encoder, num_labels=int(scores.max()) + 1
    ).to(device)
    tokenise = partial(tokenizer.__call__, padding=True, truncation=True, return_tensors="pt")

    def run() -> Ints:
        model = copy.deepcopy(base).train()
        rate = presets.default_learning_rate(options.encoder)
        optimiser = torch.optim.Adam(model.parameters(), rate)
        for _ in range(options.epochs):
            for rows in torch.split(torch.randperm(TRAINING), BATCH):
                inputs = tokenise([texts[row] for row in rows]).to(device)
                model(**inputs, labels=torch.tensor(scores)[rows].to(device)).loss.backward()
                optimiser.step()
                optimiser.zero_grad()
        model.eval()
        with torch.inference_mode():
            logits = [
                model(**tokenise(texts[start : start + BATCH]).to(device)).logits
                for start in range(TRAINING, len(texts), BATCH)
            ]
        return torch.cat(logits).argmax(dim=1).cpu().numpy()

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", default=presets.MINILM)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    print(f"{torch.get_num_threads()} threads\nfile     loop   wall s   CPU s    QWK")
    results: dict[str, list[tuple[float, float, float]]] = {"ours": [], "plain": []}
    for path in sorted(options.folder.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        drawn = np.random.default_rng(options.seed).permutation(len(rows))[: TRAINING + SCORED]
        texts = [rows[row]["answer"] for row in drawn]
        scores = np.array([int(rows[row]["score"]) for row in drawn])
        for loop in (ours, plain):
            run = loop(texts, scores, options)
            wall, cpu = time.perf_counter(), time.process_time()
            predicted = run()
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            kappa = qwk(predicted.astype(float), scores[TRAINING:].astype(float))
            results[loop.__name__].append((wall, cpu, kappa))
            print(
                f"{path.stem:8} {loop.__name__:5} {wall:7.1f} {cpu:7.1f} {kappa:6.3f}", flush=True
            )

    fast, slow = np.array(results["ours"]), np.array(results["plain"])
    by_wall, by_cpu = slow[:, :2].sum(axis=0) / fast[:, :2].sum(axis=0)
    print(f"Speed-up: {by_wall:.2f}× by the clock, {by_cpu:.2f}× by CPU time")
    gain = fast[:, 2] - slow[:, 2]
    print(
        f"Mean QWK: ours {fast[:, 2].mean():.3f}, plain {slow[:, 2].mean():.3f}; "
        f"standard error of the difference {gain.std(ddof=1) / np.sqrt(len(gain)):.3f}"
    )


if __name__ == "__main__":
    main()
