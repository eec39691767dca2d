import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from marutsuke.engine.metrics import qwk


def test_qwk_is_cohen_s_on_evenly_spaced_levels():
    rng = np.random.default_rng(0)
    first = rng.integers(4, size=200)
    second = np.clip(first + rng.integers(-1, 3, size=200), 0, 3)
    assert qwk(first, second) == pytest.approx(
        cohen_kappa_score(first, second, weights="quadratic")
    )
