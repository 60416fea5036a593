"""What further threads share out gives the results of one thread."""

import anndata
import numpy as np
import pandas as pd
import pytest

import demarcate
from demarcate.methods.hgsurvnet.patient import build_patients
from demarcate.methods.hgsurvnet.settings import ModelSettings
from demarcate.simulate.contacts import plant_tads, write_cool
from demarcate.simulate.multimodal import simulate_cite_seq
from demarcate.simulate.survival import simulate_bags, simulate_outcomes


def chromosomes(folder):
    genome = {f"chr{number}": plant_tads(number * 4_000_000, number) for number in (4, 1, 3, 2)}
    write_cool(folder / "map.cool", genome, 50_000, 50_000, 0)
    return demarcate.atlantic(folder / "map.cool").boundaries


def modalities_and_resolutions(_):
    runs = {f"run{run}": simulate_cite_seq(300, n_genes=200, batch_effect=0.3, run=run) for run in (0, 1)}
    cells = anndata.concat(runs, label="batch", merge="same", index_unique="-")
    demarcate.wnn(cells, batch_key="batch", resolution=[0.1, 3], umap=False)
    assert cells.obs["cluster"].nunique() < cells.obs["cluster_at_3"].nunique()
    return cells.obs


def patients(_):
    bags = {bag.slide: bag for bag in simulate_bags(simulate_outcomes(9, 0), 50, 16, 0)}
    built = build_patients({slide: [slide] for slide in bags}, bags.get, ModelSettings())
    return pd.DataFrame(np.r_[one.readout, one.parts[0].nodes_of_edges.indices] for one in built)


@pytest.mark.parametrize("compute", [chromosomes, modalities_and_resolutions, patients])
def test_three_threads_give_the_results_of_one(compute, tmp_path, monkeypatch):
    results = []
    for threads in "13":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        results.append(compute(tmp_path))
    assert len(results[0]) > 5
    pd.testing.assert_frame_equal(*results, check_exact=True)
