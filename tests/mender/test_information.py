from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from demarcate.methods.mender.information import merge_by_information


def test_each_merge_keeps_the_most_information():
    rng = np.random.default_rng(0)
    labels = rng.integers(6, size=900)
    states = np.array([rng.choice(5, p=shares) for shares in rng.dirichlet(np.ones(5), 6)[labels]])
    path = merge_by_information(states[:, None], labels, 6)
    for left in range(6, 1, -1):
        before, after = path[left - 1][labels], path[left - 2][labels]
        options = (np.where(before == b, a, before) for a, b in combinations(range(left), 2))
        assert set(after) == set(range(left - 1))
        assert mutual_info_score(states, after) == pytest.approx(
            max(mutual_info_score(states, o) for o in options)
        )
