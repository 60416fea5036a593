"""Xenium folders of 100,000 and a million cells, and mapping, through every interface."""

import demarcate
from benchmarks.bench import Bench
from benchmarks.configs import Block
from benchmarks.interfaces import profile
from benchmarks.mender import scaling
from demarcate.simulate.xenium import write_xenium


def measure(bench: Bench) -> None:
    _profile_mender(bench, "usual", 100_000)
    demarcate.mender(demarcate.read(bench.scratch / "usual"), save_reference=bench.scratch / "reference.h5")
    profile(
        bench,
        "mapping",
        _write(bench, "query", 100_000, {"mender_map": {"reference": "reference.h5"}}, seed=12),
        imports="from demarcate import mender_map, read",
        reading="cells = read('query')",
        method="mender_map(cells, 'reference.h5')",
    )
    scaling.run_size(bench, scaling.SIZES[1], (1, 2))
    _profile_mender(bench, "large", 1_000_000)


def _profile_mender(bench: Bench, name: str, n_cells: int) -> None:
    block = _write(bench, name, n_cells, {"mender": {}}, seed=11)
    stages = {"reading": f"cells = read({name!r})", "method": "mender(cells)"}
    profile(bench, name, block, imports="from demarcate import mender, read", **stages)


def _write(bench: Bench, name: str, n_cells: int, analyses: Block, seed: int) -> Block:
    write_xenium(bench.scratch / name, n_cells=n_cells, n_genes=400, n_domains=8, depth=150, seed=seed)
    return {"samples": [{"sample": name, "path": name, "labels": f"{name}/labels.tsv"}], "analyses": analyses}
