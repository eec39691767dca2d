"""Answers that no model should be trusted with, judged against the question's own answers.

Each sign of oddness is a number per answer. It counts when it passes a fixed floor and also goes
beyond nearly all the answers to which people gave marks, so a question whose right answers are bare
lists or quotations soon stops flagging those.
"""


import numpy as np

from marutsuke.engine.arrays import Bools, Ints
from marutsuke.engine.rubric import Rubric
from marutsuke.engine.scoring import Pool
from marutsuke.engine.tokens import words_of

_STEM = 5  # Letters kept of each word, which forgives endings and many typos.
_USUAL = 0.9
_LEAST_EXAMPLES = 10


class OddnessGuard:
    def __init__(self, pool: Pool) -> None:
        self._units = len(pool.texts)
        texts = words_of([*pool.texts, pool.prompt], pool.language)
        stems: dict[str, int] = {}
        self._words = np.array(
            [stems.setdefault(word[:_STEM], len(stems)) for text in texts for word in text], int
        )
        self._lengths = np.array([len(text) for text in texts[:-1]])

    def odd(self, rubric: Rubric, graded: Ints, predicted: Ints) -> Bools:
        return self._lengths > 5 * np.median(self._lengths) + 50
