"""A small and a large cohort, from `init` and `check` to the report, with all that can follow MENDER.

That is batch correction, a filter, alternatives, names, a division, markers, borders, spatial genes, the
tests between conditions, and survival.
"""

import numpy as np
import pandas as pd

from benchmarks.bench import Bench
from benchmarks.configs import new_run
from benchmarks.interfaces import CORES, profile
from demarcate.io.tables import write_table
from demarcate.simulate.cohort import simulate_cohort

PATIENTS_AND_CELLS = {"usual": (12, 1_500), "large": (50, 8_000)}
_FIT = {"n_domains": [4, 3, 6], "batch_correction": "always", "min_counts": 20}
_NAMES = {"names": {1: "First"}, "subcluster": {2: 2}}


def measure(bench: Bench) -> None:
    _profile(bench, "usual")
    _profile(bench, "large", launchers=["cli"])


def random_outcomes(patients: pd.Index) -> pd.DataFrame:
    days = np.random.default_rng(0).integers(30, 2000, len(patients))
    return pd.DataFrame(
        {"patient": patients, "time_days": days, "status": np.resize(["Dead", "Alive"], len(days))}
    )


def _profile(bench: Bench, name: str, **options) -> None:
    n_patients, n_cells = PATIENTS_AND_CELLS[name]
    cells = simulate_cohort(n_patients // 2, n_cells=n_cells, n_genes=300, share_fold=2, gene_fold=2, seed=11)
    cells.write_h5ad(path := bench.scratch / f"{name}.h5ad")
    write_table(random_outcomes(cells.obs["patient"].cat.categories), bench.scratch / "clinical.tsv")
    block = {
        "samples": [{"sample": name, "path": path, "patient": "patient", "condition": "condition"}],
        "clinical": "clinical.tsv",
        "analyses": {"mender": _FIT | _NAMES},
    }
    profile(
        bench,
        name,
        block,
        **options,
        imports="from demarcate import annotate, borders, compare, markers, mender, quality, read, "
        "spatial_genes, survival",
        reading=f"cells = read({path.name!r})",
        method=f"mender(cells, **{_FIT})",
        names=f"annotate(cells, 'mender', **{_NAMES})",
        quality="quality(cells, 'mender')",
        markers="markers(cells, 'mender')",
        borders="borders(cells, 'mender')",
        spatial_genes="spatial_genes(cells)",
        conditions="compare(cells, 'mender')",
        survival="survival(cells, 'mender', 'clinical.tsv')",
    )
    config, folder, _ = new_run(bench, block)
    for action, argument in (("init", path), ("check", config)):
        command = ["env", "-C", folder, "demarcate", action, argument]
        seconds = bench.run_unrecorded(command, threads=CORES).wall_seconds
        bench.record(name, "demarcate:cli", f"{action}_seconds", seconds)
