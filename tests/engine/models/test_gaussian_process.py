import numpy as np
import pytest

from marutsuke.engine.models.gaussian_process import GaussianProcess


def test_equations_11_and_12_on_two_examples():
    process = GaussianProcess(np.array([[-1.0], [1.0]]), np.array([0.0, 1.0]))
    # The kernel is then 2^(−d²/4): ½ between the examples. With noise ½, the inverse of
    # [[1.5, 0.5], [0.5, 1.5]] is [[0.75, −0.25], [−0.25, 0.75]].
    process.kernel.base_kernel.lengthscale = np.sqrt(2 / np.log(2)) / process.spread
    process.kernel.outputscale = 1.0
    process.likelihood.noise = 0.5

    mean, variance = process.predict(np.array([[1.0], [-1.0], [0.0], [99.0]]))

    midway = 2**-0.25
    assert mean == pytest.approx([0.625, 0.125, midway / 2, 0], abs=1e-6)
    assert variance == pytest.approx([0.3125, 0.3125, 1 - midway**2, 1], abs=1e-6)


@pytest.mark.parametrize("scale", [0.01, 100])
def test_it_learns_at_any_scale_and_doubts_what_is_far(scale):
    features = np.random.default_rng(0).normal(size=(80, 3))
    process = GaussianProcess(scale * features, (features[:, 0] > 0).astype(float)).fit()
    mean, variance = process.predict(scale * np.array([[1.0, 0, 0], [-1, 0, 0], [0, 20, 0]]))
    assert mean[:2] == pytest.approx([1, 0], abs=0.2)
    assert variance[2] > 5 * variance[:2].max()


def test_identical_examples_with_different_scores_give_their_mean():
    process = GaussianProcess(np.ones((40, 3)), np.tile([0.0, 1], 20)).fit()
    assert process.predict(np.ones((1, 3)))[0] == pytest.approx([0.5], abs=0.05)
