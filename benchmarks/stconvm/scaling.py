"""Time and memory on simulated Visium HD bins with an image, from a section's 4,000 to 400,000."""

from benchmarks.bench import Bench
from benchmarks.stconvm.runs import run_ours
from demarcate.simulate.visium import write_visium

SIZES = (4_000, 40_000, 400_000)
_N_DOMAINS = 7


def measure(bench: Bench) -> None:
    for size in SIZES:
        folder = bench.scratch / str(size)
        write_visium(folder, n_spots=size, n_genes=2000, n_domains=_N_DOMAINS, depth=200, fold=2, hd=True)
        run_ours(bench, f"simulated_{size}", folder, _N_DOMAINS)
        if size == SIZES[1]:
            run_ours(bench, f"simulated_{size}", folder, _N_DOMAINS, threads=2)
