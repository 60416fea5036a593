"""Everything that follows a clustering, on a usual section and on a million cells in 50 patients."""

import io
import time

import numpy as np
from anndata import AnnData

import demarcate
from benchmarks.bench import Bench
from benchmarks.findings.steps import random_outcomes
from demarcate.analysis.cohort import Study
from demarcate.io.quality import measure_quality
from demarcate.io.tables import write_table
from demarcate.simulate.cohort import simulate_cohort

pl = demarcate.pl


def _time(bench: Bench, name: str, cells: AnnData) -> None:
    """The calls, with the cohort's tables written and the figures saved as in a report."""
    patients, rng = cells.obs["patient"].cat.categories, np.random.default_rng(0)
    clinical = random_outcomes(patients)
    cells.obs["named"], genes = cells.obs["layer"], list(cells.var_names[:4])
    first, cells.obsm["X_own"] = cells.obs["layer"].iloc[0], rng.standard_normal((cells.n_obs, 20), "f4")
    wall, cpu = time.perf_counter(), time.process_time()
    cells.obs = cells.obs.join(measure_quality(cells))
    demarcate.annotate(cells, "named", names={first: "First"}, subcluster={first: 2}, use_rep="X_own")
    demarcate.markers(cells, "layer")
    figures = [
        *(pl.quality(cells, "named"), pl.quality_maps(cells), pl.cell_types(cells, "named", "layer")),
        *(pl.genes(cells, genes), pl.dotplot(cells, "named", genes)),
        pl.borders(demarcate.borders(cells, "layer")),
        pl.spatial_genes(cells, demarcate.spatial_genes(cells)),
    ]
    if len(patients) > 1:
        found, risks = demarcate.compare(cells, "layer"), demarcate.survival(cells, "layer", clinical)
        for file, table in Study(found, risks).tables().items():
            write_table(table, bench.scratch / f"{file}.tsv")
        figures += [draw(found) for draw in (pl.proportions, pl.shares, pl.share_changes, pl.differential)]
        figures += [pl.hazards(risks), pl.share_curves(risks)]
    for figure in figures:
        for kind in ("png", "pdf"):
            figure.savefig(io.BytesIO(), format=kind, dpi=300)
    bench.record(name, "demarcate", "cpu_seconds", time.process_time() - cpu)
    bench.record(name, "demarcate", "wall_seconds", time.perf_counter() - wall)


def measure(bench: Bench, n_cells: int = 20_000) -> None:
    sections = simulate_cohort(1, n_cells=n_cells // 5, n_genes=15_000, depth=4000)
    _time(bench, "usual", sections[sections.obs["patient"] == "P01"].copy())
    _time(bench, "large", simulate_cohort(25, n_cells=n_cells, n_genes=400, depth=150))
