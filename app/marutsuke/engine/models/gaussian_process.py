"""Equations 11 and 12 of Funayama et al. 2022: regression on the tuned encoder's features."""

import gpytorch
import numpy as np
import torch
from torch import Tensor

from marutsuke.engine.arrays import Floats

EPOCHS = 30
LEARNING_RATE = 0.1
MOST_EXAMPLES = 2000  # Fitting is cubic, so more examples than this are thinned out.
_ROWS_AT_ONCE = 512


class GaussianProcess(gpytorch.models.ExactGP):  # type: ignore[misc]
    """A constant mean, a scaled RBF kernel and Gaussian noise."""

    def __init__(self, features: Floats, targets: Floats) -> None:
        kept = np.random.default_rng(0).permutation(len(features))[:MOST_EXAMPLES]
        # GPyTorch's first length scale suits distances near 1; BERT's are tens of times that.
        spread = float(np.sqrt(2 * features.var(axis=0).sum())) or 1.0
        super().__init__(
            torch.tensor(features[kept], dtype=torch.float64) / spread,
            torch.tensor(targets[kept], dtype=torch.float64),
            gpytorch.likelihoods.GaussianLikelihood(),
        )
        self.spread = spread
        self.mean = gpytorch.means.ConstantMean()
        self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.RBFKernel())
        self.double()

    def forward(self, features: Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(features), self.kernel(features))

    def fit(self) -> "GaussianProcess":
        """Raise the marginal likelihood with the paper's optimiser and settings."""
        self.train()
        evidence = gpytorch.mlls.ExactMarginalLogLikelihood(self.likelihood, self)
        optimiser = torch.optim.Adam(self.parameters(), LEARNING_RATE)
        with gpytorch.settings.max_cholesky_size(MOST_EXAMPLES):
            for _ in range(EPOCHS):
                optimiser.zero_grad()
                (-evidence(self(*self.train_inputs), self.train_targets)).backward()
                optimiser.step()
        return self

    @torch.no_grad()
    def predict(self, features: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of the noiseless function at each row."""
        self.eval()
        mean, variance = np.empty((2, len(features)))
        # Cholesky is exact, where GPyTorch's iterative solver would let neighbours matter.
        with gpytorch.settings.max_cholesky_size(MOST_EXAMPLES), gpytorch.settings.debug(False):
            for start in range(0, len(features), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                belief = self(torch.tensor(features[rows], dtype=torch.float64) / self.spread)
                mean[rows], variance[rows] = belief.mean.numpy(), belief.variance.numpy()
        return mean, variance
