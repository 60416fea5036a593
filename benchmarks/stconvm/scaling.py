"""Time and memory on simulated Visium HD bins with an image, from a section's 4,000 to 400,000."""

from benchmarks.bench import Bench
from benchmarks.stconvm.speed import N_LAYERS, ours, record_ari
from demarcate.simulate.visium import write_visium

SIZES = (4_000, 40_000, 400_000)


def measure(bench: Bench) -> None:
    for size in SIZES:
        run_size(bench, size)


def run_size(bench: Bench, size: int) -> None:
    dataset, folder = f"simulated_{size}", bench.scratch / str(size)
    write_visium(folder, n_spots=size, n_genes=2000, n_domains=N_LAYERS, depth=200, fold=2, hd=True)
    if size == SIZES[0]:
        bench.run_unrecorded(ours(folder))
    bench.run(dataset, "demarcate", ours(folder))
    record_ari(bench, dataset, "demarcate", folder)
