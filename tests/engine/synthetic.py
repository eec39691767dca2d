"""Synthetic graded answers, and snapshots of batches that hold them."""

from dataclasses import replace

import numpy as np

from marutsuke.engine.models.scorers import make_scorer
from marutsuke.engine.replay import graded_set
from marutsuke.engine.scoring import Runtime, ScorerChoice
from marutsuke.engine.simulation import Simulation
from marutsuke.engine.snapshot import Policy

# For each language: openings, then for each item the clauses that earn it and those that do not.
OPENINGS = {
    "en": ["I think that", "It is because", "My answer is that", "We saw that", "The text says"],
    "ja": ["私の考えでは、", "本文によると、", "つまり、", "理由は、", "実験から分かるように、"],
}
CLAUSES = {
    "en": [
        (
            ["the leaves take in sunlight", "light from the sun gives it energy"],
            ["the leaves are very green", "the pot stands on a table", "it likes the room"],
        ),
        (
            ["the roots draw up water", "water rises through the stem"],
            ["the soil is dark brown", "somebody talks to it", "the flowers smell nice"],
        ),
    ],
    "ja": [
        (
            ["葉が日光を受け取り", "太陽の光が養分の元になり"],
            ["葉がとても緑色で", "鉢が机の上にあり", "部屋が広くて"],
        ),
        (
            ["根が水を吸い上げるから", "水が茎を通って届くから"],
            ["土が黒いから", "人が話しかけるから", "花の香りが良いから"],
        ),
    ],
}
KEYS = ["light", "water"]


def answers(count, language="en", slips=0.01, seed=0):
    """Distinct texts, and their points on two items. A share of the decisions are slips."""
    rng = np.random.default_rng(seed)
    earned = rng.random((count, 2)) < 0.5
    texts = []
    for number, row in enumerate(earned):
        first, second = (
            rng.choice(clauses[0 if right else 1])
            for right, clauses in zip(row, CLAUSES[language], strict=True)
        )
        opening = rng.choice(OPENINGS[language])
        pattern = "{} {} and {}. ({})" if language == "en" else "{}{}、{}。（{}）"
        texts.append(pattern.format(opening, first, second, number))
    return texts, (earned ^ (rng.random(earned.shape) < slips)).astype(float)


def question(count, language="en", **options):
    return graded_set(*answers(count, language, **options), KEYS, language)


def scorer_for(graded):
    return make_scorer(ScorerChoice(encoder="none"), graded.pool, Runtime())


def uploaded(graded, **policy):
    return Simulation(graded, None, Policy(**policy), seed=0).snapshot


def with_grades(snapshot, graded, units, random=False):
    levels, marks = snapshot.graded.copy(), snapshot.random.copy()
    levels[units], marks[units] = graded.levels[units], random
    return replace(snapshot, graded=levels, random=marks)


def refitted(snapshot, scorer):
    return replace(snapshot, predictions=scorer.score(snapshot.rubric, snapshot.graded))


def save(path, texts, columns):
    rows = zip(range(len(texts)), texts, *columns.values(), strict=True)
    lines = [",".join(map(str, row)) for row in [["id", "answer", *columns], *rows]]
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)
