import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from demarcate.core import markers
from demarcate.core.rows import draw_by_group


@given(st.integers(0, 1000), st.booleans())
def test_the_test_is_scipys_mann_whitney(seed, centred):
    rng = np.random.default_rng(seed)
    values, groups = rng.poisson(0.8, (60, 6)) - float(centred), rng.choice(["a", "b", "c"], 60)
    found = markers.find_markers(sparse.csr_matrix(values), groups, pd.RangeIndex(6))
    assert len(found)
    for group, rows in found.groupby("group"):
        inside, outside = values[groups == group], values[groups != group]
        test = stats.mannwhitneyu(inside, outside, use_continuity=False, method="asymptotic")
        auc = test.statistic / len(inside) / len(outside)
        assert sorted(rows["feature"]) == list(np.flatnonzero(auc > 0.5))
        np.testing.assert_allclose(rows["auc"], auc[rows["feature"]])
        np.testing.assert_allclose(
            rows["p_adjusted"], stats.false_discovery_control(test.pvalue)[rows["feature"]]
        )
        np.testing.assert_allclose(rows["share_in"], (inside > 0).mean(axis=0)[rows["feature"]])


def test_the_fold_change_undoes_the_logarithm_and_unlabelled_rows_do_not_count():
    values = np.log1p([[8.0], [8], [2], [2], [99]])
    found = markers.find_markers(values, ["a", "a", "b", "b", None], ["gene"])
    assert found["log2_fold_change"].tolist() == pytest.approx([2])


def test_drawing_keeps_a_rare_group_whole():
    codes = np.r_[np.zeros(100_000, int), np.full(50, 2), np.full(9, -1)]
    drawn = codes[draw_by_group(codes, 1000, 0)]
    assert (drawn == 2).sum() == 50
    assert 900 < (drawn == 0).sum() < 1100
    assert drawn.min() == 0
