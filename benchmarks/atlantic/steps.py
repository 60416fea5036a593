"""A genome of 23 chromosomes at 50 kb and at 10 kb, through every interface."""

import numpy as np

from benchmarks.atlantic import scaling
from benchmarks.bench import Bench
from benchmarks.interfaces import profile
from demarcate.simulate.contacts import plant_tads, write_cool, write_peaks

BIN_SIZES_AND_DEPTHS = {"usual": (50_000, 50_000), "large": (10_000, 150_000)}
MEGABASES = np.linspace(230, 40, 23, dtype=int).tolist()


def measure(bench: Bench) -> None:
    scaling.run_length(bench, scaling.LENGTHS[-1], (1, 2))
    genome = {f"chr{number}": plant_tads(size * 10**6, number) for number, size in enumerate(MEGABASES, 1)}
    write_peaks(bench.scratch / "CTCF.bed", genome, 0.85, seed=11)
    for name, shape in BIN_SIZES_AND_DEPTHS.items():
        write_cool(bench.scratch / f"{name}.cool", genome, *shape, seed=11)
        sample = {"sample": name, "path": f"{name}.cool", "peaks": {"CTCF": "CTCF.bed"}}
        profile(
            bench,
            name,
            {"samples": [sample], "analyses": {"atlantic": {}}},
            imports="from demarcate import atlantic, read",
            reading=f"contacts = read('{name}.cool')",
            method="atlantic(contacts)",
        )
