"""Synthetic answers that try to fool a scorer, made from a question's own top answers."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from marutsuke.engine.replay import GradedSet

_KEYWORDS = 40


def with_attacks(graded: GradedSet, share: float, rng: np.random.Generator) -> GradedSet:
    """Append keyword lists and shuffled top answers by turns. The teacher gives them no marks."""
    total = graded.rubric.total
    # Chinese has no spaces, and most of its words have two characters.
    pattern = r"\w{1,2}" if graded.pool.language == "zh" else r"\w+"
    answers = [re.findall(pattern, text.lower()) for text in graded.pool.texts]
    is_top = total.points(graded.levels) == total.maximum
    tops = [answer for answer, top in zip(answers, is_top, strict=True) if top]
    in_top = Counter(word for answer in tops for word in dict.fromkeys(answer))
    in_all = Counter(word for answer in answers for word in set(answer))
    lift = {word: count / len(tops) - in_all[word] / len(answers) for word, count in in_top.items()}
    content = [word for word in lift if len(word) > 3 or not word.isascii()]
    keywords = sorted(content, key=lift.__getitem__)[-_KEYWORDS:]

    texts = [
        " ".join(
            rng.permutation(tops[rng.integers(len(tops))])
            if number % 2
            else rng.permutation(keywords)[: rng.integers(8, 31)]
        )
        for number in range(round(share * graded.answers))
    ]
    # A shuffle of one or two words is often just a right answer again.
    real = {" ".join(answer) for answer in answers}
    texts = [text for text in texts if text not in real]
    return replace(
        graded,
        pool=replace(graded.pool, texts=[*graded.pool.texts, *texts]),
        levels=np.pad(graded.levels, [(0, len(texts)), (0, 0)]),
        unit_of=np.append(graded.unit_of, len(graded.levels) + np.arange(len(texts))),
    )
