"""A Xenium folder of 100,000 cells and mapping through every interface, and a million cells in Python.

MENDER's workflow on a large input is timed in findings/steps.py.
"""

import demarcate
from benchmarks.bench import Bench
from benchmarks.configs import Block
from benchmarks.interfaces import profile
from demarcate.simulate.xenium import write_xenium

USUAL, LARGE = 100_000, 1_000_000


def measure(bench: Bench) -> None:
    _profile_mender(bench, "usual", USUAL)
    demarcate.mender(demarcate.read(bench.scratch / "usual"), save_reference=bench.scratch / "reference.h5")
    profile(
        bench,
        "mapping",
        _write(bench, "query", USUAL, {"mender_map": {"reference": "reference.h5"}}, seed=12),
        imports="from demarcate import mender_map, read",
        reading="cells = read('query')",
        method="mender_map(cells, 'reference.h5')",
    )
    _profile_mender(bench, "large", LARGE, launchers=[], second_core=True)


def _profile_mender(bench: Bench, name: str, n_cells: int, **options) -> None:
    block = _write(bench, name, n_cells, {"mender": {}}, seed=11)
    stages = {"reading": f"cells = read({name!r})", "method": "mender(cells)"}
    profile(bench, name, block, **options, imports="from demarcate import mender, read", **stages)


def _write(bench: Bench, name: str, n_cells: int, analyses: Block, seed: int) -> Block:
    write_xenium(bench.scratch / name, n_cells=n_cells, n_genes=400, n_domains=8, depth=150, seed=seed)
    return {"samples": [{"sample": name, "path": name, "labels": f"{name}/labels.tsv"}], "analyses": analyses}
