import numpy as np
import pytest

from marutsuke.engine.slips.annotations import Annotation
from marutsuke.engine.slips.cases import cases_of
from marutsuke.engine.slips.detectors import Case, cross_validate
from tests.engine.slips.simulated import annotator


def test_each_detector_finds_the_errors_that_its_features_show():
    lines = map(Annotation.model_validate, annotator("A0", 400))
    cases = [case for line in lines for case in cases_of(line)]
    results = cross_validate(cases)
    assert results["flag all"].recall == 1
    assert results["flag all"].precision == pytest.approx(np.mean([case.wrong for case in cases]))
    assert results["time"].f < results["flag all"].f + 0.05
    for half in results["ling"], results["gaze"]:
        assert half.precision == 1
        assert 0.4 < half.recall < 0.7
    assert results["ling+gaze"].f == 1
    assert results["ling-or-gaze"].f > 0.95


def test_time_finds_slow_errors_and_nothing_is_learnt_from_the_test_fold():
    wrong = np.random.default_rng(0).random(200) < 0.3
    results = cross_validate(
        [Case(each, 1 + 5 * each, {f"only in {row}": 1}, {}) for row, each in enumerate(wrong)]
    )
    assert results["time"].f == 1
    assert results["ling"].f == results["gaze"].f == 0


@pytest.mark.parametrize(("errors", "expected"), [(0, (0, 0, 0)), (2, (0.2, 1, 1 / 3))])
def test_an_annotator_who_hardly_errs(errors, expected):
    cases = [Case(row < errors, 1, {}, {}) for row in range(10)]
    assert cross_validate(cases)["flag all"] == pytest.approx(expected)
