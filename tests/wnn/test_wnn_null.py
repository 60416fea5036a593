import json

import numpy as np
import pytest
from anndata import AnnData

from demarcate.io.counts.tenx_h5 import write_10x_h5
from demarcate.simulate.tissue import draw_counts, marker_profiles


@pytest.mark.parametrize(("n_kinds", "is_doubted"), [(1, True), (3, False)])
def test_the_report_doubts_the_clusters_of_cells_of_one_kind(run_config, tmp_path, n_kinds, is_doubted):
    rng = np.random.default_rng(0)
    cells = AnnData(draw_counts(marker_profiles(n_kinds, 300, 6, rng), np.arange(450) % n_kinds, 1000, rng))
    cells.var_names = [f"gene{number}" for number in range(300)]
    write_10x_h5(cells, tmp_path / "cells.h5")
    block = {"samples": [{"sample": "s", "path": "cells.h5"}], "analyses": {"wnn": {"modalities": ["rna"]}}}
    results = run_config({"datasets": {"d": block}}, tmp_path)
    headline = json.loads((results / "d/wnn/summary.json").read_text())["headline"]
    assert ("arbitrary" in headline) == is_doubted, headline
