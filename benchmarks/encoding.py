"""Answers encoded a second, beside sentence-transformers, which must be installed for this.

    python benchmarks/encoding.py DATA/asap_sas [--encoder NAME] [--answers 400]

The folder holds CSV files with an `answer` column. Nothing is cached, and both models are warm.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sklearn.metrics.pairwise import paired_cosine_distances

from marutsuke.engine.models.encoder import embed
from marutsuke.engine.presets import MINILM
from marutsuke.engine.scoring import Runtime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--encoder", default=MINILM)
    parser.add_argument("--answers", type=int, default=400, help="distinct ones from each file")
    options = parser.parse_args()

    encoders = {
        "marutsuke": lambda texts: [e.mean for e in embed(texts, options.encoder, Runtime("cpu"))],
        "sentence-transformers": SentenceTransformer(options.encoder, device="cpu").encode,
    }
    seconds = {name: np.zeros(2) for name in encoders}
    distances: list[float] = []
    for path in sorted(options.folder.glob("*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            distinct = dict.fromkeys(row["answer"] for row in csv.DictReader(file))
        texts, vectors = list(distinct)[: options.answers], []
        for name, encode in encoders.items():
            encode(texts[:8])
            seconds[name] -= time.perf_counter(), time.process_time()
            vectors.append(encode(texts))
            seconds[name] += time.perf_counter(), time.process_time()
        distances.extend(paired_cosine_distances(*vectors))

    print(f"{len(distances)} answers, {torch.get_num_threads()} threads")
    for name, spent in seconds.items():
        by_wall, by_cpu = len(distances) / spent
        print(f"{name:22} {by_wall:5.0f} a second, {by_cpu:5.0f} a CPU second")
    same = np.mean(np.array(distances) < 1e-6)
    print(f"The same vector for {same:.1%}; sentence-transformers cuts long answers short.")


if __name__ == "__main__":
    main()
