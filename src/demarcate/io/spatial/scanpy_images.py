"""The slices' images in `uns["spatial"]`, where scanpy and squidpy look for them."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import NDArray
from PIL import Image

from demarcate.core.spatial_graph import rough_spacing
from demarcate.io.spatial.metadata import BLANK, libraries_in
from demarcate.io.spatial.slices import Slice, slice_codes, slices_of

_MOST_PIXELS = 40_000_000
"""Of all images together: ten at Space Ranger's high resolution."""
_BLANK_SIDE = 100
_SPOT_PER_PITCH = 0.65


def attach_images(adata: AnnData) -> None:
    """Give each slice an entry, with its H&E or else a white background, and the width of its spots.

    With several slices, `obs["library_id"]` names each row's entry, as squidpy's `library_key` needs.
    """
    slices, own = slices_of(adata), libraries_in(adata)
    names = [part.name for part in slices]
    if len(set(names)) < len(names):
        names = [part.title for part in slices]
    names = [name.replace("/", "∕").strip(".") or "slice" for name in names]
    if len(slices) == 1 and len(own) == 1:
        names = list(own)
    side = math.sqrt(_MOST_PIXELS / max(1, sum(part.image is not None for part in slices)))
    xy = np.asarray(adata.obsm["spatial"])
    adata.uns["spatial"] = {
        name: _entry(part, xy[part.rows, :2], side, own.get(name, {}))
        for name, part in zip(names, slices, strict=True)
    }
    if len(slices) > 1:
        ours = pd.Categorical.from_codes(slice_codes(adata), names)
        if "library_id" in adata.obs and (adata.obs["library_id"].astype(str) != ours.astype(str)).any():
            adata.obs["input_library_id"] = adata.obs["library_id"]
        adata.obs["library_id"] = ours


def _entry(part: Slice, xy: NDArray[np.floating], side: float, own: Any) -> dict[str, Any]:
    diameter = rough_spacing(xy) * (_SPOT_PER_PITCH if part.grid == "hex" else 1)
    factors = {"spot_diameter_fullres": diameter, **own.get("scalefactors", {})}
    if (
        part.image
        and "hires" in own.get("images", {})
        and (part.image.key or not isinstance(part.image.source, Path))
    ):
        return {**own, "scalefactors": factors}
    if part.image is None:
        pixels = np.full((_BLANK_SIDE, _BLANK_SIDE, 3), 255, np.uint8)
        scale = _BLANK_SIDE / max(xy.max() + diameter, diameter)
    else:
        image = part.image.reduced or part.image
        whole = Image.fromarray(image.overview)
        pixels = np.asarray(whole.reduce(math.ceil(max(whole.size) / side)))
        scale = image.scale * pixels.shape[1] / image.size[0]
    return {
        "images": {**own.get("images", {}), "hires": pixels},
        "scalefactors": {**factors, "tissue_hires_scalef": float(scale)},
        "metadata": {**own.get("metadata", {}), BLANK: part.image is None},
    }
