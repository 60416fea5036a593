"""Domains in a shuffled slice of counts or of given types. shuffled_tissue.py says what a finding is."""

from functools import partial

import pandas as pd
from anndata import AnnData

import demarcate
from benchmarks.bench import Bench
from benchmarks.mender.tissues import TISSUES
from benchmarks.shuffled_tissue import record_banksy, record_ours


def measure(bench: Bench) -> None:
    record_ours(bench, "types", _first_slice(bench, "osmfish"), partial(_domains, states="cell_type"))
    record_ours(bench, "counts", counts := _first_slice(bench, "mpfc"), _domains)
    record_banksy(bench, "counts", counts, "cells")


def _first_slice(bench: Bench, tissue: str) -> AnnData:
    cells = TISSUES[tissue].read(bench.data)[0]
    return cells[cells.obs["slice"] == cells.obs["slice"].iloc[0]].copy()


def _domains(cells: AnnData, seed: int, states: str | None = None) -> pd.Series:
    demarcate.mender(cells, states=states, seed=seed)
    return cells.obs["mender"]
