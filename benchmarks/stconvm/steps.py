"""A Visium section with all genes and 400,000 Visium HD bins, through every interface."""

from benchmarks.bench import Bench
from benchmarks.interfaces import profile
from benchmarks.stconvm import scaling
from demarcate.simulate.visium import write_visium

INPUTS = {
    "usual": {"n_spots": 4_000, "n_genes": 36_000, "depth": 5_000},
    "large": {"n_spots": 400_000, "n_genes": 18_000, "depth": 200, "fold": 2, "hd": True},
}


def measure(bench: Bench) -> None:
    for name, shape in INPUTS.items():
        write_visium(bench.scratch / name, n_domains=7, seed=11, **shape)
        sample = {"sample": name, "path": name, "labels": f"{name}/labels.tsv"}
        profile(
            bench,
            name,
            {"samples": [sample], "analyses": {"stconvm": {}}},
            imports="import torch; from demarcate import read, stconvm",
            reading=f"spots = read({name!r})",
            method="stconvm(spots, denoise=False)",
        )
    scaling.run_size(bench, scaling.SIZES[1], (1, 2))
