"""Domains in shuffled sections. shuffled_tissue.py says what counts as a finding."""

from functools import partial

import pandas as pd
from anndata import AnnData

import demarcate
from benchmarks.bench import Bench
from benchmarks.shuffled_tissue import record_banksy, record_ours
from benchmarks.stconvm.trust import PLAIN, her2st


def measure(bench: Bench) -> None:
    components = demarcate.read(bench.data / "visium/dlpfc/151673/pca200.h5ad")
    record_ours(bench, "151673", components, partial(_domains, features="X"))
    record_ours(bench, "her2st_A1", counts := her2st(bench, "A1"), _domains)
    record_banksy(bench, "her2st_A1", counts, "visium")


def _domains(spots: AnnData, seed: int, features: str | None = None) -> pd.Series:
    """The test of structure sees only the 30 leading components, so the rest are spared."""
    demarcate.stconvm(spots, **PLAIN, features=features, n_pcs=30, network=False, seed=seed)
    return spots.obs["stconvm"]
