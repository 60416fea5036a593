import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

from demarcate.simulate.tissue import draw_counts, marker_profiles


@pytest.fixture(scope="session")
def stripes():
    """Makes a slice of three stripes, each with a cell type of its own among two common ones."""

    def make(seed=0, n_cells=1200, n_axes=2, borders=(1 / 3, 2 / 3), gene_bias=0.0):
        rng = np.random.default_rng(seed)
        places = rng.random((n_cells, n_axes))
        layers = np.digitize(places[:, -1], borders)
        types = np.where(rng.random(n_cells) < 0.7, layers, rng.integers(3, 5, n_cells))
        profiles = marker_profiles(5, 40, 8, np.random.default_rng(0)) * rng.lognormal(0, gene_bias, 40)
        counts = draw_counts(profiles / profiles.sum(axis=1, keepdims=True), types, 80, rng)
        obs = pd.DataFrame(
            {"layer": np.array(["low", "middle", "top"])[layers], "type": np.array([*"abcde"])[types]},
            [f"cell{number}" for number in range(n_cells)],
        )
        cells = AnnData(sparse.csr_matrix(counts, dtype=np.float32), obs=obs.astype("category"))
        cells.var_names = [f"gene{number}" for number in range(40)]
        cells.obsm["spatial"] = places * 20 * n_cells ** (1 / n_axes)
        return cells

    return make
