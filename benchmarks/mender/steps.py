"""Xenium folders of 100,000 and a million cells, through every interface; and a second core."""

from benchmarks.bench import Bench
from benchmarks.interfaces import profile
from benchmarks.mender import scaling
from demarcate.simulate.xenium import write_xenium

CELLS = {"usual": 100_000, "large": 1_000_000}


def measure(bench: Bench) -> None:
    for name, n_cells in CELLS.items():
        write_xenium(bench.scratch / name, n_cells=n_cells, n_genes=400, n_domains=8, depth=150, seed=11)
        sample = {"sample": name, "path": name, "labels": f"{name}/labels.tsv"}
        profile(
            bench,
            name,
            {"samples": [sample], "analyses": {"mender": {}}},
            imports="from demarcate import mender, read",
            reading=f"cells = read({name!r})",
            method="mender(cells)",
        )
    scaling.run_size(bench, scaling.SIZES[1], (1, 2))
