"""A simulated chromosome in 5 kb bins, up to the length of chr1. Its size is the number of filled cells."""

import sys

from benchmarks.atlantic import maps
from benchmarks.bench import Bench
from demarcate.io.intervals import read_domains
from demarcate.metrics.boundaries import boundary_f1
from demarcate.simulate.contacts import plant_tads, write_cool

LENGTHS = (2_490_000, 24_900_000, 249_000_000)
BIN_SIZE = 5_000
# About the depth of the deepest GM12878 maps.
CONTACTS_PER_MB = 800_000


def measure(bench: Bench) -> None:
    path, out = bench.scratch / "planted.cool", bench.scratch / "tads.bed"
    command = [sys.executable, "-c", maps.CALL, path, BIN_SIZE, "default", out]
    for length in LENGTHS:
        planted = plant_tads(length, 0)
        dataset = f"simulated_{write_cool(path, {'chr1': planted}, BIN_SIZE, CONTACTS_PER_MB, 0)}"
        bench.run(dataset, "demarcate", command)
        found = read_domains(out)[["start", "end"]].to_numpy()
        bench.record(dataset, "demarcate", "boundary_f1", boundary_f1(found, planted.boundaries, BIN_SIZE))
    bench.run(dataset, "demarcate:2_threads", command, threads=2)
