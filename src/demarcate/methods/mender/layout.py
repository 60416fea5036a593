"""How wide the rings are in each sample, and whether they are hops on a grid."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray

from demarcate.core.rows import rows_by_group
from demarcate.core.spatial_graph import median_spacing
from demarcate.errors import InputError, concern
from demarcate.io.spatial.slices import slices_of
from demarcate.methods.mender.rings import Rings

_DEVIATION_OF_A_SECTION = 1.5
"""Of z, in ring widths: a slab about five cells deep."""


@dataclass(frozen=True)
class Layout:
    positions: NDArray[np.float64]
    """In ring widths."""
    slices: NDArray[np.int32]
    hops: bool

    @property
    def is_block(self) -> bool:
        """Whether the tissue has depth, and is no mere section with a z coordinate."""
        if self.positions.shape[1] == 2:
            return False
        depths = pd.Series(self.positions[:, 2]).groupby(self.slices).std().fillna(0)
        return bool(depths.median() > _DEVIATION_OF_A_SECTION)

    def rings(self, n_rings: int) -> Rings:
        return Rings(self.positions, self.slices, n_rings, hops=self.hops)

    def part(self, rows: NDArray[np.intp]) -> Self:
        return (
            self
            if len(rows) == len(self.slices)
            else type(self)(self.positions[rows], self.slices[rows], self.hops)
        )

    @classmethod
    def of(cls, cells: AnnData, widths: pd.DataFrame) -> Self:
        """`widths` is the table of `ring_widths`."""
        slices = np.empty(cells.n_obs, np.int32)
        for code, piece in enumerate(slices_of(cells)):
            slices[piece.rows] = code
        positions = np.asarray(cells.obsm["spatial"], np.float64) / widths["width"].to_numpy()[slices, None]
        return cls(positions, slices, bool(widths["hops"].all()))


def ring_widths(cells: AnnData, radius: float | None, *, radius_is_preset: bool = False) -> pd.DataFrame:
    """A row for each slice: sample, slice, width (in its positions' units), width_um and hops.

    Without a `radius` in µm, each sample has its own width, as samples may differ in their units.
    """
    positions = np.asarray(cells.obsm["spatial"], np.float64)
    if positions.ndim != 2 or positions.shape[1] not in (2, 3) or not np.isfinite(positions).all():
        raise InputError('obsm["spatial"] must hold two or three finite coordinates for every cell.')
    slices = slices_of(cells)
    table = pd.DataFrame({"sample": [s.sample for s in slices], "slice": [s.name for s in slices]})
    scales = np.array([piece.um_per_unit or np.nan for piece in slices])
    # The bins of Visium HD are as small as cells, and are treated as cells.
    hops = all(piece.grid is not None and piece.technology != "visium_hd" for piece in slices)
    if hops and radius is not None and not radius_is_preset:
        raise InputError(
            "On a grid of spots the rings are hops. Remove `radius`, and set `n_rings` if need be."
        )
    widths = np.full(len(slices), np.nan) if hops or radius is None else radius / scales
    if radius is not None and not hops and np.isnan(widths).any():
        name = slices[np.isnan(widths).argmax()].title or "the input"
        unscaled = f"`radius` is in µm, and the positions of {name} have no scale."
        if not radius_is_preset:
            raise InputError(f"{unscaled} Set `um_per_unit`, or remove `radius`.")
        concern(f"{unscaled} The rings are as wide as the median distance between cells instead.")
    for members in rows_by_group(pd.factorize(table["sample"])[0]):
        if len(members := members[np.isnan(widths[members])]):
            rows = [slices[member].rows for member in members]
            codes = np.repeat(members, [len(part) for part in rows])
            widths[members] = median_spacing(positions[np.concatenate(rows)], codes)
    return table.assign(width=widths, width_um=widths * scales, hops=hops)
