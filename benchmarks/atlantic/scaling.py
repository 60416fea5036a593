"""A simulated chromosome in 5 kb bins, up to the length of chr1. Its size is the number of filled cells."""

import sys

from benchmarks.atlantic import maps
from benchmarks.bench import Bench
from demarcate.analysis.boundaries import boundary_f1
from demarcate.io.intervals import read_domains
from demarcate.simulate.contacts import plant_tads, write_cool

LENGTHS = (2_490_000, 24_900_000, 249_000_000)
BIN_SIZE = 5_000
# About the depth of the deepest GM12878 maps.
CONTACTS_PER_MB = 800_000


def measure(bench: Bench) -> None:
    for length in LENGTHS:
        run_length(bench, length)


def run_length(bench: Bench, length: int) -> None:
    path, out, planted = bench.scratch / "planted.cool", bench.scratch / "tads.bed", plant_tads(length, 0)
    dataset = f"simulated_{write_cool(path, {'chr1': planted}, BIN_SIZE, CONTACTS_PER_MB, 0)}"
    command = [sys.executable, "-c", maps.CALL, path, BIN_SIZE, "default", out]
    if length == LENGTHS[0]:
        bench.run_unrecorded(command)
    bench.run(dataset, "demarcate", command)
    found = read_domains(out)[["start", "end"]].to_numpy()
    bench.record(dataset, "demarcate", "boundary_f1", boundary_f1(found, planted.boundaries, BIN_SIZE))
