"""How many domains the data support."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from demarcate.core.domains_consensus import fit_ensemble
from demarcate.core.mixture import Floats, rows_to_fit

_NUMBERS = (*range(2, 13), 14, 16, 20, 25)
_STARTS = 4
_MOST_ROWS = 4000
_FEWEST_ROWS_A_DOMAIN = 15


def weigh_numbers(
    x: Floats,
    features: Floats,
    *,
    surplus: float | Sequence[float],
    seed: int,
    graph: sparse.csr_array | None = None,
) -> pd.DataFrame:
    """Score each number of domains by how much the domains explain and how well they recur.

    `explained`, the share of the embedding's variance, grows until the real domains are all found.
    `stability`, the overlap between starts, falls once domains are cut arbitrarily.
    The score is their product.
    """
    rng = np.random.default_rng(seed)
    rows = rows_to_fit(len(x), rng, _MOST_ROWS)
    x, features = x[rows] - x[rows].mean(axis=0), features[rows]
    graph = None if graph is None else graph[rows][:, rows]
    numbers = [n for n in _NUMBERS if n * _FEWEST_ROWS_A_DOMAIN <= len(x)] or [1]
    records = []
    for n_domains in numbers:
        ensemble = fit_ensemble(x, features, n_domains, surplus=surplus, starts=_STARTS, rng=rng, graph=graph)
        members = np.eye(n_domains)[ensemble.posteriors(x).argmax(axis=1)]
        between = ((members.T @ x) ** 2).sum(axis=1) / np.maximum(members.sum(axis=0), 1)
        records.append((n_domains, ensemble.stability, between.sum() / max((x**2).sum(), 1e-20)))
    evidence = pd.DataFrame(records, columns=["n_domains", "stability", "explained"])
    evidence["score"] = evidence["stability"] * evidence["explained"]
    evidence["chosen"] = evidence.index == evidence["score"].idxmax()
    return evidence
