import re

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeClassifier

from marutsuke.demo.grammar import Grammar, Writer
from marutsuke.demo.questions import demo_questions, english_question, japanese_question


@pytest.fixture(scope="module", params=[(japanese_question, 1600), (english_question, 800)])
def question(request):
    generate, count = request.param
    return generate(count, seed=1)


def test_points_follow_the_phrases_that_were_chosen():
    rules = {"answer": ["<part>{|-<part>}"], "part": ["3* 1[a+1]", "0"]}
    writer = Writer(Grammar(rules=rules, max_characters=3), seed=0)
    written = [writer.write() for _ in range(200)]
    assert {text for text, *_ in written} == {"0", "1", "0-0", "0-1", "1-0", "1-1"}
    assert all(points.get("a", 0) == text.count("1") for text, points, _ in written)


def test_the_demo_is_repeatable_and_says_that_it_is_synthetic():
    japanese, english = demo_questions()
    assert [japanese, english] == demo_questions()
    assert japanese.answers[:20] != japanese_question(20, seed=1).answers
    assert "合成" in japanese.title
    assert "synthetic" in english.title
    assert len(japanese.answers) >= 1500
    assert max(len(answer.text) for answer in japanese.answers) <= 70


def test_every_level_is_used_and_no_other(question):
    for item in question.items:
        used = {answer.scores[item.key] for answer in question.answers}
        assert used == {level.points for level in item.levels}


def test_answers_vary_and_equal_answers_score_alike(question):
    scores = {}
    for answer in question.answers:
        assert not re.search(r"[<>{}\[\]|~*]", answer.text)
        assert scores.setdefault(answer.text, answer.scores) == answer.scores
    assert 0.85 < len(scores) / len(question.answers) < 0.99
    assert not any(scores[""].values())


def test_scores_can_be_learnt_but_not_perfectly(question):
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 4))
    features = vectorizer.fit_transform(answer.text for answer in question.answers)
    for item in question.items:
        points = np.array([answer.scores[item.key] for answer in question.answers], dtype=int)
        model = RidgeClassifier(alpha=0.1).fit(features[:300], points[:300])
        assert 0.75 < model.score(features[300:], points[300:]) < 0.99
