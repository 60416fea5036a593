import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from demarcate.core.mixture import most_likely_mixture


def blobs(seed=0):
    rng = np.random.default_rng(seed)
    points = 3 * rng.normal(size=(3, 4))[rng.integers(3, size=600)] + rng.normal(size=(600, 4))
    return points @ rng.normal(size=(4, 4)) + 1000


def fit(x, n_components=3, starts=5):
    return most_likely_mixture(x, n_components, rng=np.random.default_rng(0), starts=starts)


def test_likelihood_and_posteriors_follow_from_the_parameters():
    x = blobs()
    mixture = fit(x)
    joint = np.log(mixture.weights) + np.column_stack(
        [multivariate_normal(mean, mixture.covariance).logpdf(x) for mean in mixture.means]
    )
    assert mixture.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum(), abs=0.05)
    np.testing.assert_allclose(mixture.posteriors(x), softmax(joint, axis=1), atol=1e-4)


def test_the_optimum_is_scikit_learns():
    x = blobs()
    peer = GaussianMixture(3, covariance_type="tied", n_init=5, tol=1e-7, random_state=0).fit(x)
    assert fit(x).log_likelihood == pytest.approx(peer.score(x) * len(x), abs=0.1)


@given(st.floats(1e-3, 1e3))
def test_neither_the_unit_nor_a_constant_column_changes_the_labels(unit):
    x = blobs()
    changed = np.column_stack([x * unit, np.ones(len(x))])
    labels = [fit(values, starts=1).posteriors(values).argmax(axis=1) for values in (x, changed)]
    assert (labels[0] == labels[1]).mean() > 0.99


def test_the_mixture_reaches_mclusts_best_likelihood(data):
    table = pd.read_csv(data / "visium/mclust_reference_151674.tsv.gz", sep="\t")
    assert round(fit(table.filter(regex=r"^z\d").to_numpy(), 7, starts=60).log_likelihood, 1) >= 21083.5
