"""A Visium section with all genes and 100,000 Visium HD bins, through every interface."""

from benchmarks.bench import Bench
from benchmarks.interfaces import profile
from demarcate.simulate.visium import write_visium

LARGE = 100_000


def measure(bench: Bench) -> None:
    _profile(bench, "usual", {"n_spots": 4_000, "n_genes": 36_000, "depth": 5_000})
    large = {"n_spots": LARGE, "n_genes": 18_000, "depth": 200, "fold": 2, "hd": True}
    _profile(bench, "large", large, launchers=["snakemake"], second_core=True)


def _profile(bench: Bench, name: str, shape: dict, **options) -> None:
    write_visium(bench.scratch / name, n_domains=7, seed=11, **shape)
    sample = {"sample": name, "path": name, "labels": f"{name}/labels.tsv"}
    profile(
        bench,
        name,
        {"samples": [sample], "analyses": {"stconvm": {}}},
        **options,
        imports="from demarcate import read, stconvm",
        reading=f"spots = read({name!r})",
        method="stconvm(spots, denoise=False)",
    )
