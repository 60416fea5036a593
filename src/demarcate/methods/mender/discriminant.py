"""Linear discriminant analysis: the mixture with one covariance whose components are known."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.mixture import Floats, Mixture

_RIDGE = 1e-4
_ROWS_PER_BLOCK = 4096


def fit_discriminant(x: Floats, labels: NDArray[np.integer], n_labels: int) -> Mixture:
    """A component for each label. A label that no row has gets no weight to speak of."""
    members = sparse.csr_array((np.ones(len(x)), (labels, np.arange(len(x)))), shape=(n_labels, len(x)))
    sizes = np.bincount(labels, minlength=n_labels)
    centre = x.mean(axis=0, dtype=np.float64)
    means = members @ (x - centre) / np.maximum(sizes, 1)[:, None] + centre
    residuals = x - means[labels]
    ridge = _RIDGE * max(float(x.var(axis=0).mean()), 1e-12) * np.eye(x.shape[1])
    return Mixture(np.maximum(sizes / len(x), 1e-30), means, residuals.T @ residuals / len(x) + ridge, np.nan)


def most_probable(model: Mixture, x: NDArray[np.float32]) -> NDArray[np.int32]:
    """Each row's label, without the cost of its probabilities. `x` lies around the origin."""
    slopes = np.linalg.solve(model.covariance, model.means.T)
    offsets = np.log(model.weights) - np.einsum("dk,kd->k", slopes, model.means) / 2
    slopes, offsets = slopes.astype(np.float32), offsets.astype(np.float32)
    blocks = np.split(x, range(_ROWS_PER_BLOCK, len(x), _ROWS_PER_BLOCK))
    return np.concatenate([(block @ slopes + offsets).argmax(axis=1).astype(np.int32) for block in blocks])
