import numpy as np
import pytest
from scipy import sparse

from demarcate.core.pca import fit_pca


@pytest.mark.parametrize(("width", "depth"), [(40, 2), (300, 0.04), (900, 0.04), (5100, 0.04)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
def test_scores_match_the_svd_of_scaled_and_clipped_values(width, depth, form):
    rng = np.random.default_rng(0)
    values = rng.poisson(depth * rng.gamma(1, 1, (4, width))[rng.choice(4, 200, p=[0.4, 0.3, 0.2, 0.1])])
    values[:, 3] = 2
    deviations = values.std(axis=0, ddof=1)
    scaled = np.minimum((values - values.mean(axis=0)) / np.where(deviations > 0, deviations, 1), 5)
    left, singular, _ = np.linalg.svd(scaled, full_matrices=False)
    model = fit_pca(form(values), 3, clip=5)
    np.testing.assert_allclose(abs(model.project(form(values))), abs(left * singular)[:, :3], atol=0.01)
    np.testing.assert_allclose(model.variances, singular[:3] ** 2 / 199, rtol=1e-4)


def test_there_are_no_more_components_than_the_data_has():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50, 2)) @ rng.normal(size=(2, 9))
    assert fit_pca(values, 30, scale=False).loadings.shape == (9, 2)
