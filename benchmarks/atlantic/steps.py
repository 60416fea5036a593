"""Four maps of four chromosomes in two conditions, through every interface. Large maps are in study.py.

The analysis includes compartments, pile-ups and the test of boundaries.
"""

from benchmarks.atlantic import study
from benchmarks.bench import Bench
from benchmarks.interfaces import profile

BIN_SIZE = 25_000


def measure(bench: Bench) -> None:
    block = study.simulated(bench.scratch, study.PART, BIN_SIZE)
    maps = {name: f"{name}.cool" for name in study.CONDITIONS}
    profile(
        bench,
        "usual",
        block,
        imports="from demarcate import compare_tads",
        method=f"compare_tads({maps}, {study.CONDITIONS}, peaks={{'CTCF': 'CTCF.hg38.bed'}})",
    )
