"""A slice's technology, grid, scale and image, and how they travel in `uns`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.io.spatial.image import TissueImage

FACTS_KEY = "demarcate_slices"
_VISIUM_PITCH_UM = 100
_LEAST_FILLED = 0.2


@dataclass(frozen=True)
class Facts:
    technology: str = "unknown"
    grid: str | None = None
    um_per_unit: float | None = None
    image: TissueImage | None = None


def store_facts(adata: AnnData, facts: Mapping[str, Mapping[str, Facts]]) -> None:
    """Keep the facts by sample and slice. They go in as JSON, since names may hold any character."""

    def plain(value: Facts | TissueImage | Path) -> Any:
        if isinstance(value, TissueImage):
            return {"source": value.source, "scale": value.scale, "key": value.key}
        return str(value.absolute()) if isinstance(value, Path) else vars(value)

    adata.uns[FACTS_KEY] = json.dumps(facts, default=plain)


def stored_facts(adata: AnnData) -> dict[str, dict[str, Facts]]:
    def restored(image: dict[str, Any] | None, **others: Any) -> Facts:
        found = TissueImage(Path(image["source"]), image["scale"], image["key"]) if image else None
        return Facts(image=found, **others)

    stored = json.loads(adata.uns.get(FACTS_KEY, "{}"))
    return {sample: {name: restored(**facts) for name, facts in of.items()} for sample, of in stored.items()}


def inferred_facts(adata: AnnData, rows: NDArray[np.intp], name: str, file: Path | None = None) -> Facts:
    """The facts of one slice, from scanpy's conventions. With the h5ad's `file`, its image is read later."""
    if "spatial" not in adata.obsm:
        return Facts()
    xy = np.asarray(adata.obsm["spatial"])[rows]
    array = _array_indices(adata.obs, rows)
    grid = _grid(xy) if array is None else "hex" if _is_staggered(array) else "square"
    library, entry = _library(adata, name, is_only_slice=len(rows) == adata.n_obs)
    factors = entry.get("scalefactors", {})
    stated = np.ravel(adata.uns.get("um_per_unit", factors.get("microns_per_pixel", [])))
    um_per_unit = (
        float(stated[0]) if len(stated) == 1 and stated.dtype.kind in "fi" and stated[0] > 0 else None
    )
    technology = "visium_hd" if "bin_size_um" in factors else "visium" if grid == "hex" else "unknown"
    if um_per_unit is None and factors and technology == "visium":
        um_per_unit = visium_um_per_pixel(adata, rows)
    image = None
    for size in ("lowres", "hires"):
        if size in entry.get("images", {}) and (scale := factors.get(f"tissue_{size}_scalef")):
            key = f"uns/spatial/{library}/images/{size}" if file else None
            image = TissueImage(file or np.asarray(entry["images"][size]), float(scale), key)
    return Facts(technology, grid, um_per_unit, image)


def visium_um_per_pixel(adata: AnnData, rows: NDArray[np.intp]) -> float | None:
    """The scale that puts neighbouring spots 100 µm apart, as they are printed."""
    array = _array_indices(adata.obs, rows)
    spread = np.asarray(adata.obsm["spatial"])[rows, :2].var(axis=0).sum()
    if array is None or spread == 0:
        return None
    printed = array * _VISIUM_PITCH_UM * [1 / 2, np.sqrt(3) / 2]
    return float(np.sqrt(printed.var(axis=0).sum() / spread))


def _library(adata: AnnData, name: str, is_only_slice: bool) -> tuple[str, Mapping[str, Any]]:
    stored = adata.uns.get("spatial")
    libraries = (
        {k: v for k, v in stored.items() if isinstance(v, Mapping)} if isinstance(stored, Mapping) else {}
    )
    if name not in libraries and is_only_slice and len(libraries) == 1:
        name = next(iter(libraries))
    return name, libraries.get(name, {})


def _array_indices(obs: pd.DataFrame, rows: NDArray[np.intp]) -> NDArray[np.float64] | None:
    if "array_col" not in obs or "array_row" not in obs:
        return None
    columns = [pd.to_numeric(obs[name].iloc[rows], errors="coerce") for name in ("array_col", "array_row")]
    array = np.column_stack(columns).astype(float)
    return array if np.isfinite(array).all() else None


def _is_staggered(array: NDArray[np.float64]) -> bool:
    """Visium numbers the columns of odd rows 1, 3, 5 and those of even rows 0, 2, 4."""
    return len(np.unique(array.sum(axis=1) % 2)) == 1


def _grid(xy: NDArray[np.floating]) -> str | None:
    """Whether positions fill a regular lattice, as Stereo-seq bins do."""
    if xy.shape[1] != 2 or len(xy) < 9:
        return None
    steps = []
    for values in xy.T.astype(float):
        gaps = np.diff(np.unique(values))
        if not len(gaps) or len(gaps) > len(xy) / 2:
            return None
        steps.append(gaps.min())
    array = (xy - xy.min(axis=0)) / steps
    if np.abs(array - array.round()).max() > 0.05 or len(xy) < _LEAST_FILLED * np.prod(array.max(axis=0) + 1):
        return None
    return "hex" if _is_staggered(array.round()) else "square"
