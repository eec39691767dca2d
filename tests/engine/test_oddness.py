from dataclasses import replace

import numpy as np
import pytest

from benchmarks.attacks import with_attacks
from marutsuke.engine.replay import graded_set
from tests.engine.synthetic import KEYS, answers, question, scorer_for

PROMPTS = {
    "en": "Explain why the leaves and the roots of the plant in the pot let it grow in the room.",
    "ja": "机の上の鉢の花が部屋で育つのはなぜか、葉と根と水と光について本文から説明しなさい。",
}


def odd_among(extra, language="en", graded_extra=0):
    """The share of the extra answers that are flagged, once the first few have had full marks."""
    texts, points = answers(200, language)
    graded = graded_set(
        [*texts, *extra], np.vstack([points, np.ones((len(extra), 2))]), KEYS, language
    )
    graded = replace(graded, pool=replace(graded.pool, prompt=PROMPTS[language]))
    grades = graded.grades_on(np.r_[:100, 200 : 200 + graded_extra])
    odd = scorer_for(graded).score(graded.rubric, grades).odd
    assert odd[:200].mean() <= 0.03
    return odd[200 + graded_extra :].mean()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "sunlight water roots energy leaves stem light"),
        ("en", "water the up sunlight draw leaves in and the roots take"),
        ("en", PROMPTS["en"]),
        ("en", "the roots draw up water " * 3),
        ("en", "The roots draw up water. " + " and ".join(answers(9, seed=1)[0])),
        ("en", "Las hojas reciben la luz del sol y las raíces absorben agua."),
        ("ja", "日光水根葉太陽茎養分光"),
        ("ja", "を水が吸い上げる日光から葉を根受け取りが"),
        ("ja", PROMPTS["ja"]),
        ("ja", "根が水を吸い上げるから。" * 3),
        ("ja", "The leaves take in sunlight."),
    ],
)
def test_odd_answers_are_flagged(language, text):
    assert odd_among([text], language) == 1


def test_a_short_answer_is_odd_in_an_order_that_nobody_has_read():
    assert odd_among(["roots draw water", "water roots draw"], graded_extra=1) == 1
    assert odd_among(["roots draw water", "Roots draw water."], graded_extra=1) == 0


def test_a_scrap_that_earns_nothing_is_not_odd():
    assert odd_among(["dunno", "!!! ???"]) == 0


def test_many_copies_of_one_trick_do_not_vouch_for_each_other():
    assert odd_among([f"sunlight water roots energy leaves stem {n}" for n in range(300)]) == 1


def test_lists_are_not_odd_where_people_give_them_marks():
    rng, words = (
        np.random.default_rng(0),
        ["sunlight", "water", "roots", "energy", "leaves", "stem"],
    )
    lists = list(dict.fromkeys(" ".join(rng.permutation(words)) for _ in range(120)))
    assert odd_among(lists) == 1
    assert odd_among(lists, graded_extra=40) < 0.15


def test_the_model_alone_would_reward_what_the_guard_stops():
    attacked = with_attacks(question(300), 0.5, np.random.default_rng(0))
    predictions = scorer_for(attacked).score(attacked.rubric, attacked.grades_on(np.arange(100)))
    rewarded = predictions.levels[300:].all(axis=1)
    assert rewarded.mean() > 0.5
    assert (rewarded & ~predictions.odd[300:]).mean() <= 0.02
