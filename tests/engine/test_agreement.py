import numpy as np
import pytest

from marutsuke.engine.agreement import drift, exact_share, inclusion_chances, severity, spread

GAPS = np.array([-2.0, -1.0, 0.0, 1.0, 2.0])
CLOSE, STRICT = [0, 0.03, 0.94, 0.03, 0], [0.03, 0.22, 0.7, 0.05, 0]


@pytest.mark.parametrize("count", [12, 100])
@pytest.mark.parametrize("chances", [CLOSE, STRICT])
def test_the_intervals_cover_the_truth(count, chances):
    samples = np.random.default_rng(0).choice(GAPS, (600, count), p=chances)
    for estimate, truth in (
        (exact_share, chances[2]),
        (lambda gaps: spread(gaps, 1), (chances @ GAPS**2) ** 0.5),
        (lambda gaps: severity(gaps, 1), chances @ GAPS),
        (lambda gaps: drift(gaps, 1), 0),
    ):
        assert np.mean([each.low <= truth <= each.high for each in map(estimate, samples)]) > 0.92


def test_a_real_change_is_told_from_noise():
    rng = np.random.default_rng(1)
    gaps = np.concatenate([rng.choice(GAPS, 150, p=CLOSE), rng.choice(GAPS, 150, p=STRICT)])
    assert drift(gaps, 1).high < 0
    assert drift(gaps[:9], 1) is None


def test_weighting_undoes_the_audits_taste_for_doubtful_answers():
    rng = np.random.default_rng(2)
    gaps = (np.arange(400) < 40).astype(float)
    weights = 1 + 5 * gaps
    chances = inclusion_chances(weights, 100)
    draws = [np.argsort(rng.exponential(size=400) / weights)[:100] for _ in range(200)]

    weighted = [exact_share(gaps[each], 1 / chances[each]).value for each in draws]
    plain = [exact_share(gaps[each]).value for each in draws]

    assert np.mean(weighted) == pytest.approx(0.9, abs=0.005)
    assert np.mean(plain) < 0.75
