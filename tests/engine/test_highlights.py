import numpy as np
import pytest

from benchmarks.highlights import deletions
from marutsuke.engine.highlights import Highlighter, Sample, expected_levels, pieces, words_in
from marutsuke.engine.scoring import ScorerChoice
from tests.engine import synthetic


@pytest.mark.parametrize("language", ["en", "ja"])
def test_each_item_highlights_the_clause_that_earns_it(language):
    graded = synthetic.question(200, language)
    grades = graded.grades_on(np.arange(80))
    predictions = synthetic.scorer_for(graded).score(graded.rubric, grades)
    sample = Sample(graded.pool.texts, language)
    for chances, (earning, _) in zip(
        predictions.probabilities, synthetic.CLAUSES[language], strict=True
    ):
        highlighter = Highlighter(sample, expected_levels(chances))
        inside = []
        for text in graded.pool.texts[80:]:
            for clause in (clause for clause in earning if clause in text):
                marked = pieces(text, highlighter.spans(text))[1::2]
                assert marked
                inside += [piece in clause for piece in marked]
        assert np.mean(inside) > 0.9


@pytest.mark.parametrize("language", ["en", "ja"])
def test_deleting_the_highlights_costs_more_than_deleting_random_words(language):
    graded, choice = synthetic.question(200, language), ScorerChoice(encoder="none")
    _, highlighted, random = deletions(graded, choice, answers=40, runs=3, grades=80)
    # The earning clause is a third of these answers, so random words often hit it.
    assert highlighted > max(1.5 * random, 0.5)


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("ＳＵＮ's  ﬁre 😀 cafe\u0301!", "en", ["ＳＵＮ", "s", "ﬁre", "cafe\u0301"]),
        ("𠮷\u3000葉が、日光を\n浴びる。", "ja", ["𠮷", "葉", "が", "日光", "を", "浴びる"]),
        ("阳光DNA。", "zh", ["阳", "光", "DNA"]),
    ],
)
def test_words_are_found_where_they_were_written(text, language, words):
    assert [text[word.start : word.end] for word in words_in(text, language)] == words


def test_nothing_is_highlighted_where_no_word_makes_a_difference():
    texts, _ = synthetic.answers(50)
    highlighter = Highlighter(Sample(texts, "en"), np.ones(50))
    assert [highlighter.spans(text) for text in (texts[0], "?!", "unheard of")] == [[], [], []]
