"""The form in which every reader returns counts, and the checks that they share."""

import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from scipy import sparse

from demarcate.core.submatrix import submatrix
from demarcate.errors import InputError, concern, examples
from demarcate.io.counts.packed import PackedCounts
from demarcate.io.multimodal.kinds import MODALITY_OF_FEATURE_TYPE
from demarcate.io.tables import plain_name

GENES = "Gene Expression"
ANTIBODIES = "Antibody Capture"
CONTROL_PROBES = (
    r"(?i)(?:Blank|Neg ?Prb|Neg ?Probe|Negative|SystemControl|FalseCode|NegControl[a-z]+)[-_. ]?\d+"
)
CONTROL_COUNTS = "control_counts"
"""The column of `obs` with the counts of the control probes that a reader took out."""
MAX_CELLS = 50_000_000
MAX_FEATURES = 5_000_000
MAX_ENTRIES = 20_000_000_000


@contextmanager
def explaining_broken(path: Path, kind: str) -> Iterator[None]:
    """Turn the ways in which a file fails to parse into a message."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    try:
        yield
    except InputError:
        raise
    except (
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        OverflowError,
        RuntimeError,
    ) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{path} cannot be read as {kind} ({cause}). Copy or export it again.") from None


@contextmanager
def quiet_about_names() -> Iterator[None]:
    """anndata warns of repeated names, which we mend or refuse."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*names are not unique")
        yield


def check_size(path: Path, n_cells: int, n_features: int, n_entries: int) -> None:
    """Refuse a matrix by its stated size, before any of it is loaded."""
    sizes = {"cells": (n_cells, MAX_CELLS), "features": (n_features, MAX_FEATURES)}
    for what, (size, most) in {**sizes, "entries": (n_entries, MAX_ENTRIES)}.items():
        if size > most:
            raise InputError(f"{path} has {size:,} {what}, and the limit is {most:,}. Split it.")


def as_csr(matrix: Any, path: Path) -> sparse.csr_matrix:
    """float32 CSR with sorted indices, all within bounds, and finite values. Packed counts are so already."""
    if isinstance(matrix, PackedCounts):
        return matrix
    if sparse.issparse(matrix) and matrix.format in ("csr", "csc"):
        matrix.check_format(full_check=True)
    counts = sparse.csr_matrix(matrix, dtype=np.float32)
    counts.sum_duplicates()
    if not np.isfinite(counts.data.sum(dtype=np.float64)):
        raise InputError(f"{path} holds missing or infinite values. Give a matrix of plain numbers.")
    return counts


def unique_names(names: Sequence[str] | pd.Index) -> pd.Index:
    """Repeated names get -1, -2, …, as in scanpy."""
    index = pd.Index(names, dtype=str).rename(None)
    while index.has_duplicates:
        series = pd.Series(index)
        turn = series.groupby(series).cumcount()
        index = pd.Index(series.where(turn == 0, series + "-" + turn.astype(str)), dtype=str)
    return index


def count_matrix(
    matrix: Any,
    path: Path,
    *,
    barcodes: Any,
    names: Any,
    ids: Any = None,
    feature_types: Any = None,
) -> AnnData:
    """Cells by features. `var` has scanpy's `gene_ids` and `feature_types`, where the file gives them."""
    if matrix.shape != (len(barcodes), len(names)):
        raise InputError(
            f"{path}: the matrix is {matrix.shape[0]:,} cells by {matrix.shape[1]:,} features, but there are "
            f"{len(barcodes):,} barcodes and {len(names):,} feature names. Use the files of one run."
        )
    obs = pd.DataFrame(index=pd.Index(barcodes, dtype=str).rename(None))
    if obs.index.has_duplicates:
        repeated = obs.index[obs.index.duplicated()][0]
        raise InputError(f"{path}: the cell id {repeated} occurs twice. Give each cell an id of its own.")
    var = pd.DataFrame(index=unique_names(names))
    if ids is not None:
        var["gene_ids"] = pd.Index(ids, dtype=str)
    if (is_abseq := var.index.str.endswith("|pAbO")).any():
        # BD Rhapsody marks its antibodies by name.
        feature_types = np.where(is_abseq, ANTIBODIES, GENES)
    if feature_types is not None:
        spellings = {plain_name(kind): kind for kind in MODALITY_OF_FEATURE_TYPE}
        types = pd.Categorical(feature_types).map(lambda kind: spellings.get(plain_name(kind), kind))
        var["feature_types"] = pd.Categorical(types)
    return AnnData(as_csr(matrix, path), obs=obs, var=var)


def only_genes(counts: AnnData) -> AnnData:
    """Without control probes, and with proteins moved to obsm. A matrix with no genes is returned whole."""
    if "feature_types" not in counts.var:
        return counts
    modalities = counts.var["feature_types"].astype(str).map(MODALITY_OF_FEATURE_TYPE)
    is_gene, is_protein = ((modalities == name).to_numpy() for name in ("rna", "prot"))
    if is_gene.all() or not is_gene.any():
        return counts
    genes = _of_columns(counts, is_gene)
    if (is_control := counts.var["feature_types"].astype(str).str.contains("Control|Blank")).any():
        genes.obs[CONTROL_COUNTS] = np.ravel(counts.X @ is_control.to_numpy(np.float32))
    if is_protein.any():
        genes.obsm["protein_expression"] = counts[:, is_protein].to_df()
        concern(
            f"The {is_protein.sum():,} proteins ({examples(counts.var_names[is_protein])}) are not used "
            'with the genes. They are in obsm["protein_expression"], which `features` may name.'
        )
    mention_unused(counts.var["feature_types"][~is_gene & ~is_protein])
    return genes


def _of_columns(counts: AnnData, kept: NDArray[np.bool_]) -> AnnData:
    """`counts[:, kept].copy()`, which would copy X twice, and on one thread."""
    parts = {
        name: getattr(counts, name) for name in ("obs", "var", "uns", "obsm", "varm", "obsp", "varp", "raw")
    }
    layers = {name: layer for name, layer in counts.layers.items() if name is not None}
    chosen = AnnData(**parts, layers=layers)[:, kept].copy()
    chosen.X = None if counts.X is None else submatrix(counts.X, columns=np.flatnonzero(kept))
    return chosen


def mention_unused(types: pd.Series) -> None:
    """No features are passed over in silence, but for Xenium's controls and unassigned codewords."""
    if len(others := types[~types.astype(str).str.contains("Control|Blank|Codeword")]):
        concern(f"{len(others):,} features of the type {examples(others.unique())} are not used.")
