"""Damaged cells and doublets. They are marked, not dropped, and references leave them out."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.neighbours import neighbour_tiles
from demarcate.core.parallel import in_threads
from demarcate.core.rows import rows_by_group, rows_to_fit, unit_rows
from demarcate.io.multimodal.cells import Cells, measured
from demarcate.io.multimodal.hashtags import DOUBLET

Projection = Callable[[sparse.csr_matrix], NDArray[np.float32]]
"""From a modality's counts to its embedding."""

GOOD, DAMAGED = "good", "damaged"
QUALITY_COLUMN, DOUBLET_COLUMN = "wnn_quality", "wnn_doublet_score"
DOUBLET_SCORE = 0.2
_EXPECTED_DOUBLETS = 0.06
_FEWEST_CELLS = 100
_MOST_COMPARED = 5000
_SIMULATED_PER_CELL = 2
_PAIRS_PER_BLOCK = 500


def judge_cells(cells: Cells, projections: Mapping[str, Projection], seed: int) -> pd.DataFrame:
    """Each cell's quality and doublet score, judged within its sample. `cells` have been screened."""
    rna = cells.first_of("rna")
    damaged, scores = np.zeros(len(cells.obs), bool), np.full(len(cells.obs), np.nan, np.float32)
    if rna is not None and "qc_genes" in cells.obs:
        part, genes = cells.modalities[rna], cells.obs["qc_genes"].to_numpy(float)
        mito = np.nan_to_num(np.asarray(cells.obs.get("qc_mito", 0 * genes), float))
        for rows in rows_by_group(pd.factorize(cells.obs["sample"])[0]):
            if len(rows := rows[measured(part)[rows]]) >= _FEWEST_CELLS:
                damaged[rows] = are_damaged(mito[rows], genes[rows])
                scores[rows] = (
                    doublet_scores(cells, rows, projections, seed) if rna in projections else np.nan
                )
    doublet = (scores > DOUBLET_SCORE) | np.asarray(cells.obs.get("hashtag") == DOUBLET)
    quality = pd.Categorical.from_codes(np.select([damaged, doublet], [1, 2]), [GOOD, DAMAGED, DOUBLET])
    return pd.DataFrame({QUALITY_COLUMN: quality, DOUBLET_COLUMN: scores}, cells.obs.index)


def marks_of(obs: pd.DataFrame) -> pd.DataFrame:
    """Those of the columns quality, doublet_score and hashtag that prepared cells have."""
    names = {QUALITY_COLUMN: "quality", DOUBLET_COLUMN: "doublet_score", "hashtag": "hashtag"}
    return obs.filter(names).rename(columns=names)


def are_damaged(mito_share: NDArray[np.floating], genes: NDArray[np.floating]) -> NDArray[np.bool_]:
    """A torn cell loses genes and keeps its mitochondria. Either sign alone may be that of a cell type."""
    usual = np.median(mito_share)
    leaking = (mito_share > max(2 * usual, 0.05)) & (genes < 2 / 3 * np.median(genes))
    return leaking | (mito_share > max(4 * usual, 0.3))


def doublet_scores(
    cells: Cells, rows: NDArray[np.intp], projections: Mapping[str, Projection], seed: int
) -> NDArray[np.floating]:
    """Scrublet's score (Wolock et al. 2019), in genes and antibodies together, for the `rows` of one run."""
    rng = np.random.default_rng(seed)
    compared = rows_to_fit(len(rows), rng, _MOST_COMPARED)
    drawn = rng.choice(rows[compared], (2, _SIMULATED_PER_CELL * len(compared)))
    pairs = np.array_split(drawn, -(-drawn.shape[1] // _PAIRS_PER_BLOCK), axis=1)
    observed, simulated = [], []
    for name, project in projections.items():
        part = cells.modalities[name]
        if measured(part)[rows].mean() > 0.95:
            observed.append(np.nan_to_num(unit_rows(part.obsm["X_reduced"][rows])))
            merged = in_threads(partial(_merged, part.X, project), pairs, "Doublets")
            simulated.append(unit_rows(np.vstack(list(merged))))
    points = np.hstack(observed)
    k = round(0.5 * len(compared) ** 0.5 * (1 + _SIMULATED_PER_CELL))
    pool, share = np.vstack([points[compared], np.hstack(simulated)]), np.empty(len(rows))
    for tile, near, _ in neighbour_tiles(pool, k, query=points, seed=seed, recall=0.8):
        share[tile] = ((near >= len(compared)).sum(axis=1) + 1) / (k + 2)
    odds = share / (1 - share) * _EXPECTED_DOUBLETS / (1 - _EXPECTED_DOUBLETS) / _SIMULATED_PER_CELL
    return odds / (1 + odds)


def _merged(counts: sparse.csr_matrix, project: Projection, pairs: NDArray[np.intp]) -> NDArray[np.float32]:
    return project(counts[pairs[0]] + counts[pairs[1]])


def unfit_for_reference(
    quality: pd.Series, neighbours: NDArray[np.int32], labels: pd.Categorical
) -> NDArray[np.bool_]:
    """The marked cells, those that lie among them, and what is left of a label that they make up."""
    marked = (quality != GOOD).to_numpy()
    unfit = marked | (marked[neighbours].mean(axis=1) > 0.5)
    return unfit | (pd.Series(unfit).groupby(labels.codes).transform("mean") > 2 / 3).to_numpy()
