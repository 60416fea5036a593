"""CITE-seq of 10,000 cells with all genes and of a million, through every interface; and a second core."""

from benchmarks.bench import Bench
from benchmarks.interfaces import profile
from benchmarks.wnn import scaling

INPUTS = {
    "usual": {"n_cells": 10_000, "n_genes": 20_000, "depth": 4_000},
    "large": {"n_cells": 1_000_000, "n_genes": 300, "depth": 200},
}


def measure(bench: Bench) -> None:
    for name, shape in INPUTS.items():
        profile(
            bench,
            name,
            scaling.write_cells(bench, name, seed=11, **shape),
            imports="from demarcate import read, wnn",
            reading=f"cells = read('{name}.h5')",
            method="wnn(cells, umap=False)",
        )
    scaling.run_size(bench, scaling.SIZES[1], (1, 2))
