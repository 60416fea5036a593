"""Features that the input brings, in place of counts."""

import numpy as np
from anndata import AnnData
from numpy.typing import NDArray
from scipy import sparse

from demarcate.errors import InputError, suggestion
from demarcate.io.spatial.slices import slice_codes


def features_with_gaps(adata: AnnData, features: str, owner: str = "the input") -> NDArray[np.floating]:
    """`X` or an obsm entry as a dense matrix: (rows, features)."""
    known = [*(["X"] if adata.n_vars else []), *adata.obsm]
    if features not in known:
        raise InputError(f"`features` is {features}, which {owner} lacks. {suggestion(features, known)}")
    values = adata.X if features == "X" else adata.obsm[features]
    values = np.asarray(values.toarray() if sparse.issparse(values) else values).reshape(adata.n_obs, -1)
    try:
        return values if values.dtype.kind == "f" else values.astype(np.float32)
    except (TypeError, ValueError):
        raise InputError(f"The features `{features}` are not all numbers. Give a numeric matrix.") from None


def ready_features(adata: AnnData, features: str) -> NDArray[np.float32]:
    values = features_with_gaps(adata, features).astype(np.float32, copy=False)
    if (broken := ~np.isfinite(values).all(axis=1)).any():
        raise InputError(
            f"The features `{features}` are missing or infinite in {broken.sum():,} rows, first in "
            f"{adata.obs_names[broken.argmax()]}. Fill them in or drop those rows."
        )
    return values


def check_features_shared(adata: AnnData, features: str | None, *, joint: bool, shared: bool) -> None:
    """Refuse a joint run on ready features that may have been computed slice by slice."""
    if features is not None and joint and not shared and slice_codes(adata).any():
        raise InputError(
            f"The ready features `{features}` may mean different things in different slices. Set "
            "`joint: false`, or `features_shared: true` if they were computed over all slices together."
        )
