"""Gaussian process regression on a weighted sum of the views' kernels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize, sparse

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.models.features import View

MOST_LABELS = 2500
"""Time is cubic and memory quadratic in the labels, so more than this are never regressed on."""

_TUNING_LABELS = 400
_CONSTANT = 4.0  # The prior variance of the targets' mean.
_USUAL_NOISE = 0.3
_LEAST_NOISE = 0.05  # Near-identical answers would drive it to zero and break the factorisation.
_LOG_WEIGHT_SPREAD = 0.5


@dataclass(frozen=True)
class KernelWeights:
    views: Floats
    noise: float


class Regression:
    """Keeps the kernels among labelled rows, so that a refit pays only for its new rows."""

    def __init__(self, views: Sequence[View]) -> None:
        self._views = views
        self._rows: Ints = np.empty(0, int)
        self._kernels = np.empty((len(views), 0, 0), np.float32)

    def tune(self, rows: Ints, targets: Floats) -> KernelWeights:
        """The most probable weights, by marginal likelihood and a prior around the usual ones."""
        slots = self._slots(rows)[:_TUNING_LABELS]
        kernels = self._kernels[:, slots[:, None], slots].reshape(len(self._views), -1)
        targets = targets[:_TUNING_LABELS]
        targets = (targets - targets.mean(axis=0)) / np.maximum(targets.std(axis=0), 1e-6)
        labels, outputs = targets.shape
        usual = np.log([*(view.usual_weight for view in self._views), _USUAL_NOISE])

        def cost(log_weights: Floats) -> tuple[float, Floats]:
            weights = np.exp(log_weights)
            kernel = (weights[:-1].astype(np.float32) @ kernels).reshape(labels, labels)
            root = _inverse_root(kernel, weights[-1])
            precision = root.T @ root
            dual = precision @ targets
            slope = (precision - dual @ dual.T / outputs) / 2
            gradient = weights * np.r_[kernels @ slope.ravel().astype(np.float32), slope.trace()]
            misfit = np.sum(dual * targets) / (2 * outputs) - np.log(root.diagonal()).sum()
            drift = (log_weights - usual) / _LOG_WEIGHT_SPREAD
            return misfit + drift @ drift / 2, gradient + drift / _LOG_WEIGHT_SPREAD

        bounds = [(-7.0, 3.0)] * len(self._views) + [(np.log(_LEAST_NOISE), 1.0)]
        best = optimize.minimize(
            cost,
            usual,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            tol=1e-3,
            options={"maxfun": 15},
        )
        return KernelWeights(np.exp(best.x[:-1]), float(np.exp(best.x[-1])))

    def predict(self, rows: Ints, targets: Floats, weights: KernelWeights) -> Floats:
        """Predict the whole pool. Each of `rows` is predicted as if it had been left out."""
        slots = self._slots(rows)
        kernel = np.tensordot(weights.views.astype(np.float32), self._kernels, 1)[slots][:, slots]
        root = _inverse_root(kernel, weights.noise)
        dual = root.T @ (root @ targets)
        predicted = _CONSTANT * dual.sum(axis=0) + sum(
            weight * (view.features @ (view.features[rows].T @ dual.astype(np.float32)))
            for weight, view in zip(weights.views, self._views, strict=True)
        )
        predicted[rows] = targets - dual / np.einsum("ij,ij->j", root, root)[:, None]
        return np.asarray(predicted)

    def _slots(self, rows: Ints) -> Ints:
        """Where the rows' kernels are kept, after computing those that are missing."""
        if len(np.union1d(self._rows, rows)) > MOST_LABELS:
            kept = np.flatnonzero(np.isin(self._rows, rows))
            self._rows, self._kernels = self._rows[kept], self._kernels[:, kept[:, None], kept]
        new = np.setdiff1d(rows, self._rows)
        if len(new):
            old = len(self._rows)
            self._rows = np.concatenate([self._rows, new])
            self._kernels = np.pad(self._kernels, [(0, 0), (0, len(new)), (0, len(new))])
            for kernel, view in zip(self._kernels, self._views, strict=True):
                block = view.features[self._rows] @ view.features[new].T
                kernel[:, old:] = block.toarray() if sparse.issparse(block) else block
                kernel[old:, :old] = kernel[:old, old:].T
        order = np.argsort(self._rows)
        return order[np.searchsorted(self._rows, rows, sorter=order)]


def _inverse_root(kernel: Floats, noise: float) -> Floats:
    """The inverse Cholesky factor of the labels' covariance."""
    covariance = kernel.astype(float) + _CONSTANT
    covariance[np.diag_indices(len(kernel))] += noise
    factor = linalg.cholesky(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    return np.asarray(linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])
