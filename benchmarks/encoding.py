"""New answers encoded and scored a second, beside sentence-transformers with the same model.

    python -m benchmarks.encoding DATA/asap_sas [--only q01,q05]

Both sides feed the default scorer, which learns from 250 grades and scores every answer. Nothing
is cached, and both models are loaded beforehand. Needs the `benchmarks` extra.
"""

import time
from collections import defaultdict
from statistics import fmean

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.graded_sets import arguments, print_row, questions
from marutsuke.engine.evaluation import evaluate
from marutsuke.engine.models.encoder import embed
from marutsuke.engine.models.kernel import KernelScorer
from marutsuke.engine.models.meaning import Halved, Meanings, radial_features
from marutsuke.engine.models.scorers import make_scorer
from marutsuke.engine.presets import default_encoder
from marutsuke.engine.scoring import Pool, Runtime, Scorer, ScorerChoice
from marutsuke.engine.snapshot import PAPER_SAMPLE

UNCACHED = Runtime("cpu")


def main() -> None:
    args = arguments(__doc__, runs=10).parse_args()
    sets = [graded for _, graded in questions(args)]
    name = args.encoder or default_encoder(sets[0].pool.language)
    peer = SentenceTransformer(name, device="cpu")
    peer.encode(sets[0].pool.texts[:8])
    embed(sets[0].pool.texts[:8], name, UNCACHED)

    def ours(pool: Pool) -> Scorer:
        return make_scorer(ScorerChoice(encoder=name), pool, UNCACHED)

    def theirs(pool: Pool) -> Scorer:
        whole = radial_features(peer.encode(list(pool.texts)))
        return KernelScorer(pool, Meanings(whole, phrases=Halved([np.zeros((len(pool.texts), 0))])))

    seconds, qwks = defaultdict(lambda: np.zeros(2)), defaultdict(list)
    for graded in sets:
        grades = min(PAPER_SAMPLE, len(graded.levels) // 2)
        for side, make in {"marutsuke": ours, "sentence-transformers": theirs}.items():
            seconds[side] -= time.perf_counter(), time.process_time()
            scorer = make(graded.pool)
            scorer.score(graded.rubric, graded.grades_on(np.arange(grades)))
            seconds[side] += time.perf_counter(), time.process_time()
            qwks[side] += [evaluate(graded, scorer, grades, seed).qwk for seed in range(args.runs)]

    answers = sum(len(graded.levels) for graded in sets)
    print_row(
        [f"{answers} answers, {torch.get_num_threads()} threads", "a second", "a CPU second", "QWK"]
    )
    for side, spent in seconds.items():
        print_row([side, *np.round(answers / spent).astype(int), fmean(qwks[side])])


if __name__ == "__main__":
    main()
