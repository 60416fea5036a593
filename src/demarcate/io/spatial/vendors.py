"""The matrices of MERSCOPE and CosMx, which come as tables with control probes among the genes."""

from pathlib import Path

import anndata
import numpy as np
from anndata import AnnData
from scipy import sparse

from demarcate.io.counts.table import read_count_table
from demarcate.io.spatial.cell_tables import positions_in
from demarcate.io.spatial.positions import Positions
from demarcate.io.tables import find_column

_CONTROLS = r"(?i)(?:Blank|NegPrb|NegProbe|Negative|SystemControl|FalseCode)[-_. ]?\d+"


def _without_controls(counts: AnnData) -> AnnData:
    return counts[:, ~counts.var_names.str.fullmatch(_CONTROLS)].copy()


def read_merscope_counts(path: Path) -> AnnData:
    return _without_controls(read_count_table(path, cells_in_rows=True))


def read_cosmx_counts(path: Path, positions: Positions) -> AnnData:
    """Without each field's cell 0, which gathers its unassigned transcripts."""
    counts = read_count_table(path, cells_in_rows=True, id_columns=2)
    counts = _without_controls(counts[~counts.obs_names.str.endswith("_0")])
    ids = positions.table.index
    # A cell without transcripts may have a row in the metadata only.
    empty = ids[~ids.isin(counts.obs_names) & ~ids.str.endswith("_0")]
    if not len(empty) or not counts.obs_names.isin(ids).all():
        return counts
    zeros = sparse.csr_matrix((len(empty), counts.n_vars), dtype=np.float32)
    return anndata.concat([counts, AnnData(zeros, obs=positions.table.loc[empty, []], var=counts.var)])


def cosmx_um_per_pixel(positions: Positions) -> float | None:
    """Instruments differ in pixel size. Newer exports give it away by stating each area in both units."""
    areas = [find_column(positions.table.columns, name) for name in ("Area.um2", "Area")]
    if not all(areas):
        return None
    um2, pixels = np.nansum(
        positions_in(positions.table, [str(name) for name in areas], positions.path), axis=0
    )
    return float(np.sqrt(um2 / pixels)) if um2 > 0 and pixels > 0 else None
