"""Synthetic predicate-argument annotations with simulated gaze. They test code, and no claim."""

import numpy as np

EASY, HARD = ["読ん", "買っ", "運ん"], "かしずい"


def annotation(annotator, number, verb="読ん", wrong=False, wavers=False, seconds=2.0):
    """One sentence, whose subject is token 0. Token 2 is its rival."""
    chosen = 2 if wrong else 0
    looks = [4, *([0, 2] * 3 if wavers else []), chosen, 4]
    return {
        "annotator": annotator,
        "document": f"text {number}",
        "tokens": [
            ["先生", "が", "本", "を", verb, "た" if verb in ("買っ", HARD) else "だ", "。"]
        ],
        "targets": [[4, 5]],
        "candidates": [[0, 1], [2, 3]],
        "decisions": [
            {
                "target": [4, 5],
                "label": "ガ",
                "chosen": [chosen, chosen + 1],
                "right": [[0, 1]],
                "start": 0,
                "end": 1000 * seconds,
            }
        ],
        "fixations": [{"at": 100 * step, "token": token} for step, token in enumerate(looks)],
    }


def annotator(name, count, seed=0):
    """Errs on one verb, and after wavering. The chosen word gives nothing away."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        hard, wavers = rng.random(2) < 0.2
        line = annotation(name, number, HARD if hard else rng.choice(EASY), wavers=wavers)
        line["decisions"][0]["end"] = rng.uniform(1000, 5000)
        if hard or wavers:
            line["decisions"][0]["right"] = [[2, 3]]
        yield line
